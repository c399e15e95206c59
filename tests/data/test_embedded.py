"""Images inside a Parquet file."""

import hashlib
import io
import random
import shutil
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

from medtasks import tasks_path
from medtasks.data.embedded import image_cache
from medtasks.data.fields import Identifier, ImageIds, Text
from medtasks.data.folder import DataFolder, file_checksum
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Source
from medtasks.data.task_files import TaskFiles
from medtasks.errors import BadDataError
from tests.support.harness import record, run

SOURCE = Source("test.parquet", origin="the Hub", rows=2)


class Question(Row):
    image: ImageIds


def png(shade):
    file = io.BytesIO()
    Image.new("RGB", (4, 4), (shade, 0, 0)).save(file, "PNG")
    return file.getvalue()


FIRST, SECOND = png(1), png(2)
ONE, TWO = (hashlib.sha256(data).hexdigest() for data in (FIRST, SECOND))


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr("medtasks.data.embedded.user_cache_path", lambda name: tmp_path / name)
    path = tmp_path / "data" / "b" / "test.parquet"
    path.parent.mkdir(parents=True)

    def write(cells, **options):
        pyarrow.parquet.write_table(pyarrow.table({"image": cells}), path, **options)
        return path

    return write


def folder_of(path):
    return DataFolder(path.parent.parent, "b")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([{"bytes": d, "path": "same.png"} for d in (FIRST, SECOND)], [[ONE], [TWO]]),
        ([FIRST, SECOND, FIRST], [[ONE], [TWO], [ONE]]),
        ([[{"bytes": d, "path": None} for d in (SECOND, FIRST)], []], [[TWO, ONE], []]),
        ([[FIRST, SECOND]], [[ONE, TWO]]),
    ],
)
def test_each_form_gives_the_images_byte_for_byte(table, cells, expected):
    path = table(cells)
    assert [row.image for row in read_rows(path, Question)] == expected
    shutil.rmtree(image_cache())  # as on the machine where a report is made
    files = SOURCE.images(folder_of(path), path).inspect_all([ONE, TWO])
    assert [file.encode()[1] for file in files.values()] == [FIRST, SECOND]
    assert [file.sha256 for file in files.values()] == [ONE, TWO]


def test_a_cell_may_name_files_instead(table):
    rows = read_rows(table([{"bytes": None, "path": "7.png"}]), Question)
    rows += read_rows(table(["8.png", '["9.png", "10"]']), Question)
    assert [row.image for row in rows] == [["7.png"], ["8.png"], ["9.png", "10"]]


def test_a_name_keeps_its_folders(table):
    path = table(["one/source.png", "two\\source.png", "three/source.png"])
    for name, data in (("one", FIRST), ("two", SECOND)):
        (folder := path.parent / "scans" / name).mkdir(parents=True)
        (folder / "source.png").write_bytes(data)
    one, two, three = (row.image[0] for row in read_rows(path, Question))
    images = SOURCE.images(folder_of(path), path)
    assert [images.inspect(each).sha256 for each in (one, two)] == [ONE, TWO]
    assert three not in images


def test_faults_name_the_table_and_its_row(table):
    path = table([FIRST, None])
    with pytest.raises(BadDataError, match=f"{path}, row 2, field 'image': is empty"):
        read_rows(path, Question)
    path = table([FIRST, SECOND[:-20]])
    (cut,) = read_rows(path, Question)[1].image
    with pytest.raises(BadDataError, match=f"{path}, row 2: the image is truncated"):
        SOURCE.images(folder_of(path), path).inspect(cut)

    class AsText(Row):
        image: Text

    with pytest.raises(BadDataError, match=r"row 1, field 'image'.*ImageIds"):
        read_rows(path, AsText)


def test_a_changed_copy_is_restored_and_the_table_vouches_for_it(table):
    path = table([FIRST])
    read_rows(path, Question)
    (image_cache() / ONE).write_bytes(SECOND)
    files = TaskFiles(path.parent, folder_of(path), downloads=False)
    image = files.inspect_images(SOURCE, path, [ONE])[ONE]
    assert image.encode()[1] == FIRST
    assert files.is_pinned(image.path, image.sha256)


