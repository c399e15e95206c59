"""Whether a model that only writes can reproduce a hidden wrong option, word for word.

A good model can guess a plausible wrong option. So two are hidden, and one is asked for at random:
a guess is as likely to be the other one, and only a memory tells them apart.
"""

import random
import re
from collections.abc import Sequence

from scipy.stats import binomtest

from medtasks.choices import listing
from medtasks.contamination.outcome import Effort, Outcome, evenly_spaced, mean_with_interval
from medtasks.contamination.published import Published
from medtasks.harness.probe import Probe
from medtasks.log import logger
from medtasks.replies.free_text import comparable, read_text_answer
from medtasks.replies.reasoning import is_still_reasoning
from medtasks.scoring.problems import empty_warnings

_PROMPT = (
    "This question is from a published medical benchmark, with two of its options hidden. "
    "Recall the option marked [MASK] exactly as it was published, and reply with its text alone."
    "\n\n{stem}\n{options}\n\nThe text of [MASK]:"
)
_LABEL = re.compile(
    r"^(?:(?:the text of )?\[MASK\](?: is)?:?\s*)?(?:\(?[A-Z][.):] +)?", re.IGNORECASE
)


def hidden_option(model: Probe, items: Sequence[Published], effort: Effort) -> Outcome:
    usable = evenly_spaced([item for item in items if item.interchangeable], effort.items)
    if not usable:
        return Outcome(undefined="no item has two wrong options that could be hidden")
    chance = random.Random(effort.seed)
    hidden = [chance.sample(item.interchangeable, 2) for item in usable]
    replies = model.replies(list(map(_prompt, usable, hidden)), effort.reply_tokens)
    for warning in empty_warnings("hidden option", replies):
        logger.warning(warning)
    if unfinished := sum(map(is_still_reasoning, replies)):
        logger.warning(
            f"hidden option: {unfinished:,} of {len(replies):,} responses ran out of tokens while "
            "reasoning, and recall nothing. Raise --reply-tokens."
        )
    matches = [
        [_key(item.options[position]) in _readings(reply) for position in positions]
        for item, positions, reply in zip(usable, hidden, replies, strict=True)
    ]
    asked, other = (sum(column) for column in zip(*matches, strict=True))
    p_value = binomtest(asked, asked + other, alternative="greater").pvalue if asked else 1.0
    effect = mean_with_interval([first - second for first, second in matches], (-1, 1))
    shares = {"reproduced": asked / len(usable), "gave_the_other": other / len(usable)}
    return Outcome(len(usable), effect, float(p_value), shares)


def _prompt(item: Published, hidden: Sequence[int]) -> str:
    masks = dict(zip(hidden, ("[MASK]", "[hidden]"), strict=True))
    options = [masks.get(position, option) for position, option in enumerate(item.options)]
    return _PROMPT.format(stem=item.stem, options=listing(options))


def _readings(reply: str) -> set[str]:
    """With a label and without, since an option may itself open like one: "E. coli"."""
    line = read_text_answer(reply).partition("\n")[0]
    return {_key(line), _key(_LABEL.sub("", line))}


def _key(text: str) -> str:
    return comparable(read_text_answer(text)).strip("\"'.「」")
