"""Whose cases stay out of reports and exports, in new runs and in those of earlier releases."""

import json
from urllib.parse import unquote

import pytest

from tests.support.cases import case, data_root
from tests.support.harness import SAMPLE
from tests.support.saved_runs import edited_copy, saved_run

TASK, STORY, RESPONSE = "medsyn_en_fdx", "Story of c1", "Unreadable musings"


@pytest.fixture
def written(medtasks, tmp_path):
    """All that `report`, `export` and `score` make of a run."""

    def write(run, root, *flags):
        out = tmp_path / f"from-{run.name}-{len(flags)}"
        said = [
            medtasks("report", run, "-o", out / "report.html", "--data-dir", root, *flags),
            medtasks("export", run, "-o", out, "--data-dir", root, *flags),
            medtasks("score", run),
        ]
        assert [status for status, *_ in said] == [0, 0, 0]
        files = (path.read_text(encoding="utf-8") for path in out.rglob("*") if path.is_file())
        return unquote(f"{said}{''.join(files)}")

    return write


def as_released(run, target):
    """Releases 0.1 and 0.2 said nothing of cases without DICOM."""

    def forget(document):
        for config in document["configs"].values():
            config["metadata"]["medtasks"].pop("confidential", None)

    for path in edited_copy(run, target, forget).rglob("samples_*.jsonl"):
        rows = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
        for row in rows:
            row["doc"].pop("confidential", None)
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return target


def test_own_cases_are_shown_only_on_request(written, medtasks, tmp_path, caplog):
    root = data_root(tmp_path / "data", [case("c1"), case("c2")])
    new = saved_run(tmp_path / "new", TASK, RESPONSE, data=root)
    old = as_released(new, tmp_path / "old")
    secrets = STORY, RESPONSE, 'id="image-'
    for run in (new, old):
        closed = written(run, root) + caplog.text
        assert not [secret for secret in secrets if secret in closed]
        assert "<code>--include-credentialed</code> shows them" in closed
    opened = written(old, root, "--include-credentialed")
    assert all(secret in opened for secret in secrets)
    assert medtasks("compare", old, new)[0] == 0


def test_the_mapping_can_say_that_they_may_be_shared(written, tmp_path):
    root = data_root(tmp_path / "data", [case("c1")])
    (root / "medsyn" / "en.mapping.yaml").write_text("file: en.jsonl\nconfidential: false\n")
    assert STORY in written(saved_run(tmp_path / "run", TASK, "B", data=root), root)


def test_the_sample_and_the_public_collection_are_shown(written, tmp_path):
    new = saved_run(tmp_path / "new", f"{TASK},medsyn_medthinkvqa_fdx", RESPONSE, data=SAMPLE)
    for run in (new, as_released(new, tmp_path / "old")):
        shown = written(run, SAMPLE)
        assert RESPONSE in shown
        assert "--include-credentialed" not in shown
