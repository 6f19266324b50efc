"""`serve`: the HTTP API and the web console."""

from argparse import ArgumentParser, Namespace

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from legacy_crawler.commands import UserErrorMixin
lazy from legacy_crawler.server.server import run_server


class Command(UserErrorMixin, ScrapyCommand):
    requires_crawler_process = False
    settings: Settings

    def syntax(self) -> str:
        return "[--host HOST] [--port PORT] [--max-runs N]"

    def short_desc(self) -> str:
        return "Serve the HTTP API and the web console"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument(
            "--port", type=int, default=8080, help="0 selects a free port (default: %(default)s)"
        )
        parser.add_argument(
            "--max-runs",
            type=int,
            default=2,
            metavar="N",
            help="maximum concurrent runs; the others are queued (default: %(default)s)",
        )

    def run_command(self, args: list[str], opts: Namespace) -> None:
        if args:
            raise UsageError(f"Unexpected argument: {args[0]}", print_help=False)
        if opts.max_runs < 1:
            raise UsageError("--max-runs should be 1 or more", print_help=False)
        run_server(self.settings, opts.host, opts.port, opts.max_runs)
