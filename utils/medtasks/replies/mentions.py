"""Finding the places where a reply names an option, by its letter or by its text."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from medtasks.replies.answer import BARE_LINK
from medtasks.replies.quantities import is_part_of_a_quantity
from medtasks.replies.question import loosely_spaced

# How far around a mention its context is read. A bound keeps long replies linear in time.
CONTEXT = 70

_LETTER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z](?![A-Za-z0-9])")
_OPENING = r"""[(\[{<"'「【『]{0,2}"""
_OPTION_WORD = r"(?:\b(?:option|choice|letter|statement)s?|選択肢|选项|選項)"
_NAMED = re.compile(rf"{_OPTION_WORD}[ :]*{_OPENING}\Z", re.IGNORECASE)
_BEFORE_LETTER = re.compile(rf"(?:{_OPENING}{_OPTION_WORD} ?)?{_OPENING}\Z", re.IGNORECASE)
_BEFORE_TEXT = re.compile(rf"(?:\b(?:an?|the) )?{_OPENING}\Z", re.IGNORECASE)
_CLOSING = re.compile(r"""(?:\.?(?:[)\]}>"」】』]|'(?!s\b))){0,2}(?: ?(?:选项|選項|项))?""")
_FREE_ON_THE_LEFT = re.compile(
    r"""
    (?: ^ | [\n.,;:!?=>。、「」【】『→•○◯×✓✔✗✘✅❌] | (?<![A-Za-z0-9])[(\[{<"'\-–—]
      | \b[A-Ja-j]\)?\ ?\\?[/&+|・~〜]
      | \b(?:plus|also|alternatively|well\ as|followed\ by|versus|vs)
      | [ぁ-ん是为為选選择擇或和及与除非故即以此而但] | 答案 | 只有
      | \b(?: is|are|be|it's|that's|not|n?or|and|than|to|with|so|of|but|for|over|out|then
            | either|neither|both|between|think|believe|say|guess|choose|chose|select|pick
            | prefer|favou?r|answer|only
            | therefore|thus|hence|likely|probably|definitely|clearly|maybe|perhaps|possibly
            | actually|exclude[sd]?|eliminate[sd]?|leaves|leaving|making|while|whereas|because
            | since|although|if|that|mean|meant|suggests?|indicates?|supports?|favou?rs) | n't
    )[ \t]*$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FREE_ON_THE_RIGHT = re.compile(
    r"""
    [ \t]*(?:$|[\n)\]}>」】』:,;。、!?「○◯×✓✔✗✘✅❌]) | ["'](?!\w) | \.(?![A-Za-z]\.)
    | [ \t]+[-–—]\s | [–—]
    | \ ?\\?(?:[/&・+|~〜]|plus)\ ?\(?[A-Ja-j]\b
    | \ ?[ぁ-ん是选選项項为為和或及与不错錯正最更符只也都均]
    | [ \t]+(?:is|isn't|because|seems|appears|fits|matches|describes)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These follow an option's letter, but they follow the pronoun "I" too.
_VERB_OR_LINK = re.compile(
    r"""[ \t]+(?: are|was|and|n?or|but|as|since|would(?:n't)?|does(?:n't)?|can(?:not|'t)?|could
                | should|might|may|with|here|instead|rather|over|due|based|given|then|the)\b""",
    re.VERBOSE,
)
_TERM_BEFORE = re.compile(
    r"""(?:\b(?:figure|fig\.|image|panel|arrow|type|grade|stage|class|group|vitamin|hepatitis)
        |ビタミン|维生素|写真|画像|[像図图])\ ?[("']$
    | \b[a-z]\.$""",
    re.IGNORECASE | re.VERBOSE,
)
_TERM_AFTER = re.compile(
    r"""
    \ (?:cells?|lymphocytes?|mode|lines?|waves?|virus|ring|reactive|dimer|bands?|symptoms)\b
    | \.\ ?(?:coli|diff|difficile|albicans|pylori|influenzae|fragilis|anthracis|fumigatus|cereus
        |pertussis|burgdorferi|trachomatis|neoformans|jejuni|perfringens|histolytica|faecalis)\b
    | \.[a-z]\. | \ ?(?:[型群波]|細胞|细胞) | -[A-Za-z\d\u30a1-\u30ff]{2}
    """,
    re.VERBOSE,
)
_MAY_BE_SPACE = re.compile(r" |(?<=\d)")
_ASIDE = re.compile(r"(?: |(?<=[^\0-\x7f]))\([^()]*\)$|〈[^〈〉]*〉$|^「|。?」$")
_IN_ONE_TERM = re.compile(r" (?:and|or|versus|vs\.?) |/")  # "hepatitis B or C"
_LETTER_TO_TEXT = re.compile(
    r"""[)\]"'」】]?[ \t]*(?:[.:,、\-–—の]|, which is|, i\.e\.,?)?[ \t]*(?:the |an? )?[("'「『]?"""
)
_TEXT_TO_LETTER = re.compile(r"""[."'」』]{0,2}[ \t]*\((?:option |choice |選択肢 ?|选项)?""", re.I)
_PHRASE_END = re.compile(r"""[)"'」]*[ \t]*(?:$|[\n.,;。]|(?:です|である))""")
# "No" is mostly a determiner. It answers only where no noun follows.
_ANSWERING_NO = re.compile(
    r"""[ \t]*(?:$|[^\w\s/-]|/yes|\n|-\s|(?:it|there|the|this|these|they|that|he|she|i|not|or|and
        |is|because|since|as|based)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
# Hyphens join words ("non-small"), and decimal points numbers ("2.5").
_STARTS_WORD = r"(?:(?<![A-Za-z0-9])(?<![A-Za-z]-)(?<!\d\.)|(?![A-Za-z0-9]))"
_ENDS_WORD = r"(?:(?![A-Za-z0-9]|-[A-Za-z]|\.\d|(?<=\d) ?[つ個])|(?<![A-Za-z0-9]))"
_JOIN = re.compile(
    r"""\.?[ ]*(?P<comma>[,、;])?[ ]*(?:[(\n](?=(?:and|or)\ ))?
    (?:(?P<either>and/or|n?or|to|[/|~〜か或]|または|もしくは|あるいは|或者|还是)
      |(?P<both>and|plus|as\ well\ as|(?:along|together)\ with|\\?&|[+・とや和及与]|および|及び))?
    [ ]*(?:(?:maybe|possibly|perhaps|also|alternatively|(?<=[a-z]\ )answer:)\ ){0,2}""",
    re.IGNORECASE | re.VERBOSE,
)
_BARE_JOIN = re.compile(BARE_LINK)
_TO_NEXT_LETTER = re.compile(rf"{BARE_LINK}\(?[A-J]\b")
_ENDS = re.compile(r"(?:です)?[ \t]*(?:$|[\n.。])")
_OWN_VERB = re.compile(r" (?:is|isn't|would|does|doesn't|shows|seems)\b|は|[不错只]")
_DENIED = re.compile(r"(?:\bnot|n't) $", re.IGNORECASE)


class Mention(NamedTuple):
    """With the brackets around it, and a word such as "option" before it."""

    start: int
    end: int
    options: frozenset[str]  # more than one for "A or B", or for a letter with another's text
    by_letter: bool = False
    by_text: bool = False


def before(text: str, position: int, length: int = CONTEXT) -> str:
    """The context that ends at `position`. Only the text's true start looks like a start."""
    return text[:position] if position <= length else "…" + text[position - length : position]


def find_mentions(text: str, options: Mapping[str, str], expected: Container[int]) -> list[Mention]:
    """Every mention, in order. `options` maps capital letters, or words, to their plain texts.

    At an `expected` position, as after "Answer:", a letter needs less to be taken for an option's.
    """
    texts = list(_text_mentions(text, options))
    mentions: list[Mention] = []
    letters = [*_letter_mentions(text, options, texts, expected), *_key_mentions(text, options)]
    for mention in sorted([*texts, *letters]):
        if mentions and _are_one_mention(text, mentions[-1], mention):
            first = mentions.pop()
            named = first.options & mention.options or first.options | mention.options
            mention = Mention(first.start, mention.end, named, by_letter=True, by_text=True)
        mentions.append(mention)
    return _joined(text, [_with_brackets(text, mention) for mention in mentions])


def _letter_mentions(
    text: str, options: Mapping[str, str], texts: Sequence[Mention], expected: Container[int]
) -> Iterator[Mention]:
    text_at = {mention.start: mention for mention in texts}
    covered = {position for mention in texts for position in range(mention.start, mention.end)}
    lettered = any(len(option) == 1 for option in options)
    term_end = None
    for letter in _LETTER.finditer(text) if lettered else ():
        option = letter[0].upper()
        in_same_term = term_end and _IN_ONE_TERM.fullmatch(text, term_end, letter.start())
        is_expected = _start(text, letter.start(), _BEFORE_LETTER) in expected
        if in_same_term or letter.start() in covered:
            term_end = letter.end()
        elif not _is_option_letter(text, letter, text_at, is_expected):
            term_end = letter.end() if letter[0].isupper() else None
        elif option in options:
            yield Mention(*letter.span(), frozenset({option}), by_letter=True)
        elif is_expected and _PHRASE_END.match(text, letter.end()):  # it answers with no option
            yield Mention(*letter.span(), frozenset(), by_letter=True)


def _key_mentions(text: str, options: Mapping[str, str]) -> Iterator[Mention]:
    """A label that is all there is of an option names it as surely as a letter does."""
    keys = {key: key for key, said in options.items() if not said and key[:1].isalpha()}
    return (each._replace(by_letter=True, by_text=False) for each in _text_mentions(text, keys))


def _text_mentions(text: str, options: Mapping[str, str]) -> Iterator[Mention]:
    owners = _owners_of_phrases(options)
    lowered = text.lower()
    phrases = [phrase for phrase in owners if _MAY_BE_SPACE.split(phrase, maxsplit=1)[0] in lowered]
    phrases.sort(key=len, reverse=True)  # "not effaced" before "effaced"
    if not phrases:
        return
    choices = "|".join(f"({loosely_spaced(phrase)})" for phrase in phrases)
    for match in re.finditer(rf"{_STARTS_WORD}(?:{choices}){_ENDS_WORD}", text, re.IGNORECASE):
        phrase = phrases[(match.lastindex or 1) - 1]
        if is_part_of_a_quantity(text, *match.span()):
            continue
        if phrase != "no" or _ANSWERING_NO.match(text, match.end()):
            yield Mention(*match.span(), frozenset(owners[phrase]), by_text=True)


def _owners_of_phrases(options: Mapping[str, str]) -> dict[str, set[str]]:
    """Each option's text, and that text less a closing bracket, as in "Adipose (ADI)"."""
    whole: dict[str, set[str]] = defaultdict(set)
    shortened: dict[str, set[str]] = defaultdict(set)
    for option, option_text in options.items():
        whole[option_text.lower()].add(option)
        shortened[_ASIDE.sub("", option_text.lower()).strip()].add(option)
    return {
        phrase: owners
        for phrase, owners in (shortened | whole).items()
        if phrase and not _LETTER.fullmatch(phrase)
    }


def _is_option_letter(
    text: str, letter: re.Match[str], text_at: Mapping[int, Mention], is_expected: bool
) -> bool:
    """Whether a lone letter names an option: not an article, a pronoun or part of a term."""
    left, end = before(text, letter.start(), 20), letter.end()
    if _NAMED.search(left):
        return letter[0] not in "aiI" or _is_free_on_the_right(text, letter)
    gap = _LETTER_TO_TEXT.match(text, end)
    following = text_at.get(gap.end()) if gap else None
    leads_own_text = following is not None and letter[0].upper() in following.options
    if leads_own_text and text[end] in ").:" and not re.search(r"[A-Za-z\d]$", left):
        return True
    if _TERM_BEFORE.search(left) or _TERM_AFTER.match(text, end):
        return False
    if not is_expected and not _FREE_ON_THE_LEFT.search(left):
        return text[end : end + 1] == ")" and "(" not in before(text, letter.start())
    if _is_free_on_the_right(text, letter):
        cut_after_article = letter[0] == "a" and end == len(text) and re.search("[a-z] $", left)
        return is_expected or not cut_after_article
    if text[end] == "(" or text[end : end + 2] == " (":
        return letter[0] != "a" or is_expected or leads_own_text
    before_english = re.match(r"\s+[A-Za-z\d\"']", text[end : end + 4])
    if letter[0] in "aAiI" and before_english:
        return letter[0] == "A" and leads_own_text
    opens_line = not left or (left.endswith("\n") and not before_english)
    return leads_own_text or (text[end] in " \t" and (is_expected or opens_line))


def _is_free_on_the_right(text: str, letter: re.Match[str]) -> bool:
    if _FREE_ON_THE_RIGHT.match(text, letter.end()) or _TO_NEXT_LETTER.match(text, letter.end()):
        return True
    return letter[0] not in "iI" and bool(_VERB_OR_LINK.match(text, letter.end()))


def _are_one_mention(text: str, first: Mention, second: Mention) -> bool:
    """As in "B) Pneumonia" or "Pneumonia (B)", even where letter and text disagree."""
    if first.by_letter == first.by_text or first.by_letter == second.by_letter:
        return False
    gap = _LETTER_TO_TEXT if first.by_letter else _TEXT_TO_LETTER
    if not gap.fullmatch(text, first.end, second.start):
        return False
    return bool(first.options & second.options or _PHRASE_END.match(text, second.end))


def _start(text: str, position: int, lead: re.Pattern[str]) -> int:
    found = lead.search(text, max(position - 14, 0), position)
    return found.start() if found else position


def _with_brackets(text: str, mention: Mention) -> Mention:
    starts_with_letter = mention.by_letter and _LETTER.match(text, mention.start)
    closing = _CLOSING.match(text, mention.end)
    return mention._replace(
        start=_start(text, mention.start, _BEFORE_LETTER if starts_with_letter else _BEFORE_TEXT),
        end=closing.end() if closing else mention.end,
    )


def _joined(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Make one mention of a run such as "A, B or C", which is chosen or rejected as a whole."""
    runs: list[Mention] = []
    for mention in mentions:
        if runs and _continues(text, runs[-1], mention):
            run = runs.pop()
            mention = run._replace(end=mention.end, options=run.options | mention.options)
        runs.append(mention)
    return runs


def _continues(text: str, run: Mention, mention: Mention) -> bool:
    if _BARE_JOIN.fullmatch(text, run.end, mention.start) and _ENDS.match(text, mention.end):
        return True  # unlike "A. Also, C is wrong"
    join = _JOIN.fullmatch(text[run.end : mention.start][:40])
    if not join or not (join["comma"] or join["either"] or join["both"]):
        return False
    if run.by_letter and not mention.by_letter and not _PHRASE_END.match(text, mention.end):
        return False  # "B. Heparin and aspirin interact"
    if (join["comma"] or join["both"] == "and") and _OWN_VERB.match(text, mention.end):
        return False  # "B, and C is wrong"
    linked = join["either"] or join["both"]
    return bool(linked) or not _DENIED.search(before(text, run.start, 5))  # "not A, B"
