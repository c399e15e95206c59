"""A group's standard error, where its tasks ask about the same units."""

import json

import pytest
from scipy.stats import sem

from tests.support.saved_runs import results_of, saved_run
from tests.support.shared import jmedbench_root

RIGHT = {"crade": [1, 1, 1, 0, 0, 0], "rrtnm": [1, 1, 0, 0, 0, 0], "smdis": [1, 1, 1, 1, 0, 0]}


@pytest.mark.parametrize("is_shared", [True, False])
def test_under_the_harness_and_scored_again(medtasks, tmp_path, is_shared):
    for name, right in RIGHT.items():
        rows = [
            {"question": f"{name} {n}", "options": ["x", "y"], "answer_idx": 1 - each}
            | {"metadata": {"context": f"passage {n}" + ("" if is_shared else name)}}
            for n, each in enumerate(right)
        ]
        jmedbench_root(tmp_path, name, rows)
    run = saved_run(tmp_path / "out", "jmedbench_dc_gen", "A", data=tmp_path)
    by_passage = sem([sum(each) / 3 for each in zip(*RIGHT.values(), strict=True)])
    apart = sum(sem(each) ** 2 for each in RIGHT.values()) ** 0.5 / 3
    for document in (results_of(run), json.loads(medtasks("score", run, "--json")[1])):
        found = document["results"]["jmedbench_dc_gen"]["acc_stderr,none"]
        assert found == pytest.approx(by_passage if is_shared else apart)
