"""What Markdown and JSON are both reduced to."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    TEXT = auto()
    HEADING = auto()  # Markdown's own, a line all in bold, or the key of a JSON list
    ENTRY = auto()  # of a list
    ROW = auto()  # of a table, or one object in a JSON list
    FIELD = auto()  # a JSON key with one value


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str  # plain, and without its marker
    depth: int = 0  # how many entries it stands inside
    marker: str = ""  # an entry's bullet or number, as written
    number: int | None = None  # an entry's; 0 where it counts in other signs than digits
    lead: str = ""  # the words in bold that open it, or a field's key
    level: int = 0  # a Markdown heading's, from 1 for the greatest
    cells: tuple[tuple[str, str], ...] = ()  # a row's, each after its column's name
