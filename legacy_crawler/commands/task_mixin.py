"""Reads a task for `validate` and `try`, with the same `-a` arguments as in a crawl."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress

from scrapy.utils.log import configure_logging

from legacy_crawler.commands import UserErrorMixin, parse_name_value_pairs
from legacy_crawler.model.errors import InvalidTaskError
lazy from legacy_crawler.job.arguments import Arguments
lazy from legacy_crawler.job.task_source import TaskSource
lazy from legacy_crawler.logs.secrets import register_setting_secrets, register_task_secrets
lazy from legacy_crawler.model.parsing import build_task
lazy from legacy_crawler.profiles import apply_profiles

logger = logging.getLogger(__name__)


class TaskCommandMixin(UserErrorMixin):
    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)  # type: ignore[misc]
        parser.add_argument(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="FIELD=VALUE",
            help="override a field of the task, or choose a profile (may be repeated)",
        )

    def read_task(self, location: str, opts: Namespace) -> TaskSource:
        raw_arguments = parse_name_value_pairs(opts.arguments) | {"input": location}
        apply_profiles(self.settings, raw_arguments.get("profile", ""))
        register_setting_secrets(self.settings, raw_arguments)
        configure_logging(self.settings)
        arguments = Arguments.parse(raw_arguments)
        self.log_warnings(arguments.warnings)
        source = arguments.read_task(self.settings)
        # An invalid task is refused later, together with the errors in its functions.
        with suppress(InvalidTaskError):
            register_task_secrets(build_task(source.fields))
        return source

    def log_warnings(self, warnings: Iterable[object]) -> None:
        for warning in warnings:
            logger.warning("%s", warning)
