"""BLEU and chrF by sacrebleu, as counts for each sentence."""

from functools import cache
from typing import Any, NamedTuple

from medtasks.base.unicode import nfkc
from medtasks.errors import MedtasksError


class SentenceScores(NamedTuple):
    bleu_counts: list[int]
    chrf_counts: list[int]
    bleu_alone: float  # as a corpus of one sentence: under four tokens, it is 0


def score_sentence(translation: str, reference: str, language: str) -> SentenceScores:
    if language == "ja":
        translation = nfkc(translation)
        reference = nfkc(reference)
    bleu = _bleu(language).corpus_score([translation], [[reference]])
    # sacrebleu has no public way to chrF's counts; its own significance tests use this one.
    (chrf_counts,) = _chrf()._extract_corpus_statistics([translation], [[reference]])
    counts = [*bleu.counts, *bleu.totals, bleu.sys_len, bleu.ref_len]
    return SentenceScores(counts, list(chrf_counts), bleu.score)


def signatures(language: str) -> dict[str, str]:
    score_sentence("a", "a", language)  # a signature is complete only after a first use
    return {
        "bleu_signature": str(_bleu(language).get_signature()),
        "chrf_signature": str(_chrf().get_signature()),
    }


@cache
def _chrf() -> Any:
    from sacrebleu.metrics import CHRF  # slow to import

    return CHRF()


@cache
def _bleu(language: str) -> Any:
    from sacrebleu.metrics import BLEU

    try:
        return BLEU(tokenize="ja-mecab" if language == "ja" else "13a")
    except (RuntimeError, AssertionError, ImportError):
        raise MedtasksError(
            "BLEU for Japanese needs MeCab with the IPA dictionary, which does not load. "
            "Run `pip install 'sacrebleu[ja]'`."
        ) from None
