"""The closing summary of a crawl: its status, stats, stored feeds and follow-up commands."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy.settings import BaseSettings

from legacy_crawler.feeds import build_export_command
from legacy_crawler.job.job import Job
from legacy_crawler.reporting.diagnosis import list_findings
from legacy_crawler.reporting.evidence import Evidence
from legacy_crawler.reporting.formatting import format_count, format_duration
from legacy_crawler.reporting.resume_command import describe_resume_command
from legacy_crawler.reporting.stats import describe_stats
from legacy_crawler.store import Run, RunInfo, Status, StoreError
from legacy_crawler.store.error_statuses import list_status_urls
from legacy_crawler.store.resumability import can_resume

MAX_STATUSES_WITH_URLS = 5
MAX_URLS_PER_STATUS = 3
STATUS_PHRASES = {
    Status.SUCCEEDED: "succeeded",
    Status.FAILED: "failed",
    Status.ABORTED: "was aborted",
    Status.TIMED_OUT: "timed out",
}


def format_run_title(run: Run) -> str:
    return f"Run {run.name} ({run.id})" if run.name else f"Run {run.id}"


@dataclass(frozen=True)
class Summary:
    job: Job
    run: Run
    arguments: Mapping[str, Any]
    settings: BaseSettings
    elapsed_seconds: float
    unmatched_urls: Collection[str]
    """Samples of the links that matched no pseudo-URL."""
    spider_name: str = "legacy"

    def format_text(self) -> str:
        """Blocks while it reads the store."""
        return "\n".join(self._format_lines())

    def _format_lines(self) -> Iterator[str]:
        job, run = self.job, self.run
        duration = format_duration(self.elapsed_seconds)
        headline = f"{format_run_title(run)} {STATUS_PHRASES[job.status]} after {duration}"
        try:
            info = run.get_info()
            evidence = Evidence.from_run(run, info, job.task, self.unmatched_urls)
            urls_by_status = {
                status: list_status_urls(run, status, MAX_URLS_PER_STATUS)
                for status in list(evidence.status_counts)[:MAX_STATUSES_WITH_URLS]
            }
            is_resumable = can_resume(run, info)
            has_snapshots = bool(run.list_snapshots(limit=1))
        except StoreError as error:
            yield from (f"{headline}.", job.message or str(error))
            # On SQLite, the run is the file in its directory.
            if run.database.is_shared or run.directory.exists():
                yield from self._describe_resume_command()
            return
        has_succeeded = job.status is Status.SUCCEEDED
        yield f"{headline}: {_format_totals(info)}."
        if job.message:
            yield job.message
        # A successful run has a message only if a CLOSESPIDER_* limit ended it early.
        is_complete = has_succeeded and not job.message
        yield from describe_stats(evidence, urls_by_status, is_complete=is_complete)
        yield from list_findings(evidence)
        if has_succeeded:
            yield from self._describe_reached_limits(info)
        yield from self._describe_results(info, has_snapshots)
        if is_resumable and not has_succeeded:
            yield from self._describe_resume_command()

    def _describe_resume_command(self) -> Iterator[str]:
        return describe_resume_command(self.run, self.arguments, self.settings, self.spider_name)

    def _describe_reached_limits(self, info: RunInfo) -> Iterator[str]:
        task = self.job.task
        limits = {
            "maxCrawledPages": (task.max_crawled_pages, info.crawled),
            "maxOutputPages": (task.max_output_pages, info.records),
        }
        for name, (limit, count) in limits.items():
            if limit and count >= limit and info.queued and not self.job.message:
                yield f"It stopped at its {name} of {limit:,}."

    def _describe_results(self, info: RunInfo, has_snapshots: bool) -> Iterator[str]:
        yield from (f"Stored {file}" for file in self.job.stored_feeds)
        if info.records and not self.job.feeds:
            yield "Get the results with:"
            yield f"  {self._build_export_command()}"
        if has_snapshots:
            yield "Get the snapshots with:"
            yield f"  {self._build_export_command('--snapshots', 'snapshots')}"

    def _build_export_command(self, *output: str) -> str:
        return build_export_command(self.run, *output, profile=self.arguments.get("profile"))


def _format_totals(info: RunInfo) -> str:
    parts = [f"{format_count(info.crawled, 'page')} crawled", format_count(info.records, "record")]
    parts += [f"{info.failed:,} failed"] if info.failed else []
    parts += [f"{info.queued:,} still queued"] if info.queued else []
    return ", ".join(parts)
