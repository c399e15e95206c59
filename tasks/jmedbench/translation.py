"""JMedBench's translation, in either direction."""

import re
from collections.abc import Hashable

from medtasks.benchmark import ItemScores, Prompt, Reading
from medtasks.data.fields import TextOrEmpty
from medtasks.data.source import Item
from medtasks.data.wording import Wording
from medtasks.metrics.translation import score_sentence, signatures
from medtasks.replies.answer import answer_of
from medtasks.replies.refusal import declines, is_refusal

from .common import JMedBenchHooks, SampleRow

# "Translation:", "Here is the translation:", "以下が和訳です：" and the like.
_LEAD_IN = re.compile(
    r"""\**(?:(?:english\ |japanese\ )?translation|翻訳|和訳|英訳|日本語訳|訳文?)\**\s?[:：]\**\s*
    | [^\n]{0,80}(?:translation|翻訳|和訳|英訳|日本語訳)[^\n]{0,40}[:：]\**[ \t]*\n\s*""",
    re.IGNORECASE | re.VERBOSE,
)


def read_translation(reply: str, reference: str) -> str:
    translation = answer_of(reply)
    lead_in = None if _LEAD_IN.match(reference) else _LEAD_IN.match(translation)
    return translation[lead_in.end() :] if lead_in else translation


class SentenceInBoth(SampleRow):
    english: TextOrEmpty
    japanese: TextOrEmpty


class Translation(JMedBenchHooks):
    texts = ("source_text", "target")
    unit_name, hub_task = "sentence", "translation"

    @property
    def _language(self) -> str:
        """The target language."""
        return self.data_set.layout.rpartition("_")[2]

    def row_model(self) -> type[SentenceInBoth]:
        return SentenceInBoth

    def fields(self, row: SentenceInBoth) -> Item:
        if self._language == "ja":
            return {"source_text": row.english, "target": row.japanese}
        return {"source_text": row.japanese, "target": row.english}

    def content(self, item: Item) -> Hashable:
        return str(item["source_text"]).strip()

    def prompt(self, item: Item, wording: Wording) -> Prompt:
        return self.instructed(wording, source_text=item["source_text"])

    def ties(self, item: Item) -> list[str]:
        return [f"ejmmt {item['id']}"]  # in both directions

    def scorer_record(self) -> dict[str, str]:
        return signatures(self._language)

    def reading(self, item: Item, response: str) -> Reading:
        # A sentence to translate may itself say "I cannot".
        refused = is_refusal(response) and not declines(item["target"])
        return Reading(response, read_translation(response, item["target"]), refused=refused)

    def grade(self, item: Item, reading: Reading) -> ItemScores:
        reference, translation = item["target"], reading.value
        ours = score_sentence(translation, reference, self._language)
        first_line = reading.response.partition("\n")[0].strip()
        authors = (
            ours
            if first_line == translation
            else score_sentence(first_line, reference, self._language)
        )
        return {
            "bleu": ours.bleu_counts,
            "bleu_authors": authors.bleu_alone,
            "chrf": ours.chrf_counts,
        }
