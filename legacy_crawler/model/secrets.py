"""Finds the secrets in a task's fields by their structure, and replaces them."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from dataclasses import replace as replace_attributes
from functools import partial
from typing import Any

from legacy_crawler.model.passwords import PASSWORD_NAME
lazy from legacy_crawler.model.task import FIELD_NAMES, IGNORED_FIELDS

MASK = "********"

SECRET_KEY = (
    rf"(?:{PASSWORD_NAME}|secret|token|signature|credentials?|authorization|cookies?"
    r"|(?:api|access|secret|private)[_-]?key|sess(?:ion)?[_-]?id|(?<![a-z])(?:auth|sig))"
)
"""The end of the name of a JSON key or a URL parameter whose value is a secret."""
SECRET_HEADER = re.compile(
    rf"{PASSWORD_NAME}$|auth(?!ority)|cookie|token|secret|passw|session|signature|credential"
    r"|[cx]srf|jwt|key$",
    re.IGNORECASE,
)

_SECRET_KEY_SUFFIX = re.compile(rf"{SECRET_KEY}$", re.IGNORECASE)
_HEADER_NAME_KEY = re.compile(r"key|name|header(?:_?name)?", re.IGNORECASE)
# Each pattern has the group `secret`, and the group `name` that tells its secrets apart.
_URL_PASSWORD = re.compile(r"://(?P<name>[^\s/?#:\[]*):(?P<secret>[^/?#]+)@")
_URL_TOKEN = re.compile(r"://(?P<name>)(?P<secret>[^\s/?#:\[]+):?@")
_PARAMETER = re.compile(
    rf'(?P<name>{SECRET_KEY})(?:%5D|\])?=(?P<secret>(?:(?!\[POST\])[^&#"])+)', re.IGNORECASE
)
_JSON_MEMBER = re.compile(
    rf'(?P<name>{SECRET_KEY})"\s*:\s*"(?P<secret>(?:[^"\\]|\\.)+)"', re.IGNORECASE
)
_PATH_TOKEN = re.compile(
    r"(?<!/)/(?P<name>)(?P<secret>(?=[\w:-]*[A-Z\d])[\w:-]{20,}|\*{8})(?=[/?#]|$)"
)
# A proxy's password may contain any character, but `host:port` before a space is a whole proxy.
_PROXY_PASSWORD = re.compile(
    r"^\s*+(?:\w+://)?+(?P<name>[^:]*):(?P<secret>.+)@(?P<address>[^@]*)$", re.DOTALL
)
_LISTED_PROXY = re.compile(
    r"(?<!\S)(?![^\s@]*:\d+/?(?!\S))(?:\w+://)?+(?:[^\s:]*:(?!\d+/?(?!\S))[^@\n]*|\S*)@\S*"
)
# Some providers take an API key as the user name, with no password.
_PROXY_TOKEN = re.compile(r"^\s*+(?:\w+://)?+(?P<name>)(?P<secret>[^:]+):?@(?P<address>[^@]*)$")
_ORIGIN = re.compile(r"://(?:[^/?#]*@)?([^/?#\[]*)")

_CREDENTIAL_PATTERNS = (_URL_PASSWORD, _URL_TOKEN)
_TEXT_PATTERNS = (*_CREDENTIAL_PATTERNS, _PARAMETER, _JSON_MEMBER)


@dataclass(frozen=True)
class Secret:
    field: str
    """A path such as `cookies[2].value`."""
    value: Any
    scope: Hashable
    """Its name and recipient. A secret is never restored into another scope."""
    context: Hashable = None
    """Distinguishes the secrets of one scope, such as the tokens of two URLs on one host."""
    label: tuple[Hashable, ...] = ()
    """Identifies its entry: a start URL's label, or the user name next to a password."""


type Replace = Callable[[Secret], Any]
type Replacer = Callable[[Replace, str, Any], Any]


def find_secrets(fields: Mapping[str, Any]) -> list[Secret]:
    secrets: list[Secret] = []

    def record_secret(secret: Secret) -> Any:
        secrets.append(secret)
        return secret.value

    replace_secrets(fields, record_secret)
    return secrets


def replace_secrets(fields: Mapping[str, Any], replace: Replace) -> dict[str, Any]:
    """`fields` need not be a valid task. Everything but its secrets keeps its form."""
    return {
        name: replacer(replace, name, value) if (replacer := _find_replacer(name)) else value
        for name, value in fields.items()
    }


