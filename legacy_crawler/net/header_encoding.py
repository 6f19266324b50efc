"""Converts header values between bytes and text. Servers send bytes that are not UTF-8.

A cookie must be sent back unchanged, and is stored as JSON, which has no lone surrogates. So each
invalid byte of a cookie is escaped as the private-use character U+F700 plus its value.
"""

import re
from urllib.parse import quote

ESCAPE_OFFSET = 0xF700
ESCAPED_BYTE = re.compile("[\uf780-\uf7ff]")
# Characters that look like an escape are escaped too, which makes the conversion reversible.
UNESCAPED_CHARACTER = re.compile("[\udc80-\udcff\uf780-\uf7ff]")
ASCII_BYTES = bytes(range(128))


def decode_header(raw_name: bytes, raw_value: bytes) -> tuple[str, str]:
    name = raw_name.decode("latin-1")
    if name.lower() == "set-cookie":
        text = raw_value.decode(errors="surrogateescape")
        return name, UNESCAPED_CHARACTER.sub(_escape_character, text)
    try:
        return name, raw_value.decode()
    except UnicodeDecodeError:
        if name.lower() == "location":
            return name, quote(raw_value, safe=ASCII_BYTES)
        return name, raw_value.decode("latin-1")


def encode_header_value(value: str) -> bytes:
    if value.isascii():
        return value.encode()
    return b"".join(
        bytes([ord(character) - ESCAPE_OFFSET])
        if ESCAPED_BYTE.match(character)
        else character.encode(errors="replace")
        for character in value
    )


def format_header_value(value: str) -> str:
    """Return `value` for users to read, with its escaped bytes as Latin-1."""
    return ESCAPED_BYTE.sub(lambda match: chr(ord(match[0]) - ESCAPE_OFFSET), value)


def _escape_character(match: re.Match[str]) -> str:
    return "".join(chr(ESCAPE_OFFSET + byte) for byte in match[0].encode(errors="surrogateescape"))
