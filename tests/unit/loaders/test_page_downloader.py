"""Large pages between the HTTP client and the parser."""

import asyncio
import gc
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import AsyncMock

from legacy_crawler.loaders.memory_budget import MAX_RESERVED_BYTES, MemoryReservation
from legacy_crawler.loaders.page_downloader import PageDownloader
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.net.identity import IdentityFactory
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.relay import RelayListener
from legacy_crawler.resources.policy import ResourcePolicy
from tests.unit.net.servers import RawServer, build_response, open_client

BODY = b"page" * 2**19
TIMEOUT_MILLISECONDS = 2000


async def download_page(url, *, budget_wait_seconds):
    """Return the body's length, and the bytes that are reserved for it."""
    async with open_client() as (client, relay):
        shared_tabs = SimpleNamespace(has_fetch_handler=AsyncMock(return_value=False))
        policy = ResourcePolicy(Rewriter([], "RESOURCES"))
        downloader = PageDownloader(client, shared_tabs, policy, TIMEOUT_MILLISECONDS)
        budget = downloader.memory_budget
        await budget.acquire_bytes(MAX_RESERVED_BYTES)
        loop = asyncio.get_running_loop()
        loop.call_later(budget_wait_seconds, budget.release_bytes, MAX_RESERVED_BYTES)
        task = build_task({"startUrls": url})
        factory = IdentityFactory(task, relay.route, RelayListener(), "Agent")
        with closing(factory.create_identity()) as identity:
            context = SimpleNamespace(
                identity=identity,
                supplied_response=None,
                check_redirect=None,
                build_http_request=lambda: HttpRequest(url, {}),
            )
            reservation = MemoryReservation(budget)
            response = await downloader.download_for_parser(context, identity, reservation)
            return len(response.body), budget.reserved_bytes


def test_wait_for_the_memory_budget_does_not_count_against_the_load_timeout():
    wait_seconds = TIMEOUT_MILLISECONDS / 1000 + 0.2
    with RawServer(build_response(body=BODY)) as server:
        sizes = asyncio.run(download_page(server.url, budget_wait_seconds=wait_seconds))

    assert sizes == (len(BODY), len(BODY))


def test_downloaded_page_is_freed_without_garbage_collection():
    gc.disable()
    try:
        with RawServer(build_response(body=BODY)) as server:
            asyncio.run(download_page(server.url, budget_wait_seconds=0))
        responses = [each for each in gc.get_objects() if type(each) is HttpResponse]
    finally:
        gc.enable()

    assert server.url not in [response.url for response in responses]
