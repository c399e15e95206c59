"""Which of a case's evidence a prompt shows: all of it, or less for an ablation."""

import random
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from medtasks.data.source import Item

from .evidence import TEXTUAL, TYPES, VISUAL


class Section(NamedTuple):
    type: str
    text: str
    images: tuple[str, ...] = ()


View = list[Section]

# No tokenizer is common to all models, so a token is a word, a Chinese character or a kana.
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff\u3000-\u303f\uff00-\uffef]+")
_JAPANESE_TOKEN = re.compile(
    r"[々ぁ-ヺー\u3400-\u9fffｦ-ﾟ]|[^\s\u3000-\u30ff\u3400-\u9fffｦ-ﾟ，．（）：；]+"
)
_SEED = 1234
_WORDS = """
    able above after again also apple autumn basket bell blue boat book bread bridge bring
    brown build candle carry chair city cloud coin corner cotton dance desk door draw early
    east engine evening fence field flag floor forest friend garden gate glass green hammer
    happy harbor hill hold horse house island jacket kettle kite ladder lake lamp later letter
    market meadow mirror moon morning music narrow near north ocean often open orange paint
    paper pencil piano plain pocket quiet rain read ribbon river road roof round sail sand
    school shelf silver simple sing slowly snow south spoon spring square star story street
    summer table ticket today tower train travel tree under valley village wait walk wall
    west wheel where window winter wood write yellow
"""
_VOCABULARY = _WORDS.split()
_CHARACTERS = (
    "山川云雨雪花草树林田园路桥车船门窗桌椅灯书纸笔画歌舞琴棋茶米瓜果春夏秋冬东西南北"
    "早晚星月天空海湖河岛城村街店校屋楼墙钟旗伞帽鞋袋盒杯碗盘刀线布银铜走跑飞看听说写读买卖开关"
)
_KANJI = "山川雲雨雪花草木林田園道橋車船門窓机本紙筆絵歌茶米春夏秋冬東西南北朝星月空海島町村店"
_KANA = "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわ"


def full(case: Item) -> View:
    return as_expert_text(case, ())


def as_expert_text(case: Item, types: Collection[str]) -> View:
    """These types as findings in place of all their images. Other findings are never shown."""
    sections = []
    for each in case["evidence"]:
        if each["type"] in types:
            text = "\n".join(filter(None, (each["text"], each["expert_text"])))
            sections.append(Section(each["type"], text))
        else:
            sections.append(Section(each["type"], each["text"], tuple(each["images"])))
    return _not_empty(sections)


def types_with(case: Item, form: str) -> set[str]:
    return {each["type"] for each in case["evidence"] if each[form]}


def lacks_expert_text(case: Item) -> bool:
    return not types_with(case, "images") <= types_with(case, "expert_text")


def without(view: View, types: Collection[str]) -> View:
    return [section for section in view if section.type not in types]


def without_images(view: View) -> View:
    return _not_empty([section._replace(images=()) for section in view])


def _vocabulary(token: str, language: str) -> Sequence[str]:
    if "\u3400" <= token <= "\u9fff":
        return _KANJI if language == "ja" else _CHARACTERS
    is_kana = "々" <= token <= "ー" or "ｦ" <= token <= "ﾟ"
    return _KANA if is_kana and language == "ja" else _VOCABULARY


def with_random_text(case: Item, language: str) -> View:
    chance = random.Random(f"{_SEED} {case['id']}")
    tokens = _JAPANESE_TOKEN if language == "ja" else _TOKEN

    def other_token(token: re.Match[str]) -> str:
        vocabulary = _vocabulary(token[0], language)
        return vocabulary[int(chance.random() * len(vocabulary))]  # the same in every Python

    return [
        each._replace(text=tokens.sub(other_token, each.text)) if each.type in TEXTUAL else each
        for each in full(case)
    ]


# Each takes a case and its language.
ABLATIONS: dict[str, Callable[[Item, str], View]] = {
    "full": lambda case, _: full(case),
    "no_text": lambda case, _: without(full(case), TEXTUAL),
    "random_text": with_random_text,
    "no_images": lambda case, _: without_images(full(case)),
    "expert_text": lambda case, _: as_expert_text(case, types_with(case, "expert_text")),
}


def leave_one_out(case: Item, *, blind: bool) -> dict[str, View]:
    """All evidence, then less each type, then each type that has both forms as expert text."""
    whole = without_images(full(case)) if blind else full(case)
    shown = {section.type for section in whole}
    both = set() if blind else types_with(case, "images") & types_with(case, "expert_text")
    return {
        "full": whole,
        **{f"without {name}": without(whole, [name]) for name in TYPES if name in shown},
        **{f"expert {name}": as_expert_text(case, [name]) for name in VISUAL if name in both},
    }


def _not_empty(view: View) -> View:
    return [section for section in view if section.text or section.images]
