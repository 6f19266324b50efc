"""`validate`: check a task without crawling."""

import asyncio
from argparse import Namespace

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from legacy_crawler.commands.task_mixin import TaskCommandMixin
lazy from legacy_crawler.job.trial import validate_task_source


class Command(TaskCommandMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "TASK [-a FIELD=VALUE]"

    def short_desc(self) -> str:
        return "Check a task, with its functions and selectors, without crawling"

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise UsageError("Name one task: a path, a URL or inline JSON.")
        source = self.read_task(args[0], opts)
        self.log_warnings(
            asyncio.run(validate_task_source(self.settings, source, needs_task_id=True))
        )
        print("The task is valid.")
