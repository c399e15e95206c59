"""MEDSYN: how each task asks a case, and scores the answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from medtasks.benchmark import IMAGE_PLACE, About, Hooks, ItemScores, Prompt, Reading
from medtasks.choices import lettered, listing
from medtasks.data.source import Item, Source
from medtasks.data.wording import Wording
from medtasks.errors import MedtasksError
from medtasks.metrics.divergence import softmax

from . import views
from .differential import RatedList, list_scores, listed
from .evidence import TYPES
from .sensitivity import REPEAT, sensitivity_scores
from .sources import COLLECTIONS
from .views import View

# The words of a prompt's frame, which `prompts.json` does not change.
_CUES = {
    "en": {"colon": ":", "options": "Options", "fdx": "Answer", "ddx": "Differential diagnosis"},
    "zh": {"colon": "：", "options": "选项", "fdx": "答案", "ddx": "鉴别诊断"},
    "ja": {"colon": "：", "options": "選択肢", "fdx": "回答", "ddx": "鑑別診断"},
}
_FEATURED = {
    "medsyn_medthinkvqa": "Differential and final diagnosis of public cases",
    "medsyn": "Diagnosis of your own English and Chinese cases",
}


class FinalDiagnosis(Hooks):
    about = About("MEDSYN", "case", featured=_FEATURED, main=tuple(_FEATURED))
    accuracy = "fdx_acc"
    question = "fdx"

    def __init__(self, dataset_name: str, blind: bool = False, ablation: str = "full") -> None:
        super().__init__(dataset_name)
        self.blind = blind
        self._ablation = ablation
        self._source = COLLECTIONS[dataset_name]
        if dataset_name == "medthinkvqa":
            self.about = self.about._replace(
                hub_id="bio-nlp-umass/MedThinkVQA", card_title="MedThinkVQA, by MEDSYN's protocol"
            )

    def source(self) -> Source:
        return self._source

    def read(self, path: Path) -> list[Item]:
        return [
            case | {"target": self.target(case), "images": _images(self._fullest(case))}
            for case in self._source.cases(path)
        ]

    def target(self, case: Item) -> str:
        return ascii_uppercase[int(case["options"].index(case["fdx"]))]

    def views(self, case: Item) -> dict[str, View]:
        view = views.ABLATIONS[self._ablation](case, self._source.language)
        return {self._ablation: views.without_images(view) if self.blind else view}

    def _fullest(self, case: Item) -> View:
        return next(iter(self.views(case).values()))

    def data_record(self, items: Sequence[Item]) -> dict[str, Any]:
        record: dict[str, Any] = {"extension": True} if self._source.is_extension else {}
        if self._source.confidential:
            record["confidential"] = any(item.get("confidential", True) for item in items)
        if not self.blind and any("sampled_series" in item for item in items):
            sampled = [
                series
                for item in items
                for series in item["sampled_series"]
                if any(each.images and each.type == series["type"] for each in self._fullest(item))
            ]
            record["slices"] = {
                "series_sampled": len(sampled),
                "shown": sum(series["shown"] for series in sampled),
                "of": sum(series["of"] for series in sampled),
            }
        return record

    def flaw(self, item: Item) -> str | None:
        described = views.types_with(item, "expert_text")
        if self._ablation == "expert_text":
            lacking = sorted(views.types_with(item, "images") - described)
            outcome = "are left out" if self.blind else "stay"
            return (
                f"{', '.join(lacking)} has no expert_text, so its images {outcome}"
                if lacking
                else None
            )
        hidden = sorted(described - {section.type for section in views.full(item)})
        return (
            f"{', '.join(hidden)} has only expert_text, which one ablation alone shows"
            if hidden
            else None
        )

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return self.prompts(item, wording)[0]

    def prompts(self, item: Item, wording: Wording) -> list[Prompt]:
        language = self._source.language
        cues = _CUES[language]
        shared = {
            "language": language,
            "options_heading": cues["options"] + cues["colon"],
            "cue": cues[self.question] + cues["colon"],
            "opening": wording[f"{language}.opening"],
            "request": wording[f"{language}.{self.question}"],
            "lettered": listing(item["options"]),
        }
        return [
            Prompt(shared | {"case": _as_text(view, language)}, images=_images(view))
            for view in self.views(item).values()
        ]

    def reading(self, item: Item, response: str) -> Reading:
        return Reading.of_choice(response, item["options"])

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return {
            "fdx_acc": float(reading.value == item["target"]),
            "missing_expert_text_rate": float(views.lacks_expert_text(item)),
        }

    def stem(self, item: Item) -> str:
        return "\n".join(each["text"] for each in item["evidence"] if each["text"])

    def facets(self, item: Item) -> Mapping[str, Sequence[str]]:
        return {"specialty": [item["specialty"]]} if item["specialty"] else {}


class Differential(FinalDiagnosis):
    question = "ddx"

    def __init__(self, dataset_name: str, blind: bool = False, ablation: str = "full") -> None:
        super().__init__(dataset_name, blind, ablation)
        self.judging = RatedList("ja.judge" if self._source.language == "ja" else "judge")

    def target(self, case: Item) -> str:
        return "; ".join(case["ddx"])

    def options(self, item: Item) -> list[str]:
        return []

    def reading(self, item: Item, response: str) -> Reading:
        return Reading(response, listed(item, response) or None)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return list_scores(item, reading.value or ())

    def shown(self, item: Item, value: str | list[str]) -> str:
        return value if isinstance(value, str) else "; ".join(value)


class Sensitivity(FinalDiagnosis):
    def views(self, case: Item) -> dict[str, View]:
        return views.leave_one_out(case, blind=self.blind)

    def choices(self, item: Item) -> list[str]:
        return list(lettered(item["options"]))

    def score_likelihoods(self, item: Item, likelihoods: Sequence[float]) -> ItemScores:
        size = len(item["options"])
        try:
            posteriors = {
                name: softmax(likelihoods[number * size : (number + 1) * size])
                for number, name in enumerate(self.views(item))
            }
        except ValueError as error:
            raise MedtasksError(f"Case {item['id']}: {error}. Use a wider dtype.") from None
        with_all_evidence = super().score_likelihoods(item, likelihoods)
        return {**sensitivity_scores(posteriors), **with_all_evidence}


class SampledSensitivity(Sensitivity):
    def views(self, case: Item) -> dict[str, View]:
        asked = super().views(case)
        return asked | {REPEAT: asked["full"]}

    def scorer_record(self) -> dict[str, str]:
        return {"bias": "sampling overstates small divergences; sampling_noise is its size at 0"}

    def score_replies(self, item: Item, replies: Sequence[str]) -> ItemScores:
        """A reply that chooses nothing is an outcome of its own, so that no draw is dropped."""
        names, options = list(self.views(item)), lettered(item["options"])
        draws = len(replies) // len(names)
        readings = [self.reading(item, reply) for reply in replies]
        choices = [reading.value for reading in readings]
        counts = [
            Counter(choices[start : start + draws]) for start in range(0, len(replies), draws)
        ]
        posteriors = {
            name: [count[outcome] / draws for outcome in (*options, None)]
            for name, count in zip(names, counts, strict=True)
        }
        return {
            **sensitivity_scores(posteriors),
            "fdx_acc": counts[0][item["target"]] / draws,
            "invalid_rate": choices.count(None) / len(replies),
            "refusal_rate": sum(each.rates["refusal_rate"] for each in readings) / len(replies),
        }


def _images(view: View) -> list[str]:
    return [image for section in view for image in section.images]


def _as_text(view: View, language: str) -> str:
    sections = []
    for section in view:
        heading = getattr(TYPES[section.type], language) + _CUES[language]["colon"]
        lines = (heading, section.text.strip(), IMAGE_PLACE * len(section.images))
        sections.append("\n".join(filter(None, lines)) + "\n\n")
    return "".join(sections)


_BY_MODE = {
    "fdx": FinalDiagnosis,
    "ddx": Differential,
    "sensitivity": Sensitivity,
    "sensitivity_sampled": SampledSensitivity,
}


def hooks_for(dataset_name: str, mode: str, blind: bool = False, ablation: str = "full") -> Hooks:
    return _BY_MODE[mode](dataset_name, blind, ablation)
