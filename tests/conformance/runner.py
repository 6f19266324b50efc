"""Runs one conformance case. README.md describes the case files."""

import json
import tempfile
import tomllib
from pathlib import Path

from tests.conformance.checks import check_crawl
from tests.conformance.site import CaseSite, Table
from tests.support.commands import Scrapy
from tests.support.crawling import Crawl

CASES_DIRECTORY = Path(__file__).with_name("cases")
CASE_NAMES = sorted(path.stem for path in CASES_DIRECTORY.glob("*.toml"))
# The default is one second per page. The cases that test the delay set it themselves.
DEFAULT_FIELDS = {"randomWaitBetweenRequests": 0}


def load_case(name: str) -> Table:
    return tomllib.loads((CASES_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))


def run_case(name: str, extra_fields: Table) -> list[str]:
    """Crawl the case's task with `extra_fields` added, and return the failure messages."""
    case = load_case(name)
    expected = json.loads((CASES_DIRECTORY / f"{name}.json").read_bytes())
    fields = DEFAULT_FIELDS | case["task"] | extra_fields
    task = json.dumps(fields, indent=2, ensure_ascii=False)
    with (
        CaseSite(case) as site,
        tempfile.TemporaryDirectory(prefix="conformance-") as directory,
        Scrapy(Path(directory), warm_start=True) as scrapy,
    ):
        crawl = Crawl(scrapy)
        crawl.task_file.write_text(
            site.expand_placeholders(task).replace('"{{null}}"', "null"), encoding="utf-8"
        )
        result = crawl(crawl.task_file)
    return list(check_crawl(case, expected, result, site))
