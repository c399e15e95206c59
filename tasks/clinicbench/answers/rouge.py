"""The four data sets whose answer is a text, scored by ROUGE-L, and two by their findings."""

import statistics
from collections import Counter
from collections.abc import Sequence

from medtasks.benchmark import ItemScores, Reading
from medtasks.data.source import Item
from medtasks.entities import Entities
from medtasks.findings import best_fixed_report, findings_scores, marked_findings
from medtasks.metrics.estimates import AGGREGATIONS
from medtasks.metrics.overlap import common_length, rouge_l

from .common import ClinicHooks, Constant

WITHHELD = "(one of the references; credentialed text is not shown)"
# Each constant reply that is tried costs a pass over all references, so long ones get fewer.
_FEWEST_CANDIDATES, _MOST_CANDIDATES, _WORD_BUDGET = 2, 30, 1_000_000
_AUTHORS_BETA = 1.2  # how much more recall weighs than precision


def authors_rouge_l(reply: str, key: str) -> float:
    """As COCO's caption scorer: case and punctuation stay, and only single spaces part words."""
    reply_words, key_words = (text.replace("\n", " ").split(" ") for text in (reply, key))
    weight = _AUTHORS_BETA**2
    common = common_length(reply_words, key_words)
    return (1 + weight) * common / (len(reply_words) + weight * len(key_words))


def _scores(reply: str, key: str) -> dict[str, float]:
    return {"rougeL": rouge_l(reply, key)[0], "rougeL_authors": authors_rouge_l(reply, key)}


class Summary(ClinicHooks):
    def reading(self, item: Item, response: str) -> Reading:
        return Reading.of_text(response)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        return {
            "rougeL": rouge_l(reading.value or "", item["target"])[0],
            "rougeL_authors": authors_rouge_l(reading.response, item["target"]),
        }

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        """The best of the commonest references, which is a lower bound."""
        counts = Counter(item["target"] for item in items)
        ranked = sorted(counts, key=lambda text: (-counts[text], len(text), text))
        words = sum(len(item["target"].split()) for item in items)
        candidates = ranked[: max(_FEWEST_CANDIDATES, min(_MOST_CANDIDATES, _WORD_BUDGET // words))]
        scores = {text: [_scores(text, item["target"]) for item in items] for text in candidates}
        constants = {}
        for metric in ("rougeL", "rougeL_authors"):
            means = {text: statistics.fmean(s[metric] for s in scores[text]) for text in candidates}
            best = max(means, key=means.__getitem__)
            reply = WITHHELD if self.source().credentialed else best
            constants[metric] = Constant(reply, means[best])
        return constants


class Impression(Summary):
    """Of a chest X-ray."""

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        findings = findings_scores(reading.value or "", item["target"])
        return {**super().grade(item, reading), **findings}

    def entities(self, item: Item, reading: Reading) -> Entities:
        return marked_findings(reading, item["target"])

    def best_constants(self, items: Sequence[Item]) -> dict[str, Constant]:
        """Its reply holds only the names of findings, and so no credentialed text."""
        reply = best_fixed_report([item["target"] for item in items])
        counts = [findings_scores(reply, item["target"])["findings_f1"] for item in items]
        f1 = AGGREGATIONS["pooled"].value(counts) if any(size for _, size in counts) else 0.0
        return {**super().best_constants(items), "findings_f1": Constant(reply, f1)}