def _find_replacer(name: str) -> Replacer | None:
    """A misspelled or misplaced field is ignored by a crawl, but the task is saved with it."""
    normalized_name = re.sub(r"[_-]", "", name).lower()
    for known_name in (*FIELD_NAMES, *IGNORED_FIELDS):
        if name == known_name or normalized_name == known_name.lower():
            return _REPLACERS.get(known_name)
    if "cookie" in normalized_name:
        return _replace_in_cookies
    if _SECRET_KEY_SUFFIX.search(name):
        return partial(_replace_in_data, is_secret=True)
    for keyword, known_name in _FIELD_BY_KEYWORD.items():
        if keyword in normalized_name:
            return _REPLACERS[known_name]
    return _REPLACERS["customData"]


def _replace_scalar(replace: Replace, secret: Secret) -> Any:
    is_scalar = type(secret.value) in (str, int, float)
    return replace(secret) if is_scalar and secret.value != "" else secret.value


def _replace_in_cookies(replace: Replace, field: str, value: Any) -> Any:
    if isinstance(value, list):
        return _replace_in_list(_replace_in_cookies, replace, field, value)
    if not isinstance(value, dict) or not {"name", "value"} & set(map(str.lower, value)):
        # Another form, such as `"sid=1"` or `{"sid": "1"}`.
        return _replace_in_data(replace, field, value, is_secret=True)
    attributes = {key.lower(): str(item) for key, item in value.items()}
    scope = ("cookie", attributes.get("name"), attributes.get("domain", "").lstrip("."))
    context = (attributes.get("domain"), attributes.get("path"))
    return value | {
        key: _replace_scalar(replace, Secret(f"{field}.{key}", item, scope, context))
        for key, item in value.items()
        if key.lower() == "value"
    }


def _replace_in_headers(replace: Replace, field: str, value: Any) -> Any:
    def replace_header(path: str, name: object, text: Any) -> Any:
        name = str(name).strip().lower()
        if SECRET_HEADER.search(name):
            return _replace_scalar(replace, Secret(path, text, ("header", name)))
        return _replace_in_data(replace, path, text)

    if isinstance(value, list):
        if len(value) == 2 and isinstance(value[0], str) and re.fullmatch(r"[\w-]+", value[0]):
            return [value[0], replace_header(f"{field}[1]", *value)]
        return _replace_in_list(_replace_in_headers, replace, field, value)
    if isinstance(value, str):
        # A header written as `Name: value` is invalid and skipped, but the task is saved with it.
        return re.sub(
            r"(?m)^(([\w -]+): *)(.*)",
            lambda line: f"{line[1]}{replace_header(field, line[2], line[3])}",
            value,
        )
    if not isinstance(value, dict):
        return value
    value_keys = [key for key in value if key.lower() == "value"]
    name_keys = [key for key in value if value_keys and _HEADER_NAME_KEY.fullmatch(key)]
    name = next((value[key] for key in name_keys if value[key]), "")
    return value | {
        key: replace_header(f"{field}.{key}", name if key in value_keys else key, text)
        for key, text in value.items()
        if key not in name_keys
    }


def _replace_in_list(
    replace_in_item: Replacer, replace: Replace, field: str, items: Any
) -> list[Any]:
    return [replace_in_item(replace, f"{field}[{i}]", item) for i, item in enumerate(items)]


def _replace_in_text(
    replace: Replace, field: str, text: str, patterns: tuple[re.Pattern[str], ...] = _TEXT_PATTERNS
) -> str:
    """Replace the group `secret` of each match. Of matches that overlap, the first counts."""
    matches: list[re.Match[str]] = []
    found = [match for pattern in patterns for match in pattern.finditer(text)]
    for match in sorted(found, key=lambda match: match.start("secret")):
        if not matches or match.start("secret") > matches[-1].end("secret"):
            matches.append(match)
    if not matches:
        return text
    starts = [0, *(match.end("secret") for match in matches)]
    ends = [*(match.start("secret") for match in matches), len(text)]
    public_parts = tuple(text[start:end] for start, end in zip(starts, ends, strict=True))
    origin = _ORIGIN.search(MASK.join(public_parts))
    result = public_parts[0]
    for index, match in enumerate(matches):
        recipient = match.groupdict().get("address") or (origin[1] if origin else "")
        scope = (match.re, match["name"], recipient.strip())
        secret = Secret(field, match["secret"], scope, (public_parts, index))
        result += f"{replace(secret)}{public_parts[index + 1]}"
    return result


