"""DICOM's pixels, against pydicom's own processing of the files that it ships, and by hand."""

import sys
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi_lut

from medtasks.data.dicom.frames import Frame, Window
from medtasks.data.dicom.series import by_position, evenly, read_header, volumes
from medtasks.data.images import ImageFile
from medtasks.errors import BadDataError
from tests.support.cases import PATIENT, ct_slice, dicom

SHIPPED = Path(pydicom.__file__).parent / "data" / "test_files"


def shown(path, frame=None):
    return np.asarray(ImageFile.inspect("x", path, frame).decode())


def first_row(path, frame=None):
    return shown(path, frame)[0, :, 0].tolist()


def windowed_by_pydicom(dataset):
    """From the ends of its output range, which it gives to values far outside any window."""
    values = apply_voi_lut(apply_modality_lut(dataset.pixel_array, dataset), dataset)
    black, white = apply_voi_lut(np.array([-1e9, 1e9]), dataset)
    return (values - black) / (white - black) * 255


def assert_same(ours, reference):
    assert np.ptp(reference) > 100
    reference = reference if reference.ndim == 3 else reference[..., None]
    assert np.abs(ours - reference.astype(float)).max() <= 0.5001  # rounding alone


@pytest.mark.parametrize(
    "name",
    [
        "MR_small.dcm",
        "MR_small_implicit.dcm",
        "MR_small_bigendian.dcm",
        "MR_small_RLE.dcm",
        "MR_small_jp2klossless.dcm",
        "MR_small_jpeg_ls_lossless.dcm",
        "693_J2KI.dcm",
        "J2K_pixelrep_mismatch.dcm",
        "examples_overlay.dcm",
        "dicomdirtests/77654033/CT2/17106",
    ],
)
def test_real_ct_and_mr_have_the_pixels_of_pydicoms_windowing(name):
    ours, reference = shown(SHIPPED / name), windowed_by_pydicom(pydicom.dcmread(SHIPPED / name))
    assert np.abs(ours - reference[..., None]).max() <= 0.5001
    assert np.ptp(ours) > 0


@pytest.mark.parametrize("window", [Window(-600, 1500), Window(40, 400)])
def test_a_real_ct_under_another_window(window):
    dataset = pydicom.dcmread(SHIPPED / "CT_small.dcm")
    dataset.WindowCenter, dataset.WindowWidth = window
    assert_same(shown(SHIPPED / "CT_small.dcm", Frame(0, window)), windowed_by_pydicom(dataset))


@pytest.mark.parametrize("name", ["CT_small.dcm", "JPEG2000.dcm"])
def test_a_real_file_without_a_window_spans_its_own_range(name):
    values = pydicom.dcmread(SHIPPED / name).pixel_array.astype(float)
    assert_same(shown(SHIPPED / name), (values - values.min()) / np.ptp(values) * 255)


@pytest.mark.parametrize(
    ("name", "frame", "white"),
    [
        ("SC_rgb_jpeg_gdcm.dcm", None, 255),
        ("SC_rgb_jpeg_dcmtk.dcm", None, 255),
        ("SC_ybr_full_422_uncompressed.dcm", None, 255),
        ("image_dfl.dcm", None, 255),
        ("examples_ybr_color.dcm", 17, 255),
        ("SC_rgb_rle_16bit_2frame.dcm", 1, 65535),
    ],
)
def test_real_colour_deflated_and_multi_frame_files(name, frame, white):
    pixels = pydicom.dcmread(SHIPPED / name).pixel_array
    reference = pixels if frame is None else pixels[frame]
    assert_same(shown(SHIPPED / name, Frame(frame or 0)), reference / white * 255)


def test_a_real_palette():
    dataset = pydicom.dcmread(SHIPPED / "examples_palette.dcm")
    reference = apply_color_lut(dataset.pixel_array, dataset) / 65535 * 255
    assert_same(shown(SHIPPED / "examples_palette.dcm"), reference)


def item(**values):
    dataset = pydicom.Dataset()
    dataset.update(values)
    return dataset


def table(*entries, bits=8, first=0, words=None):
    lut = pydicom.Dataset()
    lut.add_new("LUTDescriptor", "SS", [len(entries), first, bits])
    data = ("OW", np.array(entries, dtype=words).tobytes()) if words else ("US", list(entries))
    lut.add_new("LUTData", *data)
    return [lut]


