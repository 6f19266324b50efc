"""The steps of a visit: check robots.txt, load, run the page function, and find links."""

import logging
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus

from legacy_crawler.injected.events import Result
from legacy_crawler.injected.parameters import build_visit_parameters
from legacy_crawler.loaders.auto.groups import LoadStrategy, PageGroups
from legacy_crawler.loaders.auto.loaders import NeedsBrowserError
from legacy_crawler.loaders.base import LoadContext, Loader
from legacy_crawler.loaders.factory import LoaderFactory
from legacy_crawler.model.cookies import dump_cookies
from legacy_crawler.model.host_report import HostReport
from legacy_crawler.model.outcome import Disposition, Failure, Outcome
from legacy_crawler.model.request import format_timestamp
from legacy_crawler.model.sign_in import get_redirect_target
from legacy_crawler.model.skip_reason import SkipReason
from legacy_crawler.model.task import Task
from legacy_crawler.model.traps import TrapDetector
from legacy_crawler.net.descriptors import fail_on_exhaustion
from legacy_crawler.net.messages import HttpResponse
from legacy_crawler.net.robots import DisallowedError, RobotsCache
from legacy_crawler.visit import links, results
from legacy_crawler.visit.blocked_stats import BlockedRequestStats
from legacy_crawler.visit.failures import VISIT_ERRORS, FailureHandler
from legacy_crawler.visit.options import VisitOptions
from legacy_crawler.visit.page_events import LogHandler, handle_page_event
from legacy_crawler.visit.probes import HostProber
from legacy_crawler.visit.redirects import RedirectChecker
from legacy_crawler.visit.resource_errors import ResourceChecker
from legacy_crawler.visit.suspension import SuspensionMonitor
from legacy_crawler.visit.visit import Visit

logger = logging.getLogger(__name__)

# These get an error record if robots.txt disallows them. A link is only counted.
EXPLICIT_REQUEST_TYPES = ("StartUrl", "UserEnqueued", "FormSubmitted")
MAX_LINK_ERRORS = 10


