"""The Stderr column, and the values of each sample as W&B gets them."""

import json
import math

import pytest
from lm_eval.loggers import WandbLogger

from medtasks import MedtasksError
from medtasks.answers import Answer
from medtasks.harness.bridge.patching import replaced
from medtasks.harness.catalogue import Catalogue
from tests.support.harness import run

OPEN = "asclepius_open_blind"


@pytest.fixture
def three_images(data, server):
    """Six questions. Both of the first image's are answered right, and one of the second's."""
    images, right = "aabbcc", "111000"
    rows = [
        {
            "question_id": number + 1,
            "question_type": "open-question",
            "question": f"What is it? {right[number]}",
            "answer": "lung",
            "image_id": images[number],
            "image_id2": None,
            "specialty_gpt": "Pulmonology",
            "Class": "anatomical perception",
        }
        for number in range(6)
    ]
    (data / "asclepius" / "Asclepius_bench.json").write_text(json.dumps(rows), encoding="utf-8")
    server.answer = lambda request: "lung" if "it? 1" in request.text else "bone"
    return {"data": data, **server.chat()}


@pytest.mark.parametrize(
    ("chosen", "stderr"),
    [
        ({}, 0.5 / math.sqrt(3)),  # of the images' means 1, 0.5 and 0
        ({"limit": 4}, 0.25),  # of 1 and 0.5
        ({"samples": {OPEN: [5, 0, 4, 1]}}, 0.5),  # of 1 and 0
        ({"limit": 2}, "N/A"),
    ],
)
def test_questions_on_one_image_are_one_unit(three_images, chosen, stderr):
    results = run(OPEN, **three_images, **chosen)
    assert results["results"][OPEN]["acc_stderr,none"] == pytest.approx(stderr)


def test_wandb_gets_every_tasks_table(server, monkeypatch, tmp_path):
    wandb = pytest.importorskip("wandb")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for folder in ("DIR", "DATA_DIR", "CACHE_DIR", "CONFIG_DIR"):
        monkeypatch.setenv(f"WANDB_{folder}", str(tmp_path))
    (tmp_path / "board.yaml").write_text(  # a group with no score of its own
        "group: board\ntask: [mediconfusion_mc_blind, jmedbench_nrner, jmedbench_jcsts_gen]"
    )
    server.answer = lambda request: "A" if len(server.requests) % 2 else "Unsure."
    results = run("board", include=[tmp_path], **server.chat())
    samples, tables = results.pop("samples"), {}

    def log(values, step):
        """As a live run does with a data frame, which a disabled one never looks at."""
        for name, frame in values.items():
            tables[name] = wandb.Table(dataframe=frame)._to_table_json()

    logger = WandbLogger({"mode": "disabled"})
    try:
        logger.post_init(results)
        logger.log_eval_result()
        monkeypatch.setattr(logger.run, "log", log)
        logger.log_eval_samples(samples)
    finally:
        logger.run.finish()
    assert list(tables) == [f"{task}_eval_results" for task in samples]
    table, first = (
        tables["mediconfusion_mc_blind_eval_results"],
        samples["mediconfusion_mc_blind"][0],
    )
    in_table = table["data"][0][table["columns"].index("confusion")]
    assert json.loads(in_table) == list(first["confusion"]) == [first["doc"]["pair"], "A"]


def test_no_response_to_a_confidential_item_is_quoted():
    spec = Catalogue().tasks["asclepius_severity"]
    item = {"id": "1", "kind": "severity", "question": "Is it mild or severe?", "target": "mild"}
    assert Answer(spec, item, "Hm.").invalid_replies() == [("1", "Hm.")]
    assert Answer(spec, item | {"confidential": True}, "Hm.").invalid_replies() == []


def test_a_patch_of_a_name_that_is_gone_is_refused():
    with pytest.raises(MedtasksError, match="json has no dump_all"), replaced(json, "dump_all", 1):
        pass
