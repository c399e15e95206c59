"""Every key of the harness's task and group configuration is honoured, or refused at load."""

import re
from dataclasses import fields

import pytest
import yaml
from lm_eval.config.group import AggMetricConfig, GroupConfig
from lm_eval.config.task import FewshotConfig, TaskConfig
from lm_eval.tasks import TaskManager

from medtasks import MedtasksError, tasks_path
from medtasks.harness import task_keys
from medtasks.harness.catalogue import Catalogue
from tests.support.harness import SAMPLE, local_gsm8k, prompts, record, run
from tests.support.shared import REPOSITORY

MC, MEDQA, NER = "asclepius_mc_blind", "clinicbench_medqa", "jmedbench_nrner"
ACC = [{"metric": "acc"}]


def names(config):
    return {field.name for field in fields(config)}


def test_no_key_of_the_harnesss_is_undecided():
    decided = [*task_keys.HONOURED, *task_keys.THE_BENCHMARKS_OWN, *task_keys.REFUSED]
    assert len(decided) == len(set(decided))
    assert names(TaskConfig) <= set(decided)
    assert names(FewshotConfig) == {*task_keys.HONOURED_FOR_FEWSHOT, *task_keys.REFUSED_FOR_FEWSHOT}
    page = (REPOSITORY / "docs" / "customising.md").read_text(encoding="utf-8")
    of_tasks, of_groups = page.partition("## A task's keys")[2].split("## A group's keys")
    for keys, table in [
        (names(TaskConfig), of_tasks),
        (names(GroupConfig) | names(AggMetricConfig), of_groups),
    ]:
        assert keys <= set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|[^|]*", table))))


def write(folder, **config):
    path = folder / f"{config.get('group') or config['task']}.yaml"
    path.write_text(yaml.safe_dump(config), encoding="utf-8")


def as_member(folder, task, keys):
    write(folder, group="board", task=[{"task": task, **keys}])
    return "board", task


def by_including(folder, task, keys):
    (ours,) = tasks_path().glob(f"*/generated/{task}.yaml")
    write(folder, include=str(ours), task="mine", **keys)
    return "mine", "mine"


both_ways = pytest.mark.parametrize("way", [as_member, by_including])


def load(folder, name):
    paths, metadata = [tasks_path(), folder], {"data_dir": SAMPLE}
    return TaskManager(include_path=paths, include_defaults=False, metadata=metadata).load(name)


