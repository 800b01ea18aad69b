"""Keeping a user's text as text, in a terminal and in a spreadsheet."""

import re
import unicodedata

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ESCAPED_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")
_ACCENT = re.compile("[\u0300-\u036f]")
_FORMULA = re.compile(r"'*(?![+-]?\d+(\.\d+)?$)[=+\-@\t\r]")


def printable(value: object) -> str:
    """Show control characters as escapes, so that they cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(value))


def with_raw_bytes(name: str) -> str:
    """A file name that is not UTF-8, back from the escapes in which it was printed."""
    return _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), name)


def folded(text: str) -> str:
    """Without capitals and accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


def spreadsheet_cell(value: object) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    text = str(value)
    return "'" + text if _FORMULA.match(text) else text


def from_spreadsheet_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
