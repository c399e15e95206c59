"""A task as its YAML describes it, joined to its benchmark's hooks."""

import hashlib
import importlib.machinery
import importlib.util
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

from medtasks import rotation
from medtasks.answers import Answer
from medtasks.benchmark import IMAGE_PLACE, About, Hooks, ItemScores, Judging, Prompt, Response
from medtasks.data.folder import DataFolder
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.errors import MedtasksError, first_few
from medtasks.metrics import resampling
from medtasks.metrics.estimates import AGGREGATIONS, Aggregation, over_repeats
from medtasks.metrics.intervals import SHARE, Bounds

# A share and a similarity run from 0 to 1, but a similarity calls no response right or wrong.
# Points are out of 100.
_SCALES: Mapping[str, Bounds | None] = {
    "share": SHARE,
    "similarity": SHARE,
    "points": (0, 100),
    "correlation": (-1, 1),
    "number": None,
}
_SCALE_BY_AGGREGATION = {
    "bleu": "points",
    "chrf": "points",
    "pearson": "correlation",
    "count": "number",
}
_ENDED = {
    "review": "`about`, `facets`, `chance` and `majority` of its Hooks, and `plots` in summary.py",
    "choices": "`options`, `key`, `reordered`, `stem` and `reading` of its Hooks",
}


class Points(int):
    """The factor of a score that is out of 100 already, and is shown as a percentage is."""


