"""The data root, finding files, subsets, wording and the record, through the harness."""

import json
import shutil

import pytest

from medtasks import MedtasksError
from medtasks.data.folder import DataFolder, data_root
from tests.support.harness import SAMPLE, record, replies, run
from tests.support.shared import shared, write_jsonl

QUESTIONS = "asclepius/Asclepius_bench.json"


def edit(data, change):
    path = data / QUESTIONS
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    return path


def test_the_data_root_is_metadata_then_the_variable_then_the_cache(server, monkeypatch, tmp_path):
    assert record(run("asclepius_mc", data=SAMPLE, **server.chat()), "asclepius_mc")["items"] == 2
    with pytest.raises(MedtasksError) as error:
        run("asclepius_mc", data=None, **server.chat())
    assert "get it from https://github.com/StevenSU4/Asclepius" in str(error.value)
    assert str(tmp_path / "no-data" / QUESTIONS) in str(error.value)

    monkeypatch.delenv("MEDTASKS_DATA")
    monkeypatch.setattr("medtasks.data.folder.user_cache_path", lambda name: tmp_path / name)
    assert data_root() == tmp_path / "medtasks"


def test_the_upstream_format_wins_and_differing_twins_are_an_error(tmp_path):
    def found():
        return DataFolder(tmp_path, "b").find_table("set/test.jsonl")

    other = write_jsonl(tmp_path / "b" / "a" / "set" / "test.json", [{"n": 0}])
    write_jsonl(tmp_path / "b" / "subset" / "test.jsonl", [{"n": 9}])
    (tmp_path / "b" / "loop").symlink_to(tmp_path / "b")
    assert found() == other
    first, second = (write_jsonl(tmp_path / "b" / f / "set" / "test.jsonl", [{}]) for f in "xy")
    assert found() == first
    write_jsonl(second, [{"n": 2}])
    with pytest.raises(MedtasksError, match=f"{first} and {second} differ"):
        found()


@pytest.mark.parametrize("column", ["answer", "question_type", "image_id", "image_id2"])
def test_a_missing_column_stops_the_run(server, data, column):
    path = edit(data, lambda rows: [{k: v for k, v in r.items() if k != column} for r in rows])
    with pytest.raises(MedtasksError, match=f"{path}: the column '{column}' is missing.*Add it"):
        run("asclepius", data=data, **server.chat())


def test_a_row_of_an_unknown_type_is_never_skipped(server, data):
    edit(data, lambda rows: [*rows[:4], rows[4] | {"question_type": "essay"}, *rows[5:]])
    with pytest.raises(MedtasksError, match="row 5, field 'question_type': 'essay' is none of"):
        run("asclepius_mc", data=data, **server.chat())


def test_a_task_without_rows_says_so(server, data):
    edit(data, lambda rows: rows[2:])
    with pytest.raises(MedtasksError, match="no row belongs to asclepius_mc"):
        run("asclepius", data=data, **server.chat())


def test_a_truncated_image_stops_the_run_before_any_request(server, data):
    image = data / "asclepius" / "images" / "vital_signs.png"
    image.write_bytes(image.read_bytes()[:500])
    with pytest.raises(MedtasksError, match=f"{image}: the image is truncated"):
        run("jmedbench_ner,asclepius", data=data, **server.chat())
    assert not server.requests


def test_allow_missing_drops_items_and_says_how_many(server, data, caplog):
    edit(data, lambda rows: rows)  # another checksum, so no longer the sample
    (data / "asclepius" / "images" / "vital_signs.png").unlink()
    with pytest.raises(MedtasksError, match=r"1 of the 10 images .*vital_signs.*allow_missing"):
        run("asclepius", data=data, **server.chat())

    results = run("asclepius", data=data, metadata={"allow_missing": True}, **server.chat())
    assert list(replies(results, "asclepius_severity")) == ["5"]
    expected = {"data": "partial", "items": 1, "items_left_out": 1, "items_without_images": 1}
    assert expected.items() <= record(results, "asclepius_severity").items()
    assert record(results, "asclepius_mc")["data"] == "custom"
    assert "asclepius_severity: the score is partial, over 1 of 2 items" in caplog.text


def test_a_subset_is_random_seeded_and_partial(server):
    def ids(**options):
        results = run("asclepius_mc_blind", data=shared(), **options, **server.chat())
        return set(replies(results, "asclepius_mc_blind")), record(results, "asclepius_mc_blind")

    chosen, noted = ids(metadata={"subset": 40})
    assert {"data": "partial", "items": 40, "subset": 40}.items() <= noted.items()
    assert len(chosen) == 40
    assert chosen == ids(metadata={"subset": "40"}, random_seed=99)[0]
    assert min(map(int, chosen)) < 1000 < 2500 < max(map(int, chosen))


def test_limit_warns_that_it_is_no_sample(server, caplog):
    results = run("asclepius_mc", limit=1, **server.chat())
    assert results["n-samples"]["asclepius_mc"] == {"original": 2, "effective": 1}
    assert "--limit takes the first items" in caplog.text


@pytest.mark.parametrize(
    "metadata", [{"subset": 0}, {"subset": 0.5}, {"subset": True}, {"allow_missing": "maybe"}]
)
def test_a_bad_setting_is_named(server, metadata):
    with pytest.raises(MedtasksError, match=f"--metadata has {next(iter(metadata))}="):
        run("asclepius_mc", metadata=metadata, **server.chat())


def test_the_image_checksum_follows_the_images(server, data):
    before = record(run("asclepius_yesno", data=data, **server.chat()), "asclepius_yesno")
    images = data / "asclepius" / "images"
    shutil.copy(images / "bone_whole.png", images / "bone_broken.png")
    after = record(run("asclepius_yesno", data=data, **server.chat()), "asclepius_yesno")
    assert [key for key in before if before[key] != after[key]] == ["image_checksum"]


def test_without_prompts_json_our_wording_is_announced_once(server, caplog):
    results = run("asclepius", **server.chat())
    assert record(results, "asclepius_mc")["wording"] == "medtasks"
    assert caplog.text.count("prompts.json is missing") == 1


def test_edited_wording_is_used_and_recorded_and_text_stays_text(server, data):
    wording = {"question_template": "Look {closely}.\nThen reply.\nQ: {question}"}
    (data / "asclepius" / "prompts.json").write_text(json.dumps(wording))
    edit(data, lambda rows: [rows[0] | {"question": "{{ 7*7 }} {0} {question}"}])
    results = run("asclepius_mc_blind", data=data, **server.chat())
    assert record(results, "asclepius_mc_blind")["wording"] == "custom"
    assert [message["content"] for message in server.requests[0].body["messages"]] == [
        "Look {closely}.\nThen reply.",
        "Q: {{ 7*7 }} {0} {question}",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{}", "has no text under the key 'question_template'"),
        ('{"question_template": "Answer."}', "lacks the slot {question}"),
        ("{", "not valid JSON"),
    ],
)
def test_a_broken_prompts_json_is_no_reason_to_fall_back(server, data, content, message):
    (data / "asclepius" / "prompts.json").write_text(content)
    with pytest.raises(MedtasksError, match=f"prompts.json.*{message}"):
        run("asclepius_mc", data=data, **server.chat())


def test_a_task_that_takes_no_sentences_does_not_have_ours(server):
    tasks = {"jmedbench_crade_gen": "authors", "jmedbench_crade_gen_instructed": "medtasks"}
    results = run(",".join(tasks), limit=1, **server.chat())
    assert {task: record(results, task)["wording"] for task in tasks} == tasks
