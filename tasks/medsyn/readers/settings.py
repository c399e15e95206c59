"""The keys of a mapping that say how cells and images are read, in any layout."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, PlainValidator

from medtasks.data.dicom.frames import Window

from ..evidence import spelling_key

# In Hounsfield units, so they mean nothing but on CT.
CT_WINDOWS = {
    "lung": Window(-600, 1500),
    "bone": Window(400, 1800),
    "brain": Window(40, 80),
    "soft tissue": Window(40, 400),
}
_SPELLINGS = {
    "lung": "肺 肺野 肺野条件 肺窗",
    "bone": "骨 骨条件 骨窗",
    "brain": "脳 脳条件 脑 脑窗",
    "soft tissue": "軟部 軟部条件 縦隔 縦隔条件 软组织窗 纵隔窗",
    "file": "",
}
_BY_SPELLING = {
    spelling_key(spelling): name
    for name, others in _SPELLINGS.items()
    for spelling in (name, *others.split())
}


def _window(value: object) -> str | Window | None:
    if value is None or isinstance(value, Window):
        return value
    if isinstance(value, dict) and set(value) == set(Window._fields):
        if all(isinstance(number, int | float) for number in value.values()) and value["width"] > 0:
            return Window(**value)
    elif isinstance(value, str) and spelling_key(value) in _BY_SPELLING:
        return _BY_SPELLING[spelling_key(value)]
    raise ValueError(
        f"{value!r} is no window; give one of {', '.join(_SPELLINGS)}, or {{center: 40, width: 80}}"
    )


WindowChoice = Annotated[str | Window | None, PlainValidator(_window)]
Slices = Annotated[int | None, Field(gt=0, strict=True)]


class Settings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """README.md describes each key. A mapping with these alone is for a file in the case format."""

    file: str | None = None
    comma_separates: bool | None = None
    keys_from: Literal[0, 1] | None = None
    window: WindowChoice = None
    slices: Slices = None
    confidential: bool | None = None
