"""The report of `try`. Page content is wrapped in `Text`, so Rich does not parse it as markup."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from rich.console import Console
from rich.highlighter import JSONHighlighter
from rich.text import Text

from legacy_crawler.injected.events import LinkDecision
from legacy_crawler.job.trial import Trial
from legacy_crawler.logs.records import escape_control_characters, sanitize_log_text
from legacy_crawler.reporting.diagnosis import list_trial_findings
from legacy_crawler.reporting.formatting import format_count, format_single_line
from legacy_crawler.reporting.snapshots import save_snapshot
from legacy_crawler.reporting.stats import BLOCKED_HEADING

MAX_RECORD_LINES = 60
MAX_CONSOLE_LINES = 40
MAX_LINKS_PER_REASON = 10
MAX_LINE_WIDTH = 300
CONSOLE_STYLES = {"warn": "yellow", "error": "red"}
# record.json and --all have the remaining fields.
DEFAULT_RECORD_FIELDS = (
    *("url", "loadedUrl", "label", "postData", "responseStatus", "loadErrorCode", "hints"),
    *("interceptRequestData", "pageFunctionResult"),
)


def save_trial(trial: Trial, directory: Path) -> list[tuple[str, Path]]:
    """Replace the previous trial's files, and return the label and path of each new one."""
    record, screenshot = directory / "record.json", directory / "screenshot.png"
    for stale_path in (screenshot, *directory.glob("snapshot-[0-9][0-9][0-9]-*")):
        stale_path.unlink(missing_ok=True)
    record.write_text(_format_json(trial.record) + "\n", "utf-8")
    files = [("Full record", record)]
    if trial.screenshot:
        screenshot.write_bytes(trial.screenshot)
        files.append(("Screenshot", screenshot))
    for number, snapshot in enumerate(trial.snapshots, 1):
        files += [("Snapshot", path) for path in save_snapshot(snapshot, number, directory)]
    return files


class TrialReport:
    def __init__(self, trial: Trial, *, shows_all: bool) -> None:
        self._trial = trial
        self._shows_all = shows_all

    def print_report(self, files: list[tuple[str, Path]]) -> None:
        """Print the record after the links, so that a long link list does not scroll it away."""
        file_lines = (Text(escape_control_characters(f"{kind:<12} {path}")) for kind, path in files)
        sections = [
            self._format_links(),
            self._format_blocked_requests(),
            self._format_console(),
            self._format_record(),
            self._format_error(),
            self._format_findings(),
            file_lines,
        ]
        blocks = [Text("\n").join(lines) for lines in map(list, sections) if lines]
        Console(soft_wrap=True).print(Text("\n\n").join(blocks))

    def _format_links(self) -> Iterator[Text]:
        link_decisions = self._trial.link_decisions
        followed_count = sum(decision.followed for decision in link_decisions)
        yield Text(
            f"{format_count(len(link_decisions), 'link')}, {followed_count:,} to follow", "bold"
        )
        groups: dict[tuple[bool, str], list[Text]] = defaultdict(list)
        for decision in sorted(link_decisions, key=lambda decision: not decision.followed):
            groups[decision.followed, decision.reason].append(_format_link(decision))
        for (is_followed, reason), links in groups.items():
            outcome, style = ("Followed", "green") if is_followed else ("Not followed", "yellow")
            yield Text(
                escape_control_characters(
                    f"  {outcome} ({len(links):,}): {format_single_line(reason)}"
                ),
                style,
            )
            yield from self._truncate_lines(links, MAX_LINKS_PER_REASON, indent="    ")

    def _format_blocked_requests(self) -> Iterator[Text]:
        requests = sorted(self._trial.blocked_requests, key=lambda request: bool(request.link_url))
        lines = [
            Text.assemble(
                sanitize_log_text(
                    f"  {format_single_line(f'{request.method} {request.url}', 2000)}"
                ),
                ("  the link's own URL" if request.link_url else "", "dim"),
            )
            for request in requests
        ]
        if lines:
            yield Text(BLOCKED_HEADING, "bold")
            yield from self._truncate_lines(lines, MAX_LINKS_PER_REASON)

    def _format_console(self) -> Iterator[Text]:
        lines = [
            Text(f"  {line}", CONSOLE_STYLES.get(entry.level, ""))
            for entry in self._trial.console
            for line in sanitize_log_text(entry.text).split("\n")
        ]
        if lines:
            yield Text("Console", "bold")
            yield from self._truncate_lines(lines, MAX_CONSOLE_LINES)

    def _format_record(self) -> Iterator[Text]:
        record = self._trial.record
        if not self._shows_all:
            fields = [name for name in DEFAULT_RECORD_FIELDS if record.get(name) is not None]
            record = {name: record[name] for name in (*fields, "pageFunctionResult")}
            if record.get("loadedUrl") == record["url"]:
                del record["loadedUrl"]
        suffix = "" if self._trial.is_written else " (skipped: a crawl would not write it)"
        yield Text.assemble(("Record", "bold"), (suffix, "yellow"))
        lines = [
            Text(f"  {line}")
            for line in escape_control_characters(_format_json(record)).split("\n")
        ]
        yield from map(JSONHighlighter(), self._truncate_lines(lines, MAX_RECORD_LINES))

    def _format_error(self) -> Iterator[Text]:
        if error := self._trial.record.get("errorInfo"):
            yield Text("Error", "bold red")
            yield from (Text(f"  {line}", "red") for line in sanitize_log_text(error).split("\n"))

    def _format_findings(self) -> Iterator[Text]:
        if findings := list_trial_findings(self._trial):
            yield Text("Diagnosis", "bold yellow")
            yield from (Text(f"  {line}") for line in "\n".join(findings).split("\n"))

    def _truncate_lines(
        self, lines: list[Text], max_lines: int, indent: str = "  "
    ) -> Iterator[Text]:
        if self._shows_all:
            yield from lines
            return
        for line in islice(lines, max_lines):
            line.truncate(MAX_LINE_WIDTH, overflow="ellipsis")
            yield line
        if len(lines) > max_lines:
            yield Text(f"{indent}... and {len(lines) - max_lines:,} more; --all shows them", "dim")


def _format_link(decision: LinkDecision) -> Text:
    method = "" if decision.method == "GET" else f"{decision.method} "
    label = f"  {format_single_line(decision.label)}" if decision.label else ""
    link_text = f'  "{format_single_line(decision.text, 40)}"' if decision.text else ""
    return Text.assemble(
        sanitize_log_text(f"    {format_single_line(method + decision.url, 2000)}"),
        (escape_control_characters(label), "cyan"),
        (escape_control_characters(link_text), "dim"),
    )


def _format_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()
