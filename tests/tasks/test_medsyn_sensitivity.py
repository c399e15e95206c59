"""Evidence sensitivity, from log-likelihoods and from samples."""

import json
import math
from collections import Counter

import pytest
from lm_eval.models.hf_vlms import HFMultimodalLM

from medtasks import MedtasksError
from medtasks.harness.bridge.backends.transformers_vision import TransformersVisionBackend
from tests.support.cases import case, data_root, transcript
from tests.support.harness import SAMPLE, record, run
from tests.support.plain_pass import Plain

TASK, SAMPLED = "medsyn_en_sensitivity", "medsyn_en_sensitivity_sampled"
HALF = 0.311278  # the divergence of (1, 0) and (1/2, 1/2): H(3/4, 1/4) - 1/2

TWO = {"options": ["Asthma", "Croup"], "fdx": "Asthma"}
CASES = [
    case("c1", **TWO),
    case("c2", **TWO),
    case("c3", **TWO, evidence=[{"type": "history", "text": "Story of c3."}]),
]
CASES[0]["evidence"].append({"type": "mri", "images": ["c1/mri.png"], "expert_text": "Oedema."})


def posterior(text):
    """Of a model that heeds CT alone, and is less sure of its findings than of its image."""
    if "A mass." in text:
        return (0.5, 0.5)
    if "CT:" in text:
        return (1, 0)
    return (0, 1) if "c1" in text or "Oedema" in text or "MRI:" in text else (1, 0)


def values(results, task):
    return {key.removesuffix(",none"): value for key, value in results["results"][task].items()}


def check_by_hand(scores):
    # As image: 1 for c1 and 0 for c2. As text: HALF for both.
    assert (scores["jsd_ct"], scores["jsd_ct_stderr"], scores["cases_ct"]) == (0.5, 0.5, 2)
    assert scores["expert_jsd_ct"] == pytest.approx(HALF, abs=1e-6)
    nmse = ((1 - HALF) ** 2 + HALF**2) / (2 * HALF**2)
    assert [scores["nmse_ct"], scores["nmse"]] == pytest.approx([nmse, nmse], abs=1e-4)
    assert (scores["jsd_history"], scores["cases_history"]) == (0, 3)
    assert (scores["jsd_mri"], scores["expert_jsd_mri"], scores["cases_mri"]) == (0, 0, 1)
    assert scores["cases_xray"] == 0
    assert scores["fdx_acc"] == 1


def test_known_posteriors_by_hand(tmp_path, llava, monkeypatch, medtasks):
    asked = Counter()

    def scripted(_backend, requests):
        asked.update((request.doc_id, *request.args[:2]) for request in requests)
        shares = [posterior(r.args[0])["AB".index(r.args[1].strip())] for r in requests]
        return [(math.log(share) - 5000 if share else -math.inf, False) for share in shares]

    monkeypatch.setattr(TransformersVisionBackend, "loglikelihood_batch", scripted)
    model = HFMultimodalLM(str(llava), device="cpu")
    results = run(TASK, data=data_root(tmp_path, CASES), model=model, output=tmp_path / "out")
    check_by_hand(values(results, TASK))
    assert math.isnan(values(results, TASK)["jsd_xray"])
    # The full prompt, one without each type, and one for each expert text; two letters each.
    assert asked.total() == len(asked) == 2 * ((1 + 3 + 2) + (1 + 2 + 1) + (1 + 1))

    again = json.loads(medtasks("score", tmp_path / "out", "--json")[1])
    check_by_hand(values(again, TASK))
    assert again["undefined"][TASK]["jsd_xray,none"] == "no case has that type"
    (table,) = json.loads(medtasks("summary", tmp_path / "out", "--json")[1])["tables"]
    rows = {row["evidence"]: row for row in table["rows"]}
    assert list(rows) == ["history", "ct", "mri", "all"]
    assert (rows["ct"]["cases"], rows["ct"]["image < text"]) == (2, 0.5)


def test_sampling_finds_the_same_with_a_seed_for_each_draw(tmp_path, server, medtasks):
    root = data_root(tmp_path, CASES)
    server.answer = lambda request: "AB"[request.body["seed"] % 2 / 2 >= posterior(request.text)[0]]
    options = {"data": root, "metadata": {"draws": 4}, "use_cache": str(tmp_path / "cache")}
    results = run(SAMPLED, output=tmp_path / "out", **options, **server.chat())
    check_by_hand(values(results, SAMPLED))
    assert values(results, SAMPLED)["sampling_noise"] == 0
    assert record(results, SAMPLED)["draws"] == 4
    assert "overstates" in record(results, SAMPLED)["bias"]
    assert {request.body["temperature"] for request in server.requests} == {1}
    check_by_hand(values(json.loads(medtasks("score", tmp_path / "out", "--json")[1]), SAMPLED))

    sent = {transcript(request, root) for request in server.requests}
    (without_its_only_image,) = [text for text in sent if "c2" in text and "CT" not in text]
    assert "History:\nStory of c2.\n\nOptions:" in without_its_only_image
    assert not [text for text in sent if "A mass." in text and "ct.png" in text]

    asked = len(server.requests)
    check_by_hand(values(run(SAMPLED, **options, **server.chat()), SAMPLED))
    assert len(server.requests) == asked == 4 * (7 + 5 + 3)


def test_noise_and_unreadable_draws_are_reported(tmp_path, server):
    server.answer = lambda request: "Hmm." if len(server.requests) == 6 else "A"  # the last draw
    root = data_root(tmp_path, CASES[2:])
    scores = values(run(SAMPLED, data=root, metadata={"draws": 2}, **server.chat()), SAMPLED)
    assert scores["sampling_noise"] == pytest.approx(HALF, abs=1e-6)
    assert scores["invalid_rate"] == 1 / 6


def test_what_cannot_measure_it_is_refused(server):
    with pytest.raises(MedtasksError, match=f"--tasks {SAMPLED}$"):
        run(TASK, **server.chat())
    with pytest.raises(MedtasksError, match="samples its responses"):
        run(SAMPLED, gen_kwargs={"temperature": 0}, **server.chat())
    assert not server.requests


@pytest.mark.parametrize("architecture", ["llava", "gemma"])
def test_every_prompts_likelihoods_equal_a_plain_forward_pass(request, architecture):
    folder = request.getfixturevalue(architecture)
    model = HFMultimodalLM(str(folder), device="cpu", batch_size=2)
    results = run(TASK, model=model, apply_chat_template=True, limit=4)
    plain, sizes = Plain(folder), set()
    for sample in results["samples"][TASK]:
        for (prompt, letter, *extra), (value, _) in zip(
            sample["arguments"], sample["filtered_resps"], strict=True
        ):
            images = (
                [SAMPLE / "medsyn" / each["id"] for each in extra[0]["visual"]] if extra else []
            )
            sizes.add(len(images))
            assert value == pytest.approx(
                plain.log_probabilities(prompt, letter, images).sum().item(), abs=1e-4
            )
    assert sizes == {0, 1, 2, 3}
