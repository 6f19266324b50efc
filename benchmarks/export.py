"""Measures `scrapy export` on stored runs: throughput, start-up included, and peak memory.

python -m benchmarks.export [--sizes 100000 1000000] [--cases jsonl csv ...]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

# A child's peak memory starts at its parent's, so only the worker process may load these.
lazy from legacy_crawler.model.request import Page, Request, format_timestamp
lazy from legacy_crawler.store import Store
lazy from tests.support.stored_runs import create_stored_run

CHECKOUT = Path(__file__).parents[1]
CASES = {
    "jsonl": ["-a", "simplified=1"],
    "csv": [],
    "json": [],
    "xml": ["-a", "simplified=1"],
    "rss": ["-a", "simplified=1"],
    "html": [],
    "xlsx": [],
}
"""Each format's options. All are simplified but json, which is the full records."""
WORDS = 'oak steel lamp chair café 15" table, soft <b>new</b> čajník 照明 & large red set'.split()
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "private, max-age=0, must-revalidate",
    "Content-Encoding": "br",
    "Date": "Tue, 02 Apr 2024 21:27:33 GMT",
    "Server": "nginx",
    "Strict-Transport-Security": "max-age=31536000; includeSubDomains",
    "Vary": "Accept-Encoding",
}


class ResourceUsage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def generate_product_records(count: int) -> Iterator[dict[str, Any]]:
    """Yield `count` product records with nested results. Every 50th is a failed page."""
    rng, now = random.Random(0), format_timestamp()
    for number in range(count):
        url = f"https://shop.example.com/products/{number}?colour={rng.choice(WORDS[:4])}"
        request = Request(url, url, "FoundLink", now, "DETAIL", depth=2, referrer_id="x" * 15)
        page = Page(request, None, url, now, now, 200, HEADERS, None, now, now)
        if number % 50 == 49:
            page.errors.append("The page did not load within 60 seconds.")
        else:
            page.page_function_result = {
                "title": " ".join(rng.choices(WORDS, k=5)),
                "sku": f"SKU-{number:08}",
                "price": {"amount": rng.randrange(100, 99999) / 100, "currency": "EUR"},
                "inStock": rng.random() < 0.8,
                "reviews": rng.randrange(500),
                "tags": rng.choices(WORDS, k=rng.randrange(5)),
                "description": " ".join(rng.choices(WORDS, k=40)),
            }
        yield page.build_record()


def fill_store(location: Path, count: int) -> None:
    with Store(str(location)) as store:
        create_stored_run(store, generate_product_records(count)).close()


def measure_export(store: Path, output: Path, options: list[str]) -> ResourceUsage:
    command = [sys.executable, "-m", "scrapy", "export", "last", "-O", str(output), *options]
    started = time.perf_counter()
    env = os.environ | {"LEGACY_STORE": str(store)}
    with subprocess.Popen(command, cwd=CHECKOUT, env=env, stderr=subprocess.PIPE) as process:
        assert process.stderr
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The export failed:\n{messages}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return ResourceUsage(
        time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--cases", nargs="+", choices=CASES, default=["jsonl", "csv"])
    arguments = parser.parse_args()
    print("| Records | Format | Records a second | Per CPU second | Peak MB | File MB |")
    print("|---|---|---|---|---|---|")
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as directory:
            store = Path(directory, "storage")
            with ProcessPoolExecutor(1) as executor:
                executor.submit(fill_store, store, size).result()
            for case in arguments.cases:
                output = Path(directory, f"results.{case}")
                seconds, cpu_seconds, peak_mb = measure_export(store, output, CASES[case])
                values = (size / seconds, size / cpu_seconds, peak_mb, output.stat().st_size / 1e6)
                cells = " | ".join(f"{value:,.0f}" for value in values)
                print(f"| {size:,} | {case} | {cells} |", flush=True)
                output.unlink()


if __name__ == "__main__":
    main()
