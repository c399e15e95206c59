"""The scores of a report."""

from medtasks.benchmark import ItemScores
from medtasks.data.source import Item
from medtasks.findings import findings_scores
from medtasks.metrics.overlap import distinct_word_rouge_l, rouge_l
from medtasks.replies.answer import answer_of
from medtasks.replies.refusal import is_refusal


def score_report(item: Item, reply: str) -> ItemScores:
    refused = is_refusal(reply)
    f_measure, recall = rouge_l("" if refused else answer_of(reply), item["target"])
    return {
        "rougeL": f_measure,
        "rougeL_recall": recall,
        "rougeL_authors": distinct_word_rouge_l(reply, item["target"]),
        **findings_scores(reply, item["target"]),
        "refusal_rate": float(refused),
    }
