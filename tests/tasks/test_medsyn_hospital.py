"""Cases with DICOM, from the spreadsheet to the request, the check, the preview and the report."""

import base64
import json
import logging
import re
import shutil

import pydicom
import pytest

from medtasks import MedtasksError
from tests.support.browser import chromium, opened
from tests.support.cases import PATIENT, ct_slice, dicom, draw, greys, hospital
from tests.support.harness import SAMPLE, record, run

TASK = "medsyn_ja_fdx"


def series(folder, length, **header):
    """Slice n has the grey n. Neither names nor instance numbers follow the positions."""
    for number in range(length):
        name = number * 7 % length
        ct_slice(folder / f"IM{name}", 2.5 * number - 10, number, InstanceNumber=name, **header)


def check(medtasks, root, *flags):
    status, output, _ = medtasks("data", "check", "medsyn", "--data-dir", root, "--json", *flags)
    found = json.loads(output)["medsyn"]
    return status, "\n".join(found["errors"]), "\n".join(found["warnings"])


def test_each_series_is_sorted_sampled_and_typed_by_its_modality(tmp_path, server):
    folder = hospital(tmp_path, [{"画像": "1"}, {}], slices=4)
    series(folder / "1" / "a", 12)
    ct_slice(folder / "1" / "a" / "0", 0, 200, series=2, Modality="MR")
    results = run(TASK, data=tmp_path, **server.chat())
    request = next(each for each in server.requests if each.images)
    assert greys(request.images) == [1, 4, 7, 10, 200]
    assert request.parts[0]["text"].endswith("CT：\n")
    assert request.parts[5]["text"] == "\n\nMRI：\n"
    assert record(results, TASK)["slices"] == {"series_sampled": 1, "shown": 4, "of": 12}
    assert record(results, TASK)["confidential"] is True
    assert [each["doc"]["confidential"] for each in results["samples"][TASK]] == [True, True]


@pytest.mark.parametrize(
    ("passes", "slices", "expected"),
    [
        (2, 2, [2, 6, 12, 16]),
        (9, 8, [10 * volume + position for volume in (0, 2, 6, 8) for position in range(8)]),
    ],
)
def test_each_volume_of_a_series_is_sampled(tmp_path, server, passes, slices, expected):
    folder = hospital(tmp_path, [{"画像": "dwi"}], slices=slices)
    for number in range(8 * passes):
        position, volume = divmod(number, passes)
        grey = 10 * volume + position
        ct_slice(folder / "dwi" / f"IM{number}", position, grey, InstanceNumber=number)
    results = run(TASK, data=tmp_path, **server.chat())
    assert greys(server.requests[0].images) == expected
    sampled = {"series_sampled": 1, "shown": len(expected), "of": 8 * passes}
    assert record(results, TASK)["slices"] == sampled


def test_an_export_is_sent_as_a_viewer_shows_its_images(tmp_path, server):
    folder = hospital(tmp_path, [{"画像": "1"}]) / "1"
    dicom(folder / "a", [[1, 0, 3, -32768]], PixelPaddingValue=-32768)
    table = pydicom.Dataset()
    table.add_new("LUTDescriptor", "US", [2, 0, 16])
    table.add_new("LUTData", "US", [2730, 4095])
    dicom(folder / "b", [[0, 1]], series=2, VOILUTSequence=[table])
    for modality in ("SEG", "RTDOSE", "DOC"):
        dicom(folder / modality, [[0, 1]], series=3, Modality=modality)
    dicom(folder / "c", [[0, 1]], series=4, SOPClassUID=pydicom.uid.SegmentationStorage)
    capture = {"SOPClassUID": pydicom.uid.SecondaryCaptureImageStorage}
    dicom(folder / "d", [[0, 1]], 5, ImageType=["DERIVED", "SECONDARY", "DOSE_INFO"], **capture)
    dicom(folder / "e", [[1, 0]], 6, ImageType=["DERIVED", "SECONDARY"], **capture)
    run(TASK, data=tmp_path, **server.chat())
    assert greys(server.requests[0].images) == [85, 170, 255]
    hospital(tmp_path, [{"画像": "1/SEG"}])
    with pytest.raises(MedtasksError, match=r"case c1.*holds no diagnostic image"):
        run(TASK, data=tmp_path, **server.chat())


