"""`compare --fail-if-worse`."""

import pytest

from tests.support.saved_runs import saved_run, strict_json
from tests.support.simulated import questions, simulated_run

FIRST, SECOND = "jmedbench_medqa_jp_gen", "jmedbench_jmmlu_medical_gen"


@pytest.fixture
def gate(medtasks, tmp_path):
    """Each model is given as its tasks, with the items that it gets right and that it answers."""
    data = questions(tmp_path / "data", {"medqa_jp": 40, "jmmlu_medical": 40})

    def outcome(base, new):
        for name, tasks in (("base", base), ("new", new)):
            for task, (right, items) in tasks.items():
                simulated_run(tmp_path, data, name, task, [n < right for n in range(items)])
        runs = tmp_path / "base", tmp_path / "new"
        status, output, errors = medtasks("compare", *runs, "--fail-if-worse", "--json")
        assert not output or strict_json(output)["b"] == "new"
        return status, [line for line in errors.splitlines() if line.startswith("failed: ")]

    return outcome


BASE = {FIRST: (30, 40), SECOND: (20, 40)}


@pytest.mark.parametrize(
    ("new", "said"),
    [
        (BASE, []),
        ({FIRST: (26, 40), SECOND: (40, 40)}, []),  # 4 lost: p = 2 / 2**4
        (
            {FIRST: (10, 40), SECOND: (40, 40)},
            [f"{FIRST}: new is clearly worse: acc went from 75.00 to 25.00."],
        ),
        ({FIRST: (40, 40)}, [f"{SECOND}: new lacks this task."]),
        (BASE | {FIRST: (0, 3)}, [f"{FIRST}: new lacks 37 of the 40 items."]),
    ],
)
def test_it_fails_on_a_clear_loss_or_on_what_is_lacking(gate, new, said):
    assert gate(BASE, new) == (int(bool(said)), [f"failed: {line}" for line in said])


def test_a_model_with_only_other_tasks_fails(gate):
    found = gate({FIRST: (30, 40)}, {SECOND: (40, 40)})
    assert found == (1, [f"failed: {FIRST}: new lacks this task."])


def test_a_score_that_became_undefined_fails(medtasks, two_runs, tmp_path):
    new = saved_run(tmp_path, "jmedbench_nrner", "なし", data=two_runs.data)
    arguments = "--fail-if-worse", "--metric", "precision"
    status, _, errors = medtasks("compare", two_runs.first, f"new={new}", *arguments)
    assert (status, "failed: jmedbench_nrner: new has no precision" in errors) == (1, True)


def test_it_needs_to_know_which_is_the_base(medtasks, tmp_path):
    data = questions(tmp_path / "data", {"medqa_jp": 4})
    for name in "ab":
        simulated_run(tmp_path / "runs", data, name, FIRST, [True] * 4)
    status, _, errors = medtasks("compare", tmp_path / "runs", "--fail-if-worse")
    assert (status, "BASE, then NEW" in errors) == (2, True)
