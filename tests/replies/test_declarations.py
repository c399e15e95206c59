"""Nothing that a reply adds to a declared answer changes its reading."""

from hypothesis import given, settings
from hypothesis import strategies as st

from medtasks.choices import lettered
from medtasks.replies.answer import answer_of
from medtasks.replies.choice import read_choice
from medtasks.replies.reasoning import is_still_reasoning
from tests.support.reply_forms import DECLARATIONS, DISCLAIMERS, WRAPPERS, reviews

OPTIONS = lettered(["Aspirin", "Heparin", "Metformin", "腹水", "高血压"])
QUESTIONS = [
    "",
    "Which drug is most likely to help?",
    "Which of these is NOT given by mouth?",
    "誤っているのはどれか。",
    "下列叙述错误的是（）",
]
EXPLANATIONS = [
    "{letter} is actually an antiplatelet.",
    "Option {letter} is incorrect.",
    "Option {letter} is true.",
    "{text} is not an oral drug.",
    "In children the most likely cause is {text}.",
    "Therefore, the oldest drug is {text}.",
    "{letter}. {text}",
    "Actually, {text} has other uses.",
    "If there were fever, the answer would be {letter}.",
    "The best choice for a headache is {text}.",
    "The best option for angina is {letter}.",
    "For a headache, the answer would be {letter}.",
    "ちなみに頭痛の場合の正解は{letter}です。",
    "A tempting answer is {letter}.",
    "{letter}は正しい。",
    "{text}はみられません。",
    "最も多いのは{text}です。",
    "{letter}只是危险因素。",
]

letters = st.sampled_from(list(OPTIONS))
explanations = st.builds(
    lambda form, letter: form.format(letter=letter, text=OPTIONS[letter]),
    st.sampled_from(EXPLANATIONS),
    letters,
)
any_review = letters.flatmap(lambda letter: st.sampled_from(reviews(OPTIONS, letter)))
additions = st.lists(explanations | any_review | st.sampled_from(DISCLAIMERS), max_size=3)
thoughts = st.lists(explanations | st.just("<answer>A</answer>"), min_size=1, max_size=3).map(
    " ".join
)


@settings(max_examples=500)
@given(
    letter=letters,
    declaration=st.sampled_from(DECLARATIONS),
    question=st.sampled_from(QUESTIONS),
    before=additions,
    after=additions,
    wrapper=st.sampled_from(["{answer}", *WRAPPERS]),
    thought=thoughts,
)
def test_a_declared_answer_stands(letter, declaration, question, before, after, wrapper, thought):
    declared = declaration.format(letter=letter, small=letter.lower(), text=OPTIONS[letter])
    answer = "\n\n".join([*before, declared, *after])
    reply = wrapper.format(thought=thought, answer=answer)
    assert read_choice(reply, OPTIONS, question) == letter


@given(wrapper=st.sampled_from(WRAPPERS), thought=thoughts, answer=explanations)
def test_every_wrapper_gives_back_its_answer(wrapper, thought, answer):
    assert answer_of(wrapper.format(thought=thought, answer=answer)) == answer


@given(wrapper=st.sampled_from([w for w in WRAPPERS if w[0] != "{"]), thought=thoughts)
def test_reasoning_that_was_cut_off_is_no_answer(wrapper, thought):
    reply = f"{wrapper.partition('{thought}')[0]}The answer is B. {thought}"
    assert is_still_reasoning(reply)
    assert answer_of(reply) == ""
    assert read_choice(reply, OPTIONS) is None
