"""The reasoning that a response holds."""

import pytest

from medtasks.replies.reasoning import reasoning_of


@pytest.mark.parametrize(
    ("response", "reasoning"),
    [
        ("B", ""),
        ("<think>\n\n</think>B", ""),
        ("Well. <think> A? </think>B<think>Or C", "A?\n\nOr C"),
        ("A?</think>B", "A?"),
        ("## Thinking\nA?\n## Final Response\nB", "A?"),
    ],
)
def test_it_is_what_the_marks_enclose(response, reasoning):
    assert reasoning_of(response) == reasoning
