"""Runs `scrapy crawl legacy` on a task and reads the records that it wrote."""

import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.commands import COMMAND_TIMEOUT_SECONDS, CommandResult, Process, Scrapy

type Record = dict[str, Any]
type Task = dict[str, Any] | str | Path


def read_records(path: Path) -> list[Record]:
    """Return the records of a JSON Lines feed, or an empty list if `path` does not exist."""
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [json.loads(line.decode(), parse_constant=reject_constant) for line in lines]


def reject_constant(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def get_path(url: str) -> str:
    """Return the path, query and fragment of `url`."""
    return "/" + url.partition("://")[2].partition("/")[2]


@dataclass(frozen=True)
class CrawlResult(CommandResult):
    output: Path
    records: list[Record]

    @property
    def paths(self) -> list[str]:
        """Each record's path, in the order of the feed."""
        return [get_path(record["url"]) for record in self.records]

    @property
    def by_path(self) -> dict[str, Record]:
        assert len(set(self.paths)) == len(self.paths), f"duplicate paths: {self.paths}"
        return dict(zip(self.paths, self.records, strict=True))

    @property
    def results(self) -> dict[str, Any]:
        """What the page function returned, by path."""
        return {path: record.get("pageFunctionResult") for path, record in self.by_path.items()}

    @property
    def errors(self) -> dict[str, str]:
        """The `errorInfo` of the pages that have one, by path."""
        return {get_path(r["url"]): r["errorInfo"] for r in self.records if "errorInfo" in r}


@dataclass(frozen=True)
class RunningCrawl:
    process: Process
    output: Path

    def wait(self, timeout: float = COMMAND_TIMEOUT_SECONDS) -> CrawlResult:
        result = self.process.wait(timeout)
        return CrawlResult(**vars(result), output=self.output, records=read_records(self.output))


class Crawl:
    """A dict is saved as `task_file`, with `randomWaitBetweenRequests` defaulting to 0.

    A string or a path is passed to `-a input=` unchanged. Each crawl writes a feed of its own.
    """

    def __init__(self, scrapy: Scrapy) -> None:
        self._scrapy = scrapy
        self._output_numbers = itertools.count(1)
        self.task_file = scrapy.directory / "task.json"

    def __call__(self, task: Task, *args: str, env: Mapping[str, str] | None = None) -> CrawlResult:
        return self.start(task, *args, env=env).wait()

    def start(self, task: Task, *args: str, env: Mapping[str, str] | None = None) -> RunningCrawl:
        if isinstance(task, dict):
            task = self._save_task({"randomWaitBetweenRequests": 0} | task)
        output = self._scrapy.directory / f"out-{next(self._output_numbers)}.jsonl"
        command = ["crawl", "legacy", "-a", f"input={task}", "-O", output, *args]
        return RunningCrawl(self._scrapy.start(*command, env=env), output)

    def _save_task(self, task: dict[str, Any]) -> Path:
        # Replaced atomically, because a background crawl may be reading the previous task.
        temporary_file = self.task_file.with_suffix(".tmp")
        temporary_file.write_text(json.dumps(task, indent=2))
        return temporary_file.replace(self.task_file)
