"""The browser, its driver, the disk and the database fail during a crawl."""

import resource
import signal
from collections import Counter
from contextlib import suppress

import psutil
import psycopg
import pytest

from benchmarks.kills import count_surviving_processes
from tests.support.waiting import wait_until

GET_TITLE = "function () { return document.title; }"


def serve_numbered_pages(site, count, page=lambda request: "<title>Page</title>"):
    server = site({f"/{n}": page for n in range(count)})
    return server, {
        "startUrls": [server.build_url(path) for path in server.pages],
        "pageFunction": GET_TITLE,
    }


def signal_processes(processes, signal_number):
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(signal_number)


@pytest.mark.parametrize(
    ("process_marker", "signal_number"),
    [
        ("--type=renderer", signal.SIGKILL),
        ("--type=renderer", signal.SIGSTOP),
        ("--remote-debugging-pipe", signal.SIGKILL),
        ("--remote-debugging-pipe", signal.SIGSTOP),
        ("run-driver", signal.SIGKILL),
        ("run-driver", signal.SIGSTOP),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_crawl_recovers_from_killed_or_stopped_child_process(
    process_marker, signal_number, site, release_event, crawl, find_child_processes
):
    server, task = serve_numbered_pages(
        site, 6, lambda _: release_event.wait(100) and "<title>Page</title>"
    )
    running = crawl.start(task | {"pageLoadTimeout": 6000})
    wait_until(lambda: server.get_requests("/1"))
    targets = find_child_processes(running, process_marker)
    assert targets
    signal_processes(targets, signal_number)
    release_event.set()
    result = running.wait()
    assert result.status == 0
    assert result.results == dict.fromkeys(server.pages, "Page")
    assert count_surviving_processes(targets) == 0


def test_page_that_crashes_browser_consumes_only_its_own_retries(site, crawl, find_child_processes):
    def kill_browser(_):
        signal_processes(find_child_processes(running, "--remote-debugging-pipe"), signal.SIGKILL)
        return "<title>Crash</title>"

    server, task = serve_numbered_pages(
        site, 4, lambda _: {"body": "<title>Page</title>", "delay": 0.5}
    )
    server.pages["/1"] = kill_browser
    running = crawl.start(task | {"maxPageRetryCount": 0})
    result = running.wait()
    assert result.errors == {"/1": "The browser crashed or froze"}
    assert Counter(result.results.values()) == {"Page": 3, None: 1}


def test_full_disk_stops_run_and_run_resumes(site, release_event, crawl):
    server, task = serve_numbered_pages(site, 5, lambda _: release_event.wait(100) and "Page")
    task |= {"pageFunction": "() => 'x'.repeat(1e6)"}
    running = crawl.start(task, "-a", "run=r")
    wait_until(lambda: server.get_requests("/0"))
    psutil.Process(running.process.pid).rlimit(resource.RLIMIT_FSIZE, (2 * 2**20,) * 2)
    release_event.set()
    stopped_result = running.wait()
    assert stopped_result.status != 0
    assert "The store at" in stopped_result.log
    assert "Traceback" not in stopped_result.log
    assert sorted(crawl(task, "-a", "run=r").paths) == sorted(server.pages)


def test_lost_database_connection_stops_run_and_run_resumes(
    site, release_event, crawl, postgres, postgres_url, webhook_server
):
    server, task = serve_numbered_pages(site, 5, lambda _: release_event.wait(100) and "Page")
    task |= {"finishWebhookUrl": webhook_server.build_url("/hook"), "maxOutageSecs": 1}
    env, database = {"LEGACY_STORE": postgres_url}, postgres_url.rpartition("/")[2]
    running = crawl.start(task, "-a", "run=r", env=env)
    wait_until(lambda: server.get_requests("/0"))
    with psycopg.connect(postgres.build_url("postgres"), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [database]
        )
        release_event.set()
        stopped_result = running.wait()
        admin.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true")
    assert stopped_result.status != 0
    assert "The store at" in stopped_result.log
    assert "Traceback" not in stopped_result.log
    assert sorted(crawl(task, "-a", "run=r", env=env).paths) == sorted(server.pages)
    assert webhook_server.get_statuses() == ["FAILED", "SUCCEEDED"]


def test_cluster_with_killed_and_suspended_nodes_writes_each_record_once(
    site, release_event, crawl, postgres_url, webhook_server
):
    server, task = serve_numbered_pages(
        site, 40, lambda _: release_event.wait(100) and "<title>Page</title>"
    )
    task |= {"finishWebhookUrl": webhook_server.build_url("/hook"), "maxParallelRequests": 2}
    env = {"LEGACY_STORE": postgres_url, "LEGACY_LEASE_SECONDS": "4"}
    killed, suspended, healthy = (crawl.start(task, "-a", "run=r", env=env) for _ in range(3))

    def count_page_requests():
        return Counter(request.path for request in server.requests if request.path in server.pages)

    wait_until(lambda: count_page_requests().total() >= 6)
    killed.process.kill()
    suspended.process.send_signal(signal.SIGSTOP)
    server.pages["/39"] = lambda _: wait_until(lambda: is_resumed) and "<title>Page</title>"
    is_resumed = False
    release_event.set()
    # The third node has leased both nodes' requests. The suspended node still has its pages open.
    wait_until(lambda: sum(count > 1 for count in count_page_requests().values()) >= 4)
    suspended.process.send_signal(signal.SIGCONT)
    is_resumed = True
    for result in (suspended.wait(), healthy.wait()):
        assert result.status == 0
        assert result.results == dict.fromkeys(server.pages, "Page")
    assert webhook_server.get_statuses() == ["SUCCEEDED"]


def test_cookies_survive_browser_crash(site, crawl, find_child_processes):
    def crash_on_first_request(_):
        if len(server.get_requests("/crash")) == 1:
            signal_processes(
                find_child_processes(running, "--remote-debugging-pipe"), signal.SIGKILL
            )
        return "Page"

    server = site(
        {
            "/": {"headers": {"Set-Cookie": "user=1"}},
            "/crash": crash_on_first_request,
            "/after": "Page",
        }
    )
    task = {
        "startUrls": [server.build_url(path) for path in server.pages],
        "maxParallelRequests": 1,
    }
    running = crawl.start(task | {"cookiesPersistence": "PER_CRAWLER_RUN"})
    assert running.wait().errors == {}
    assert server.get_requests("/after")[0].cookies == {"user": "1"}
