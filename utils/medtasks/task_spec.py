"""A task as its YAML describes it, joined to its benchmark's hooks."""

import hashlib
import importlib.machinery
import importlib.util
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from medtasks.base.completion import details_of
from medtasks.benchmark import IMAGE_PLACE, Hooks, ItemScores, Judging, Prompt, Response
from medtasks.choices import Choosing
from medtasks.data.folder import DataFolder
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.errors import MedtasksError, first_few
from medtasks.rotation import Rotation


@dataclass(frozen=True)
class Metric:
    aggregation: str  # a key of `metrics.estimates.AGGREGATIONS`
    undefined_when: str = "its denominator is empty"
    often_undefined: bool = False  # by design, so that it needs no warning
    higher_is_better: bool | None = None

    @classmethod
    def from_config(cls, entry: Mapping[str, Any]) -> "Metric":
        return cls(**{each.name: entry[each.name] for each in fields(cls) if each.name in entry})


@dataclass(frozen=True)
class TaskSpec:
    """What the pack itself reads from a task's YAML."""

    name: str
    folder: Path  # the benchmark's, below `tasks/`
    version: int
    has_images: bool
    uses_likelihoods: bool
    generated_twins: Sequence[str]  # what to run instead where there are no log-likelihoods
    options: Mapping[str, Any]  # its `dataset_kwargs`
    metrics: Mapping[str, Metric]  # the primary one first
    judge_metrics: Mapping[str, Metric]  # those that `medtasks score --judge` adds
    hooks: Hooks = field(repr=False)
    template: str = field(default="", repr=False)  # its `doc_to_text`
    is_rotated: bool = False
    description: str = field(default="", repr=False)  # a template too
    based_on: str = ""  # for a task that a user has named: the benchmark's task that it varies
    changed: Mapping[str, Any] = field(default_factory=dict)  # the YAML keys that a user changed

    @property
    def benchmark(self) -> str:
        return self.folder.name

    @property
    def data_set(self) -> tuple[str, str]:
        """The same for tasks that differ only in how they ask."""
        return self.benchmark, self.hooks.dataset_name

    @property
    def is_judged(self) -> bool:
        return "judge_failure_rate" in self.metrics

    @property
    def judge_decides(self) -> bool:
        """Whether its primary metric is the judge's, and not just one that --judge has added."""
        return self.is_judged and "judge_failure_rate" not in self.judge_metrics

    @property
    def judging(self) -> Judging:
        assert self.hooks.judging, f"{self.name} has no rules for a judge"
        return self.hooks.judging

    @property
    def choosing(self) -> Choosing | None:
        """None for a task without options."""
        choosing_for = optional_hook(self.folder, "choices", "choosing_for", lambda _hooks: None)
        found: Choosing | None = choosing_for(self.hooks)
        return found

    @cached_property
    def rotation(self) -> Rotation | None:
        choosing = self.choosing if self.is_rotated else None
        return Rotation(self.hooks, choosing, list(self.metrics)) if choosing else None

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        return (self.rotation or self.hooks).prompts(item, wording)

    @property
    def has_changed_prompt(self) -> bool:
        return "doc_to_text" in self.changed or "description" in self.changed

    def varied(self, name: str, changed: Mapping[str, Any]) -> "TaskSpec":
        """This task as a user has named and changed it."""
        return replace(
            self,
            name=name,
            based_on="" if name == self.name else self.name,
            changed=changed,
            template=str(changed.get("doc_to_text", self.template)),
            description=str(changed.get("description", self.description)),
        )

    def render(self, item: Item, prompt: Prompt) -> str:
        text = self._filled("doc_to_text", self.template, item, prompt)
        places = text.count(IMAGE_PLACE)
        if self.has_changed_prompt and prompt.images and places != len(prompt.images):
            holders = [name for name, value in prompt.fields.items() if IMAGE_PLACE in str(value)]
            raise MedtasksError(
                f"{self.name} cannot take this `doc_to_text`. It places {places} of item "
                f"{item['id']}'s {len(prompt.images)} images. Use {first_few(holders)} once."
            )
        return text

    def describe(self, item: Item, prompt: Prompt) -> str:
        return self.description and self._filled("description", self.description, item, prompt)

    def _filled(self, key: str, template: str, item: Item, prompt: Prompt) -> str:
        values = {**item, **prompt.fields}
        if template in values:  # to the harness, a field's bare name stands for the field
            return str(values[template])
        try:
            return _compiled(template).render(values)
        except TemplateError as error:
            raise MedtasksError(
                f"{self.name} cannot take this `{key}`: {error}. "
                f"Item {item['id']} has the fields {', '.join(values)}."
            ) from None

    def choices(self, item: Item, prompt: int) -> list[str]:
        """The texts to score after the item's prompt of that number."""
        return self.hooks.choices(self.rotation.versions(item)[prompt] if self.rotation else item)

    def wording(self, data: DataFolder) -> Wording:
        return Wording(data, self.folder / "wording.json")

    def with_judge(self) -> "TaskSpec":
        return replace(self, metrics={**self.metrics, **self.judge_metrics})

    def split_unit_warnings(self, items: Iterable[Item]) -> list[str]:
        sizes = Counter(map(self.hooks.unit, items))
        split = [unit for unit, size in sizes.items() if size < self.hooks.unit_size]
        if not split:
            return []
        return [
            f"{self.name}: only half of {len(split):,} pair(s) is scored ({first_few(split)}), "
            "so the metrics over pairs leave them out."
        ]

    def score(self, item: Item, response: Response) -> ItemScores:
        """A judged task's item holds the judge's text as `verdict`."""
        scores = self._score(item, response)
        replies = [response] if isinstance(response, str) else response
        filtered = sum(details_of(reply).rejected == "filtered" for reply in replies)
        if filtered and "refusal_rate" in scores:
            unit, rate = _unit_and_value(scores["refusal_rate"])
            rate += filtered / len(replies)
            return {**scores, "refusal_rate": (*unit, rate) if unit else rate}
        return scores

    def invalid_replies(
        self, item: Item, response: Response, scores: ItemScores
    ) -> list[tuple[str, str]]:
        """The item's id and a reply to quote, if none of its replies could be read."""
        reply = response if isinstance(response, str) else response[0]
        if invalid_share(scores) < 1 or not self._may_quote(item):
            return []
        return [(str(item["id"]), str(reply))]

    def _may_quote(self, item: Item) -> bool:
        said = (item, self.hooks.data_record([item]))
        return not (self.hooks.source().credentialed or any(s.get("confidential") for s in said))

    def _score(self, item: Item, response: Response) -> ItemScores:
        if isinstance(response, str) and not self.rotation:
            by_rule = self.hooks.score(item, response)
            if not self.is_judged:
                return by_rule
            grade = None if item["verdict"] is None else self.judging.read(item["verdict"])
            was_asked = item["verdict"] is not None and not details_of(response).rejected
            failed = float(was_asked and grade is None)
            judged = self.judging.score(item, grade, by_rule)
            failure = (self.hooks.unit(item), failed) if self.hooks.unit_size > 1 else failed
            return {**by_rule, **judged, "judge_failure_rate": failure}
        scorer = self.rotation or self.hooks
        if isinstance(response, str):
            return scorer.score_replies(item, [response])
        if not self.uses_likelihoods:
            return scorer.score_replies(item, [str(reply) for reply in response])
        likelihoods = [float(likelihood) for likelihood in response]
        if any(map(math.isnan, likelihoods)):
            raise MedtasksError(
                f"Item {item['id']} of {self.name} got a log-likelihood of NaN. "
                "Run the model with a wider dtype, such as bfloat16 or float32."
            )
        return scorer.score_likelihoods(item, likelihoods)

    @classmethod
    def from_config(cls, config: Mapping[str, Any], tasks_folder: Path) -> "TaskSpec":
        folder = tasks_folder / config["dataset_path"]
        options = config.get("dataset_kwargs", {})
        return cls(
            name=config["task"],
            folder=folder,
            version=config["metadata"]["version"],
            has_images=config.get("doc_to_image") is not None,
            uses_likelihoods=config.get("output_type") == "multiple_choice",
            generated_twins=config.get("generated_twins", ()),
            options=options,
            metrics=_metrics(config["metric_list"]),
            judge_metrics=_metrics(config.get("judge_metric_list", ())),
            hooks=import_from(folder, "hooks").hooks_for(config["dataset_name"], **options),
            template=config["doc_to_text"],
            is_rotated=config.get("rotated", False),
            description=config.get("description") or "",
        )


