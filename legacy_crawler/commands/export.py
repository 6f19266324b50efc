"""`export`: write a stored run again, in any view and format."""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.commands import ScrapyCommand
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from legacy_crawler.commands import UserErrorMixin, parse_name_value_pairs
lazy from legacy_crawler.feeds import EXPORTERS, plan_feeds, write_feeds
lazy from legacy_crawler.feeds.planning import parse_output
lazy from legacy_crawler.profiles import apply_profiles
lazy from legacy_crawler.reporting.directories import open_output_directory
lazy from legacy_crawler.reporting.formatting import format_count
lazy from legacy_crawler.reporting.snapshots import save_snapshot
lazy from legacy_crawler.runner.stored_run import open_existing_store
lazy from legacy_crawler.store import Run, Status


class Command(UserErrorMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "RUN (-O FEED [-a OPTION=VALUE] | --snapshots DIRECTORY)"

    def short_desc(self) -> str:
        return "Write a stored run's results, in any view and format"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. RUN is an id, a name or `last`."

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        repeatable_option: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument(
            "-O",
            "--overwrite-output",
            metavar="FEED",
            help="write FEED, such as out.csv, s3://bucket/out.jsonl or -:csv for standard output",
            **repeatable_option,
        )
        parser.add_argument(
            "-o", "--output", metavar="FEED", help="append to FEED", **repeatable_option
        )
        parser.add_argument(
            "-a",
            dest="view",
            metavar="OPTION=VALUE",
            help="set a view option, such as simplified=1 or fields=url,title",
            **repeatable_option,
        )
        parser.add_argument(
            "--snapshots",
            metavar="DIRECTORY",
            type=Path,
            help="write the run's snapshots into DIRECTORY",
        )

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError("Name one run: its id, its name or `last`.")
        view = parse_name_value_pairs(opts.view)
        profile = view.pop("profile", "")
        apply_profiles(self.settings, profile)
        should_write_feeds = opts.output or opts.overwrite_output or not opts.snapshots
        if should_write_feeds:
            self._select_feeds(opts)
        with (
            open_existing_store(self.settings["LEGACY_STORE"]) as store,
            closing(store.open_run(args[0])) as run,
        ):
            if should_write_feeds:
                self._write_feeds(run, view, profile)
            if opts.snapshots:
                _write_snapshots(run, opts.snapshots)

    def _write_feeds(self, run: Run, view: dict[str, str], profile: str) -> None:
        feeds = plan_feeds(self._build_crawler(run, profile), view)
        if (status := run.get_info().status) is not Status.SUCCEEDED:
            notice = f"Run {run.name or run.id} is {status}, so its results may be incomplete."
            print(notice, file=sys.stderr)
        for file in asyncio.run(write_feeds(feeds, run, partial=False)):
            print(f"Stored {file}", file=sys.stderr)

    def _select_feeds(self, opts: Namespace) -> None:
        """Outputs on the command line replace `FEEDS`, but keep its options for the same URI."""
        configured_feeds = {
            str(uri): options for uri, options in self.settings.getdict("FEEDS").items()
        }
        requested_feeds = [parse_output(output, None) for output in opts.output]
        requested_feeds += [parse_output(output, "overwrite") for output in opts.overwrite_output]
        if requested_feeds:
            feeds = {
                uri: options | configured_feeds.get(uri, {}) for uri, options in requested_feeds
            }
            self.settings.delete("FEEDS", priority="cmdline")
            self.settings.set("FEEDS", feeds, priority="cmdline")
        elif not configured_feeds:
            raise UsageError("Name an output, as in -O results.csv.")

    def _build_crawler(self, run: Run, profile: str) -> Crawler:
        """Scrapy builds storages and exporters from a crawler, and URIs from its spider."""
        crawler = Crawler(Spider, self.settings)
        crawler.settings["FEED_EXPORTERS"] = EXPORTERS | self.settings.getdict("FEED_EXPORTERS")
        crawler.spider = Spider.from_crawler(crawler, name="legacy", run_id=run.id, profile=profile)
        return crawler


def _write_snapshots(run: Run, directory: Path) -> None:
    snapshot_infos = run.list_snapshots()
    with open_output_directory(directory):
        for number, info in enumerate(snapshot_infos, 1):
            if snapshot := run.get_snapshot(info.position):
                save_snapshot(snapshot, number, directory)
    print(f"Stored {format_count(len(snapshot_infos), 'snapshot')} in {directory}", file=sys.stderr)
