"""The case format, its schema, and column mappings."""

import json
import shutil

import datasets
import jsonschema
import pandas
import pytest
import yaml

from medtasks import MedtasksError, tasks_path
from medtasks.task_spec import import_from
from tests.support.cases import case, data_root, draw, transcript
from tests.support.harness import SAMPLE, record, run
from tests.support.hosts import Hosts, picture
from tests.support.shared import read_jsonl, shared, shared_json, write_jsonl

FOLDER = tasks_path() / "medsyn"
SCHEMA = json.loads((FOLDER / "case.schema.json").read_text())
TYPES = list(import_from(FOLDER, "evidence").TYPES)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.mark.parametrize("language", ["en", "zh", "ja"])
def test_the_sample_fits_the_schema_and_has_every_type_of_the_paper(language):
    cases = read_jsonl(SAMPLE / "medsyn" / f"{language}.jsonl")
    for each in cases:
        jsonschema.validate(each, SCHEMA)
    assert len(cases) >= 8
    assert {part["type"] for each in cases for part in each["evidence"]} == set(TYPES[:9])


def test_the_schema_names_what_the_reader_reads():
    module = import_from(FOLDER, "cases")
    evidence = SCHEMA["$defs"]["evidence"]["properties"]
    assert list(SCHEMA["properties"]) == list(module.Case.model_fields)
    assert list(evidence) == list(module.Evidence.model_fields)
    assert evidence["type"]["enum"] == TYPES


@pytest.mark.parametrize(
    ("changes", "cause", "schema_sees_it"),
    [
        ({"ddx": []}, "empty list", True),
        ({"options": ["Croup"]}, "at least 2", True),
        ({"options": ["Croup", "Gout", "Croup"]}, "stands twice", True),
        ({"evidence": []}, "at least 1", True),
        ({"evidence": [{"text": "x"}]}, "has no type", True),
        ({"evidence": [{"images": ["a.png"], "window": "liver"}]}, "'liver' is no window", True),
        ({"evidence": [{"type": "ct"}]}, "has no text", True),
        ({"evidence": [{"type": "cat", "text": "x"}]}, "'cat' is none of history", True),
        ({"evidence": [{"type": "ct", "text": "x", "image": "a.png"}]}, "evidence.0.image", True),
        ({"evidence": [{"type": "history", "images": ["a.png"]}]}, "text alone", True),
        ({"evidence": [{"type": "ct", "images": ["../a.png"]}]}, "no path below", False),
        ({"evidence": [{"type": "ct", "images": ["C:\\a.png"]}]}, "no path below", False),
        ({"evidence": [{"type": "ct", "images": ["gone.png"]}]}, "gone.png", False),
        ({"fdx": "Mumps"}, "not among the options", False),
    ],
)
def test_a_bad_case_is_refused_by_id(tmp_path, server, changes, cause, schema_sees_it):
    bad = case("bad-7", **changes)
    root = data_root(tmp_path, [case()])
    write_jsonl(root / "medsyn" / "en.jsonl", [case(), bad])
    with pytest.raises(MedtasksError, match=cause) as error:
        run("medsyn_en_fdx", data=root, **server.chat())
    assert "bad-7" in str(error.value)
    assert not server.requests
    assert jsonschema.Draft202012Validator(SCHEMA).is_valid(bad) != schema_sees_it


def test_a_repeated_id_and_absent_cases_are_explained(tmp_path, server):
    with pytest.raises(MedtasksError, match=r"no public copy.*medsyn_medthinkvqa"):
        run("medsyn_zh", data=tmp_path, **server.chat())
    with pytest.raises(MedtasksError, match="line 2: repeats the id c1 of line 1"):
        run("medsyn_en", data=data_root(tmp_path, [case(), case()]), **server.chat())


