"""MEDSYN cases for tests, with images that can be told apart."""

import csv
import io
import warnings

import numpy as np
import pydicom
import yaml
from PIL import Image

from tests.support.shared import write_jsonl


def case(case_id="c1", **changes):
    return {
        "id": case_id,
        "evidence": [
            {"type": "history", "text": f"Story of {case_id}."},
            {"type": "ct", "images": [f"{case_id}/ct.png"], "expert_text": "A mass."},
        ],
        "options": ["Asthma", "Croup", "Gout"],
        "fdx": "Croup",
    } | changes


def draw(path, shade):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (8, 8), (shade % 256, shade * 7 % 256, 90)).save(path)
    return path.read_bytes()


def data_root(root, cases, language="en"):
    """Writes the cases, and a different image for each path."""
    folder = root / "medsyn"
    write_jsonl(folder / f"{language}.jsonl", cases)
    paths = [path for each in cases for part in each["evidence"] for path in part.get("images", [])]
    for shade, path in enumerate(paths):
        draw(folder / path, shade)
    return root


def transcript(request, root):
    """The user's turn, with each image as its path in brackets."""
    folder = root / "medsyn"
    names = {p.read_bytes(): p.relative_to(folder).as_posix() for p in folder.rglob("*.png")}
    images = iter(request.images)
    return "".join(
        part["text"] if part["type"] == "text" else f"[{names[next(images)]}]"
        for part in request.parts
    )


PATIENT = "Zzyzx"  # stands in every header that `dicom` writes


def dicom(path, pixels, series=1, photometric="MONOCHROME2", **header):
    """A CT file of these rows of pixels, or of these frames."""
    pixels = np.asarray(pixels, dtype=np.int16)
    dataset = pydicom.Dataset()
    dataset.SOPClassUID, dataset.Modality = pydicom.uid.CTImageStorage, "CT"
    dataset.PatientName, dataset.InstitutionName = f"{PATIENT}^Taro", f"{PATIENT} Clinic"
    dataset.SeriesInstanceUID, dataset.SeriesNumber = f"1.2.392.7777.{series}", series
    dataset.set_pixel_data(pixels, photometric, 16)
    with warnings.catch_warnings():  # some values are invalid on purpose
        warnings.simplefilter("ignore")
        dataset.update(header)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def ct_slice(path, height, grey, **header):
    """An axial slice of one grey, under a window that leaves it as it is."""
    usual = {
        "ImagePositionPatient": [0, 0, height],
        "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
        "WindowCenter": 128,
        "WindowWidth": 256,
    }
    return dicom(path, np.full((4, 4), grey), **usual | header)


def greys(images):
    return [Image.open(io.BytesIO(image)).convert("RGB").getpixel((0, 0))[0] for image in images]


def hospital(root, rows, **mapping):
    """A Japanese sheet with its mapping. Each row changes some cells of a plain one."""
    folder = root / "medsyn"
    folder.mkdir(parents=True, exist_ok=True)
    plain = {
        "病歴": "頭痛。",
        "画像": "",
        "選択肢": "片頭痛、脳出血、髄膜炎",
        "正解": "B",
        "鑑別": "",
    }
    rows = [{"番号": f"c{number}"} | plain | row for number, row in enumerate(rows, 1)]
    with (folder / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    columns = {"id": "番号", "options": "選択肢", "fdx": "正解", "ddx": "鑑別"}
    columns["evidence"] = [{"type": "history", "text": "病歴"}, {"images": "画像"}]
    (folder / "ja.mapping.yaml").write_text(
        yaml.safe_dump({"file": "cases.csv"} | columns | mapping)
    )
    return folder