@dataclass(frozen=True)
class Metric:
    aggregation: str  # a key of `metrics.estimates.AGGREGATIONS`
    undefined_when: str = "its denominator is empty"
    often_undefined: bool = False  # by design, so that it needs no warning
    higher_is_better: bool | None = None
    scale: str = "share"
    repeats: int = 1  # of the run, which asks each item so many times

    @classmethod
    def from_config(cls, entry: Mapping[str, Any]) -> "Metric":
        for key, known in (("aggregation", AGGREGATIONS), ("scale", _SCALES)):
            if (given := entry.get(key, "share" if key == "scale" else None)) not in known:
                raise MedtasksError(
                    f"The metric {entry['metric']} has the {key} {given!r}. "
                    f"In its YAML, name one of {', '.join(known)}."
                )
        own = {each.name: entry[each.name] for each in fields(cls) if each.name in entry}
        own.setdefault("scale", _SCALE_BY_AGGREGATION.get(entry["aggregation"], "share"))
        return cls(**own)

    @property
    def summed(self) -> Aggregation:
        if self.repeats == 1:
            return AGGREGATIONS[self.aggregation]
        return over_repeats(self.aggregation, self.repeats)

    @property
    def bounds(self) -> Bounds | None:
        return _SCALES[self.scale]

    @property
    def is_a_share(self) -> bool:
        return self.scale in ("share", "similarity")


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

    @cached_property
    def about(self) -> About:
        """With what the hooks leave unsaid filled in."""
        own = self.hooks.about
        title = own.title or self.benchmark
        return own._replace(
            title=title,
            unit=own.unit or ("pair" if self.hooks.unit_size > 1 else "item"),
            hub_id=own.hub_id or self.benchmark,
            hub_task=own.hub_task
            or ("image-text-to-text" if self.has_images else "text-generation"),
            card_title=own.card_title or title,
        )

    def usual_name(self, name: str) -> str:
        """Of this task, or of a group that it opens, in the benchmark's usual wording."""
        return name.replace(f"_{self.about.variant}", "") if self.about.variant else name

    def scale(self, metric: str) -> int:
        """What a table for people multiplies the metric by: a share is shown in percent."""
        own = self.metrics[metric]
        if own.scale == "points":
            return Points(1)
        return 100 if own.is_a_share else 1

    @cached_property
    def deciding_metric(self) -> str | None:
        """The one that tells whether an item is right, if the score is no matter of degree."""
        if self.is_rotated:
            return "consistent_acc"
        for name, metric in self.metrics.items():
            if metric.scale != "number":
                tells = metric.aggregation in ("mean", "paired_mean", "both_of_pair", "pooled")
                is_gain = metric.scale == "share" and metric.higher_is_better is not False
                return name if (tells and is_gain) or metric.aggregation == "pearson" else None
        return None

    def units(self, items: Iterable[Item]) -> list[str]:
        """The independent unit of each item."""
        return resampling.linked(map(self.hooks.ties, items))

    def ties(self, item: Item) -> list[str]:
        """What links an item to others, in this task or another of its benchmark."""
        return [f"{self.benchmark} {tie}" for tie in self.hooks.ties(item)]

    def versions(self, item: Item) -> list[Item]:
        return rotation.versions(self.hooks, item) if self.is_rotated else [item]

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        if not self.is_rotated:
            return self.hooks.prompts(item, wording)
        prompts = [(each, self.hooks.prompt(each, wording)) for each in self.versions(item)]
        return [replace(prompt, fields=each | dict(prompt.fields)) for each, prompt in prompts]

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
        return self.hooks.choices(self.versions(item)[prompt] if self.is_rotated else item)

    def wording(self, data: DataFolder) -> Wording:
        return Wording(data, self.folder / "wording.json")

    @property
    def repeats(self) -> int:
        return next(iter(self.metrics.values())).repeats

    def repeated(self, times: int) -> "TaskSpec":
        """This task in a run that asks each item so many times."""
        own, judges = (
            {name: replace(metric, repeats=times) for name, metric in metrics.items()}
            for metrics in (self.metrics, self.judge_metrics)
        )
        return self if times == self.repeats else replace(self, metrics=own, judge_metrics=judges)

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

    def score(self, item: Item, response: Response, verdict: str | None = None) -> ItemScores:
        return Answer(self, item, response, verdict).scores

    def check(self, items: Sequence[Item], wording: Wording) -> None:
        """Find the faults of a benchmark that would cost requests, or would give a wrong score."""
        is_blind = "_blind" in (self.based_on or self.name)
        if not (self.has_images or is_blind) and any(item.get("images") for item in items):
            raise MedtasksError(
                f"{self.name} would not send its items' images. Add `doc_to_image: images` to its "
                "YAML, or end its name in _blind."
            )
        tells_position = self.uses_likelihoods or type(self.hooks).reading is not Hooks.reading
        if self.is_rotated and not (tells_position and any(map(self.hooks.options, items))):
            raise MedtasksError(
                f"{self.name} is rotated, so its hooks need `options` and `reading`."
            )
        item, prompts = items[0], len(self.prompts(items[0], wording))
        # Scoring a blank response shows a misspelt metric.
        if self.uses_likelihoods:
            self.score(item, [0.0 for number in range(prompts) for _ in self.choices(item, number)])
        else:
            self.with_judge().score(item, [""] * prompts if prompts > 1 else "", verdict="")

    @cached_property
    def over_pairs(self) -> frozenset[str]:
        own = self.metrics.items()
        return frozenset(name for name, m in own if AGGREGATIONS[m.aggregation].is_over_pairs)

    def paired(self, item: Item, scores: Mapping[str, Any]) -> ItemScores:
        """With the pair's id before each value over pairs, as aggregations and samples have it."""
        pairs = {n: (self.hooks.unit(item), scores[n]) for n in self.over_pairs if n in scores}
        return {**scores, **pairs}

    def unpaired(self, scores: ItemScores) -> dict[str, Any]:
        """Hooks may give those ids themselves."""
        ids = (name for name in self.over_pairs if isinstance(scores.get(name), tuple | list))
        own: dict[str, Any] = dict(scores)
        return own | {name: own[name][1] for name in ids}

    def baselines(self, items: Sequence[Item]) -> dict[str, Mapping[str, float]]:
        """By metric, what guessing scores, and what the commonest answer does."""
        majority = {} if self.is_rotated else self.hooks.majority(items)
        if not isinstance(majority, Mapping):
            scores = [self.paired(*each) for each in zip(items, majority, strict=True)]
            majority = {
                name: AGGREGATIONS[metric.aggregation].value([each[name] for each in scores])
                for name, metric in self.metrics.items()
                if name in scores[0]
            }
        return {"chance": self.hooks.chance(items), "majority": majority}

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
            hooks=_hooks(folder, config["dataset_name"], options),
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


def _hooks(folder: Path, dataset_name: str, options: Mapping[str, Any]) -> Hooks:
    for module, replacement in _ENDED.items():
        if (path := folder / f"{module}.py").is_file():
            raise MedtasksError(
                f"{path} is no longer read. Its place is taken by {replacement}. "
                "Move its code there, and remove the file."
            )
    hooks: Hooks = import_from(folder, "hooks").hooks_for(dataset_name, **options)
    own = type(hooks)
    if (own.grade, own.score, own.score_likelihoods, own.score_replies) == (
        Hooks.grade,
        Hooks.score,
        Hooks.score_likelihoods,
        Hooks.score_replies,
    ):
        raise MedtasksError(f"{folder / 'hooks.py'}: give {own.__name__} a `grade` or a `score`.")
    return hooks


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
