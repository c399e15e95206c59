"""JMedBench by log-likelihood: with a real small model, and with a server."""

import json
import math

import pytest
import torch
import transformers
from lm_eval.models.huggingface import HFLM
from scipy.stats import pearsonr

from medtasks import MedtasksError
from medtasks.harness.catalogue import Catalogue
from tests.support.harness import record, run
from tests.support.shared import jmedbench_root, jmedbench_rows, shared
from tests.support.tiny_models import chat_template

CHOICE_SETS = ("igakuqa_sa_to", "jmmlu_medical", "pubmedqa_jp", "crade", "rrtnm", "smdis")


@pytest.fixture(scope="module")
def gpt2():
    model = HFLM("distilbert/distilgpt2", device="cpu", dtype="float32", batch_size=1)
    model.tokenizer.chat_template = chat_template(last="{{ '\\n' }}")
    return model


def forward_pass(lm, prompt, continuation):
    """The summed log-probability of the tokens beyond the prompt's own count."""
    start = len(lm.tokenizer(prompt).input_ids)
    tokens = lm.tokenizer(prompt + continuation, return_tensors="pt").input_ids
    with torch.no_grad():
        logits = lm.model(tokens, logits_to_keep=tokens.shape[1] - start + 1).logits[0, :-1]
    return logits.log_softmax(-1).gather(1, tokens[0, start:, None]).sum().item()


@pytest.mark.parametrize(("template", "chat"), [("", False), ("_minimal", False), ("", True)])
def test_accuracy_equals_an_independent_forward_pass(gpt2, tmp_path, template, chat):
    real = jmedbench_rows("jmmlu_medical")
    # Outer whitespace, three rows that repeat an option, and five options.
    rows = [
        *real[:2],
        *(r for r in real if r["sample_id"] in ("test_110", "test_975", "test_1130")),
    ]
    rows += jmedbench_rows("igakuqa_sa_to")[:1]
    task = f"jmedbench_jmmlu_medical{template}"
    root = jmedbench_root(tmp_path, "jmmlu_medical", rows)
    results = run(task, data=root, model=gpt2, apply_chat_template=chat)

    right = 0
    for row, sample in zip(rows, results["samples"][task], strict=True):
        lines = "".join(f"{'ABCDE'[n]}. {option}\n" for n, option in enumerate(row["options"]))
        prompt = f"{row['question']}\n" if template else f"質問：{row['question']}\n{lines}答え："
        if chat:
            prompt = f"<|endoftext|>[user]{prompt}[assistant]\n"
        space = "" if chat else " "
        expected = [forward_pass(gpt2, prompt, space + option) for option in row["options"]]
        assert [value for value, _ in sample["filtered_resps"]] == pytest.approx(expected, abs=1e-2)
        right += expected.index(max(expected)) == row["answer_idx"]
    assert 0 < right < len(rows)
    assert results["results"][task]["acc,none"] == right / len(rows)


def test_every_real_data_set_runs_with_a_real_model(gpt2, caplog):
    folders = {path.name for path in shared("jmedbench/as_jmedbench").iterdir()}
    names = [f"jmedbench_{folder}" for folder in sorted(folders)]
    results = run(
        ",".join(names), data=shared(), model=gpt2, limit=1, gen_kwargs={"max_gen_toks": 4}
    )
    leaves = {leaf.name for name in names for leaf in Catalogue().leaves(name)}
    assert len(leaves) == 17
    assert {
        name for name, counts in results["n-samples"].items() if counts["effective"] == 1
    } == leaves

    too_long = {
        sample["doc_id"]
        for sample in results["samples"]["jmedbench_crade"]
        for prompt, option in sample["arguments"]
        if len(gpt2.tokenizer(prompt + option).input_ids) > 1024 + 1
    }
    assert record(results, "jmedbench_crade")["prompts_cut"] == len(too_long) > 0
    assert f"jmedbench_crade: {len(too_long)} prompt(s) do not fit" in caplog.text


