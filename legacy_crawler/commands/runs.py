"""`runs`: list the stored runs, or delete one."""

import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime, timedelta
from time import time

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

from legacy_crawler.commands import UserErrorMixin
lazy from legacy_crawler.feeds.recovery import get_program_name
lazy from legacy_crawler.runner.stored_run import StoreNotFoundError, open_existing_store
lazy from legacy_crawler.store import RunInfo

STATUS_STYLES = {"SUCCEEDED": "green", "RUNNING": "cyan", "READY": "cyan", "FAILED": "red"}


class Command(UserErrorMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "[--delete RUN]"

    def short_desc(self) -> str:
        return "List the stored runs, newest first, or delete one"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--delete", metavar="RUN", help="delete a run: an id, a name or `last`")

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if args:
            raise UsageError(f"Unexpected argument: {args[0]}")
        if opts.delete is None:
            self._list_runs()
            return
        with open_existing_store(self.settings["LEGACY_STORE"]) as store:
            info = store.delete_run(opts.delete)
        print(f"Deleted run {info.name or info.id}. Records removed: {info.records:,}.")

    def _list_runs(self) -> None:
        try:
            with open_existing_store(self.settings["LEGACY_STORE"]) as store:
                runs = store.list_runs()
        except StoreNotFoundError as error:
            print(error)
            runs = []
        if runs:
            _print_table(runs)
        else:
            print(
                f"No runs yet. Start one with: {get_program_name()} crawl legacy -a input=task.json"
            )


def _print_table(runs: list[RunInfo]) -> None:
    table = Table(box=None, pad_edge=False)
    rows = [_format_cells(run) for run in runs]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    for heading in headings:
        is_text = heading in ("Run", "Name", "Status", "Started")
        table.add_column(heading, justify="left" if is_text else "right", no_wrap=True)
    for run, row in zip(runs, rows, strict=True):
        styles = {"Status": STATUS_STYLES.get(run.status, "yellow")}
        table.add_row(*(Text(row[heading], styles.get(heading, "")) for heading in headings))
    # Users copy the ids, so a narrow terminal must not truncate them.
    console = Console(width=sys.maxsize)
    console.print(table)


def _format_cells(run: RunInfo) -> dict[str, str]:
    """Return the cells by heading. A column that is empty for every run is not printed."""
    end_time = time() if run.status == "RUNNING" else run.finished_at
    return {
        "Run": run.id,
        "Name": run.name or "",
        "Status": run.status,
        "Started": f"{datetime.fromtimestamp(run.started_at).astimezone():%Y-%m-%d %H:%M}",
        "Time": str(timedelta(seconds=max(round(end_time - run.started_at), 0)))
        if end_time
        else "",
        "Crawled": f"{run.crawled:,}",
        "Records": f"{run.records:,}",
        "Failed": f"{run.failed:,}",
        "Queued": f"{run.queued:,}",
        "To render": f"{run.waiting_to_render:,}" if run.waiting_to_render else "",
    }
