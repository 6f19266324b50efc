"""The stored log during an outage of the store."""

import asyncio
import logging
from types import SimpleNamespace

from scrapy.signalmanager import SignalManager

from legacy_crawler.extensions import stored_log
from legacy_crawler.job.store_executor import StoreExecutor
from legacy_crawler.model.parsing import build_task
from legacy_crawler.signals import job_accepted, job_summarized
from legacy_crawler.store import StoreError
from tests.support.waiting import wait_until


def test_lines_logged_during_outage_are_stored_afterwards(monkeypatch):
    monkeypatch.setattr(stored_log, "FLUSH_INTERVAL_SECONDS", 0.01)
    stored_texts, failures = [], []

    def append_log(text):
        if len(failures) < 2:
            failures.append(text)
            raise StoreError("the connection was lost", is_transient=True)
        stored_texts.append(text)

    async def log_during_outage():
        signals = SignalManager()
        extension = stored_log.StoredLog(SimpleNamespace(signals=signals))
        job = SimpleNamespace(
            task=build_task({"startUrls": "http://shop.test/"}),
            run=SimpleNamespace(append_log=append_log),
            store_executor=StoreExecutor(),
        )
        signals.send_catch_log(job_accepted, job=job)
        logging.getLogger("test").warning("first line")
        await asyncio.to_thread(wait_until, lambda: failures)
        logging.getLogger("test").warning("second line")
        await signals.send_catch_log_async(job_summarized, job=job)
        job.store_executor.close()
        del extension  # Signals hold only weak references to it.

    asyncio.run(log_during_outage())
    text = "".join(stored_texts)
    assert (text.count("first line"), text.count("second line")) == (1, 1)
