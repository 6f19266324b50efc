"""Measures `scrapy serve` on stored runs: the last page of results, and memory over a download.

python -m benchmarks.api [--sizes 100000 1000000] [--formats jsonl csv ...]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.export import fill_store
from legacy_crawler.feeds import EXPORTERS
from tests.integration.server.serving import Server, launch_chromium
from tests.support.commands import Scrapy

PAGE_SIZE = 50
ROUNDS = 10
SAMPLE_INTERVAL_SECONDS = 0.05


def measure_milliseconds(operation: Callable[[], object]) -> float:
    started = time.perf_counter()
    operation()
    return (time.perf_counter() - started) * 1000


def time_last_page_by_api(server: Server, record_count: int) -> list[float]:
    def fetch_last_page() -> None:
        offset = record_count - PAGE_SIZE
        path = f"/v2/datasets/last/items?simplified=1&offset={offset}&limit={PAGE_SIZE}"
        assert len(server.get(path).json) == PAGE_SIZE

    return [measure_milliseconds(fetch_last_page) for _ in range(ROUNDS)]


def time_last_page_in_console(server: Server, record_count: int) -> list[float]:
    """Measure the milliseconds from a click on Last until the table shows the last record."""
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(f"{server.origin}/?token={server.token}#/runs/last")

        def go_to_page(button: str, record_index: int) -> None:
            page.click(f".pagination button:text-is('{button}')")
            predicate = "text => document.querySelector('.results')?.textContent.includes(text)"
            page.wait_for_function(predicate, arg=f"/products/{record_index}?")

        durations_ms = []
        page.wait_for_selector(".results")
        for _ in range(ROUNDS):
            durations_ms.append(measure_milliseconds(lambda: go_to_page("Last", record_count - 1)))
            go_to_page("First", 0)
        return durations_ms


def measure_download(server: Server, format_name: str) -> tuple[float, ...]:
    """Return the download's seconds and MB, and the server's initial and peak RSS in MB."""
    process = psutil.Process(server.process.pid)
    initial_rss = peak_rss = process.memory_info().rss
    url = f"{server.origin}/v2/datasets/last/items?format={format_name}&token={server.token}"

    def count_response_bytes() -> int:
        with urlopen(url) as response:
            return sum(map(len, iter(lambda: response.read(2**20), b"")))

    started = time.perf_counter()
    # A tabular format is built before its first byte is sent, so sampling starts with the request.
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(count_response_bytes)
        while not wait([future], SAMPLE_INTERVAL_SECONDS).done:
            peak_rss = max(peak_rss, process.memory_info().rss)
    return time.perf_counter() - started, future.result() / 1e6, initial_rss / 1e6, peak_rss / 1e6


LAST_PAGE_BENCHMARKS = {"API": time_last_page_by_api, "Console": time_last_page_in_console}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=EXPORTERS, default=["json", "csv"])
    arguments = parser.parse_args()
    page_rows = ["| Records | Last page | Median ms | Slowest ms |", "|---|---|---|---|"]
    download_rows = [
        "| Records | Download | Seconds | MB | Server MB before | Server MB at peak |",
        "|---|---|---|---|---|---|",
    ]
    for record_count in arguments.sizes:
        with tempfile.TemporaryDirectory() as directory, Scrapy(Path(directory)) as scrapy:
            fill_store(scrapy.store, record_count)
            server = Server(scrapy)
            for client_name, measure in LAST_PAGE_BENCHMARKS.items():
                durations_ms = measure(server, record_count)
                cells = f"{median(durations_ms):.0f} | {max(durations_ms):.0f}"
                page_rows.append(f"| {record_count:,} | {client_name} | {cells} |")
            for format_name in arguments.formats:
                cells = " | ".join(
                    f"{value:,.0f}" for value in measure_download(server, format_name)
                )
                download_rows.append(f"| {record_count:,} | {format_name} | {cells} |")
    print(*page_rows, "", *download_rows, sep="\n")


if __name__ == "__main__":
    main()
