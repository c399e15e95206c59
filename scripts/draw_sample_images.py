"""Draw the sample's images: plain sketches that belong to no patient and no data set."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from medtasks import sample_path

_SIZE = (256, 256)
_CLASSES = {
    "CT": uid.CTImageStorage,
    "MR": uid.MRImageStorage,
    "CR": uid.ComputedRadiographyImageStorage,
}


def chest(*, opacity: bool = False, large_heart: bool = False) -> Image.Image:
    image = Image.new("L", _SIZE, 10)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((24, 20, 232, 250), radius=50, fill=150)
    for left in (44, 138):
        draw.ellipse((left, 44, left + 74, 214), fill=35)
        for top in range(62, 190, 22):
            draw.arc((left, top, left + 74, top + 30), 200, 340, fill=110, width=3)
    draw.rectangle((121, 20, 135, 250), fill=205)
    draw.ellipse((84, 120, 206, 212) if large_heart else (108, 134, 172, 204), fill=190)
    if opacity:
        for box in ((52, 120, 110, 200), (150, 70, 204, 140)):
            draw.ellipse(box, fill=215)
    return image


def chest_from_the_side(*, large_heart: bool = False) -> Image.Image:
    image = Image.new("L", _SIZE, 10)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((52, 20, 204, 250), radius=56, fill=150)
    draw.ellipse((68, 44, 178, 214), fill=40)
    draw.ellipse((66, 112, 166, 210) if large_heart else (68, 134, 130, 204), fill=190)
    for top in range(34, 236, 20):
        draw.rectangle((178, top, 196, top + 15), fill=210)
    return image


def long_bone(*, broken: bool) -> Image.Image:
    image = Image.new("L", _SIZE, 15)
    draw = ImageDraw.Draw(image)
    draw.rectangle((112, 36, 144, 220), fill=225)
    for top in (14, 206):
        draw.ellipse((96, top, 132, top + 36), fill=225)
        draw.ellipse((124, top, 160, top + 36), fill=225)
    if broken:
        draw.line((108, 116, 122, 132, 132, 120, 148, 138), fill=15, width=6)
    return image


def smear(cells: int) -> Image.Image:
    image = Image.new("RGB", _SIZE, (248, 236, 236))
    draw = ImageDraw.Draw(image)
    for x, y in ((64, 70), (184, 84), (110, 180), (200, 196))[:cells]:
        draw.ellipse((x - 34, y - 34, x + 34, y + 34), fill=(205, 55, 60))
        draw.ellipse((x - 13, y - 13, x + 13, y + 13), fill=(236, 160, 160))
    return image


def head(*, lesion: int | None = None, tissue: int = 110) -> Image.Image:
    image = Image.new("L", _SIZE, 5)
    draw = ImageDraw.Draw(image)
    draw.ellipse((40, 20, 216, 236), fill=tissue, outline=245, width=8)
    for left in (108, 132):
        draw.ellipse((left, 92, left + 16, 160), fill=30)
    if lesion is not None:
        draw.ellipse((58, 100, 100, 156), fill=lesion)
    return image


def rhythm(beats: tuple[int, ...]) -> Image.Image:
    image = Image.new("RGB", _SIZE, (255, 235, 235))
    spikes = [((x - 4, 140), (x, 70), (x + 4, 160), (x + 7, 140)) for x in beats]
    points = [(0, 140), *(point for spike in spikes for point in spike), (256, 140)]
    ImageDraw.Draw(image).line(points, fill="black", width=2)
    return image


def ringed_rash() -> Image.Image:
    image = Image.new("RGB", _SIZE, (232, 190, 160))
    draw = ImageDraw.Draw(image)
    draw.ellipse((48, 48, 208, 208), outline=(205, 80, 80), width=18)
    draw.ellipse((108, 108, 148, 148), fill=(205, 80, 80))
    return image


def table(text: str) -> Image.Image:
    image = Image.new("RGB", _SIZE, "white")
    ImageDraw.Draw(image).multiline_text((24, 50), text, fill="black", font_size=28, spacing=12)
    return image


def head_slice(height: float, *, bleed: bool) -> Image.Image:
    """In Hounsfield units plus 1,024. `height` runs from 0 at the skull's base to 1 at its top."""
    image = Image.new("I", (128, 128), 24)
    draw = ImageDraw.Draw(image)
    inset = 36 * height**3
    draw.ellipse((20 + inset, 10 + inset, 108 - inset, 118 - inset), 1056, outline=2024, width=4)
    if 0.25 < height < 0.7:
        for left in (54, 66):
            draw.ellipse((left, 46, left + 8, 80), fill=1029)
        if bleed:
            draw.ellipse((33, 50, 52, 78), fill=1094)
    return image


