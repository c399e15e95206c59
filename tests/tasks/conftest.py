import io
import shutil

import pytest
from PIL import Image

from tests.support.asclepius import image_ids
from tests.support.shared import asclepius_rows, shared


@pytest.fixture(scope="session")
def with_images(tmp_path_factory):
    """The real files, with a drawn image of its own colour under each real image name."""
    root = tmp_path_factory.mktemp("real")
    shutil.copytree(shared("asclepius"), root / "asclepius", copy_function=shutil.copyfile)
    (root / "asclepius").chmod(0o755)
    (root / "jmedbench").symlink_to(shared("jmedbench"))
    folder = root / "asclepius" / "images"
    folder.mkdir()
    names = {}
    for number, image in enumerate({i: 0 for row in asclepius_rows() for i in image_ids(row)}):
        file = io.BytesIO()
        suffix, kind = [("png", "PNG"), ("JPG", "JPEG"), ("jpeg", "JPEG")][number % 3]
        Image.new("RGB", (8 + number % 64, 8 + number // 64), "teal").save(file, kind)
        (folder / f"{image}.{suffix}").write_bytes(file.getvalue())
        names[file.getvalue()] = image
    assert len(names) == 2798
    return root, names
