"""How the time to read a reply grows with its length."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import repeat

from medtasks.metrics.overlap import distinct_word_rouge_l, rouge_l, token_f1
from medtasks.replies.choice import read_choice, read_polarity
from medtasks.replies.entities import read_entities
from medtasks.replies.entity_names import gold_entities
from medtasks.replies.free_text import same_text
from medtasks.replies.labels import read_labels, read_one_label
from medtasks.replies.lists import read_list
from medtasks.replies.markup import plain_text
from medtasks.replies.name_lists import read_names, read_names_after_bar
from medtasks.replies.open_answer import read_open_answer
from medtasks.replies.open_grading import grade_open_answer
from medtasks.replies.rating import read_rating
from medtasks.replies.refusal import is_refusal
from medtasks.replies.tagged_words import read_tagged_mentions

from .measure import Ratio

KEY = "The lungs are clear. A normal heart."
READERS: dict[str, Callable[[str], object]] = {
    "choice": partial(read_choice, options={"A": "Pneumonia", "B": "No effusion"}),
    "number": partial(read_choice, options={"A": "1 mg", "B": "-1"}),
    "polarity": partial(read_polarity, question="Is there an effusion?"),
    "entities": partial(
        read_entities, gold=gold_entities(["発熱"]), kind="疾患", passage="発熱がある"
    ),
    "free text": partial(same_text, key=KEY),
    "open answer": lambda reply: grade_open_answer(read_open_answer(reply, "What?"), KEY, "What?"),
    "label": partial(read_one_label, labels=["effect", "no"]),
    "labels": partial(read_labels, labels={"clear lungs": ["CL"], "heart": ["H"]}),
    "list": read_list,
    "names": read_names,
    "names after a bar": partial(read_names_after_bar, gold=["gout"]),
    "tagged words": partial(read_tagged_mentions, entity_type="Disease"),
    "rating": partial(read_rating, lowest=0, highest=5),
    "refusal": is_refusal,
    "token F1": partial(token_f1, key=KEY),
    "ROUGE-L": partial(rouge_l, key=KEY),
    "ROUGE-L, authors": partial(distinct_word_rouge_l, key=KEY),
}
# What a model in a loop repeats, and what makes patterns backtrack.
LOOPS = (
    *(" ", "\n", "_", "(", "1,", "\u0301\u0316", "<think>", "<answer>", "\\boxed{"),
    *("A or ", "no ", "I can't. ", "the lungs are ", "clear lungs are. ", "・発熱、"),
    *("\\boxed{A} or ", "1 mg-", "clear lungs: no, ", "- heart (H)\n", "7 | gout (G)\n", "a B\n"),
    *(
        "- a\n",
        "> ",
        "|",
        "| a |\n|-|\n",
        '{"a":',
        '["a",',
        '{"answer":"A"}',
        "A. x\nB. y\n",
        "「",
        "a:\n",
    ),
)


def growth(_folder: Path) -> Iterator[Ratio]:
    for reader in READERS.values():
        reader(KEY)  # a first call may import a library

    def seconds(reader: Callable[[str], object], loop: str, size: int) -> float:
        reply = f"x {loop * (size // len(loop.encode()))}x"
        tries = 3 if size < 10**6 else 1
        forget = plain_text.cache_clear  # or a second try would time the cache
        return min(repeat(partial(reader, reply), forget, time.process_time, tries, number=1))

    times = [
        (seconds(reader, loop, 10**6), seconds(reader, loop, 10**5))
        for reader in READERS.values()
        for loop in LOOPS
    ]
    long, short = max((pair for pair in times if pair[0] > 0.1), key=lambda p: p[0] / p[1])
    work = (
        f"A reply of 1 MB against 100 kB: the worst of {len(READERS)} readers on {len(LOOPS)} loops"
    )
    yield Ratio(work, long, short, note=f"the slowest took {max(times)[0]:.0f} s")
