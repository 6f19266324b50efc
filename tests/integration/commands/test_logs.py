"""A crawl's log levels, and the redaction of secrets at each."""

import json
import socket
from contextlib import closing

import pytest

from legacy_crawler.store import Store
from tests.support.s3 import SECRET

ECHO = "function (c) { console.log(document.cookie, c.customData); throw document.cookie }"


@pytest.fixture
def closed_port():
    """A port that is bound but not listening, so it refuses connections."""
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield bound_socket.getsockname()[1]


def test_debug_log_contains_no_secret(scrapy, site, s3, postgres_url, closed_port):
    # The site is its own proxy, so it receives absolute URLs.
    proxy = site({})
    proxy.pages |= {"/": "<h1>Members</h1>", proxy.build_url("/"): "<h1>Members</h1>"}
    task = {
        "startUrls": [proxy.build_url("/").replace("//", "//ann:s3cr3t-page@")],
        "proxyConfiguration": {"proxyUrls": [proxy.origin.replace("//", "//ann:s3cr3t-proxy@")]},
        "cookies": [{"name": "session", "value": "s3cr3t-cookie", "domain": "127.0.0.1"}],
        "customHttpHeaders": {"Authorization": "Bearer s3cr3t-bearer"},
        "customData": "s3cr3t-apify s3cr3t-token s3cr3t-bearer s3cr3t-proxy s3cr3t-database s3cr3t-feed",
        "pageFunction": ECHO,
    }
    s3.write("task.json", json.dumps(task))
    store = postgres_url.replace("postgres@", "postgres:s3cr3t-database@")
    result = scrapy(
        *("crawl", "legacy", "-L", "DEBUG", "-a", f"input={s3.build_url('task.json')}"),
        *(
            "-O",
            s3.build_url("out.jsonl"),
            "-O",
            f"ftp://ann:s3cr3t-feed@127.0.0.1:{closed_port}/out.csv",
        ),
        *("-s", f"AWS_SECRET_ACCESS_KEY={SECRET}", "-s", "AWS_SESSION_TOKEN=s3cr3t-session"),
        *("-s", f"LEGACY_STORE={store}", "-s", "FTP_PASSWORD=s3cr3t"),
        *("-s", "AWS_ACCESS_KEY_ID=s3cr3t-key-id"),
        env=s3.env | {"APIFY_PROXY_PASSWORD": "s3cr3t-apify", "LEGACY_API_TOKEN": "s3cr3t-token"},
    )
    with Store(store) as opened, closing(opened.open_run("last")) as run:
        stored = "".join(text for _, text in run.iterate_log())

    assert s3.list_keys() == ["out.jsonl", "task.json"]
    for log in (result.log, stored):
        assert "Overridden settings" in log
        assert "session=<REDACTED>" in log
        assert "Could not write ftp://127.0.0.1" in log
        assert [line for line in log.splitlines() if "s3cr3t" in line or SECRET in line] == []


def test_verbose_log_enables_debug_level(crawl, site):
    task = {
        "startUrls": [site({"/": "hello"}).build_url()],
        "pageFunction": "function () { console.debug('debug message') }",
        "verboseLog": True,
    }
    log = crawl(task).log
    assert [
        text for text in ("Overridden settings", "debug message", "stats") if text not in log
    ] == []
