"""Adding a judge's verdicts to replies that are already there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from medtasks.data.folder import DataFolder, data_root
from medtasks.errors import MedtasksError
from medtasks.judge.client import Judge
from medtasks.judge.endpoint import Endpoint
from medtasks.judge.grading import grade
from medtasks.log import warn_once
from medtasks.runs.scores import Answers


def with_verdicts(
    answers: Sequence[Answers], data_dir: Path | None, *, asked: bool
) -> list[Answers]:
    """Judge what has to be judged; if `asked`, all that can be, whatever verdicts it holds."""
    if asked:
        answers = [replace(part, spec=part.spec.with_judge()) for part in answers]
        if not any(part.spec.is_judged for part in answers):
            raise MedtasksError("None of these tasks has a protocol for a judge. Drop --judge.")

    @cache
    def judge() -> Judge:
        checked = Judge(Endpoint.from_environment())
        checked.check()
        return checked

    def needs_verdicts(part: Answers) -> bool:
        return part.spec.is_judged and any(asked or "verdict" not in item for item, _ in part.pairs)

    return [_judged(part, judge(), data_dir) if needs_verdicts(part) else part for part in answers]


def _judged(answers: Answers, judge: Judge, data_dir: Path | None) -> Answers:
    spec = answers.spec
    wording = spec.wording(DataFolder(data_root(data_dir), spec.benchmark))
    pairs = [
        (item, reply if isinstance(reply, str) else str(reply)) for item, reply in answers.pairs
    ]
    verdicts, said = grade(judge, spec.name, spec.judging, wording, pairs)
    for warning in wording.warnings():
        warn_once(warning)
    return replace(
        answers,
        pairs=[({**item, "verdict": verdicts[item["id"]]}, reply) for item, reply in pairs],
        record={
            **answers.record,
            "judge": judge.endpoint.model,
            "judge_wording": wording.origin,
            **said,
            "items_scored": len(pairs),
        },
    )
