"""The entities in a sentence: 所見は「結節影」と「胸水」です."""

import re

from medtasks.replies.entity_names import outside_brackets
from medtasks.replies.markup import pattern

_SENTENCE_END = r"。(?!」)|(?<=[a-z]{3}[.!])\s(?=[A-Z][a-z]*\s)"
_POLITE_END = pattern(r"(?:です|ます|ません|でした|ました|である|ください|でしょう|ですね)\W{0,3}$")
_ENGLISH_SENTENCE = pattern(
    r"""^(?:the|there|these|this|here|I|it|no|in|based|note|please|sure|okay|let|if)\b.{0,200}?
    (?:\b(?:is|are|was|were|includes?|mentions?|contains?|found|identified|have|know)\b|!)"""
)
_SAYS_NONE = pattern(
    r"""(?:ません(?:でした)?|ない|なし|無し)(?:です)?\W{0,3}$ | 除外 | 除きました | 対象外
    | \b(?:no|not|none|excluded|omitted)\b | n't\b"""
)
_ABOUT_THE_TEXT = pattern(
    r"該当|段落|文章|文中|記載|含まれ|見つかり|見当たり|抽出|除外|^(?:there|no|the|I)\b"
)
_REMARK = pattern(
    r"""\(?(?:これ(?:らの?|は|が)|以上|上記|なお|はい、|承知|[わ分]かりました|ご|もし|他に|必要
    |(?:these|please|sure|okay|let|if|note)\b)|.*(?:以下|次|下記)の.{0,30}$(?<!」です)"""
)
_ASIDE = pattern(r"はい|いいえ|\([^()]{8,}\)")
_QUOTED = re.compile(r"「([^「」]{1,200})」|『([^『』]{1,200})』|\"([^\"]{1,200})\"")
_LEAD_IN = r"""
    .{0,120}?(?:(?:もの|表現|用語|所見|症状|[名値]|答え|回答|結果)|KIND)\w{0,3}?(?:として[はも]?|に?は)、?
    | .{0,30}?(?:段落|文章|文|レポート|報告|記録|患者)(?:[にで]は|から|において)、? | また、?
    | .{0,200}?\b(?:is|are|includes?|mentions?|contains?|found|identified)\b:?"""
_ENDING = pattern(
    r"""(?:など)?(?:の\d{1,2}[つ個点種]\w?)?(?:です|である|でした|[とに]なります
    |[がもを](?:挙げられ|含まれ|認め|あり|見られ|みられ|該当|記載|抽出|確認|言及)\w{0,6}(?:ます|ました))\W{0,3}$"""
)


def sentences_of(text: str) -> list[str]:
    ends = outside_brackets(text, _SENTENCE_END)
    starts = [0, *(end.end() for end in ends)]
    stops = [*(end.start() for end in ends), len(text)]
    return [each for a, b in zip(starts, stops, strict=True) if (each := text[a:b].strip())]


def is_sentence(text: str, kind: str) -> bool:
    ends_in_none = re.search(r"(?:ない|なし|無し)\W{0,3}$", text[-9:]) and _is_about_the_task(
        text, kind
    )
    return bool(
        _ASIDE.fullmatch(text)
        or _POLITE_END.search(text[-12:])
        or _ENGLISH_SENTENCE.match(text)
        or ends_in_none
    )


def listed_in(sentence: str, kind: str) -> str:
    """The sentence's list, without the words around it. Empty where it lists nothing."""
    if _ASIDE.fullmatch(sentence) or _REMARK.match(sentence[:300]):
        return ""
    unquoted = _QUOTED.sub("", sentence)
    if _SAYS_NONE.search(unquoted[-200:]) and (
        unquoted != sentence or _is_about_the_task(sentence, kind)
    ):
        return ""
    lead_in = pattern(_LEAD_IN.replace("KIND", re.escape(kind) or "(?!)")).match(sentence)
    rest = sentence[lead_in.end() :] if lead_in else sentence
    quoted = [
        name
        for found in _QUOTED.findall(rest) or _QUOTED.findall(sentence)
        if (name := "".join(found)) != kind
    ]
    ending = _ENDING.search(rest, max(len(rest) - 40, 0))
    return "、".join(quoted) or rest[: ending.start() if ending else None]


def _is_about_the_task(text: str, kind: str) -> bool:
    return bool(
        _ABOUT_THE_TEXT.search(text) or (kind and kind in text) or re.search("所見は|表現は", text)
    )
