"""How a run's responses are decoded: one definition, from the task's settings and the user's."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from typing import Any

from medtasks.base import record
from medtasks.base.redaction import DiscreetArguments, without_secrets
from medtasks.base.same_model import digest
from medtasks.errors import MedtasksError

DEFAULT_SEED = 1234  # the harness's, for --seed and for a model's own argument
GREEDY = {"do_sample": False, "temperature": 0}

# Back ends rank these names for the cap differently, and some ignore them.
_CAP_ALIASES = ("max_completion_tokens", "max_tokens", "max_new_tokens")
_SEEDS = 2**31  # as many as every service takes


@dataclass(frozen=True)
class Decoding:
    """What `settings` leaves out is off: no checkpoint or library fills it in."""

    settings: dict[str, Any]
    seed: int | None  # the run's. None without the bridge, which alone can deliver one
    is_repeated: bool = False  # then greedy requests too have seeds, which keep them apart

    @classmethod
    def of(cls, layers: Iterable[Mapping[str, Any]], seeds: Mapping[str, int]) -> "Decoding":
        """Each layer goes over those before it. `seeds` are by the flag that gave them."""
        settings: dict[str, Any] = reduce(_over, layers, {})
        if not seeds:
            return cls(settings, None)
        every = {"--gen_kwargs": settings.get("seed", DEFAULT_SEED), **seeds}
        given = {flag: seed for flag, seed in every.items() if seed != DEFAULT_SEED}
        if settings.get("do_sample") and len(set(given.values())) > 1:
            raise MedtasksError(f"{' and '.join(given)} give different seeds. Keep only --seed.")
        return cls(settings, next(iter(given.values()), DEFAULT_SEED))

    @property
    def samples(self) -> bool:
        return bool(self.settings.get("do_sample"))

    def for_draw(self, task: str, item: str, draw: int) -> dict[str, Any]:
        """The settings of one request. Under one seed for all items, all would err alike."""
        settings = DiscreetArguments(deepcopy(self.settings))
        if (self.samples or self.is_repeated) and self.seed is not None:
            settings["seed"] = (int(digest([self.seed, task, item]), 16) + draw) % _SEEDS
        return settings

    def as_sent(self, refused: Iterable[str], *, takes_seed: bool) -> record.Record:
        """A service that has refused the temperature samples as it will."""
        sent = GREEDY | without_secrets(self.settings)
        sent.pop("seed", None)
        if "temperature" in refused:
            sent |= {"do_sample": True, "temperature": None}
        return record.Record(
            decoding=record.Decoding(**sent | {"until": as_list(sent.get("until"))}),
            seed=self.seed if (sent["do_sample"] or self.is_repeated) and takes_seed else None,
        )


def _over(under: dict[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """Either of `do_sample` and `temperature` decides, and the other follows it."""
    merged = under | dict(layer)
    if layer.get("do_sample", layer.get("temperature", under.get("do_sample"))):
        return merged | {"do_sample": True, "temperature": merged.get("temperature") or 1.0}
    # No key is added or moved: greedy responses are cached under their settings as written.
    return merged | {name: value for name, value in GREEDY.items() if merged.get(name)}


def with_one_cap(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {"max_gen_toks" if key in _CAP_ALIASES else key: v for key, v in settings.items()}


def as_list(stop: Any) -> list[str]:
    return [str(each) for each in stop] if isinstance(stop, list) else [str(stop)] * bool(stop)


def fault_in(settings: Mapping[str, Any]) -> str | None:
    """Of one layer of a user's, with its remedy."""
    cap, temperature = settings.get("max_gen_toks", 1), settings.get("temperature", 0)
    if type(cap) is not int or cap < 1 or type(temperature) not in (int, float) or temperature < 0:
        return "max_gen_toks must be a count, and temperature a number from 0"
    if settings.get("do_sample", False) not in (True, False):
        return "do_sample must be true or false"
    for name, kinds in _NUMBERS.items():
        if type(settings.get(name, 0)) not in kinds:
            return f"{name} must be a {'number' if float in kinds else 'whole number'}"
    if settings.keys() >= GREEDY.keys() and settings["do_sample"] != bool(temperature):
        return (
            f"do_sample={settings['do_sample']} contradicts temperature={temperature}. Give the "
            "temperature alone: 0 is greedy, and any other samples"
        )
    return None


_NUMBERS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("seed", "top_k"), (int,)),
    **dict.fromkeys(("top_p", "min_p", "repetition_penalty"), (int, float)),
}
