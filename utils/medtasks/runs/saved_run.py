"""Opening what the harness saved of a run."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from medtasks.base.completion import Details, restored
from medtasks.base.record import FORMAT, Record
from medtasks.base.same_model import digest, distinguishing
from medtasks.benchmark import Response
from medtasks.data.rows import Row, read_rows
from medtasks.data.text import check_table_size, parse_json, read_text
from medtasks.errors import BadDataError, MedtasksError, first_few
from medtasks.harness.arguments import parsed_model_arguments
from medtasks.harness.catalogue import Catalogue, GroupSpec
from medtasks.log import warn_once
from medtasks.scoring.losses import counted_in
from medtasks.task_spec import TaskSpec

# The harness ends the names of a run's results and samples with one time stamp.
_STAMP = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.-]+)\.json$")
_SAVE_SAMPLES = "Run lm_eval with --log_samples and --output_path, and keep the files' names."


class Sample(Row, extra="allow"):
    """The item's values by metric are its extra fields."""

    doc_id: int
    doc: dict[str, Any]
    # The replies, or for each choice its log-likelihood and whether it was the greedy one.
    filtered_resps: list[str] | list[tuple[float, bool]] = Field(min_length=1)
    reply_details: list[Details] = Field(default_factory=list)

    def identity(self) -> str:
        return f"doc_id {self.doc_id}"

    def response(self) -> Response:
        if replies := [each for each in self.filtered_resps if isinstance(each, str)]:
            if len(self.reply_details) == len(replies):
                replies = list(map(restored, replies, self.reply_details))
            return replies[0] if len(replies) == 1 else replies
        return [float(each[0]) for each in self.filtered_resps]


class Counts(BaseModel):
    original: int
    effective: int


class ResultsFile(BaseModel):
    results: dict[str, dict[str, Any]]
    configs: dict[str, dict[str, Any]]
    counts: dict[str, Counts] = Field(alias="n-samples")
    shots: dict[str, int | None] = Field(alias="n-shot")  # None for replies made elsewhere
    group_subtasks: dict[str, Any] = {}
    medtasks_groups: list[Any] = []  # the user's own
    config: dict[str, Any] = {}
    name_of_model: str | None = Field(default=None, alias="model_name")
    system_instruction: str | None = None
    fewshot_as_multiturn: bool | None = None
    lm_eval_version: str | None = None
    transformers_version: str | None = None
    total_evaluation_time_seconds: float | None = None