def test_excels_plain_csv_reaches_the_model_as_it_was_typed(tmp_path, server):
    history = "Ménière’s disease; says “yes” to 50 µg at 38°C."
    (tmp_path / "medsyn").mkdir()
    table = f"story,options,key\r\n{history},Sjögren syndrome; Gout,Sjögren syndrome\r\n"
    (tmp_path / "medsyn" / "cases.csv").write_bytes(table.encode("cp1252"))
    (tmp_path / "medsyn" / "en.mapping.yaml").write_text(
        "{file: cases.csv, options: options, fdx: key, evidence: [{type: history, text: story}]}"
    )
    server.answer = lambda request: "Sjögren syndrome"
    results = run("medsyn_en_fdx", data=tmp_path, **server.chat())
    assert history in server.requests[0].text
    assert results["results"]["medsyn_en_fdx"]["fdx_acc,none"] == 1


def test_a_long_series_is_refused_until_slices_is_set(tmp_path, server):
    folder = hospital(tmp_path, [{"画像": "cine"}])
    dicom(folder / "cine", [[[n]] for n in range(33)], WindowCenter=128, WindowWidth=256)
    with pytest.raises(MedtasksError, match=r"case c1.*has 33 images.*more than 32.*`slices`"):
        run(TASK, data=tmp_path, **server.chat())
    hospital(tmp_path, [{"画像": "cine"}], slices=33)
    assert "slices" not in record(run(TASK, data=tmp_path, **server.chat()), TASK)
    assert greys(server.requests[0].images) == list(range(33))


def test_windows_from_the_mapping_and_from_a_column(tmp_path, server):
    evidence = [
        {"images": "画像"},
        *({"images": "画像", "window": name} for name in ("bone", "soft_tissue", "file")),
        {"images": "画像", "window": {"center": 100, "width": 101}},
        {"images": "画像", "window_column": "条件"},
        {"images": "MR"},
    ]
    row = {"画像": "ct", "条件": "肺野", "MR": "mr"}
    folder = hospital(tmp_path, [row], evidence=evidence, window="Brain")
    ct_slice(folder / "ct", 0, 1084, RescaleSlope=1, RescaleIntercept=-1024)
    ct_slice(folder / "mr", 0, 33, Modality="MR")
    run(TASK, data=tmp_path, **server.chat())
    # 255 * ((60 - (centre - 0.5)) / (width - 1) + 0.5), from the standard
    assert greys(server.requests[0].images) == [194, 79, 141, 60, 27, 240, 33]


def test_confidential_can_be_declared_either_way(tmp_path, server):
    folder = hospital(tmp_path, [{"画像": f"{PATIENT}.png"}], confidential=True)
    image = draw(folder / f"{PATIENT}.png", 1)
    results = run(TASK, data=tmp_path, **server.chat())
    assert record(results, TASK)["confidential"] is True
    assert server.requests[0].images == [image]
    assert PATIENT not in str(results["samples"])

    hospital(tmp_path, [{"画像": f"{PATIENT}.dcm"}], confidential=False)
    ct_slice(folder / f"{PATIENT}.dcm", 0, 0)
    results = run(TASK, data=tmp_path, **server.chat())
    assert record(results, TASK)["confidential"] is False
    assert PATIENT not in str(results["samples"])


def test_a_planted_name_is_in_no_request_or_output(tmp_path, server, medtasks, caplog, recwarn):
    root, out = tmp_path / "data", tmp_path / "out"
    export = f"{PATIENT}_Taro/1.2.392.7777.1"
    rows = [{"画像": export, "病歴": "秘密の病歴。"}, {"画像": f"{PATIENT}_gone"}]
    folder = hospital(root, rows, slices=2)
    invalid = {"SeriesInstanceUID": PATIENT, "SpecificCharacterSet": "ISO_IR 192"}
    series(folder / export, 3, PatientID=PATIENT, ImageComments=PATIENT, **invalid)
    (folder / export / f"{PATIENT}.json").write_text("{}")
    caplog.clear()
    caplog.set_level(logging.DEBUG)
    server.answer = lambda request: "秘密の返答"
    results = run(TASK, data=root, metadata={"allow_missing": True}, output=out, **server.chat())
    assert record(results, TASK)["images"] == 2
    said = [
        medtasks("data", "check", "medsyn", "--data-dir", root, "--preview", out / "preview.html"),
        medtasks("summary", out),
    ]
    for name, flags in (("closed", ()), ("open", ("--include-credentialed",))):
        said += [
            medtasks(
                "report", out, "-o", tmp_path / name / "report.html", "--data-dir", root, *flags
            ),
            medtasks("export", out, "-o", tmp_path / name, "--data-dir", root, *flags),
        ]
    assert [status for status, *_ in said] == [2, 0, 0, 0, 0, 0]
    (folder / export / "IM0").write_bytes((folder / export / "IM0").read_bytes()[:-9])
    said.append(medtasks("data", "check", "medsyn", "--data-dir", root))
    assert "path 1, file 1 of 4: is a DICOM file whose pixels are truncated" in said[-1][1]

    def written(*folders):
        files = [path for each in folders for path in each.rglob("*") if path.is_file()]
        return "".join(path.read_text(encoding="utf-8") for path in files)

    closed, opened_up = written(tmp_path / "closed"), written(tmp_path / "open")
    (request,) = server.requests
    everything = f"{request.body}{request.images}{said}{caplog.text}{written(out)}{opened_up}"
    everything += str([str(each.message) for each in recwarn])
    assert not re.search(rf"{PATIENT}|1\.2\.392\.7777", everything + closed, re.IGNORECASE)
    assert "秘密の病歴" in opened_up
    assert 'id="image-' in opened_up
    assert not re.search(r'秘密|\\u79d8|id="image-', closed + caplog.text)


