"""The secrets that this process knows, and their removal from text."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, unquote

from scrapy.settings import BaseSettings

from legacy_crawler.model.passwords import redact_parameters
from legacy_crawler.model.secrets import MASK, SECRET_KEY, find_secrets
from legacy_crawler.model.urls import REDACTED
lazy from legacy_crawler.model.task import Task

MIN_SECRET_LENGTH = 6
"""Shorter values, such as a cookie's `1` or `true`, also occur in ordinary text."""
MIN_TOKEN_LENGTH = 4
"""A short password of this length is redacted as a whole token, even without its name."""
LITERALS = ("true", "false", "null", "none")

SECRET_NAME = re.compile(r"SECRET|PASSWORD|(?:TOKEN|_PASS|API_?KEY|ACCESS_KEY_ID)$", re.IGNORECASE)
# A password may hold an unescaped slash, space or @.
URL_PASSWORD = re.compile(r"^\w+://[^/@:\s]*:(.*)@|[?&]password=([^&\s]*)")
# These match a secret by its context, even if its value is not registered. Group 1 is kept.
SECRET_PATTERNS = [
    re.compile(r"(://)[^\s/?#]+(?=@)"),
    re.compile(rf"(?i)((?:[?&]|\[POST\])[\w.%\[-]*?{SECRET_KEY}(?:%5D|\])?=)[^&\s'\"]+"),
    re.compile(
        r"(?i)(authorization\\?['\"]?: *\[?b?\\?['\"]?(?:basic|bearer|aws4\S*) )[^\\'\"\n]+"
    ),
    # As Scrapy lists the overridden settings.
    re.compile(r"('[A-Z_]*(?:SECRET[A-Z_]*|PASSWORD|TOKEN|_PASS|KEY_ID)': ')[^']+"),
]

_registered_secrets: list[str] = []
_password_parameters: set[str] = set()


def redact_secrets(text: str, unregistered_secrets: Iterable[str] = ()) -> str:
    for secret in (*unregistered_secrets, *_registered_secrets):
        if secret not in text:
            continue
        if len(secret) >= MIN_SECRET_LENGTH:
            text = text.replace(secret, REDACTED)
        else:
            text = _compile_short_secret(secret).sub(rf"\1{REDACTED}", text)
    for pattern in SECRET_PATTERNS:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return redact_parameters(text, _password_parameters)


def register_password_parameters(names: Iterable[str]) -> None:
    """A GET form can give its password field any name."""
    _password_parameters.update(names)


def register_setting_secrets(settings: BaseSettings, arguments: Mapping[str, Any]) -> None:
    """Register the secrets in the environment, `settings` and the spider's `arguments`."""
    explicit_settings = {name: settings[name] for name in settings if settings.getpriority(name)}
    for values in (os.environ, explicit_settings, arguments):
        texts = {str(name): value for name, value in values.items() if isinstance(value, str)}
        named_values = (value for name, value in texts.items() if SECRET_NAME.search(name))
        _register_secrets(_omit_short_values(named_values))
        _register_secrets(_find_passwords(texts.values()))
    _register_secrets(_find_passwords(map(str, settings.getdict("FEEDS"))))


def register_task_secrets(task: Task) -> None:
    # These lists can be very long, and `SECRET_PATTERNS` finds the secrets of a URL.
    fields = task.model_dump(by_alias=True, exclude={"start_urls", "crawl_purls"})
    _register_secrets(list_task_secrets(fields))


def list_task_secrets(fields: Mapping[str, Any]) -> list[str]:
    """Return the secrets that the API masks, in each form in which a log may have them."""
    values = []
    for secret in find_secrets(fields):
        value = str(secret.value).strip()
        forms = [value, unquote(value), quote(value, safe="")]
        values += _omit_short_values(forms) if "cookie" in secret.field.lower() else forms
        if secret.field.startswith("customHttpHeaders"):
            values.append(value.rpartition(" ")[2])
            cookie_values = (pair.partition("=")[2].strip() for pair in value.split(";"))
            values += _omit_short_values(cookie_values)
    return _sort_secrets(values)


def _omit_short_values(values: Iterable[str]) -> list[str]:
    """A short cookie or environment variable is usually a flag or a preference."""
    return [value for value in values if len(value) >= MIN_SECRET_LENGTH]


@lru_cache(maxsize=100)
def _compile_short_secret(secret: str) -> re.Pattern[str]:
    """Match `secret` after a secret's name or as a whole token. Group 1 is kept."""
    prefix = rf"""(?i:{SECRET_KEY}|\bbearer|\bbasic)[\\'"\]]*(?: *[:=] *| +)[\\'"]*"""
    if len(secret) >= MIN_TOKEN_LENGTH and secret.lower() not in LITERALS:
        # Part of a host name, a path or a hyphenated word is not a token.
        prefix += r"|(?<![\w/])(?<!\w[.-])"
    return re.compile(rf"({prefix}){re.escape(secret)}(?![./-]?\w)")


def _find_passwords(urls: Iterable[str]) -> Iterator[str]:
    for url in urls:
        for match in URL_PASSWORD.finditer(url):
            password = match[1] or match[2] or ""
            yield from (password, unquote(password))


def _register_secrets(secrets: Iterable[str]) -> None:
    _registered_secrets[:] = _sort_secrets([*_registered_secrets, *secrets])


def _sort_secrets(secrets: Iterable[str]) -> list[str]:
    """Return the longest first, since one may contain another."""
    return sorted(set(secrets) - {MASK, ""}, key=len, reverse=True)
