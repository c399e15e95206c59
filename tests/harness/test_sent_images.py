"""What a chat API gets of an image."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from medtasks import MedtasksError
from medtasks.data.images import ImageFile
from tests.support.harness import record, run

TASK = "mediconfusion_mc"
NAME = b"Roe^Jane"


def noise(mode="RGB", size=(48, 32)):
    values = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8)
    return Image.fromarray(values).convert(mode)


def tagged(path, image, **options):
    exif, text = Image.Exif(), PngInfo()
    exif[0x010E] = NAME.decode()
    text.add_text("Patient", NAME.decode())
    image.save(path, exif=exif, pnginfo=text, comment=NAME, xmp=NAME, icc_profile=NAME, **options)
    path.write_bytes(path.read_bytes() + NAME)
    return path


def test_image_max_side_scales_what_is_larger_and_keys_the_cache(server, data, tmp_path):
    path = data / "mediconfusion" / "images" / "101.jpg"
    noise("L", (400, 200)).save(path)
    options = {"data": data, "limit": 1, "use_cache": str(tmp_path / "cache")}
    runs = [run(TASK, **options, **server.chat(image_max_side=side)) for side in (None, 100, 400)]
    whole, scaled, fitting = (request.images[0] for request in server.requests)
    assert whole == fitting == path.read_bytes()
    with Image.open(io.BytesIO(scaled)) as image:
        assert (image.size, image.mode) == ((100, 50), "L")
    assert [record(each, TASK).get("image_max_side") for each in runs] == [None, 100, 400]
    with pytest.raises(MedtasksError, match="Give image_max_side"):
        run(TASK, **server.chat(image_width=100))


@pytest.mark.parametrize(("mode", "sent"), [("I;16", "L"), ("LA", "L"), ("RGBA", "RGB")])
def test_a_converted_image_is_grey_if_it_shows_no_colour(tmp_path, mode, sent):
    (noise("L") if sent == "L" else noise()).convert(mode).save(tmp_path / "x.png")
    file = ImageFile.inspect("x", tmp_path / "x.png")
    with Image.open(io.BytesIO(file.encode()[1])) as image:
        assert (image.mode, image.convert("RGB").tobytes()) == (sent, file.decode().tobytes())


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("x.jpg", "RGB", {}),
        ("x.jpg", "L", {"progressive": True}),
        ("x.jpg", "RGB", {"keep_rgb": True, "restart_marker_blocks": 1}),
        ("x.png", "RGB", {}),
        ("x.webp", "RGB", {}),
        ("x.tif", "L", {}),
    ],
)
def test_a_confidential_image_keeps_its_pixels_and_nothing_else(tmp_path, name, mode, options):
    path = tagged(tmp_path / name, noise(mode), **options)
    file = replace(ImageFile.inspect("x", path), is_confidential=True)
    media_type, sent = file.encode()
    assert NAME not in sent
    assert media_type == ("image/jpeg" if name == "x.jpg" else "image/png")
    with Image.open(io.BytesIO(sent)) as image:
        assert image.convert("RGB").tobytes() == file.decode().tobytes()
        assert not image.info.keys() & {"exif", "icc_profile", "xmp", "comment", "Patient"}


@pytest.mark.parametrize("confidential", [True, False])
def test_only_a_public_image_goes_byte_for_byte(server, data, confidential):
    folder = data / "medsyn"
    (folder / "en.jsonl").rename(folder / "cases.jsonl")
    (folder / "en.mapping.yaml").write_text(f"file: cases.jsonl\nconfidential: {confidential}\n")
    files = {tagged(path, noise()).read_bytes() for path in (folder / "images").iterdir()}
    run("medsyn_en_fdx", data=data, **server.chat())
    sent = [image for request in server.requests for image in request.images]
    assert {(NAME in image, image in files) for image in sent} == {(not confidential,) * 2}