class SavedRun:
    def __init__(self, path: Path, catalogue: Catalogue) -> None:
        self.path = path
        self.stamp = stamp[1] if (stamp := _STAMP.search(path.name)) else None
        try:
            document = parse_json(read_text(path), path)
            self.file = ResultsFile.model_validate(document)
        except ValidationError:
            raise MedtasksError(
                f"{path} is not a results file. Name the one that lm_eval wrote."
            ) from None
        self.catalogue = catalogue = catalogue.with_run(document)
        self.tasks = [catalogue.tasks[name] for name in self.file.counts if name in catalogue.tasks]
        self.others = [name for name in self.file.counts if name not in catalogue.tasks]
        self._samples: dict[str, list[Sample]] = {}
        self._records: dict[str, Record] = {}

    def warn_of_others(self) -> None:
        if self.others:
            warn_once(f"Left out, as they are not medtasks' tasks: {first_few(self.others)}.")

    def groups(self) -> list[GroupSpec]:
        return [
            self.catalogue.groups[name]
            for name in self.file.group_subtasks
            if name in self.catalogue.groups
            and all(leaf.name in self.file.counts for leaf in self.catalogue.leaves(name))
        ]

    @property
    def has_scores(self) -> bool:
        rows = self.file.results.values()
        return any("," in key and not key.startswith("bypass") for row in rows for key in row)

    @property
    def arguments(self) -> dict[str, Any]:
        """The model's, which may hold a key."""
        arguments = self.file.config.get("model_args")
        if isinstance(arguments, str):  # as a Python caller gave them to version 0.1.0
            return parsed_model_arguments(arguments)
        return arguments if isinstance(arguments, dict) else {}

    def model(self) -> str:
        """The same for two runs of one model."""
        arguments = distinguishing(self.arguments)
        for record in filter(None, map(self._stored_record, self.file.configs)):
            # The headers and the query are hidden in the file, but for this digest.
            arguments["route"] = record.get("route", arguments["route"])
        return digest([self.file.config.get("model"), arguments])

    def require_tasks(self) -> None:
        if not self.tasks:
            raise MedtasksError(
                f"{self.path} holds no medtasks task. `medtasks list` shows their names."
            )

    def record(self, spec: TaskSpec) -> Record:
        if spec.name not in self._records:
            self._records[spec.name] = self._read_record(spec)
        return self._records[spec.name]

    def _read_record(self, spec: TaskSpec) -> Record:
        stored = self._stored_record(spec.name)
        if "format" not in stored:
            raise MedtasksError(
                f"{self.path} has no medtasks record for {spec.name}. "
                "Name the file as lm_eval wrote it."
            )
        if (record := Record(**stored)).format != FORMAT:
            raise MedtasksError(
                f"{self.path} is in record format {record.format}. Upgrade medtasks."
            )
        # Earlier versions counted fewer kinds of loss, or none, but samples and rates show them.
        if "empty" not in stored and not spec.uses_likelihoods:
            if ", " in (record.served_model or ""):  # for all that the record tells
                record.other_model = self.file.counts[spec.name].effective
            with suppress(MedtasksError):  # its scores can be read without them
                pairs = [(sample.doc, sample.response()) for sample in self.samples(spec)]
                record.add(counted_in(spec, pairs, record.caps.max_gen_toks or 0))
        rate = self.file.results.get(spec.name, {}).get("judge_failure_rate,none")
        if "judge_failures" not in stored and isinstance(rate, float) and rate > 0:
            record.items_scored = self.file.counts[spec.name].effective
            record.judge_failures = round(rate * record.items_scored)
        return record

    def _stored_record(self, task: str) -> dict[str, Any]:
        record = (self.file.configs.get(task, {}).get("metadata") or {}).get("medtasks")
        return record if isinstance(record, dict) else {}

    def samples_path(self, spec: TaskSpec) -> Path:
        return self.path.with_name(f"samples_{spec.name}_{self.stamp or '<time>'}.jsonl")

    def samples(self, spec: TaskSpec) -> list[Sample]:
        if spec.name not in self._samples:
            self._samples[spec.name] = sorted(self._read(spec), key=lambda sample: sample.doc_id)
        return self._samples[spec.name]

    def _read(self, spec: TaskSpec) -> list[Sample]:
        path = self.samples_path(spec)
        if not path.is_file():
            raise MedtasksError(f"{path} is missing. {_SAVE_SAMPLES}")
        check_table_size(path)
        samples = _as_written(path) or read_rows(path, Sample)
        expected = self.file.counts[spec.name].effective
        if len(samples) != expected:
            raise BadDataError(
                [
                    f"{path}: has {len(samples):,} responses where the run had {expected:,}. "
                    "Get the whole file."
                ]
            )
        return samples


def _as_written(path: Path) -> list[Sample]:
    """In a third of the time of `read_rows`. Nothing for a file that needs its care, or errors."""
    with suppress(OSError, ValidationError), path.open("rb") as lines:
        samples = list(map(Sample.model_validate_json, lines))
        if len({sample.doc_id for sample in samples}) == len(samples):
            return samples
    return []


def results_files(run: Path) -> list[list[Path]]:
    """The file that `run` names, or those below it: by folder, and the newest first."""
    if run.is_file():
        return [[run]]
    found = {path: stamp[1] for path in run.rglob("*.json") if (stamp := _STAMP.search(path.name))}
    if not found:
        raise MedtasksError(f"There is no results file at {run}. {_SAVE_SAMPLES}")
    newest_first = sorted(found, key=found.__getitem__, reverse=True)
    folders = sorted({path.parent for path in found})
    return [[path for path in newest_first if path.parent == folder] for folder in folders]
