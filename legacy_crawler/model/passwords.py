"""Finds and redacts the values of password fields, in a request's body and in its URL."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from urllib.parse import quote, unquote, unquote_plus

from legacy_crawler.model.urls import REDACTED

type Delimiters = tuple[str, str]
"""The texts before and after the value of a form's field."""

PASSWORD_NAME = r"(?:(?:password|passwd|passphrase|pwd)[\w-]{0,20}|(?<![a-z])(?:pass|pw)\d?)"
"""The end of the name of a password field, such as `password2` or `password_confirm`."""

# In a request that does not come from a form, only a field's name identifies it as a password.
_NAME = rf"[][\w.%$:-]{{0,200}}?{PASSWORD_NAME}(?:%5D|])?"
_NAMED_FIELD = re.compile(
    rf'(?P<form>(?:^|&){_NAME}=)[^&]*|(?P<json>"{_NAME}"\s*:\s*")(?:[^"\\]|\\.)*', re.IGNORECASE
)
_NAMED_PARAMETER = re.compile(rf"[?&]({_NAME})=", re.IGNORECASE)
# A link's URL is the site's public data, whatever its parameters are named.
_LINK_TYPES = ("FoundLink", "LinkClicked")
_MAX_ENCODING_DEPTH = 4
_URL_END = r'[\s"\\]'


def redact_body(body: str, password_fields: Iterable[Delimiters]) -> str:
    for before, after in password_fields:
        # The first field has no separator before it, so one is prepended.
        value = f"({re.escape(before)}).*?(?={re.escape(after)}|$)"
        body = re.sub(value, rf"\1{REDACTED}", after + body, flags=re.DOTALL).removeprefix(after)
    return _NAMED_FIELD.sub(rf"\g<form>\g<json>{REDACTED}", body)


def find_parameter_names(
    url: str, request_type: str, password_fields: Iterable[Delimiters] = ()
) -> frozenset[str]:
    """Return the names of the query parameters that may hold a password, as they are encoded."""
    names = [before[1:-1] for before, after in password_fields if after == "&"]
    if request_type not in _LINK_TYPES and "?" in url:
        names += _NAMED_PARAMETER.findall(url)
    return frozenset(names)


def redact_parameters(text: str, names: Collection[str]) -> str:
    """Redact the parameters with `names` in each URL of `text`, whatever their values are."""
    return _compile_parameter(frozenset(names)).sub(rf"\1{REDACTED}", text) if names else text


@dataclass(frozen=True)
class UrlPasswords:
    """The passwords in one URL. Redirects, links and error messages repeat them."""

    names: frozenset[str] = frozenset()
    values: tuple[str, ...] = ()
    """Decoded. Another page may use the same name for something else, such as `p=2`."""
    unencoded_parameters: tuple[str, ...] = ()
    """Those whose end cannot be found in a text, as in a typed URL with `?pwd=two words`."""

    @classmethod
    def parse_url(cls, url: str, names: frozenset[str]) -> Self:
        if not names:
            return cls()
        values = tuple(_decode_value(match[2]) for match in _compile_parameter(names).finditer(url))
        unencoded_parameters = tuple(
            parameter
            for parameter in url.partition("#")[0].partition("?")[2].split("&")
            if parameter.partition("=")[0] in names and re.search(_URL_END, parameter)
        )
        return cls(names, values, unencoded_parameters) if values or unencoded_parameters else cls()

    def redact_text(self, text: str) -> str:
        for parameter in self.unencoded_parameters:
            text = text.replace(parameter, f"{parameter.partition('=')[0]}={REDACTED}")
        return _compile_parameter(self.names).sub(self._redact_match, text) if self.names else text

    def _redact_match(self, match: re.Match[str]) -> str:
        # In a sentence, the match includes the punctuation after the URL.
        is_password = _decode_value(match[2]).startswith(self.values)
        return match[1] + REDACTED if is_password else match[0]


@lru_cache(maxsize=100)
def _compile_parameter(names: frozenset[str]) -> re.Pattern[str]:
    """Group 2 is the value. The URL may be encoded in another one, as in `?next=%2F%3Fpin%3D1`."""
    spellings = {*names, *map(unquote, names), *(quote(name, safe="") for name in names)}
    name = "|".join(map(re.escape, sorted(spellings)))
    prefix = rf"(?:[?&;]|(?i:%(?:25)*(?:3F|26)))(?:{name})(?:=|(?i:%(?:25)*3D))"
    character = f"(?:(?!{_URL_END})[^&#])"
    return re.compile(rf"({prefix})(?!{REDACTED})((?<==){character}+|(?:(?!%2[36]){character})+)")


def _decode_value(value: str) -> str:
    for _ in range(_MAX_ENCODING_DEPTH):
        value = unquote_plus(value)
    return value
