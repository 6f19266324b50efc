"""The child process: runs the `CrawlSpec` on its standard input as `scrapy crawl` would."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from dataclasses import replace
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings
from scrapy.utils.conf import init_env
from scrapy.utils.project import get_project_settings

from legacy_crawler.addon import Addon, apply_option_defaults
from legacy_crawler.logs.records import sanitize_log_text
from legacy_crawler.model.errors import FieldError, InvalidTaskError, UserError
from legacy_crawler.runner.protocol import STOP_TIMEOUT_SECONDS, CrawlReport, CrawlSpec
from legacy_crawler.runner.stored_run import resolve_store_location
from legacy_crawler.signals import job_accepted, job_finished
from legacy_crawler.spiders.legacy import LegacySpider
lazy from legacy_crawler.job.job import Job
lazy from legacy_crawler.profiles import apply_profiles

PARENT_POLL_SECONDS = 0.2


class Reporter:
    """Appends a `CrawlReport` to the file `descriptor` after each change."""

    def __init__(self, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self._report = CrawlReport()

    def report_store(self, settings: Settings) -> None:
        self._update_report(store_location=resolve_store_location(settings["LEGACY_STORE"]))

    def report_accepted_job(self, job: Job, sender: Crawler) -> None:
        assert job.run
        self.report_store(sender.settings)
        self._update_report(run_id=job.run.id)

    def report_finished_job(self, job: Job) -> None:
        if not job.run:
            self.report_error(job.error or UserError(job.message))

    def report_error(self, error: Exception) -> None:
        message = sanitize_log_text(str(error))
        match error:
            case InvalidTaskError():
                field_errors = [
                    FieldError(field, sanitize_log_text(text)) for field, text in error.field_errors
                ]
                self._update_report(field_errors=field_errors)
            case UserError():
                self._update_report(user_error_message=message)
            case _:
                self._update_report(exception_summary=f"{type(error).__name__}: {message}")

    def _update_report(self, **changes: Any) -> None:
        self._report = replace(self._report, **changes)
        if self._descriptor is not None:
            with open(self._descriptor, "wb", closefd=False) as report_file:
                pickle.dump(self._report, report_file)


def main() -> None:
    spec: CrawlSpec = pickle.load(sys.stdin.buffer)
    if spec.parent_pid is not None:
        threading.Thread(target=_stop_when_orphaned, args=[spec.parent_pid], daemon=True).start()
    reporter = Reporter(spec.report_descriptor)
    try:
        settings = _load_settings(spec)
        if spec.is_store_query:
            apply_option_defaults(settings)
            apply_profiles(settings, spec.arguments["profile"])
            reporter.report_store(settings)
        else:
            _run_crawl(spec, settings, reporter)
    except Exception as error:
        reporter.report_error(error)
        message = str(error) if isinstance(error, UserError) else traceback.format_exc()
        sys.exit(sanitize_log_text(message))


def _load_settings(spec: CrawlSpec) -> Settings:
    """Return the settings of the enclosing Scrapy project, or else this package's."""
    init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    if not os.environ.get("SCRAPY_SETTINGS_MODULE"):
        os.environ["SCRAPY_SETTINGS_MODULE"] = "legacy_crawler.settings"
        # The summary's commands start with argv[0], and `scrapy` has them only in a project.
        sys.argv[0] = "legacy-crawler"
    settings = get_project_settings()
    settings.setdict(spec.settings, "cmdline")
    if spec.store_location:
        settings.set("LEGACY_STORE", spec.store_location, "cmdline")
    settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)
    if not (spec.is_verbose or settings["LOG_FILE"]):
        settings.set("LOG_LEVEL", "WARNING", "spider")
    return settings


def _run_crawl(spec: CrawlSpec, settings: Settings, reporter: Reporter) -> None:
    process = AsyncCrawlerProcess(settings)
    if spec.spider_name not in process.spider_loader.list():
        raise UserError(f"The project has no spider named {spec.spider_name!r}.")
    crawler = process.create_crawler(spec.spider_name)
    if not issubclass(crawler.spidercls, LegacySpider):
        raise UserError(f"The spider {spec.spider_name!r} is not a subclass of LegacySpider.")
    crawler.signals.connect(reporter.report_accepted_job, job_accepted)
    crawler.signals.connect(reporter.report_finished_job, job_finished)
    crawl_task = process.crawl(crawler, **spec.arguments)
    process.start()
    if crawl_task.done() and not crawl_task.cancelled():
        crawl_task.result()


def _stop_when_orphaned(parent_pid: int) -> None:
    # End-of-file on a pipe would not do: a fork of the parent keeps the pipe open.
    while os.getppid() == parent_pid:
        time.sleep(PARENT_POLL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_TIMEOUT_SECONDS)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
