"""The catalogue against the harness's own index, and with what a results file adds."""

import subprocess
import sys

import pytest
from lm_eval.tasks._index import Kind, TaskIndex
from lm_eval.tasks._yaml_loader import load_yaml

from medtasks import MedtasksError, tasks_path
from medtasks.benchmark import Prompt
from medtasks.harness.catalogue import Catalogue
from medtasks.harness.task_index import benchmarks_in, configs_in


def test_it_is_the_harnesss_index(monkeypatch):
    monkeypatch.setattr("lm_eval.tasks._index.load_yaml", load_yaml)
    index, catalogue = TaskIndex.build([tasks_path()]), Catalogue()
    read = {p: c for each in benchmarks_in(tasks_path()) for p, c in configs_in(each).items()}
    assert read == {entry.yaml_path: entry.cfg for entry in index.values() if entry.cfg}
    kinds = {Kind.PY_TASK: catalogue.tasks, Kind.GROUP: catalogue.groups, Kind.TAG: catalogue.tags}
    assert {name: entry.kind for name, entry in index.items()} == {
        name: kind for kind, names in kinds.items() for name in names
    }
    assert all(set(tasks) == index[tag].tags for tag, tasks in catalogue.tags.items())


def test_it_imports_neither_the_harness_nor_a_benchmark():
    program = (
        "import sys; from medtasks.harness.catalogue import Catalogue;"
        "assert 'asclepius_mc' in Catalogue();"
        "heavy = ('lm_eval', 'datasets', 'torch', 'medtasks_');"
        "print([name for name in sys.modules if name.startswith(heavy)])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def results(name, **record):
    return {"configs": {name: {"metadata": {"medtasks": {"format": 1, **record}}}}}


def test_a_run_leaves_the_catalogue_as_it_was():
    catalogue = Catalogue()
    extended = catalogue.with_run(results("asclepius_mc", changed={"doc_to_text": "question"}))
    assert extended.tasks["asclepius_mc"].template == "question"
    assert extended.leaves("asclepius")[0].changed == {"doc_to_text": "question"}
    assert not catalogue.tasks["asclepius_mc"].changed


def test_a_shared_files_template_cannot_reach_python():
    changed = {"doc_to_text": "{{ id.__class__.__mro__ }}"}
    spec = Catalogue().with_run(results("asclepius_mc", changed=changed)).tasks["asclepius_mc"]
    with pytest.raises(MedtasksError, match="unsafe"):
        spec.render({"id": "1"}, Prompt({}))


@pytest.mark.parametrize(
    ("document", "said"),
    [
        (results("../mine", based_on="asclepius_mc"), "cannot be a task's name"),
        (results("mine", based_on="asclepius_later"), "Upgrade medtasks"),
        (results("mine", changed=3), "damaged"),
        ({"medtasks_groups": [{"name": "board"}]}, "damaged"),
    ],
)
def test_a_record_that_cannot_be_rebuilt(document, said):
    with pytest.raises(MedtasksError, match=said):
        Catalogue().with_run(document)


def test_groups_that_hold_each_other_are_left_out():
    groups = [{"name": a, "members": [b], "weighted_by_size": {}} for a, b in ("ab", "ba")]
    assert "a" not in Catalogue().with_run({"medtasks_groups": groups})