def test_the_checks_warnings(tmp_path, medtasks):
    rows = [
        {"画像": "1", "病歴": "患者番号 P-90210。脳出血の疑いで搬送。"},
        {"鑑別": "脳出血・髄膜炎"},
        {"画像": "3", "選択肢": "ALL; Gout", "正解": "ALL", "病歴": "Pain in all joints."},
    ]
    folder = hospital(tmp_path, rows)
    ct_slice(folder / "1" / "a", 0, 0, BurnedInAnnotation="YES", PatientID="P90210")
    ct_slice(folder / "1" / "b", 1, 0, BurnedInAnnotation="NO", PatientID="P90211")
    ct_slice(folder / "3" / "a", 0, 0, BurnedInAnnotation="NO")
    for name in ("ko.mapping.yaml", "en.mapping.yml", "old/fr.jsonl", "cases (1).xlsx"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("{}")
    status, errors, warnings = check(medtasks, tmp_path)
    assert (status, errors) == (0, "")
    assert sorted(re.findall(r"No task reads .*medsyn/(.*?)\. Each", warnings)) == [
        "cases (1).xlsx",
        "en.mapping.yml",
        "ko.mapping.yaml",
        "old/fr.jsonl",
    ]
    for expected in (
        r"case c1, images \(evidence 2\): 1 DICOM file\(s\) declare burned-in text",
        "case c1: the history text, which the model sees, already holds the final diagnosis",
        "case c1: its DICOM files are of 2 patients",
        "case c1: its id or its text holds the patient's name or id",
        "case c2: entry 1 of the differential is read as one name",
    ):
        assert re.search(expected, warnings)
    assert "case c3" not in warnings


def test_the_guides_sample_is_previewed_as_it_is_sent(tmp_path, server, medtasks):
    root, path = shutil.copytree(SAMPLE / "hospital", tmp_path / "data"), tmp_path / "p.html"
    assert record(run(TASK, data=root, **server.chat()), TASK)["data"] == "sample"
    table = root / "medsyn" / "cases.csv"
    table.write_bytes(table.read_bytes().replace(b"67", b"<b>{{ 67 }}</b>"))
    server.requests.clear()
    run(TASK, data=root, **server.chat())
    assert check(medtasks, root, "--preview", path)[0] == 0
    with chromium() as browser, opened(browser, path) as page:
        previewed = {
            "".join(prompt.locator(".text").all_text_contents()): [
                base64.b64decode(image.get_attribute("src").partition(",")[2])
                for image in prompt.locator("img").all()
            ]
            for prompt in page.locator(".prompt").all()
        }
        assert "ct: 4 of 12 images" in page.locator("aside").first.inner_text()
        assert "confidential" in page.locator(".alert").inner_text()
    assert [len(images) for images in previewed.values()] == [4, 1, 4]
    assert {text.replace("\n", ""): images for text, images in previewed.items()} == {
        request.text.replace("\n", ""): request.images for request in server.requests
    }


def test_any_benchmark_has_a_preview_and_no_other_file_is_overwritten(tmp_path, medtasks):
    flags = "data", "check", "mediconfusion", "--data-dir", SAMPLE, "--preview"
    assert medtasks(*flags, tmp_path / "cases.csv")[0] == 2
    assert medtasks(*flags, tmp_path / "p.html")[0] == 0
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert page.count("<article>") == page.count("<img ") > 0
    assert [path.name for path in tmp_path.iterdir()] == ["p.html"]
