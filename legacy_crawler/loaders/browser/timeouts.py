"""Reads from a page which of its requests have outlasted `resourceTimeout`."""

import asyncio
from contextlib import suppress

from pydantic import ConfigDict, TypeAdapter, ValidationError

from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.injected.channel import InjectedScript

SCRIPT_TIMEOUT_SECONDS = 2

_URL_LIST = TypeAdapter(list[str], config=ConfigDict(defer_build=True))


async def drain_timed_out_urls(script: InjectedScript) -> list[str]:
    """Return the requests that are still open, and that no earlier call has returned."""
    with suppress(TimeoutError, ScriptError):
        async with asyncio.timeout(SCRIPT_TIMEOUT_SECONDS):
            return parse_urls(await script.call_entry_point("drainTimedOutUrls"))
    return []


def parse_urls(text: str) -> list[str]:
    """A page can tamper with the built-ins that produce `text`."""
    with suppress(ValidationError):
        return _URL_LIST.validate_json(text)
    return []
