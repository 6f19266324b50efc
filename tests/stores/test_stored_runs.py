"""A store of each released format opens whole and resumes, on SQLite and PostgreSQL."""

import json
from collections import Counter

import pytest

from legacy_crawler.store import Store
from legacy_crawler.store.migrations import FORMAT_VERSION
from tests.stores.dumps import FORMAT_DIRECTORIES, describe_store
from tests.stores.scenarios import ORIGIN, PRODUCT_COUNT, TASKS, serve_site

# Each page's heading and referrer. The page function throws on /broken, which has no result.
EXPECTED_RESULTS = {
    "interrupted": [
        None,
        ("Catalog", None),
        ("Throttled", f"{ORIGIN}/catalog"),
        ("Form", f"{ORIGIN}/catalog"),
        ("Order size=L for 42", f"{ORIGIN}/form"),
        ("Reviews 1", f"{ORIGIN}/catalog"),
        ("Reviews 2", f"{ORIGIN}/reviews"),
        ("Reviews 3", f"{ORIGIN}/reviews"),
        ("Product 0 – café", f"{ORIGIN}/catalog"),
    ],
    "provisional": [
        ("Products", None),
        *((f"Product {n} – café", f"{ORIGIN}/products") for n in range(PRODUCT_COUNT)),
    ],
}


def test_every_previous_format_has_a_fixture():
    names = {directory.name for directory in FORMAT_DIRECTORIES}
    assert names >= {"format_1", *(f"format_{version}" for version in range(1, FORMAT_VERSION))}


def test_store_opens_with_all_its_contents(location, expected):
    with Store(location) as store:
        assert describe_store(store) == expected


@pytest.mark.parametrize("name", EXPECTED_RESULTS)
def test_killed_run_resumes_to_each_record_once(location, expected, crawl, name):
    with serve_site() as (_, proxy_fields):
        task = TASKS[name] | proxy_fields
        resumed = crawl(task, "-a", f"run={name}", env={"LEGACY_STORE": location})
    assert resumed.status == 0, resumed.log
    stored_records = [json.loads(record) for record in expected["runs"][name]["records"]]
    assert resumed.records[: len(stored_records)] == stored_records
    results = [record["pageFunctionResult"] for record in resumed.records]
    pairs = [result and (result["heading"], result["referrer"]) for result in results]
    assert Counter(pairs) == Counter(EXPECTED_RESULTS[name])
