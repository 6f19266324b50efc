"""Acts on the events that the injected script sends during a visit."""

import logging
from collections.abc import Callable

import orjson
from pydantic import ValidationError

from legacy_crawler.browser.tab import Tab
from legacy_crawler.injected.events import CookiesSaved, Event, Log, SnapshotRequested
from legacy_crawler.model.cookies import dump_cookies, parse_user_cookies
from legacy_crawler.model.limits import MAX_SNAPSHOTS_PER_PAGE
from legacy_crawler.model.outcome import Snapshot
from legacy_crawler.model.parsing import get_field_errors
from legacy_crawler.visit.visit import Visit

console_logger = logging.getLogger("console")

LOG_LEVELS = {"debug": logging.DEBUG, "warn": logging.WARNING, "error": logging.ERROR}

type LogHandler = Callable[[Log, str], None]
"""Gets a console line and the URL of its page."""


def log_console_line(line: Log, source: str) -> None:
    console_logger.log(LOG_LEVELS.get(line.level, logging.INFO), "%s: %s", source, line.text)


async def handle_page_event(
    visit: Visit, on_log: LogHandler, event: Event, tab: Tab | None
) -> None:
    request, snapshots = visit.request, visit.outcome.snapshots
    url, redact_text = request.redact_url(request.url), request.url_passwords.redact_text
    if isinstance(event, Log):
        event.text = redact_text(event.text)
        on_log(event, url)
    elif isinstance(event, SnapshotRequested) and len(snapshots) < MAX_SNAPSHOTS_PER_PAGE:
        screenshot = await tab.capture_screenshot() if tab else None
        name = redact_text(event.name.replace("\0", ""))
        snapshots.append(Snapshot(request.id, name, url, redact_text(event.html), screenshot))
    elif isinstance(event, CookiesSaved):
        await _save_cookies(visit, orjson.loads(event.cookies))


async def _save_cookies(visit: Visit, cookies: object) -> None:
    try:
        if cookies is not None:
            await visit.identity_context.set_cookies(parse_user_cookies(cookies))
        visit.outcome.cookies = dump_cookies(await visit.identity_context.get_cookies())
    except ValidationError as error:
        visit.page.errors.append(f"saveCookies failed: cookies{get_field_errors(error)[0]}")
