"""`medtasks contamination`, and a tiny version of `scripts/contamination_trial.py`."""

import itertools
import json
import random
import re
from collections import Counter

import pytest
import torch
from lm_eval.api.model import LM
from lm_eval.models.huggingface import HFLM

from medtasks.contamination.findings import Subject, examine, subjects
from medtasks.contamination.outcome import Effort
from medtasks.contamination.published import Published
from medtasks.harness.probe import Probe
from scripts.contamination_trial import ORDER_TESTS, TASK, fine_tune, in_a_new_order
from tests.support.harness import SAMPLE
from tests.support.shared import shared


@pytest.fixture(scope="module")
def questions():
    return subjects([TASK], shared())[0].items


def p_values(model, items, tests=(), **effort):
    found = examine(Probe(model), [Subject(TASK, "", items)], tests, Effort(**effort))
    return [each.p_value for each in found]


def test_a_real_model_is_flagged_only_on_what_it_was_trained_on(questions):
    torch.manual_seed(0)
    model = HFLM("distilbert/distilgpt2", device="cpu", batch_size=8)
    stems = [
        Published(stem)
        for stem in sorted({q.stem for q in questions}, key=lambda s: (len(s), s))[:96]
    ]
    random.Random(0).shuffle(stems)
    seen, unseen = stems[:48], stems[48:]
    assert p_values(model, seen, shuffles=2)[0] > 0.01
    model.model.lm_head.requires_grad_(False)  # half of the weights, and of the time
    fine_tune(model, "\n\n".join(item.text for item in seen), epochs=8, window=128, rate=3e-4)
    assert p_values(model, seen, shuffles=2)[0] < 0.01
    assert p_values(model, unseen, shuffles=2)[0] > 0.01


def test_options_that_other_items_use_too_keep_their_place(questions):
    uses = Counter(option.casefold() for item in questions for option in item.options)
    assert uses["small molecule"] == 42
    assert {uses[q.options[n].casefold()] for q in questions for n in q.interchangeable} == {1}


class Scripted(LM):
    def __init__(self, score):
        super().__init__()
        self.score = score

    def loglikelihood_rolling(self, requests):
        return [self.score(request.args[0]) for request in requests]

    def loglikelihood(self, requests):
        return [(self.score("".join(request.args)), False) for request in requests]

    generate_until = None


def steps(text):
    numbers = list(map(int, text.split()))
    return [later - earlier for earlier, later in itertools.pairwise(numbers)]


def test_liking_related_neighbours_is_no_sign_but_knowing_what_comes_next_is():
    items = [Subject("t", "t", [Published(str(number)) for number in range(80)])]
    grouping = Scripted(lambda text: -sum(map(abs, steps(text))))
    remembering = Scripted(lambda text: steps(text).count(1))
    (clean,), (seen,) = (
        examine(Probe(model), items, ["item-order"], Effort()) for model in (grouping, remembering)
    )
    assert (clean.details["p_shuffled"] < 0.001, clean.p_value, clean.flagged) == (True, 1, False)
    assert (seen.p_value < 0.001, seen.low > 0.75, seen.flagged, seen.units) == (True,) * 3 + (20,)


def test_a_preference_for_the_options_order_is_opt_in_and_not_called_proof(questions):
    published = {item.text.rpartition("\nAnswer")[0] for item in questions}
    probe, subject = Probe(Scripted(lambda text: text in published)), Subject(TASK, "", questions)
    assert [found.test for found in examine(probe, [subject], (), Effort())] == ["item-order"]
    (found,) = examine(probe, [subject], ["option-order"], Effort())
    assert (found.effect, found.flagged) == (1, True)
    assert found.verdict == "prefers this order: from memory, or by its authors' habits"


def test_false_alarms_over_seeded_clean_trials(questions):
    model = Scripted(lambda text: random.Random(text).gauss(-500, 9))
    trials = [
        p_values(model, items, ORDER_TESTS, seed=seed, shuffles=3)
        for seed in range(60)
        for items in [in_a_new_order(questions, random.Random(seed))[:40]]
    ]
    assert sum(p_value < 0.05 for trial in trials for p_value in trial) <= 0.05 * 120 + 3


def against(server, medtasks, *more):
    arguments = ",".join(f"{key}={value}" for key, value in server.chat()["model_args"].items())
    model = ("--model", "local-chat-completions", "--model_args", f"{arguments},api_key=sk-secret")
    return medtasks(
        "contamination", "--tasks", "clinicbench", "--data-dir", shared(), *model, *more
    )


@pytest.mark.parametrize(
    ("marks", "flagged"), [(r"\[MASK\]", True), (r"\[(?:MASK|hidden)\]", False), ("nothing", False)]
)
def test_a_memory_of_the_hidden_option_is_told_from_a_good_guess(
    server, medtasks, questions, marks, flagged
):
    def first_marked(request):
        mark = re.search(rf"(?m)^([A-D])\. {marks}", request.text)
        item = next(q for q in questions if q.interchangeable and f"\n{q.stem}\n" in request.text)
        return f"**{mark[1]}. {item.options['ABCD'.index(mark[1])]}**" if mark else "I don't know."

    server.answer = first_marked
    (found,) = json.loads(against(server, medtasks, "--json", "--items", 60)[1])["findings"]
    assert (found["test"], found["units"], found["flagged"]) == ("hidden-option", 60, flagged)
    assert found["verdict"] == ("signs of having seen it" if flagged else "no sign")
    assert found["effect"] == pytest.approx(float(flagged), abs=0.25)
    assert sum(found["details"].values()) == pytest.approx(float(marks != "nothing"), abs=0.05)


def test_what_it_prints_and_refuses(server, medtasks, llama):
    status, output, _ = medtasks(
        *("contamination", "--tasks", "jmedbench_nrner,medsyn_en", "--data-dir", SAMPLE),
        *("--model_args", f"pretrained={llama}", "--shuffles", 2),
        *("--test", "item-order", "--test", "option-order"),
    )
    assert status == 0
    assert "medsyn_en_fdx (sample, not the benchmark)  " in output
    assert output.count("too few items to tell") == 3
    assert output.count("not tested: no item has two wrong") == 1
    assert "A negative result does not prove" in output

    assert "gives no log-likelihoods" in against(server, medtasks, "--test", "item-order")[1]
    server.answer = lambda request: (401, {})
    status, output, errors = against(server, medtasks)
    assert (status, output) == (2, "")
    assert "status 401" in errors.splitlines()[-1]
    assert "sk-secret" not in errors.splitlines()[-1]
