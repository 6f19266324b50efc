"""Tunes the Python process for a crawl, if the crawler's own settings module is in use."""

import gc
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from legacy_crawler.tuning import enable_batch_scheduling


class ProcessTuning:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("LEGACY_TUNE_PROCESS"):
            raise NotConfigured
        enable_batch_scheduling()
        crawler.signals.connect(self._freeze_objects, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _freeze_objects(self) -> None:
        """Objects from start-up live until the end, so the collector need not scan them."""
        gc.freeze()
