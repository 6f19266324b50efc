"""Passes requests that no page has found through the link filter, in the blank tab."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import batched
from typing import Any

import orjson

from legacy_crawler.injected.channel import InjectedScript
from legacy_crawler.injected.events import Links, Log, parse_events
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.job.blank_tab import BlankTab
from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.model.outcome import Link
from legacy_crawler.model.request import Page, Request, format_timestamp
from legacy_crawler.model.task import POST_MARKER, StartUrl
from legacy_crawler.visit.links import build_links
from legacy_crawler.visit.page_events import LogHandler

BATCH_SIZE = 5000


class LinkBuilder:
    def __init__(self, blank_tab: BlankTab, scripts: Scripts, on_log: LogHandler) -> None:
        self._blank_tab = blank_tab
        self._scripts = scripts
        self._on_log = on_log
        self._call_lock = asyncio.Lock()

    async def build_start_requests(
        self, start_urls: Iterable[StartUrl]
    ) -> tuple[list[Link], Counter[str]]:
        """Return the start URLs that the link filter accepts, and stats for the others."""
        starts = (_split_start_url(entry.value, entry.key) for entry in start_urls if entry.value)
        try:
            reports = await self._filter_requests("filterStartUrls", None, starts)
        except TimeoutError:
            message = "did not finish with the start URLs within pageFunctionTimeout"
            raise InvalidTaskError([FieldError("interceptRequest", message)]) from None
        errors: list[str] = []
        links = [link for found in reports for link in build_links(None, found, None, errors)]
        if errors:
            raise InvalidTaskError(FieldError("interceptRequest", error) for error in errors)
        stats = Counter[str]()
        for found in reports:
            stats.update({f"start URL:{reason}": n for reason, n in found.skip_counts.items()})
        # The first start URL begins the login sequence.
        return [Link(link.request, index == 0) for index, link in enumerate(links)], +stats

    async def filter_enqueued_requests(
        self, page: Page | None, requests: Sequence[Mapping[str, Any]]
    ) -> list[Links]:
        """Return a report for each of `requests`, which are arguments for `enqueuePage`."""
        return await self._filter_requests("filterEnqueuedRequests", page, requests)

    async def _filter_requests(
        self, entry_point: str, page: Page | None, requests: Iterable[object]
    ) -> list[Links]:
        blank = Request("about:blank", "about:blank", "InitialAboutBlank", format_timestamp())
        request_json = orjson.dumps((page or Page(blank)).build_request_object()).decode()
        parameters = {"request": request_json, "level": None}
        reports = []
        for batch in batched(requests, BATCH_SIZE, strict=False):
            for event in parse_events(await self._call_script(entry_point, parameters, batch)):
                if isinstance(event, Log):
                    self._on_log(event, "about:blank")
                elif isinstance(event, Links):
                    reports.append(event)
        return reports

    async def _call_script(self, entry_point: str, *arguments: object) -> object:
        timeout_seconds = self._scripts.task.page_function_timeout / 1000 or None
        async with self._call_lock:
            tab = await self._blank_tab.get_tab(self._scripts.for_blank_page)
            try:
                async with asyncio.timeout(timeout_seconds):
                    return await InjectedScript(tab, self._scripts).call_entry_point(
                        entry_point, *arguments
                    )
            except TimeoutError:
                self._blank_tab.close()
                raise


def _split_start_url(value: str, label: str | None) -> tuple[str, str | None, str | None]:
    url, marker, body = value.partition(POST_MARKER)
    return url.strip(), label, body if marker else None