@dataclass(frozen=True)
class VisitRunner:
    task: Task
    loaders: LoaderFactory
    robots: RobotsCache
    redirects: RedirectChecker
    groups: PageGroups | None
    """Only for automatic rendering."""
    failure_handler: FailureHandler
    resource_checker: ResourceChecker
    prober: HostProber
    suspension_monitor: SuspensionMonitor
    on_log: LogHandler
    default_headers: Mapping[str, str]
    lists_resources: bool
    blocked_stats: BlockedRequestStats = field(default_factory=BlockedRequestStats)
    trap_detector: TrapDetector = field(default_factory=TrapDetector)

    async def run(self, visit: Visit, options: VisitOptions) -> None:
        """End the visit. Only an error that concerns the whole run is raised."""
        if visit.has_ended:
            return
        visit.host_report.is_retry = bool(visit.request.retry_times)
        if self.lists_resources:
            visit.page.extras["resources"] = []
        async with visit.allow_cancellation():
            await self._try_page(visit, options)
            if options.supplied_response is None:
                await self.prober.assess_host(visit)
                visit.host_report.is_assessed = True
            else:
                visit.host_report = HostReport()

    async def _try_page(self, visit: Visit, options: VisitOptions) -> None:
        suspension_count, error = self.suspension_monitor.count_suspensions(), None
        try:
            await options.configure_identity(visit.identity_context, visit.request.url)
            proxy = visit.identity_context.identity.get_proxy(visit.request.url)
            visit.page.proxy = str(proxy) if proxy else None
            if visit.host.is_probe and visit.host.probe_url:
                await self.prober.probe_host(visit)
                visit.discard_results(Disposition.RELEASED)
            elif options.supplied_response is None:
                await self.prober.probe_before_last_try(visit)
                if not visit.has_ended:
                    await self._check_robots(visit)
            if not visit.has_ended:
                await self._process_page(visit, options)
        except VISIT_ERRORS as raised:
            error = raised
        was_suspended = self.suspension_monitor.count_suspensions() != suspension_count
        is_complete = not (error or visit.page.errors or visit.page.extras.get("hints"))
        # Timeouts have fired early, in the page too. Only a complete POST is not worth repeating.
        if was_suspended and not (is_complete and visit.request.method != "GET"):
            visit.discard_results(Disposition.REQUEUED)
            visit.host_report = HostReport()
        elif error:
            await self.failure_handler.handle_error(visit, error)
            # The traceback refers to this frame, and would keep the page in a reference cycle.
            error.__traceback__ = None

    async def _check_robots(self, visit: Visit) -> None:
        request, obeyed_seconds = visit.request, visit.crawl_delay_seconds
        rules = await self.robots.get_rules(request.url, visit.identity_context.identity)
        if not rules.allows_url(request.url):
            if request.type in EXPLICIT_REQUEST_TYPES:
                raise DisallowedError
            visit.mark_skipped(SkipReason.ROBOTS_TXT)
        elif obeyed_seconds is not None and rules.crawl_delay > obeyed_seconds:
            # The request queue applies the delay on all nodes, and leases the request again.
            visit.set_outcome(Outcome(Disposition.RELEASED, crawl_delay_seconds=rules.crawl_delay))

    async def _process_page(self, visit: Visit, options: VisitOptions) -> None:
        request, page = visit.request, visit.page
        # A supplied response says nothing about the other pages of its group.
        group = None
        if self.groups and options.supplied_response is None:
            group = self.groups.get_group(request)
            strategy = group.select_strategy(self.task, request)
        else:
            strategy = LoadStrategy.HTML if self.task.mode == "HTML" else LoadStrategy.BROWSER
        visit.is_rendered = strategy is not LoadStrategy.HTML
        context = self._build_load_context(visit, options)
        with (
            closing(self.loaders.create_loader(context, strategy, group)) as loader,
            fail_on_exhaustion(),
        ):
            try:
                await self._load_page(visit, loader)
                result = await self._run_page_function(visit, loader, options)
                self.resource_checker.check_resources(visit, result.failed_resources)
                password_page = get_redirect_target(page) if result.has_password_field else None
                if password_page and group and not visit.is_rendered:
                    raise NeedsBrowserError  # A provisional record could not be marked later.
                if options.inspect_tab and context.tab:
                    await options.inspect_tab(context.tab)
                await self._find_links(visit, loader)
                self.resource_checker.check_resources(visit, visit.links.failed_resources)
            finally:
                page.downloaded_bytes = context.identity.downloaded_bytes
                _report_response(visit.host_report, context.response)
        if group:
            group.record_group_result(visit.outcome, strategy)
        visit.response = context.response
        if context.response and context.response.is_html and result.html is not None:
            visit.response = context.response.replace_text(result.html)
        has_record = not result.skips_output or bool(page.errors or request.error_info)
        if password_page:
            self.redirects.record_password_page(visit, password_page, has_record=has_record)
        elif has_record and not page.errors:
            self._detect_trap(visit)
        # The store keeps this URL, and a probe requests it again.
        if request.method == "GET" and not request.url_passwords.names:
            visit.host_report.succeeded_url = request.url
        visit.outcome.stats["page:loaded"] += 1
        visit.mark_handled(has_record=has_record)

    def _detect_trap(self, visit: Visit) -> None:
        request, page = visit.request, visit.page
        # Start URLs are the user's own list.
        is_followed_link = request.depth and request.method == "GET"
        if not is_followed_link or (page.response_status or 0) >= HTTPStatus.BAD_REQUEST:
            return
        url = request.url_passwords.redact_text(request.url)
        if message := self.trap_detector.record_page(url, page.page_function_result):
            logger.warning("%s", message)
            visit.outcome.stats[f"trap:{message}"] += 1

    def _build_load_context(self, visit: Visit, options: VisitOptions) -> LoadContext:
        return LoadContext(
            visit.page,
            visit.identity_context,
            check_redirect=partial(self._check_redirect, visit),
            event_handler=partial(handle_page_event, visit, self.on_log),
            check_status=partial(self.failure_handler.check_status, visit),
            referrer=visit.referrer,
            headers={**self.default_headers, **options.document_headers},
            supplied_response=options.supplied_response,
            keeps_source=options.includes_html,
            resource_interval_seconds=self.resource_checker.get_resource_interval(visit),
        )

    async def _load_page(self, visit: Visit, loader: Loader) -> None:
        page, identity = visit.page, visit.identity_context.identity
        identity.reset_page_counters()
        identity.page_count += 1
        if not visit.is_rendered:
            await visit.identity_context.move_cookies_to_jar()
        page.loading_started_at = max(format_timestamp(), visit.request.requested_at)
        await loader.load()
        page.loading_finished_at = max(format_timestamp(), page.loading_started_at)
        page.downloaded_bytes = identity.downloaded_bytes

    async def _run_page_function(
        self, visit: Visit, loader: Loader, options: VisitOptions
    ) -> Result:
        parameters = build_visit_parameters(self.task, visit.request, visit.run_stats)
        if options.includes_html and visit.is_rendered:
            parameters["includesHtml"] = True
        result = await loader.run_page_function(parameters)
        results.record_result(visit.page, result)
        if result.error:
            visit.outcome.failure = Failure.PAGE_FUNCTION
        return result

    async def _find_links(self, visit: Visit, loader: Loader) -> None:
        found = visit.links = await loader.find_links()
        page, outcome, identity_context = visit.page, visit.outcome, visit.identity_context
        page.errors += found.errors[:MAX_LINK_ERRORS]
        affinity = None
        if found.next_click_index or any(map(links.needs_affinity, found.links)):
            cookies = await identity_context.get_cookies()
            affinity = identity_context.identity.build_affinity(cookies)
        if identity_context.identity.shares_cookies:
            outcome.cookies = dump_cookies(await identity_context.get_cookies())
        outcome.stats += links.count_links(found)
        outcome.stats += self.blocked_stats.count_groups(found.blocked_requests)
        unknown = links.remove_known_links(found, visit.known_keys, outcome.stats)
        outcome.links = links.build_links(visit.request, unknown, affinity, page.errors)

    async def _check_redirect(self, visit: Visit, url: str) -> str:
        visit.was_redirected = True
        return await self.redirects.check_redirect(visit.identity_context.identity, url)


def _report_response(report: HostReport, response: HttpResponse | None) -> None:
    if response and not response.location:
        report.status, report.response_seconds = response.status, response.response_seconds