def test_own_cases_are_never_called_the_benchmark(tmp_path, server, caplog):
    root = data_root(tmp_path, [case(f"c{number}") for number in range(398)])
    results = run("medsyn_en_fdx", data=root, limit=2, **server.chat())
    assert record(results, "medsyn_en_fdx")["data"] == "custom"
    assert results["results"]["medsyn_en_fdx"]["alias"] == "medsyn_en_fdx (custom data)"
    assert "not comparable with the paper's" in record(results, "medsyn_en_fdx")["caveat"]
    assert "not comparable with the paper's" in caplog.text
    assert "prompts.json" not in caplog.text


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_cases_saved_by_pandas_give_the_same_requests(tmp_path, server, suffix):
    run("medsyn_zh", **server.chat())
    clean, server.requests = [request.body for request in server.requests], []
    folder = shutil.copytree(SAMPLE / "medsyn", tmp_path / "medsyn")
    frame = pandas.read_json(folder / "zh.jsonl", lines=True)
    (folder / "zh.jsonl").unlink()
    save = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix]
    save(folder / f"zh.{suffix}")
    run("medsyn_zh", data=tmp_path, **server.chat())
    assert [request.body for request in server.requests] == clean


MAPPING = {
    "id": "Case",
    "options": ["First", "Second", "Third"],
    "fdx_letter": "Key",
    "evidence": [
        {"type": "history", "text": "Story"},
        {"type_column": "Kind {n}", "images": "Scan {n}"},
    ],
    "types": {"Röntgen": "xray"},
}
TABLE = (
    "Case;Story;First;Second;Third;Key;Kind 1;Scan 1;Kind 2;Scan 2;Kind 10;Scan 10\n"
    "7;Cough.;Asthma;;Gout;c;Röntgen;a\\1.png;CT;a/2.png;Röntgen;a/3.png\n"
)


def mapped(root, mapping, table=TABLE):
    for number in (1, 2, 3):
        draw(root / "medsyn" / "ward" / "a" / f"{number}.png", number)
    (root / "medsyn" / "ward" / "export.csv").write_text(table, encoding="utf-8")
    (root / "medsyn" / "en.mapping.yaml").write_text(yaml.safe_dump(mapping))
    return root


def test_a_mapping_reads_a_hospitals_table(tmp_path, server):
    root = mapped(tmp_path, MAPPING | {"file": "ward/export.csv"})
    server.answer = lambda request: "B"
    results = run("medsyn_en_fdx", data=root, **server.chat())
    assert (
        "History:\nCough.\n\nX-ray:\n[ward/a/1.png][ward/a/3.png]\n\nCT:\n[ward/a/2.png]\n\n"
        "Options:\nA. Asthma\nB. Gout\n"
    ) in transcript(server.requests[0], root)
    assert results["results"]["medsyn_en_fdx"]["fdx_acc,none"] == 1

    mapped(root, MAPPING | {"file": "ward/export.csv"}, TABLE.replace("Cough", "Fever"))
    edited = run("medsyn_en_fdx", data=root, **server.chat())
    assert len({record(each, "medsyn_en_fdx")["checksum"] for each in (results, edited)}) == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"file": None}, "names no cases"),
        ({"fdx_letter": None}, "names no answer"),
        ({"fdx_letter": "Story"}, "row 2, case 7: Story is 'Cough.'"),
        ({"fdx": "First"}, "First is not the text of option C"),
        ({"image_count": "Case"}, "has 3 image"),
        ({"optoins": "x"}, "key 'optoins'"),
        ({"evidence": [{"type": "ct", "images": "Scam {n}"}]}, r"'Scam \{n\}' is missing"),
        ({"types": {}}, "case 7, field 'evidence.1.type'"),
    ],
)
def test_a_mappings_faults_are_named(tmp_path, server, changes, cause):
    root = mapped(tmp_path, MAPPING | {"file": "ward/export.csv"} | changes)
    with pytest.raises(MedtasksError, match=cause):
        run("medsyn_en_fdx", data=root, **server.chat())


