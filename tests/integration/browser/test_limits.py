"""Pages that exceed a timeout or a size limit in the browser."""

import json
import random
from compression import zstd

from legacy_crawler.model.limits import MAX_PAGE_BYTES, MEGABYTE
from tests.integration.host_project import project
from tests.support.crawling import read_records

STALLED = {"delay": 100}
COMPRESSED = {"Content-Encoding": "zstd"}
ZSTD_BODY = zstd.compress(random.Random(1).randbytes(1000).hex().encode())


def test_scripts_and_requests_abandoned_at_resource_timeout_are_named_in_hints(site, crawl):
    fetch_script = "<script>fetch('/stalled?fetch')</script>"
    server = site(
        {
            "/blocking": "<link rel=stylesheet href=/stalled?css><script src=/stalled?js></script>",
            "/async": f"<script async src=/stalled?async></script>{fetch_script}",
            "/image": "<img src=/stalled?image>",
            "/scrolled": "<script>onscroll = () => { onscroll = null; fetch('/stalled?more') }"
            "</script><p style='height: 2000px'>",
            "/stalled": STALLED,
        }
    )
    urls = [server.build_url(path) for path in server.pages if path != "/stalled"]
    task = {"startUrls": urls, "resourceTimeout": 1500, "maxInfiniteScrollHeight": 1500}
    result = crawl(task)
    prefix = f"resourceTimeout: The page was read without {server.build_url('/stalled?')}"
    assert result.errors == {}
    hints = {path: record.get("hints") for path, record in result.by_path.items()}
    assert hints == {
        "/blocking": [f"{prefix}js"],
        "/async": [f"{prefix}async", f"{prefix}fetch"],
        "/image": None,
        "/scrolled": [f"{prefix}more"],
    }


def build_compressed_page(byte_count):
    """Concatenated frames form one body. The parser discards whitespace before the document."""
    body = zstd.compress(b" " * MEGABYTE) * (byte_count // MEGABYTE)
    return {"headers": COMPRESSED, "body": body + zstd.compress(b"<title>End</title>")}


def test_page_size_limit_applies_to_decompressed_document_and_frames(site, crawl):
    server = site(
        {
            "/endless": build_compressed_page(100 * MAX_PAGE_BYTES),
            "/frame": "<iframe src=/endless></iframe>",
            "/small-frame": "<title>Outer</title><iframe src=/below></iframe>",
            "/below": build_compressed_page(MEGABYTE),
        }
    )
    urls = [server.build_url(path) for path in server.pages]
    result = crawl({"startUrls": urls, "pageFunction": "() => document.title"})
    message = "The download is over the limit of 256 MB"
    assert result.errors == {"/endless": message, "/frame": message}
    assert (result.results["/below"], result.results["/small-frame"]) == ("End", "Outer")


def test_compressed_document_that_decodes_to_nothing_fails_unless_it_is_empty(site, crawl):
    bodies = {"/whole": ZSTD_BODY, "/half": ZSTD_BODY[:500], "/empty": zstd.compress(b"")}
    server = site({path: {"headers": COMPRESSED, "body": body} for path, body in bodies.items()})
    server.pages["/shadowed"] = "<script>var performance = null</script>Text"
    task = {"startUrls": [server.build_url(path) for path in server.pages], "maxPageRetryCount": 0}
    result = crawl(task | {"pageFunction": "() => document.body.textContent.length"})
    assert result.errors == {
        "/half": "The response's compressed body is truncated: it decodes to 0 bytes"
    }
    assert (result.results["/whole"], result.results["/empty"]) == (2000, 0)


def test_compressed_json_reaches_callback_unless_it_exceeds_size_limit(site, scrapy, tmp_path):
    headers = COMPRESSED | {"Content-Type": "application/json"}
    server = site(
        {
            "/": "<a href=/small></a><a href=/large></a><a href=/half></a>",
            "/half": {"headers": headers, "body": ZSTD_BODY[:500]},
            "/small": {"headers": headers, "body": zstd.compress('{"name": "é"}'.encode())},
            "/large": build_compressed_page(4 * MAX_PAGE_BYTES) | {"headers": headers},
        }
    )
    server.pages["/api"] = {"headers": {"Content-Type": "application/json"}, "body": "{}"}
    task = json.dumps({"startUrls": [server.build_url()], "randomWaitBetweenRequests": 0})
    env = {"SCRAPY_SETTINGS_MODULE": f"{project.__name__}.settings"}
    output = tmp_path / "out.jsonl"
    result = scrapy("crawl", "api", "-a", f"input={task}", "-O", output, env=env)
    assert {"name": "é", "type": "application/json"} in read_records(output)
    assert "/large: The download is over the limit of 64 MB" in result.log
    assert "/half: The response's compressed body is truncated" in result.log
