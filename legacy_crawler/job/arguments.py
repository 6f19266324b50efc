"""Parses the spider's arguments into run options, task overrides and view options."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self

from scrapy.settings import BaseSettings

from legacy_crawler.feeds import VIEW_OPTIONS
from legacy_crawler.job.task_source import TaskSource, read_task
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.parsing import suggest_name
from legacy_crawler.model.task import FIELD_NAMES

RUN_ARGUMENTS = ("input", "run", "runTimeout", "task", "output", "profile")


@dataclass(frozen=True)
class Arguments:
    input: str
    run_name: str | None
    run_timeout: float | None
    task_id: str | None
    profile: str
    outputs: list[str]
    overrides: dict[str, Any]
    view: dict[str, str]
    warnings: list[str]
    """One warning for each unknown argument."""

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], spider_attributes: Container[str] = ()) -> Self:
        if not arguments.get("input"):
            raise UserError("Name the task to run: -a input=task.json")
        known_names = (*RUN_ARGUMENTS, *FIELD_NAMES, *VIEW_OPTIONS)
        return cls(
            input=str(arguments["input"]),
            run_name=_parse_run_name(str(arguments.get("run") or "")),
            run_timeout=_parse_run_timeout(arguments.get("runTimeout")),
            task_id=arguments.get("task") or None,
            profile=arguments.get("profile") or "",
            outputs=[arguments["output"]] if arguments.get("output") else [],
            overrides={name: value for name, value in arguments.items() if name in FIELD_NAMES},
            view={name: value for name, value in arguments.items() if name in VIEW_OPTIONS},
            warnings=[
                f"The argument {name} is not one of the crawler's{suggest_name(name, known_names)}"
                for name in arguments
                # Scrapyd adds _job and _version.
                if name not in known_names
                and name not in spider_attributes
                and not name.startswith("_")
            ],
        )

    def read_task(self, settings: BaseSettings) -> TaskSource:
        source = read_task(self.input, settings, self.overrides)
        return replace(source, task_id=self.task_id or source.task_id)


def _parse_run_name(text: str) -> str | None:
    name = text.strip().replace("%(date)s", datetime.now(UTC).date().isoformat())
    if name == "last":
        raise UserError("A run cannot be named `last`, which stands for the latest run.")
    return name or None


def _parse_run_timeout(value: object) -> float | None:
    if value in (None, ""):
        return None
    try:
        if (seconds := float(str(value))) >= 0:
            return seconds or None
    except ValueError:
        pass
    raise UserError(f"runTimeout should be a number of seconds, not {value!r}.")
