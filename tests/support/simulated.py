"""Runs of simulated models, saved by `medtasks score -o`, on questions made for the purpose."""

import random

from medtasks.runs.scoring import Unscored
from medtasks.runs.writing import save_scored
from tests.support.shared import jmedbench_root, write_jsonl

OPTIONS = ["Asthma", "Croup", "Gout", "Mumps"]


def questions(root, sizes):
    """JMedBench's files with so many questions each. The answer to number n is option n mod 4."""
    for name, size in sizes.items():
        rows = [
            {"question": f"問{n}", "options": OPTIONS, "answer_idx": n % 4} for n in range(size)
        ]
        jmedbench_root(root, name, rows)
    return root


def simulated_run(folder, data, name, task, right):
    """`right` says, for each of the first questions, whether the model gets it right."""
    rows = [{"id": n, "reply": "ABCD"[(n + (not each)) % 4]} for n, each in enumerate(right)]
    replies = write_jsonl(data / "replies.jsonl", rows)
    unscored = Unscored.of_predictions(task, replies, data, allow_missing=True, judge=False)
    return save_scored(unscored.score(judge=False, reread=False), folder, name, "").parent


def with_accuracy(accuracy, size, seed):
    """Exactly that share, on questions of its own."""
    count = round(accuracy * size)
    return random.Random(seed).sample([True] * count + [False] * (size - count), size)
