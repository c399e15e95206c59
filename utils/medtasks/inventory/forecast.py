"""A run's tokens, time and cost, from its requests and from what a pilot run measured."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from medtasks.base.price import Price
from medtasks.errors import first_few
from medtasks.harness.plan import Workload


class Measured(NamedTuple):
    """One task of a pilot. Its tokens are None where the back end reported none."""

    items: int
    shots: int | None
    requests: int
    prompt_tokens: int | None
    output_tokens: int | None  # with the reasoning
    stderr: float | None  # of its primary metric


class Pilot(NamedTuple):
    tasks: Mapping[str, Measured]
    seconds_a_request: float | None
    is_limited: bool  # to the first items of its files


@dataclass(frozen=True)
class Forecast:
    """Of one task, or of all."""

    requests: int
    images: int
    judge_calls: int
    judge_prompt_tokens: int
    prompt_tokens: int
    max_output_tokens: int
    max_output_tokens_with_reasoning: int
    output_tokens: int | None  # known only from a pilot
    seconds: float | None  # likewise
    cost: float | None  # of `output_tokens`, or else of `max_output_tokens`


def forecast(work: Workload, pilot: Pilot | None, price: Price | None) -> Forecast:
    prompt = _prompt_by_pilot(work, pilot)
    prompt = work.prompt_tokens if prompt is None else prompt
    output = _output_by_pilot(work, pilot)
    pace = pilot.seconds_a_request if pilot else None
    billed = work.max_output_tokens if output is None else output
    # The judge reads a response without its reasoning, which a pilot's count may hold.
    graded = min(billed, work.max_output_tokens) * work.responses_graded / (work.requests or 1)
    return Forecast(
        requests=work.requests,
        images=work.images,
        judge_calls=work.judge_calls,
        judge_prompt_tokens=work.judge_prompt_tokens + round(graded),
        prompt_tokens=prompt,
        max_output_tokens=work.max_output_tokens,
        max_output_tokens_with_reasoning=work.max_output_tokens + work.reasoning_allowance,
        output_tokens=output,
        seconds=None if pace is None else pace * work.requests,
        cost=None if price is None else price.of(prompt, billed),
    )


def in_all(forecasts: Sequence[Forecast]) -> Forecast:
    """A sum is unknown where one of its parts is."""
    columns = zip(*(vars(each).values() for each in forecasts), strict=True)
    sums: list[Any] = [None if None in column else sum(column) for column in columns]
    return Forecast(*sums)


def cautions(
    works: Sequence[Workload], total: Forecast, pilot: Pilot | None, price: Price | None
) -> Iterator[str]:
    """How each estimate was made, and what it leaves out."""
    guessed = [work for work in works if _prompt_by_pilot(work, pilot) is None]
    capped = [work for work in works if _output_by_pilot(work, pilot) is None]
    if pilot:
        yield from _of_the_pilot(pilot, len(guessed) < len(works), [*guessed, *capped])
    if guessed:
        images = "; images are not counted" if any(work.images for work in guessed) else ""
        yield f"Prompt tokens{_of(guessed, pilot)} are an estimate from the text's length{images}."
    if price and capped:
        yield f"The cost{_of(capped, pilot)} is an estimate for responses that all reach their cap."
    if any(work.reasoning_allowance for work in capped):
        most = total.max_output_tokens_with_reasoning
        cost = f", for a cost of {price.of(total.prompt_tokens, most):,.2f}" if price else ""
        yield f"A model that reasons may generate up to {most:,} tokens{cost}."
    if total.judge_calls:
        yield (
            "The judge's tokens are those of its prompts, with the responses in them. They are not "
            "in the cost, as it has prices of its own."
        )
    if not pilot:
        yield (
            "For measured figures, run a pilot with --metadata '{\"subset\": 20}', and give it to "
            "--like."
        )


def _of_the_pilot(pilot: Pilot, gives_tokens: bool, lacking: Sequence[Workload]) -> Iterator[str]:
    if gives_tokens:
        yield "Tokens are an estimate: the pilot's for a request of each task, times the requests."
    if lacking:
        yield (
            f"The pilot has no count of tokens for {_names(lacking)}: it lacks the task, used "
            "other shots, or ran on a back end that reports none."
        )
    if pilot.seconds_a_request is None:
        yield "The pilot's results do not say how long its requests took, so there is no time."
    else:
        yield "Time is an estimate at the pilot's pace. It counts the start-up, so it errs long."
    if pilot.is_limited:
        yield "The pilot took the first items (--limit), which are no sample. `subset` takes one."


def _of(works: Sequence[Workload], pilot: Pilot | None) -> str:
    return f" of {_names(works)}" if pilot else ""


def _names(works: Iterable[Workload]) -> str:
    return first_few(list(dict.fromkeys(work.task for work in works)))


def _prompt_by_pilot(work: Workload, pilot: Pilot | None) -> int | None:
    measured = pilot.tasks.get(work.task) if pilot else None
    if measured is None or measured.shots != work.shots:
        return None
    return _scaled(measured.prompt_tokens, measured, work)


def _output_by_pilot(work: Workload, pilot: Pilot | None) -> int | None:
    if not work.max_output_tokens:  # it only scores given texts
        return 0
    measured = pilot.tasks.get(work.task) if pilot else None
    return _scaled(measured.output_tokens, measured, work) if measured else None


def _scaled(tokens: int | None, measured: Measured, work: Workload) -> int | None:
    if tokens is None or not measured.requests:
        return None
    return round(tokens * work.requests / measured.requests)
