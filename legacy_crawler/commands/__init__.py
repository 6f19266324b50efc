"""One module for each command.

Scrapy imports all of them at every start, so their slow imports are lazy.
"""

import signal
import sys
from abc import ABC, abstractmethod
from argparse import Namespace

from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import arglist_to_dict

from legacy_crawler.model.errors import UserError
lazy from legacy_crawler.addon import apply_option_defaults
lazy from legacy_crawler.logs.records import install_log_redaction, sanitize_log_text


class UserErrorMixin(ABC):
    """Prints a `UserError` as a message, with exit status 1.

    Use as `class Command(UserErrorMixin, ScrapyCommand)`. It is not itself a ScrapyCommand, because
    Scrapy would then list it as one.
    """

    exitcode: int
    settings: Settings

    @abstractmethod
    def run_command(self, args: list[str], opts: Namespace) -> None:
        """Do what a Scrapy command does in `run`."""

    def run(self, args: list[str], opts: Namespace) -> None:
        apply_option_defaults(self.settings)
        install_log_redaction(self.settings, {})
        try:
            self.run_command(args, opts)
        except UserError as error:
            print(sanitize_log_text(str(error)), file=sys.stderr)
            self.exitcode = 1
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT


def parse_name_value_pairs(pairs: list[str]) -> dict[str, str]:
    """Parse the values of the `-a` options."""
    if not all("=" in pair for pair in pairs):
        raise UsageError("Invalid -a value, use -a NAME=VALUE", print_help=False)
    return arglist_to_dict(pairs)