def save_dicom(path: Path, image: Image.Image, modality: str, **header: object) -> None:
    """A folder is a series."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID, dataset.Modality = _CLASSES[modality], modality
    dataset.PatientName, dataset.PatientID = "Drawn^Sample", "SAMPLE"
    names = path.relative_to(sample_path()).parts
    dataset.SeriesInstanceUID = uid.generate_uid(entropy_srcs=list(names[:-1]))
    dataset.SOPInstanceUID = uid.generate_uid(entropy_srcs=list(names))
    pixels = np.asarray(image).astype(np.uint16)
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12, generate_instance_uid=False)
    for keyword, value in header.items():
        setattr(dataset, keyword, value)
    dataset.compress(uid.RLELossless, encoding_plugin="pydicom", generate_instance_uid=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)


def draw_hospital(folder: Path) -> None:
    """The guide's DICOM. As in real exports, the names of CT files say nothing of their order."""
    for series, slices, bleed in (("1", 12, True), ("3/ct", 3, False)):
        for number in range(slices):
            save_dicom(
                folder / series / f"IM{number * 5 % slices + 1}",
                head_slice((number + 0.5) / slices, bleed=bleed),
                "CT",
                ImagePositionPatient=[0, 0, 120 * number // slices],
                ImageOrientationPatient=[1, 0, 0, 0, 1, 0],
                RescaleSlope=1,
                RescaleIntercept=-1024,
                WindowCenter=400,
                WindowWidth=1800,
            )
    negative = chest(opacity=True).point(lambda grey: 255 - grey)
    save_dicom(folder / "2" / "chest.dcm", negative, "CR", PhotometricInterpretation="MONOCHROME1")
    infarct = head(lesion=250, tissue=70)
    save_dicom(folder / "3" / "mr" / "IM1", infarct, "MR", WindowCenter=128, WindowWidth=256)


def main() -> None:
    draw_hospital(sample_path() / "hospital" / "medsyn" / "dicom")
    asclepius = {
        "chest_clear.png": chest(),
        "chest_clear_side.png": chest_from_the_side(),
        "chest_large_heart.png": chest(large_heart=True),
        "chest_large_heart_side.png": chest_from_the_side(large_heart=True),
        "chest_opacities.jpg": chest(opacity=True),
        "bone_whole.png": long_bone(broken=False),
        "bone_broken.png": long_bone(broken=True),
        "smear_three.png": smear(3),
        "smear_four.jpeg": smear(4),
        "vital_signs.png": table("Age 78\nSpO2 81%\nResp. rate 34\nTemp. 39.4 C"),
    }
    mediconfusion = {
        "101.jpg": long_bone(broken=True),
        "102.jpg": long_bone(broken=False),
        "103.jpg": chest(),
        "104.jpg": chest(large_heart=True),
        "105.jpg": chest(opacity=True),
    }
    medsyn = {
        "chest_clear.png": chest(),
        "chest_opacities.png": chest(opacity=True),
        "chest_large_heart.png": chest(large_heart=True),
        "chest_large_heart_side.png": chest_from_the_side(large_heart=True),
        "bone_broken.png": long_bone(broken=True),
        "ct_normal.png": head(),
        "ct_bleed.png": head(lesion=235),
        "mri_infarct.png": head(lesion=250, tissue=70),
        "ecg_irregular.png": rhythm((20, 48, 112, 136, 208, 240)),
        "rash.png": ringed_rash(),
        "smear.png": smear(4),
        "lab_anaemia.png": table("Hb 8.1 g/dL\nMCV 68 fL\nFerritin 4 ug/L"),
        "lab_infection.png": table("WBC 17.2\nCRP 184 mg/L"),
        "lab_ketones.png": table("Glucose 29\npH 7.09\nKetones 6.1"),
    }
    for benchmark, images in (
        ("asclepius", asclepius),
        ("mediconfusion", mediconfusion),
        ("medsyn", medsyn),
    ):
        folder = sample_path() / benchmark / "images"
        folder.mkdir(parents=True, exist_ok=True)
        for name, image in images.items():
            image.save(folder / name)


if __name__ == "__main__":
    main()
