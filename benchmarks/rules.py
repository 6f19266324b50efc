#!/usr/bin/env python3
"""Time crawling rules against pseudo-URLs on the documentation site, and check every result.

Run it from the project's root with the project's environment active.
"""

import argparse
import runpy
import statistics
import sys
from pathlib import Path

from sites import Site

RUN = runpy.run_path(str(Path(__file__).with_name("run")))
BASELINE = "pseudo-URL"


def build_rules_fields(**level: str) -> dict:
    levels = [level | {"useForNextLevels": True}]
    return {"crawlPurls": [], "clickableElementsSelector": "", "crawlingRules": {"levels": levels}}


TASKS = {
    BASELINE: {},
    "URL pattern": build_rules_fields(followUrl="/library/*.html"),
    # The last page's "next" leaves the library reference.
    "next links": build_rules_fields(followText="next", skipUrl="/extending/"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="interleaved; medians are printed")
    rounds = parser.parse_args().rounds

    site = Site("docs", page_count=0, seed=0)
    measurements: dict[str, list] = {name: [] for name in TASKS}
    for _ in range(rounds):
        for name, fields in TASKS.items():
            options = argparse.Namespace(task_fields=fields, latency_ms=0, timeout=1800)
            measurements[name].append(RUN["measure_crawl"](RUN["DEFAULT_COMMAND"], site, options))
    seconds = {name: statistics.median(run.seconds for run in measurements[name]) for name in TASKS}
    for name, runs in measurements.items():
        print(
            f"{name:12} {seconds[name]:6.1f} s {seconds[name] / seconds[BASELINE]:5.2f}x"
            f"  {max(run.incorrect_count for run in runs)} of {runs[0].page_count} wrong or missing"
        )
    return int(any(run.incorrect_count for runs in measurements.values() for run in runs))


if __name__ == "__main__":
    sys.exit(main())
