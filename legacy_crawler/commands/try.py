"""`try`: visit one page, and show the record and links that a crawl would get."""  # noqa: N999

import asyncio
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from legacy_crawler.commands.task_mixin import TaskCommandMixin
from legacy_crawler.model.errors import UserError
lazy from legacy_crawler.job.trial import try_page
lazy from legacy_crawler.model.fields import is_web_url
lazy from legacy_crawler.reporting.directories import open_output_directory
lazy from legacy_crawler.reporting.trial_report import TrialReport, save_trial
lazy from legacy_crawler.store.catalog import DEFAULT_LOCATION


class Command(TaskCommandMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "TASK [URL] [options]"

    def short_desc(self) -> str:
        return "Visit one page; show its record, its console and which links would be followed"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. Without URL, the page is the task's first start URL."

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--label", help="the page's label (default: as in a crawl)")
        parser.add_argument(
            "--level", type=int, default=1, metavar="N", help="the page's level (default: 1)"
        )
        parser.add_argument("--all", action="store_true", help="do not truncate the output")
        parser.add_argument(
            "--folder",
            dest="directory",
            metavar="DIRECTORY",
            type=Path,
            help="for the record and screenshots (default: try/ in the store)",
        )

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if len(args) not in (1, 2):
            raise UsageError("Name a task and, optionally, the URL of a page.")
        if opts.level < 1:
            raise UsageError("--level counts from 1, the start pages.")
        url = args[1].strip() if args[1:] else None
        if url and not is_web_url(url.partition("[POST]")[0]):
            raise UserError("The page should be a full URL that starts with http:// or https://")
        source = self.read_task(args[0], opts)
        trial = asyncio.run(
            try_page(self.settings, source, url, label=opts.label, level=opts.level)
        )
        self.log_warnings(trial.warnings)
        directory = opts.directory or self._create_default_directory()
        with open_output_directory(directory):
            files = save_trial(trial, directory)
        TrialReport(trial, shows_all=opts.all).print_report(files)
        self.exitcode = int("errorInfo" in trial.record)

    def _create_default_directory(self) -> Path:
        location = self.settings["LEGACY_STORE"]
        store_directory = Path(DEFAULT_LOCATION if "://" in location else location).expanduser()
        # The store's directory must be created with owner-only permissions too.
        with open_output_directory(store_directory):
            return store_directory / "try"