def test_a_mapping_reads_a_hugging_face_data_set_with_images_in_its_rows(tmp_path, server):
    images = [draw(tmp_path / f"{shade}.png", shade) for shade in (1, 2)]
    rows = {"choices": [["Asthma", "Gout"]], "answer": ["Gout"]}
    rows["scans"] = [[{"bytes": image, "path": None} for image in images]]
    table = datasets.Dataset.from_dict(rows).cast_column("scans", [datasets.Image()])
    (folder := tmp_path / "medsyn" / "cases" / "data").mkdir(parents=True)
    table.to_parquet(folder / "test-00000-of-00001.parquet")
    mapping = {
        "dataset": "cases",
        "options": "choices",
        "fdx": "answer",
        "evidence": [{"type": "mri", "images": "scans"}],
    }
    results = run("medsyn_en_fdx", data=mapped(tmp_path, mapping), **server.chat())
    assert server.requests[0].images == images
    assert results["samples"]["medsyn_en_fdx"][0]["doc"]["id"] == "0"
    copies = tmp_path / "cache" / "medtasks" / "case-images"
    assert list((copies / "rows").rglob("*.arrow"))
    kept = [copies / "rows", *(copies / "embedded").iterdir()]
    assert [path.stat().st_mode & 0o077 for path in kept] == [0, 0, 0]


@pytest.mark.parametrize("unused", [None, ""])
def test_the_real_medthinkvqa_row(tmp_path, server, unused):
    row = shared_json("medsyn/stand_in/medthinkvqa_case19254.json")
    row |= {f"image_49_{column}": unused for column in ("path", "caption", "modality")}
    folder = write_jsonl(tmp_path / "medsyn" / "MedThinkVQA" / "test.jsonl", [row]).parent
    paths = [row[f"image_0{number}_path"] for number in range(1, 5)]
    images = [draw(folder / path, 40 * number) for number, path in enumerate(paths)]
    server.answer = lambda request: "B" if "Options" in request.text else "Anti-synthetase syndrome"
    results = run("medsyn_medthinkvqa", data=tmp_path, **server.chat())["results"]

    assert results["medsyn_medthinkvqa_fdx"]["fdx_acc,none"] == 1
    assert results["medsyn_medthinkvqa_ddx"]["ddx_coverage,none"] == 1
    for request in server.requests:
        assert request.images == images
        assert row["CLINICAL_HISTORY"] in request.text
        assert "oedema" not in request.text, "findings and captions give the answer away"
        assert request.parts[0]["text"].endswith("MRI:\n")
        assert request.parts[4]["text"] == "\n\nCT:\n"


def test_the_shared_folder_works_as_it_is_without_images(server):
    results = run("medsyn_medthinkvqa_blind", data=shared(), **server.chat())
    assert record(results, "medsyn_medthinkvqa_fdx_blind")["data"] == "custom"


def test_a_hub_data_sets_image_paths_are_downloaded_once_for_each_revision(
    tmp_path, server, monkeypatch
):
    rows = {"choices": [["Asthma", "Gout"]], "answer": ["Gout"], "scans": [["scans/1.png"]]}
    monkeypatch.setattr("datasets.load_dataset", lambda *_, **__: datasets.Dataset.from_dict(rows))
    mapping = {"dataset": "org/cases", "options": "choices", "fdx": "answer"}
    mapping["evidence"] = [{"type": "mri", "images": "scans"}]
    run("medsyn_en_fdx_blind", data=mapped(tmp_path, mapping), **server.chat())  # while offline
    images = {"v1": picture(1, "PNG"), "v2": picture(2, "PNG")}
    with Hosts() as hosts:
        hosts.stand_in(monkeypatch)
        for revision in ("v1", "v1", "v2"):
            hosts.files[f"/hub/datasets/org/cases/resolve/{revision}/scans/1.png"] = images[
                revision
            ]
            root = mapped(tmp_path, mapping | {"revision": revision})
            run("medsyn_en_fdx", data=root, **server.chat())
    assert len(hosts.requests_for("scans/1.png")) == 2
    sent = [request.images for request in server.requests]
    assert sent == [[], [images["v1"]], [images["v1"]], [images["v2"]]]
