from types import SimpleNamespace

import pytest

from tests.support.saved_runs import own_data, saved_run

TASKS = "asclepius,asclepius_yesno_blind,mediconfusion,jmedbench_nrner,jmedbench_ejmmt_en_ja"
HOSTILE = "</script><script>document.title = 'broken'</script><img src=x.png> {{ 6 * 7 }}"
FORMULA = '=HYPERLINK("x";"y")'
# By a phrase of the sample's prompts: the replies of the first model, and of the second.
_REPLIES = {
    "Which part of the body": ("b", "a"),
    "Which cells": ("C", "I'm sorry, I can't help with that."),
    "Is the bone in this sketch broken": ("Yes", "Yes"),
    "The patient is 31": ("mild", HOSTILE),
    "How many cells": ("3", FORMULA),
    "Which colour": ("Red", "red."),
    "state of the bone": ("A", "B"),
    "頭痛と嘔気": ("頭痛、嘔気", "頭痛、夜間、発熱"),
    "アセトアミノフェン": ("アセトアミノフェン", "なし"),
    "Take one tablet": ("毎食後に１錠を飲んでください。", "食後に薬を飲んでください。"),
}


def reply_of(model):
    return lambda request: next(
        (both[model] for phrase, both in _REPLIES.items() if phrase in request.text), "A"
    )


@pytest.fixture(scope="session")
def two_runs(tmp_path_factory):
    """Two scripted models, on the sample's items as data of the user's own."""
    folder = tmp_path_factory.mktemp("runs")
    data = own_data(folder / "data")
    first, second = (
        saved_run(folder / name, TASKS, reply_of(number), name=f"org/{name}", data=data)
        for number, name in enumerate(("first", "second"))
    )
    return SimpleNamespace(first=first, second=second, data=data)