@pytest.mark.parametrize(
    ("task", "key", "value", "reason"),
    [
        *((MC, key, "x", re.escape(reason)) for key, reason in task_keys.REFUSED.items()),
        (MC, "num_fewshot", 5, "is zero-shot"),
        (NER, "num_fewshot", 3, "held to 1 shot"),
        (MEDQA, "num_fewshot", "3", "whole number"),
        (MC, "num_few_shot", 0, "no such key"),
        (MC, "dataset_path", "json", "must name a benchmark"),
        (MC, "dataset_name", "other", "makes this task this one"),
        (MC, "dataset_kwargs", {"x": 1}, "makes this task this one"),
        (MC, "output_type", "loglikelihood", "makes this task this one"),
        (MC, "doc_to_image", "picture", "`images`"),
        (MC, "metric_list", ACC, "aggregate_metric_list"),
        (MC, "doc_to_text", "{{ qestion }}", "'qestion' is undefined.*question"),
        (MC, "description", "{% if %}", "Expected an expression"),
        (MC, "generation_kwargs", {"do_sample": True, "temperature": 0}, "contradicts"),
        (MC, "generation_kwargs", {"max_tokens": "many"}, "a count"),
        (MEDQA, "fewshot_config", {"sampler": "first_n"}, "as the benchmark's authors"),
        ("medsyn_en_fdx", "doc_to_text", "{{ request }}", "places 0 of"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_load(tmp_path, task, key, value, reason):
    for way in (as_member, by_including):
        with pytest.raises(MedtasksError, match=f"cannot take this `{key}.*{reason}"):
            load(tmp_path, way(tmp_path, task, {key: value})[0])


def test_a_task_under_our_name_stays_that_task(tmp_path):
    with pytest.raises(MedtasksError, match=r"`doc_to_image`\. The _blind tasks"):
        load(tmp_path, as_member(tmp_path, "asclepius_mc", {"doc_to_image": None})[0])
    blind = load(tmp_path, by_including(tmp_path, "asclepius_mc", {"doc_to_image": None})[0])
    assert blind["tasks"]["mine"].spec.based_on == MC


def test_a_key_at_its_usual_value_changes_nothing(tmp_path):
    keys = {"repeats": 1, "num_fewshot": 0, "description": "", "test_split": "test"}
    task = load(tmp_path, as_member(tmp_path, MC, keys | {"metadata": {"subset": 1}})[0])
    noted = task["tasks"][MC].record.as_saved()
    assert "changed" not in noted
    assert (noted["items"], task["tasks"][MC].VERSION) == (1, 3)


@both_ways
def test_a_changed_protocol_is_sent_and_recorded(way, tmp_path, server):
    changed = {
        "description": "Item {{ id }}.",
        "doc_to_text": "Q: {{ question | regex_replace('.+', 'text') }}",
        "fewshot_delimiter": "|",
        "fewshot_config": {"target_delimiter": "="},
        "generation_kwargs": {"max_new_tokens": 1000, "temperature": 0.5},
    }
    name, task = way(tmp_path, MEDQA, changed | {"num_fewshot": 1, "task_alias": "Mine"})
    results = run(name, include=[tmp_path], limit=1, **server.completions())
    (request,) = server.requests
    (item,) = prompts(results, task)
    assert re.fullmatch(rf"Item {item}\.\n\nQ: text=[A-E]\|Q: text", request.body["prompt"])
    assert (request.body["max_tokens"], request.body["temperature"]) == (1000, 0.5)
    assert request.body["stop"] == ["\n\n###\n"]
    assert results["configs"][task]["generation_kwargs"]["do_sample"]
    assert results["n-shot"][task] == 1
    assert results["results"][task]["alias"].startswith("Mine (")
    noted = record(results, task)
    assert (noted["changed"], noted["wording"]) == (changed, "custom")
    assert noted.get("based_on") == (MEDQA if task == "mine" else None)


def test_a_members_cap_goes_over_the_chat_cap_and_under_the_flags(tmp_path, server):
    as_member(tmp_path, NER, {"generation_kwargs": {"max_gen_toks": 128}})
    for flags in (None, {"max_gen_toks": 9}):
        run("board", include=[tmp_path], limit=1, gen_kwargs=flags, **server.chat())
    assert [request.body["max_tokens"] for request in server.requests] == [128, 9]


def test_a_groups_keys_reach_every_task_of_a_group_of_ours(tmp_path, server):
    """Written as `task`, and not `group`, the harness gives all its tasks one name."""
    member = {"task": "asclepius_blind", "description": "Be brief.\n"}
    write(tmp_path, group="board", task=[member], aggregate_metric_list=ACC)
    results = run("board", include=[tmp_path], limit=1, **server.chat())
    assert len(results["configs"]) == len(server.requests) == 5
    assert all(r.body["messages"][0]["content"].startswith("Be brief.") for r in server.requests)


def test_a_task_without_the_groups_metric_is_named(tmp_path, server, caplog):
    run("asclepius_blind", limit=1, **server.chat())
    assert "asclepius_report" not in caplog.text.replace("asclepius_report_blind:", "")
    write(tmp_path, group="board", task=[MC, NER], aggregate_metric_list=ACC)
    run("board", include=[tmp_path], limit=1, **server.chat())
    assert f"board's acc leaves out 1 task(s) that have no such metric: {NER}." in caplog.text


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"group": "asclepius"}, "a name of its own"),
        ({"aggregate_metric_list": [{"metric": "acc_norm"}]}, "No task in it has acc_norm"),
        ({"aggregate_metric_list": [{"metric": "acc", "filter_list": "strict"}]}, "`none`"),
        ({"task": [MC, {"group": "one", "task": MEDQA}]}, "as a list"),
        ({"task": [MC, {"task": MEDQA, "metadata": {"enable_thinking": False}}]}, "model_args"),
        ({"metadata": {"subset": 1}}, "does not pass it on"),
        ({"task": [MEDQA, {"task": MEDQA, "num_fewshot": 1}]}, "twice"),
        ({"task": [MEDQA, {"group": "shots", "task": [MEDQA], "num_fewshot": 1}]}, "twice"),
        ({"task": [{"group": "asclepius_blind", "aggregate_metric_list": ACC}]}, "ignores it"),
    ],
)
def test_a_group_that_would_mislead_is_refused(tmp_path, server, keys, said):
    config = {"group": "board", "task": [MC]} | keys
    write(tmp_path, **config)
    with pytest.raises(MedtasksError, match=said):
        run(config["group"], include=[tmp_path], **server.chat())
    assert not server.requests


def test_a_groups_own_aggregation_is_refused(tmp_path, server):
    means = "[{metric: acc, aggregation: !function statistics.median }]"
    (tmp_path / "b.yaml").write_text(f"group: b\ntask: [{MC}]\naggregate_metric_list: {means}")
    with pytest.raises(MedtasksError, match="would take the mean"):
        run("b", include=[tmp_path], **server.chat())


def test_a_group_with_a_task_of_the_harnesss(tmp_path, server):
    ours = {"group": "ours", "task": [MC, MEDQA], "aggregate_metric_list": ACC}
    write(local_gsm8k(tmp_path), group="board", task=["sums", ours], aggregate_metric_list=ACC)
    results = run("board", include=[tmp_path], **server.chat())
    assert results["results"]["board"]["alias"] == "board (sample, not the benchmark)"
    catalogue = Catalogue().with_run(results)
    assert "board" not in catalogue
    assert catalogue.groups["board::ours"].weighted_by_size == {"acc": True}
    assert [task.name for task in catalogue.leaves("board::ours")] == [MC, MEDQA]
