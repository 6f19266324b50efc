"""Pseudo-URLs: literal text with JavaScript regular expressions in square brackets."""

import re
from functools import cache
from typing import Annotated
from urllib.parse import quote

import ada_url
from pydantic import AfterValidator

from legacy_crawler.model.regex import Pattern, compile_pattern

REGEX_METACHARACTER = re.compile(r"[\\^$.*+?()[\]{}|]")
NEEDS_ENCODING = re.compile(r"[^!-~]+")
ORIGIN = re.compile(r"https?://[^/?#\[]+(?=[/?#]|$)", re.IGNORECASE)
LITERAL_HOST = re.compile(
    r"(?:https?|http\[s\?\]|\[https\?\])://([^/?#:\[]+)(?::\d+)?(?:[/?#:]|$|\[\(?/|\[\.[*+]\]$)",
    re.IGNORECASE,
)


def escape(text: str) -> str:
    """Return a JavaScript regular expression that matches `text` literally."""
    return REGEX_METACHARACTER.sub(r"\\\g<0>", text)


def validate_regex(source: str) -> str:
    return compile_pattern(source, source).source


@cache
def compile_pseudo_url(pseudo_url: str) -> Pattern:
    return compile_pattern(to_regex(pseudo_url), pseudo_url)


def to_regex(pseudo_url: str) -> str:
    """Return the source of the JavaScript regular expression that matches the same URLs."""
    text = pseudo_url.strip()
    parts: list[str] = []
    if (origin := ORIGIN.match(text)) and ada_url.check_url(origin[0]):
        # Browsers lowercase and encode a host, and add the path "/" to a bare origin.
        parts.append(
            _build_alternation(origin[0], ada_url.normalize_url(origin[0]).removesuffix("/"))
        )
        text = text[origin.end() :] or "[/?]"
    while text:
        literal, bracket, text = text.partition("[")
        parts.append(
            _build_alternation(literal, NEEDS_ENCODING.sub(lambda run: quote(run[0]), literal))
        )
        if bracket:
            end = _find_closing_bracket(text)
            parts.append(f"(?:{text[:end]})")
            text = text[end + 1 :]
    return f"^{''.join(parts)}$"


def get_literal_prefix(pseudo_url: str) -> str:
    """Return the prefix of every match, which is cheaper to test than the expression."""
    literal = pseudo_url.strip().partition("[")[0]
    origin = ORIGIN.match(pseudo_url.strip())
    if origin and not (ada_url.check_url(origin[0]) and ada_url.URL(origin[0]).origin == origin[0]):
        return ""
    return NEEDS_ENCODING.split(literal)[0]


def get_literal_host(pseudo_url: str) -> str | None:
    """Return the host, if `pseudo_url` gives it literally."""
    match = LITERAL_HOST.match(pseudo_url.strip())
    if match and ada_url.check_url(url := f"http://{match[1]}"):
        return ada_url.URL(url).hostname
    return None


def _build_alternation(literal: str, encoded: str) -> str:
    return escape(literal) if literal == encoded else f"(?:{escape(literal)}|{escape(encoded)})"


def _find_closing_bracket(text: str) -> int:
    depth = 1
    for token in re.finditer(r"\\.|[][]", text, re.DOTALL):
        depth += {"[": 1, "]": -1}.get(token[0], 0)
        if depth == 0:
            return token.start()
    raise ValueError(r"has a [ that is never closed; write a literal one as [\x5B]")


def _validate_pseudo_url(pseudo_url: str) -> str:
    if not pseudo_url.strip():
        raise ValueError("is empty")
    return compile_pseudo_url(pseudo_url.strip()).name


PseudoUrl = Annotated[str, AfterValidator(_validate_pseudo_url)]