def likelihood_server(server, llama, likelihood):
    """A completions API that gives each prompt and continuation `likelihood(text)` in all."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(llama)

    def choice(index, tokens):
        values = [0.0] * (len(tokens) - 1) + [likelihood(tokenizer.decode(tokens)), 0.0]
        top = [{"": 0.0}] * len(values)
        return {"index": index, "logprobs": {"token_logprobs": values, "top_logprobs": top}}

    server.answer = lambda request: {
        "choices": [choice(*numbered) for numbered in enumerate(request.body["prompt"])]
    }
    options = {"tokenizer_backend": "huggingface", "tokenizer": str(llama), "max_length": 20000}
    return server.completions(**options) | {"batch_size": 64}


def test_a_server_that_knows_the_keys(server, llama):
    rows = {name: jmedbench_rows(name) for name in CHOICE_SETS}
    right = set()
    for name, row in [(each, row) for each in rows for row in rows[each]]:
        context = row["metadata"].get("context")
        lines = "".join(f"{'ABCDEFGH'[n]}. {option}\n" for n, option in enumerate(row["options"]))
        opening = (
            f"要旨：{context}\n" if "pubmed" in name else f"文脈：{context}\n" if context else ""
        )
        asked = f"{opening}質問：{row['question']}\n{'' if 'pubmed' in name else lines}"
        right.add(f"{asked}答え： {row['options'][row['answer_idx']]}")
    options = likelihood_server(server, llama, lambda text: -1.0 if text in right else -2.0)
    tasks = "jmedbench_igakuqa_sa_to,jmedbench_jmmlu_medical,jmedbench_pubmedqa_jp,jmedbench_dc"
    scores = run(tasks, data=shared(), **options)["results"]

    expected = dict.fromkeys(CHOICE_SETS, 1) | {"jmmlu_medical": 1270 / 1271}  # a tie goes first
    assert {name: scores[f"jmedbench_{name}"]["acc,none"] for name in rows} == expected
    assert {name: scores[f"jmedbench_{name}"]["sample_len"] for name in rows} == {
        name: len(rows[name]) for name in rows
    }


def test_pearson_equals_scipys_on_the_real_rows(server, llama, tmp_path, medtasks):
    def guess(premise, hypothesis):
        return min(5, len(set(premise) & set(hypothesis)) // 5)

    def likelihood(text):
        premise, hypothesis, rating = text.split("\n")
        return -abs(int(rating) - guess(premise, hypothesis)) - 0.5

    task = "jmedbench_jcsts_minimal"
    results = run(
        task, data=shared(), output=tmp_path, **likelihood_server(server, llama, likelihood)
    )
    rows = jmedbench_rows("jcsts")
    guesses = [guess(row["premise"], row["hypothesis"]) for row in rows]
    expected = pearsonr(guesses, [row["label"] for row in rows]).statistic
    assert results["results"][task]["pearson,none"] == pytest.approx(expected)

    again = json.loads(medtasks("score", tmp_path, "--json")[1])["results"][task]
    for key in ("pearson,none", "pearson_stderr,none"):
        assert again[key] == results["results"][task][key]


def test_a_constant_prediction_is_undefined_with_a_reason(
    server, llama, tmp_path, medtasks, caplog
):
    options = likelihood_server(server, llama, lambda text: -1.0)
    results = run("jmedbench_sts", output=tmp_path, **options)
    assert math.isnan(results["results"]["jmedbench_jcsts"]["pearson,none"])
    assert math.isnan(results["groups"]["jmedbench_sts"]["pearson,none"])
    assert "constant" in record(results, "jmedbench_jcsts")["undefined"]["pearson"]
    assert "pearson is undefined (NaN), as the predictions" in caplog.text

    again = json.loads(medtasks("score", tmp_path, "--json")[1])
    assert again["results"]["jmedbench_sts"]["pearson,none"] is None
    assert set(again["undefined"]) == {"jmedbench_sts", "jmedbench_jcsts"}
    assert "jmedbench_jcsts is undefined, as the predictions" in medtasks("summary", tmp_path)[1]


def test_a_likelihood_of_nan_is_never_a_choice(server, llama):
    with pytest.raises(MedtasksError, match="log-likelihood of NaN"):
        run("jmedbench_crade", **likelihood_server(server, llama, lambda text: math.nan))


@pytest.mark.parametrize("backend", ["chat", "completions"])
def test_a_back_end_without_likelihoods_is_told_the_twin(server, backend):
    with pytest.raises(MedtasksError, match=r"jmedbench_ner,jmedbench_dc_gen_minimal$"):
        run("jmedbench_ner,jmedbench_dc_minimal", **getattr(server, backend)())
    assert not server.requests


def test_with_the_bridge_off_only_prompts_that_end_in_a_line_feed_refuse(monkeypatch):
    monkeypatch.setenv("MEDTASKS_BRIDGE", "0")
    assert run("jmedbench_crade", model="dummy")["n-samples"]["jmedbench_crade"]["effective"] == 2
    with pytest.raises(MedtasksError, match="last line feed"):
        run("jmedbench_crade_minimal", model="dummy")
