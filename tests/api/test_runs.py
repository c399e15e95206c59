"""A finished run as pandas tables, and the ranking of several."""

import json
import stat

import pytest

import medtasks as api
from tests.support.harness import SAMPLE


@pytest.fixture
def evaluate(server, tmp_path, monkeypatch):
    monkeypatch.setattr("medtasks.api.evaluating.user_cache_path", tmp_path.joinpath)

    def run(tasks, answer, **options):
        server.answer = answer if callable(answer) else lambda request: answer
        return api.evaluate(tasks=tasks, **server.chat(), **{"data_dir": SAMPLE} | options)

    return run


def test_scores_are_the_scorecards_and_follow_from_the_items(evaluate, medtasks, tmp_path):
    run = evaluate("asclepius", "<think>Hmm, no.</think>Yes", name="org/mine")
    folder = run.save(tmp_path / "out")
    card = json.loads(medtasks("summary", folder, "--json")[1])["scorecard"][0]
    first = api.load(folder).scores().iloc[0]
    assert folder == tmp_path / "out" / "org__mine"
    assert (first["model"], first["task"], first["metric"]) == ("org/mine", "asclepius", "acc")
    assert all(first[key] == card[key] for key in ("value", "low", "high", "items", "marks"))
    items = run.items("asclepius_yesno")
    assert set(zip(items["response"], items["reasoning"], strict=True)) == {("Yes", "Hmm, no.")}
    assert list(items["right"]) == [gold.lower() == "yes" for gold in items["gold"]]
    assert items["prompt"].str.contains("[image]", regex=False).all()
    assert items["specialty"].notna().all()
    every = run.scores(every=True).set_index(["task", "metric"])["value"]
    assert every["asclepius_yesno", "acc"] == items["acc"].mean() == 0.5
    assert len(run.items()) == len(run.items("asclepius")) == 10
    with pytest.raises(api.MedtasksError, match="no task 'medsyn'"):
        run.items("medsyn")


def test_each_repeat_is_a_row_with_its_own_scores(evaluate):
    def answer(request):
        said = {"content": ["Yes", "No"][request.body["seed"] % 2], "reasoning_content": "Hmm."}
        return {"choices": [{"message": said}]}

    items = evaluate("asclepius_yesno", answer, repeats=2, gen_kwargs="temperature=1").items()
    assert list(items["repeat"]) == [0, 1, 0, 1]
    assert list(items["acc"]) == list(items["response"].str.lower() == items["gold"].str.lower())
    assert list(items.groupby("id")["acc"].sum()) == [1, 1]
    assert set(items["reasoning"]) == {"Hmm."}


def test_credentialed_text_comes_only_on_request(evaluate, tmp_path):
    run = evaluate("clinicbench_mimic_cxr,clinicbench_iu_xray", "Clear lungs.")
    assert not {"prompt", "response", "reading", "gold"} & {*run.items("clinicbench_mimic_cxr")}
    shown = run.items().groupby("task")["prompt"].count()
    assert shown["clinicbench_mimic_cxr"] == 0 < shown["clinicbench_iu_xray"]
    assert run.items(include_credentialed=True)["prompt"].notna().all()
    (samples,) = run.save(tmp_path / "out").glob("samples_clinicbench_mimic*")
    assert stat.S_IMODE(samples.stat().st_mode) == 0o600


def test_the_ranking_is_the_commands(evaluate, medtasks, tmp_path):
    runs = [evaluate("asclepius", answer, name=f"says-{answer}") for answer in ("A", "Yes", "?")]
    for run in runs:
        run.save(tmp_path / "out")
    printed = json.loads(medtasks("compare", tmp_path / "out", "--json")[1])
    table = api.compare(runs)
    own = table[table["task"] == "asclepius"].set_index("model")
    for label, score in printed["rows"][0]["scores"].items():
        assert all(own.loc[label, key] == score[key] for key in ("value", "low", "high", "rank"))
    assert table.attrs["verdict"] == printed["verdict"]
    assert api.compare(tmp_path / "out").equals(table)
    labelled = api.compare({"old": runs[0], "new": runs[1].path}, every=True)
    assert set(labelled["model"]) == {"old", "new"}
    assert "asclepius_mc" in set(labelled["task"]) - set(table["task"])
