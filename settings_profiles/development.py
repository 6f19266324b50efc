"""For trying a task out: a short crawl that fails fast."""

from legacy_crawler.settings import *  # noqa: F403

LEGACY_TASK_DEFAULTS = {
    "maxCrawledPages": 20,
    "maxParallelRequests": 4,
    "maxPageRetryCount": 0,
    "pageLoadTimeout": 20_000,
    "pageFunctionTimeout": 15_000,
}