RESCALED = {"RescaleSlope": 50, "RescaleIntercept": -50, "WindowCenter": 25.5, "WindowWidth": 86}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (RESCALED, [0, 52, 202, 255]),  # 3 greys for each unit above -17.5, rounded to even
        (RESCALED | {"photometric": "MONOCHROME1"}, [255, 202, 52, 0]),
        ({"photometric": "MONOCHROME1", "PresentationLUTShape": "INVERSE"}, [255, 170, 85, 0]),
        ({"WindowCenter": 0, "WindowWidth": 0}, [0, 85, 170, 255]),
        ({"WindowCenter": None, "RescaleSlope": None}, [0, 85, 170, 255]),
        ({"VOILUTSequence": table(9, 8, 7, 200)}, [9, 8, 7, 200]),
        ({"VOILUTSequence": table(9, 8, 7, 200, words="u1")}, [9, 8, 7, 200]),
        ({"VOILUTSequence": table(0, 1365, 2730, 4095, bits=16)}, [0, 85, 170, 255]),
        ({"VOILUTSequence": table(0, 1365, 2730, 4095, bits=16, words="<u2")}, [0, 85, 170, 255]),
        ({"VOILUTSequence": table(0, 257, 2570, 51400, bits=16)}, [0, 1, 10, 200]),
        ({"VOILUTSequence": table(*[0] * 300, 50, 60, first=-299)}, [0, 50, 60, 60]),
    ],
)
def test_grey_levels_by_hand(tmp_path, header, expected):
    row = first_row(dicom(tmp_path / "IM1", [[0, 1, 2, 3]], **header))
    assert row == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("padding", "header"),
    [
        ([-32768] * 2, {"PixelPaddingValue": -32768}),
        ([-2000] * 2, {"PixelPaddingValue": -2000, "RescaleSlope": 2, "RescaleIntercept": -1024}),
        ([-2000, -1500], {"PixelPaddingValue": -2000, "PixelPaddingRangeLimit": -1500}),
        ([4000, 4095], {"PixelPaddingValue": 4095, "PixelPaddingRangeLimit": 4000}),
        ([4095] * 2, {"PixelPaddingValue": 4095, "WindowCenter": 2, "WindowWidth": 4}),
    ],
)
def test_padding_is_black_and_outside_the_range(tmp_path, padding, header):
    for photometric, greys in (("MONOCHROME2", [0, 85, 255]), ("MONOCHROME1", [255, 170, 0])):
        path = dicom(tmp_path / photometric, [[*padding, 0, 1, 3]], 1, photometric, **header)
        assert first_row(path) == [0, 0, *greys]


def test_padding_that_is_declared_without_its_sign_or_fills_the_frame(tmp_path):
    dataset = pydicom.dcmread(dicom(tmp_path / "IM1", [[-2000, 0, 1, 3]]))
    dataset.add_new("PixelPaddingValue", "US", 63536)
    dataset.save_as(tmp_path / "IM1")
    assert first_row(tmp_path / "IM1") == [0, 0, 85, 255]
    assert first_row(dicom(tmp_path / "IM2", [[7, 7]], PixelPaddingValue=7)) == [0, 0]


@pytest.mark.parametrize(
    ("header", "shape"),
    [
        ({"PixelSpacing": [2.5, 0.5]}, (20, 4)),  # between rows, then between columns
        ({"PixelAspectRatio": [1, 2]}, (4, 8)),
        ({"PixelSpacing": [0, 0]}, (4, 4)),
    ],
)
def test_pixels_are_made_square(tmp_path, header, shape):
    assert shown(ct_slice(tmp_path / "IM1", 0, 0, **header)).shape[:2] == shape


@pytest.mark.parametrize("name", ["liver_1frame.dcm", "rtdose.dcm", "rtstruct.dcm", "test-SR.dcm"])
def test_real_segmentations_doses_and_reports_are_no_images(name):
    assert read_header(SHIPPED / name) is None


def test_a_file_without_a_preamble(tmp_path):
    dataset = pydicom.dcmread(SHIPPED / "MR_small_implicit.dcm")
    dataset.preamble, dataset.file_meta = None, pydicom.dataset.FileMetaDataset()
    dataset.save_as(tmp_path / "old", implicit_vr=True, little_endian=True)
    assert (shown(tmp_path / "old") == shown(SHIPPED / "MR_small.dcm")).all()