@cache
def _compiled(template: str) -> Template:
    """In a sandbox, as it may come from a results file that somebody has shared."""
    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, keep_trailing_newline=True
    )
    environment.filters["regex_replace"] = _regex_replace  # the harness's one addition
    return environment.from_string(template)


def _regex_replace(text: str, pattern: str, repl: str, count: int = 0) -> str:
    return re.sub(pattern, repl, text, count=count)


def _unit_and_value(score: float | Sequence[Any]) -> tuple[Sequence[Any], float]:
    """A metric over pairs has the pair's id before its value."""
    return (score[:-1], float(score[-1])) if isinstance(score, Sequence) else ((), float(score))


def invalid_share(scores: ItemScores) -> float:
    """Of one item's replies."""
    return _unit_and_value(scores.get("invalid_rate", 0.0))[1]


def _metrics(entries: Iterable[Mapping[str, Any]]) -> dict[str, Metric]:
    return {entry["metric"]: Metric.from_config(entry) for entry in entries}


def import_from(folder: Path, module: str) -> Any:
    """Import a module of a benchmark's folder so that it can import its siblings.

    The harness's `!function` loads single files, in which relative imports fail.
    """
    package = f"medtasks_{folder.name}_{hashlib.sha256(bytes(folder)).hexdigest()[:8]}"
    if package not in sys.modules:
        spec = importlib.machinery.ModuleSpec(package, loader=None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"{package}.{module}")


def optional_hook(folder: Path, module: str, name: str, default: Any) -> Any:
    if not (folder / f"{module}.py").is_file():
        return default
    return getattr(import_from(folder, module), name, default)
