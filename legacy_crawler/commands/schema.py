"""`schema`: write the files that let an editor complete tasks and their functions."""

from argparse import Namespace
from importlib.resources import files
from pathlib import Path

import orjson
from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from legacy_crawler.commands import UserErrorMixin
lazy from legacy_crawler.editor.task_schema import build_task_schema
lazy from legacy_crawler.reporting.directories import open_output_directory

SCHEMA_FILE_NAME = "task.schema.json"
DECLARATIONS_FILE_NAME = "legacy-crawler.d.ts"


class Command(UserErrorMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "[DIRECTORY]"

    def short_desc(self) -> str:
        return "Write a JSON Schema for tasks, and TypeScript declarations for their functions"

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if len(args) > 1:
            raise UsageError("Name one directory, or none for the current one.")
        directory = Path(*args)
        contents = {
            SCHEMA_FILE_NAME: orjson.dumps(build_task_schema(), option=orjson.OPT_INDENT_2) + b"\n",
            DECLARATIONS_FILE_NAME: files("legacy_crawler.editor")
            .joinpath(DECLARATIONS_FILE_NAME)
            .read_bytes(),
        }
        with open_output_directory(directory):
            for name, content in contents.items():
                (directory / name).write_bytes(content)
        print(f'Wrote {directory / SCHEMA_FILE_NAME}. In a task: "$schema": "./{SCHEMA_FILE_NAME}"')
        print(
            f"Wrote {directory / DECLARATIONS_FILE_NAME}. Above a page function:\n"
            f'  /// <reference path="./{DECLARATIONS_FILE_NAME}" />\n'
            "  /** @param {LegacyCrawler.PageContext} context */"
        )
