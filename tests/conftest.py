"""Fixtures for end-to-end tests. The classes behind them are in tests/support/."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
lazy import trustme

lazy from tests.support.commands import Scrapy
lazy from tests.support.crawling import Crawl
lazy from tests.support.postgres import run_postgres
lazy from tests.support.s3 import Bucket, run_s3
lazy from tests.support.site import Page, Site

# Every crawl starts Playwright's driver, which otherwise compiles 7 MB of JavaScript each time.
os.environ.setdefault("NODE_COMPILE_CACHE", str(Path(__file__).parents[1] / ".node_cache"))


@pytest.fixture(scope="session")
def certificate_authority():
    """Signs the certificates of HTTPS sites. Nothing trusts it unless a test says so."""
    return trustme.CA()


@pytest.fixture
def site(certificate_authority):
    """`site({"/": "<h1>Hello</h1>"})` serves those pages until the test ends."""
    with ExitStack() as servers:

        def start_site(pages: dict[str, Page], host: str = "127.0.0.1", tls: bool = False) -> Site:
            return servers.enter_context(Site(pages, host, certificate_authority if tls else None))

        yield start_site


@pytest.fixture
def scrapy(tmp_path):
    """`scrapy("runs")` runs a command on this test's store."""
    with Scrapy(tmp_path, warm_start=True) as runner:
        yield runner


@pytest.fixture
def crawl(scrapy):
    """`crawl(task)` runs a task to completion; `crawl.start(task)` runs it in the background."""
    return Crawl(scrapy)


@pytest.fixture(scope="session")
def postgres():
    with run_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """The URL of an empty database."""
    return postgres.create_database()


@pytest.fixture(scope="session")
def s3_endpoint():
    with run_s3() as endpoint:
        yield endpoint


@pytest.fixture
def s3(s3_endpoint):
    """An empty bucket."""
    return Bucket(s3_endpoint)