def _replace_in_lines(replace: Replace, field: str, text: str) -> str:
    if not re.search('[@="]', text):
        return text
    return "\n".join(_replace_in_text(replace, field, line) for line in text.split("\n"))


def _replace_in_data(
    replace: Replace,
    field: str,
    value: Any,
    *,
    replace_in_string: Callable[[Replace, str, str], str] = _replace_in_lines,
    has_secret_keys: bool = False,
    is_secret: bool = False,
    is_list_item: bool = False,
) -> Any:
    """With `has_secret_keys`, everything under a key such as `password` is a secret."""
    recurse = partial(
        _replace_in_data, replace_in_string=replace_in_string, has_secret_keys=has_secret_keys
    )
    if isinstance(value, list):
        replace_in_item = partial(recurse, is_secret=is_secret, is_list_item=True)
        return _replace_in_list(replace_in_item, replace, field, value)
    if isinstance(value, dict):
        secret_keys = {
            key
            for key in value
            if is_secret or (has_secret_keys and _SECRET_KEY_SUFFIX.search(key))
        }
        public_members = frozenset(
            (key, item)
            for key, item in value.items()
            if is_list_item
            and key not in secret_keys
            and isinstance(item, str | int | float)
            and item != ""
            and recurse(lambda _: "", field, item) == item
        )
        return {
            key: recurse(
                # `{"A": url}` is the short form of `[{"key": "A", "value": url}]`.
                _add_label(replace, public_members if is_list_item else frozenset({("key", key)})),
                f"{field}.{key}",
                item,
                is_secret=key in secret_keys,
            )
            for key, item in value.items()
        }
    if is_secret:
        # An index changes when another item is deleted, so it cannot identify a secret.
        return _replace_scalar(replace, Secret(field, value, re.sub(r"\[\d+]", "[]", field)))
    return replace_in_string(replace, field, value) if isinstance(value, str) else value


def _add_label(replace: Replace, members: frozenset[tuple[str, Any]]) -> Replace:
    if not members:
        return replace
    return lambda secret: replace(replace_attributes(secret, label=(members, *secret.label)))


def _replace_in_proxy(replace: Replace, field: str, url: str) -> str:
    return _replace_in_text(replace, field, url, (_PROXY_PASSWORD, _PROXY_TOKEN))


def _replace_in_proxy_list(replace: Replace, field: str, text: str) -> str:
    return _LISTED_PROXY.sub(lambda proxy: _replace_in_proxy(replace, field, proxy[0]), text)


def _replace_in_webhook_url(replace: Replace, field: str, url: str) -> str:
    return _replace_in_text(replace, field, url, (*_TEXT_PATTERNS, _PATH_TOKEN))


def _replace_in_pseudo_url(replace: Replace, field: str, text: str) -> str:
    """In `?token=[.*]`, the value is a pattern and not a secret."""
    patterns = _CREDENTIAL_PATTERNS if "[" in text else _TEXT_PATTERNS
    return _replace_in_text(replace, field, text, patterns)


_FIELD_BY_KEYWORD = {
    "header": "customHttpHeaders",
    "prox": "proxyConfiguration",
    "webhook": "finishWebhookUrl",
}
_REPLACERS: dict[str, Replacer] = {
    "cookies": _replace_in_cookies,
    "customHttpHeaders": _replace_in_headers,
    "proxyConfiguration": partial(
        _replace_in_data, replace_in_string=_replace_in_proxy, has_secret_keys=True
    ),
    "customProxies": partial(_replace_in_data, replace_in_string=_replace_in_proxy_list),
    "startUrls": _replace_in_data,
    "crawlPurls": partial(_replace_in_data, replace_in_string=_replace_in_pseudo_url),
    "allowedClickRequests": partial(_replace_in_data, replace_in_string=_replace_in_pseudo_url),
    "urlRewrites": partial(
        _replace_in_data, replace_in_string=partial(_replace_in_text, patterns=_CREDENTIAL_PATTERNS)
    ),
    "finishWebhookUrl": partial(_replace_in_data, replace_in_string=_replace_in_webhook_url),
    "finishWebhookData": partial(_replace_in_data, has_secret_keys=True),
    "customData": partial(_replace_in_data, has_secret_keys=True),
}