def test_memory_holds_only_a_few_images(table):
    draw, size = random.Random(0), 2**16
    path = table([draw.randbytes(size) for _ in range(800)], write_batch_size=8)
    stock, pool = pyarrow.default_memory_pool(), pyarrow.system_memory_pool()
    assert pool.backend_name != stock.backend_name  # so its peak is of this test alone
    pyarrow.set_memory_pool(pool)
    tracemalloc.start()
    try:
        assert len(read_rows(path, Question)) == 800
        peak = tracemalloc.get_traced_memory()[1] + pool.max_memory()
    finally:
        tracemalloc.stop()
        pyarrow.set_memory_pool(stock)
    assert peak < 400 * size


def test_an_id_may_not_repeat_although_the_row_has_no_identity(tmp_path):
    class Complaint(Row):
        id: Identifier

    path = tmp_path / "test.csv"
    path.write_text("id\n1\n2\n1.0\n")
    with pytest.raises(BadDataError, match=f"{path}, row 4: repeats the id 1 of row 2"):
        read_rows(path, Complaint)


HOOKS = """
from medtasks.benchmark import Hooks, Prompt
from medtasks.data.fields import ImageIds, Text
from medtasks.data.rows import Row, read_rows
from medtasks.data.source import Source

class Scan(Row):
    image: ImageIds
    name: Text

class Scans(Hooks):
    def source(self):
        return Source("test.parquet", "the Hub", 2, checksums=("{checksum}",))
    def read(self, path):
        return [dict(id=r.name, images=r.image, target="A") for r in read_rows(path, Scan)]
    def prompt(self, item, wording):
        return Prompt(dict())
    def score(self, item, reply):
        return dict(acc=float(reply == "A"))

hooks_for = Scans
"""


@pytest.fixture
def scans(table, tmp_path, monkeypatch):
    """Writes the benchmark, with a file of these columns."""
    folder = tmp_path / "own" / "b"
    folder.mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDTASKS_INCLUDE_PATH", "own")
    monkeypatch.setenv("MEDTASKS_DATA", "data")

    def write(**columns):
        pyarrow.parquet.write_table(pyarrow.table(columns), path := table([]))
        (folder / "hooks.py").write_text(HOOKS.format(checksum=file_checksum(path)))
        (folder / "b.yaml").write_text(
            f"include: {tasks_path() / '_generation_yaml'}\n"
            "class: !function medtasks.harness.build.Task\n"
            "task: b\ndataset_path: b\ndataset_name: scans\nmetadata: {version: 1}\n"
            "doc_to_text: What is this?\ndoc_to_image: images\n"
            "generation_kwargs: {until: [], max_gen_toks: 8}\n"
            "metric_list: [{metric: acc, aggregation: mean, higher_is_better: true}]\n"
        )

    return write


def test_a_benchmark_sends_checks_and_shows_them(scans, server, medtasks, tmp_path):
    scans(image=[FIRST, SECOND], name=["1", "2"])
    assert medtasks("data", "check", "b")[0] == 0
    results = run("b", data="data", include=[tmp_path / "own"], output="out", **server.chat())
    assert sorted(request.images for request in server.requests) == sorted([[FIRST], [SECOND]])
    assert (record(results, "b")["data"], record(results, "b")["images"]) == ("official", 2)
    shutil.rmtree(image_cache())
    assert medtasks("report", "out", "-o", "page.html")[0] == 0
    assert all(f'id="image-{each}"' in (tmp_path / "page.html").read_text() for each in (ONE, TWO))


@pytest.mark.parametrize(
    ("images", "names", "message"),
    [
        ([FIRST, SECOND[:-20]], ["1", "2"], "test.parquet, row 2: the image is truncated"),
        ([FIRST, SECOND], ["7", "7"], "test.parquet: items share the id 7"),
        (["a.png", "b.png"], ["1", "2"], "get them from the Hub and put them in"),
    ],
)
def test_data_check_names_the_fault(scans, medtasks, images, names, message):
    scans(image=images, name=names)
    status, output, errors = medtasks("data", "check", "b")
    assert status
    assert message in " ".join((output + errors).split())
