"""Kills a crawl and takes its site down at random times, and checks every record.

python -m benchmarks.kills [--pages 2000] [--kills 50] [--outages 10] [--outage-seconds 20]
                           [--seed 1] [--store postgresql://...]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.sites import Site, fetch_request_counts, serve_in_subprocess, start_outage
from legacy_crawler.store import Store

EXIT_TIMEOUT_SECONDS = 20
OUTAGE_STATUSES = (503, 0, 500, 429, 502)


@dataclass(frozen=True)
class Report:
    kill_count: int
    outage_request_count: int
    """The number of requests that met an outage."""
    lost_count: int
    duplicate_count: int
    incorrect_count: int
    refetched_count: int
    """The number of repeated page requests, caused by visits in progress at a kill."""
    orphan_count: int
    """The number of child processes that were still running after `EXIT_TIMEOUT_SECONDS`."""


def get_crawled_count(store: str, run_name: str) -> int:
    with Store(store) as opened_store:
        if run := opened_store.find_run(run_name):
            with closing(run):
                return run.get_info().crawled
    return 0


def kill_crawler(process: subprocess.Popen) -> list[psutil.Process]:
    """Send SIGKILL to `process` only. Return its descendants, which must detect that and exit."""
    children = []
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    return children


def count_surviving_processes(processes: list[psutil.Process]) -> int:
    def is_running(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + EXIT_TIMEOUT_SECONDS
    while (count := sum(map(is_running, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return count


def crawl_with_random_kills(
    page_count: int,
    max_kills: int,
    seed: int,
    directory: Path,
    store: str | None = None,
    *,
    outage_count: int = 0,
    outage_seconds: float = 0,
) -> Report:
    rng, site = random.Random(seed), Site("static", page_count, seed)
    store = store or str(directory / "storage")
    run_name, feed = f"kills-{time.time()}", directory / "out.jsonl"
    with serve_in_subprocess(site) as origin:
        command = [sys.executable, "-m", "legacy_crawler", "crawl", "legacy", "--nolog"]
        command += ["-a", f"input={origin}/task.json", "-a", f"run={run_name}", "-O", feed]
        env = os.environ | {"LEGACY_STORE": store}
        kill_count, orphans = 0, []
        # Some kills occur during start-up, the others shortly after a randomly chosen page.
        page_thresholds = sorted(rng.randrange(page_count * 19 // 20) for _ in range(max_kills))
        outage_indexes = rng.sample(range(max_kills), min(outage_count, max_kills))
        status_by_index = dict(zip(outage_indexes, cycle(OUTAGE_STATUSES)))
        for index, page_threshold in enumerate(page_thresholds):
            process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
            if rng.random() < 0.2 and index not in status_by_index:
                time.sleep(rng.uniform(0, 1.5))
            else:
                while (
                    process.poll() is None and get_crawled_count(store, run_name) <= page_threshold
                ):
                    time.sleep(0.03)
                time.sleep(rng.uniform(0, 0.03))
            if index in status_by_index:
                # The kill comes during the outage, or shortly after it.
                start_outage(origin, status_by_index[index], outage_seconds)
                time.sleep(rng.uniform(0, 1.2 * outage_seconds))
            kill_count += process.poll() is None
            orphans += kill_crawler(process)
        subprocess.run(command, env=env, check=False)
        request_counts = fetch_request_counts(origin)
    records = [json.loads(line) for line in feed.read_text().splitlines()]
    expected_results = {
        origin + path: expected for path, expected in site.build_expected_results().items()
    }
    counts = Counter(record["url"] for record in records)
    return Report(
        kill_count=kill_count,
        outage_request_count=request_counts.get("outage", 0),
        lost_count=len(expected_results.keys() - counts.keys()),
        duplicate_count=len(records) - len(counts),
        incorrect_count=sum(
            record["pageFunctionResult"] != expected_results[record["url"]] for record in records
        ),
        refetched_count=request_counts["p"] - page_count,
        orphan_count=count_surviving_processes(orphans),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--outages", type=int, default=10)
    parser.add_argument("--outage-seconds", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--store", help="a PostgreSQL URL; by default, SQLite")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        report = crawl_with_random_kills(
            args.pages,
            args.kills,
            args.seed,
            Path(directory),
            args.store,
            outage_count=args.outages,
            outage_seconds=args.outage_seconds,
        )
    print(report)
    return int(
        any(
            (report.lost_count, report.duplicate_count, report.incorrect_count, report.orphan_count)
        )
    )


if __name__ == "__main__":
    sys.exit(main())
