"""Drives real request queues against a simulated site, on a simulated clock."""

import heapq
import itertools
from collections import Counter

from legacy_crawler.model.host_report import HostReport, ProbeResult
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.retry_policy import RetryPolicy
from legacy_crawler.store.leasing import SlotUsage
from tests.unit.store.factories import create_seeded_node

START_TIME = 1000
POLL_INTERVAL_SECONDS = 0.2
POLICY = RetryPolicy(3)


class Simulation:
    """`respond(url, seconds, open_count)` returns a status and a response time."""

    def __init__(self, run, respond, links, *, slot_count=8, node_count=1, **task_fields):
        self.seconds = 0
        self.requests = []
        """The time, URL and status of each."""
        self.notices = []
        self.failed_urls = []
        self.loaded_urls = []
        self._respond = respond
        self._slot_count = slot_count
        self._events = []
        self._sequence = itertools.count()
        run.database.get_time = lambda: START_TIME + self.seconds
        self._nodes = [
            create_seeded_node(run, *links, lease_seconds=1e6, **task_fields)
            for _ in range(node_count)
        ]

    def crawl(self):
        """Return the last `CommitResult`."""
        while True:
            assert self.seconds < 5000, "the run does not end"
            due = []
            while self._events and self._events[0][0] <= self.seconds:
                due.append(heapq.heappop(self._events))
            delays = [POLL_INTERVAL_SECONDS if self._events else 1]
            for node in self._nodes:
                result = self._step_node(node, [event[3:] for event in due if event[2] is node])
                delays.append(result.next_lease_delay_seconds or delays[0])
            if result.is_finished or result.is_outage_timed_out:
                return result
            delays += [self._events[0][0] - self.seconds] if self._events else []
            self.seconds += max(min(delays), 1e-6)

    def _step_node(self, node, finished):
        open_hosts = Counter(event[3].request.host for event in self._events if event[2] is node)
        usage = SlotUsage(self._slot_count, open_hosts)
        result = node.commit_and_lease(finished, self._slot_count - open_hosts.total(), usage)
        self.notices += result.notices
        for lease in result.leases:
            seconds, outcome = self._visit_page(lease)
            event = (self.seconds + seconds, next(self._sequence), node, lease, outcome)
            heapq.heappush(self._events, event)
        return result

    def _send_request(self, url):
        status, seconds = self._respond(url, self.seconds, len(self._events) + 1)
        self.requests.append((self.seconds, url, status))
        return HostReport(status, seconds, error=POLICY.find_status_error("GET", status, ""))

    def _probe_host(self, url):
        return ProbeResult.FAILED if self._send_request(url).error else ProbeResult.SUCCEEDED

    def _visit_page(self, lease):
        request, host = lease.request, lease.host
        if host.is_probe and host.probe_url:
            error = self._send_request(host.probe_url).error
            result = ProbeResult.FAILED if error else ProbeResult.SUCCEEDED
            report = HostReport(error=error, probe_result=result)
            return 0.01, Outcome(Disposition.RELEASED, host_report=report)
        report = self._send_request(request.url)
        report.is_retry = bool(request.retry_times)
        outcome = self._retry_page(lease, report) if report.error else Outcome()
        if outcome.disposition is Disposition.HANDLED:
            (self.failed_urls if report.error else self.loaded_urls).append(request.url)
        report.succeeded_url = None if report.error else request.url
        outcome.host_report = report
        return report.response_seconds, outcome

    def _retry_page(self, lease, report):
        host = lease.host
        outcome = POLICY.handle_load_error(
            lease.request, report.error, has_rate_limiter=host.has_rate_limiter
        )
        if outcome is None and host.probe_url:
            report.probe_result = self._probe_host(host.probe_url)
        is_host_at_fault = host.is_probe or report.probe_result is ProbeResult.FAILED
        return outcome or Outcome(Disposition.REQUEUED if is_host_at_fault else Disposition.HANDLED)


def make_token_bucket(rate, capacity):
    state = {"tokens": capacity, "seconds": 0}

    def respond(_, seconds, __):
        tokens = min(state["tokens"] + rate * (seconds - state["seconds"]), capacity)
        state.update(tokens=tokens - (tokens >= 1), seconds=seconds)
        return (200, 0.05) if tokens >= 1 else (503, 0.005)

    return respond


def make_fixed_window(limit, window_seconds):
    counts = Counter()

    def respond(_, seconds, __):
        counts[seconds // window_seconds] += 1
        return (200, 0.05) if counts[seconds // window_seconds] <= limit else (429, 0.005)

    return respond
