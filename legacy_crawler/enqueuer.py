"""Queues the Scrapy requests that user code yields, as `enqueuePage` would."""

from collections.abc import Sequence
from typing import Any

import scrapy

from legacy_crawler.browser.connection import TabLostError
from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.conversion import build_enqueue_arguments, build_scrapy_options
from legacy_crawler.job.link_builder import LinkBuilder
from legacy_crawler.model.outcome import Outcome
from legacy_crawler.model.request import Page
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.spiders.legacy import LegacySpider
from legacy_crawler.visit.links import build_links, count_links


async def enqueue_requests(
    requests: Sequence[scrapy.Request],
    spider: LegacySpider,
    link_builder: LinkBuilder,
    source: Page | None,
    outcome: Outcome,
) -> list[str]:
    """Add the requests to the links of `outcome`. Return the errors of those that cannot be."""
    errors: list[str] = []
    converted: list[tuple[dict[str, Any], dict[str, Any] | None]] = []
    for request in requests:
        try:
            options = build_scrapy_options(request, spider)
            converted.append((build_enqueue_arguments(request), options))
        except ValueError as error:
            errors.append(
                f"The request for {strip_credentials(request.url)} was not queued: {error}"
            )
    try:
        reports = await link_builder.filter_enqueued_requests(source, [a for a, _ in converted])
    except (TimeoutError, ScriptError, TabLostError) as error:
        return [*errors, f"{len(converted)} requests were not queued: {error!r}"]
    # A request replaces the page's own link to the same page, which lacks its callback and meta.
    index_by_key = {link.request.unique_key: n for n, link in enumerate(outcome.links)}
    for found, (_, options) in zip(reports, converted, strict=True):
        errors += found.errors
        outcome.stats += count_links(found)
        for link in build_links(source.request if source else None, found, None, errors):
            link.request.scrapy_options = options
            index = index_by_key.pop(link.request.unique_key, None)
            if index is None or outcome.links[index].request.affinity or not options:
                outcome.links.append(link)
            else:
                outcome.links[index] = link
    return list(dict.fromkeys(errors))
