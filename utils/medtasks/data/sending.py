"""An image's bytes for an API, with nothing in them but its pixels."""

import io
import re

from PIL import Image, ImageChops

_START, _END, _SCAN = b"\xff\xd8", b"\xff\xd9", 0xDA
_JFIF, _ADOBE = 0xE0, 0xEE  # from the first of these on, markers hold no pixels
# What a decoder needs of these two, which tell the colour space: the name and the fixed fields.
_HEADERS = {_JFIF: (b"JFIF\0", 12), _ADOBE: (b"Adobe", 12)}
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_PNG_START, _PNG_PIXELS = 8, (b"IHDR", b"IDAT", b"IEND")


def as_png(image: Image.Image) -> bytes:
    """Of an RGB image. A grey one takes a third of the room as such."""
    red, *others = image.split()
    is_grey = not any(ImageChops.difference(red, band).getbbox() for band in others)
    bare = red if is_grey else image.copy()
    bare.info = {}
    output = io.BytesIO()
    bare.save(output, format="PNG")
    return output.getvalue()


def without_metadata(data: bytes) -> bytes:
    """The compressed pixels of a plain JPEG or PNG: no EXIF, text, thumbnail or trailing bytes.

    To encode them again would change a JPEG's, or make a photograph too large for a service.
    """
    return _bare_jpeg(data) if data.startswith(_START) else _bare_png(data)


def _bare_png(data: bytes) -> bytes:
    kept, place, kind = [data[:_PNG_START]], _PNG_START, b""
    while place < len(data) and kind != b"IEND":
        length, kind = int.from_bytes(data[place : place + 4], "big"), data[place + 4 : place + 8]
        end = place + length + 12  # with its length, its kind and its checksum
        if kind in _PNG_PIXELS:
            kept.append(data[place:end])
        place = end
    return b"".join(kept)


def _bare_jpeg(data: bytes) -> bytes:
    kept, place = [_START], len(_START)
    while (marker := _MARKER.search(data, place)) and marker[0] != _END:
        kind, start = marker[0][1], marker.end() + 2
        place = marker.end() + max(int.from_bytes(data[marker.end() : start], "big"), 2)
        if kind == _SCAN:  # its pixels follow it, up to the next marker
            following = _MARKER.search(data, place)
            place = following.start() if following else len(data)
        if kind in _HEADERS:
            name, length = _HEADERS[kind]
            if data.startswith(name, start) and place - start >= length:
                fields = data[start : start + length] + b"\0\0" * (kind == _JFIF)  # no thumbnail
                kept.append(marker[0] + (len(fields) + 2).to_bytes(2, "big") + fields)
        elif kind < _JFIF:
            kept.append(data[marker.start() : place])
    return b"".join([*kept, _END])
