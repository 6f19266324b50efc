"""Escapes scraped text and keys for XML and HTML."""

import re
from functools import lru_cache
from xml.parsers import expat

CONTROL_PICTURES = 0x2400
# XML has no way to write control characters, so each is shown as its symbol, such as ␀.
_REPLACEMENTS = {chr(code): chr(CONTROL_PICTURES + code) for code in range(32)} | {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\t": "&#9;",
    "\n": "&#10;",
    "\r": "&#13;",
    "\ufffe": "\ufffd",
    "\uffff": "\ufffd",
}
_SPECIAL_IN_TEXT = re.compile("[&<>\0-\x08\x0b-\x1f\ufffe\uffff]")
_SPECIAL_IN_ATTRIBUTES = re.compile('[&<>"\0-\x1f\ufffe\uffff]')


def escape_text(text: str) -> str:
    return _SPECIAL_IN_TEXT.sub(_get_replacement, text)


def quote_attribute(text: str) -> str:
    """Return `text` as an attribute value, with its quotes."""
    return f'"{_SPECIAL_IN_ATTRIBUTES.sub(_get_replacement, text)}"'


def _get_replacement(match: re.Match[str]) -> str:
    return _REPLACEMENTS[match[0]]


@lru_cache(maxsize=4096)
def is_xml_name(name: str) -> bool:
    if not re.fullmatch(r"[\w.-]+", name):
        return False
    try:
        # Editions of XML disagree on which letters a name may have. Expat applies the strictest.
        expat.ParserCreate().Parse(f"<{name}/>", True)
    except expat.ExpatError:
        return False
    return True