def test_an_enhanced_file_has_each_frames_own_position_and_window(tmp_path):
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, height])],
            FrameVOILUTSequence=[item(WindowCenter=center, WindowWidth=256)],
        )
        for height, center in ((5, 128), (-5, 118), (0, 108))
    ]
    shared = item(PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=-1000)])
    path = dicom(
        tmp_path / "IM1",
        np.full((3, 2, 2), 1050),
        PerFrameFunctionalGroupsSequence=frames,
        SharedFunctionalGroupsSequence=[shared],
    )
    assert by_position([read_header(path)]) == [(0, 1), (0, 2), (0, 0)]
    assert [first_row(path, Frame(number))[0] for number in range(3)] == [50, 60, 70]


def test_a_sagittal_stack_runs_along_its_normal_and_a_scout_stays_apart(tmp_path):
    sagittal = {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1]}  # its normal is -x
    headers = [
        read_header(ct_slice(tmp_path / str(number), 0, 0, InstanceNumber=number, **header))
        for number, header in enumerate(
            [{}, *(sagittal | {"ImagePositionPatient": [x, 0, -x]} for x in (-10, 10, 0))]
        )
    ]
    assert [file for file, _ in by_position(headers)] == [0, 2, 3, 1]


@pytest.mark.parametrize(
    ("heights", "b_values", "expected"),
    [
        ([0, 0, 5, 5], None, [[0, 2], [1, 3]]),
        ([5, 0, 5, 0], None, [[1, 0], [3, 2]]),
        ([0, 0, 5, 5], [1000, 0, 0, 1000], [[1, 2], [0, 3]]),
        ([0, 5, 5], [1000, 0, 1000], [[1], [0, 2]]),  # a slice is missing
        ([0, 0, 0], None, [[0, 1, 2]]),  # a cine loop
        ([0, 5, 10], None, [[0, 1, 2]]),
    ],
)
def test_repeated_positions_are_volumes(tmp_path, heights, b_values, expected):
    files = [
        ct_slice(
            tmp_path / str(n), z, 0, InstanceNumber=n, DiffusionBValue=b_values and b_values[n]
        )
        for n, z in enumerate(heights)
    ]
    found = volumes([read_header(file) for file in files])
    assert [[file for file, _ in volume] for volume in found] == expected


def test_a_real_series_is_in_the_order_of_its_slice_locations():
    paths = sorted((SHIPPED / "dicomdirtests" / "98892001" / "CT5N").iterdir())
    order = by_position([read_header(path) for path in paths])
    locations = [float(pydicom.dcmread(paths[file]).SliceLocation) for file, _ in order]
    assert locations == sorted(locations)
    assert order != sorted(order)


@pytest.mark.parametrize(
    ("length", "count", "expected"),
    [(12, 4, [1, 4, 7, 10]), (9, 1, [4]), (5, 4, [0, 1, 3, 4]), (2, 5, [0, 1])],
)
def test_even_sampling(length, count, expected):
    assert evenly(range(length), count) == expected


def test_the_checksum_follows_the_pixels_and_not_the_header(tmp_path):
    one, other = (ct_slice(tmp_path / name, 0, 60, PatientID=name) for name in "ab")
    first, second = (ImageFile.inspect("x", path).sha256 for path in (one, other))
    assert first == second != ImageFile.inspect("x", one, Frame(0, Window(40, 80))).sha256


@pytest.mark.parametrize("name", ["MR_small.dcm", "MR_small_RLE.dcm", "693_J2KI.dcm"])
@pytest.mark.parametrize("kept", [0, 0.03, 0.5, 0.9])
def test_a_truncated_file_is_noticed_when_the_task_loads(tmp_path, name, kept):
    whole = (SHIPPED / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(BadDataError, match=r"truncated.*Export it again"):
        ImageFile.inspect("x", tmp_path / name)


def test_what_pydicom_would_quote_is_not_passed_on(tmp_path, caplog, recwarn):
    path = ct_slice(tmp_path / PATIENT, 0, 0, VOILUTFunction=PATIENT, SeriesInstanceUID=PATIENT)
    caplog.clear()
    with pytest.raises(BadDataError, match=r"^case 1: is a DICOM file") as error:
        ImageFile.inspect("x", path, alias="case 1")
    said = f"{error.value} {caplog.text} {[str(each.message) for each in recwarn]}"
    assert PATIENT.lower() not in said.lower()


def test_without_pydicom_the_error_names_the_extra(tmp_path, monkeypatch):
    path = ct_slice(tmp_path / "IM1", 0, 0)
    monkeypatch.setitem(sys.modules, "pydicom", None)
    with pytest.raises(BadDataError, match=r"IM1: is a DICOM file.*medtasks\[dicom\]"):
        ImageFile.inspect("x", path)
