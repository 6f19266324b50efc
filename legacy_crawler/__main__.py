"""`legacy-crawler COMMAND`: this project's Scrapy commands, from any directory."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules

from scrapy.cmdline import execute

from legacy_crawler import commands

CRAWL_DESCRIPTION = "Run a task: crawl legacy -a input=TASK [-O FEED]"


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "legacy_crawler.settings")
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_format_usage())
    else:
        execute()


def _format_usage() -> str:
    """List only this project's commands. Scrapy's own list has a dozen for writing spiders."""
    lines = ["Usage: legacy-crawler COMMAND [options]", "", f"  {'crawl':<10}{CRAWL_DESCRIPTION}"]
    for module in iter_modules(commands.__path__):
        if command := getattr(import_module(f"{commands.__name__}.{module.name}"), "Command", None):
            lines.append(f"  {module.name:<10}{command().short_desc()}")
    return "\n".join([*lines, "", "legacy-crawler COMMAND -h lists a command's options."])


if __name__ == "__main__":
    main()
