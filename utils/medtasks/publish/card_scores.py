"""Which of the scores on a card a new one replaces: only that of the same setting."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from medtasks.runs.public import fingerprint, public_name

Metric = dict[str, Any]

BETWEEN_WORDS = "; "  # of `args.setting`


def merge_scores(lists: Sequence[list[Metric]], metrics: Sequence[Metric]) -> None:
    """Into the lists of one data set. A metric with no value takes its older value with it."""
    by_setting: dict[object, list[Metric]] = defaultdict(list)
    for metric in metrics:
        by_setting[metric["config"], _args(metric).get("setting")].append(metric)
    for own in by_setting.values():
        on_card = [old for each in lists for old in each]
        replaced = _replaced(on_card, own)
        config = _free_config(own[0], replaced, [old for old in on_card if old not in replaced])
        for metric in own:
            metric = _under(config, metric)
            old = next((each for each in replaced if each.get("type") == metric["type"]), None)
            if old is None:
                lists[0].extend([metric] if "value" in metric else [])
            elif "value" in metric:
                old.update({key: new for key, new in metric.items() if old.get(key) != new})
            else:
                next(each for each in lists if old in each).remove(old)


def _replaced(on_card: Sequence[Metric], own: Sequence[Metric]) -> list[Metric]:
    setting = _args(own[0]).get("setting")
    same = [old for old in on_card if setting and _args(old).get("setting") == setting]
    unsaid: dict[str, list[Metric]] = defaultdict(list)  # as up to version 0.2, or by hand
    for old in on_card:
        if "setting" not in _args(old) and _may_share_data(old, own[0]):
            unsaid[str(old.get("config"))].append(old)
    of_this_run = [config for config, olds in unsaid.items() if _are_scores_of(olds, own)]
    config = own[0]["config"]
    return same + unsaid[config if config in unsaid else max(of_this_run, key=len, default=config)]


def _may_share_data(old: Metric, new: Metric) -> bool:
    checksum = _args(new).get("checksum")
    return bool(_args(old).get("checksum", checksum) == checksum)


def _are_scores_of(olds: Sequence[Metric], own: Sequence[Metric]) -> bool:
    """Whether an earlier version wrote them from the same run, under a `config` that said less."""
    config = re.sub(r"(?<=judge )[^,]+", lambda m: public_name(m[0]), str(olds[0].get("config")))
    said, says = (set(each.split(", ")) for each in (config, own[0]["config"]))
    pairs = [(old, new) for old in olds for new in own if old.get("type") == new["type"]]
    return (
        said <= says
        and "chat" not in says - said
        and bool(pairs)
        and all(_figures(old) == _figures(new) for old, new in pairs)
    )


def _figures(metric: Metric) -> list[object]:
    return [metric.get("value"), *map(_args(metric).get, ("stderr", "items", "medtasks"))]


def _free_config(new: Metric, replaced: Sequence[Metric], others: Sequence[Metric]) -> str:
    """Its own, with more words where a score of another setting has that one."""
    config, words = new["config"], _words(new)
    if given := [old["config"] for old in replaced if "config" in old and _words(old)]:
        return str(given[0])
    taken = {str(old.get("config")): old for old in others}
    if config in taken and (theirs := _words(taken[config])):
        config = ", ".join([config, *[each for each in words if each not in theirs][:1]])
    return f"{config}, setting {fingerprint(words)}" if config in taken else str(config)


def _under(config: str, metric: Metric) -> Metric:
    if config == metric["config"]:
        return metric
    return metric | {"config": config, "name": metric["name"].replace(metric["config"], config, 1)}


def _words(metric: Metric) -> list[str]:
    return list(filter(None, str(_args(metric).get("setting", "")).split(BETWEEN_WORDS)))


def _args(metric: Metric) -> dict[str, Any]:
    return args if isinstance(args := metric.get("args"), dict) else {}
