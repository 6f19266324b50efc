"""Builds requests, outcomes and nodes for the store's tests."""

from collections import Counter

from sqlalchemy import select

from legacy_crawler.model.host_throttle import HostThrottle
from legacy_crawler.model.outcome import Link, Outcome
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Request
from legacy_crawler.store.request_queue import RequestQueue


def make_link(name, host="a", *, continues_login=False, **request_fields):
    url = f"http://{host}/{name}"
    return Link(Request(url, url, "LinkClicked", "", **request_fields), continues_login)


def create_seeded_node(run, *start_links, lease_seconds=30, throttle_options=None, **task_fields):
    """Each of `start_links` is a `Link`, or the name for one."""
    task = build_task({"startUrls": ["http://a/"], "randomWaitBetweenRequests": 0, **task_fields})
    node = RequestQueue(run, task, lease_seconds, HostThrottle(task, **(throttle_options or {})))
    node.join_run()
    links = [link if isinstance(link, Link) else make_link(link) for link in start_links]
    node.enqueue_start_urls(links, Counter())
    return node


def acquire_leases(node, max_count=9, finished=()):
    return node.commit_and_lease(finished, max_count).leases


def get_lease_names(leases):
    return [lease.request.url.rpartition("/")[2] for lease in leases]


def make_completed_lease(lease, *links, record_count=1, **outcome_fields):
    """The records of the page `a` are `a0`, `a1` and so on."""
    [name] = get_lease_names([lease])
    records = [f"{name}{index}".encode() for index in range(record_count)]
    return lease, Outcome(records=records, links=list(links), **outcome_fields)


def read_table(run, table):
    return run.fetch_rows(select(table).filter_by(run=run.number).order_by(*table.primary_key))
