"""Checks where a page is redirected to, and recognises sign-in forms among those targets."""

from dataclasses import dataclass, field

from legacy_crawler.model import sign_in
from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.outcome import Failure
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.model.urls import redact_credentials
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.robots import DisallowedError, RobotsCache
from legacy_crawler.visit.visit import Visit

MAX_TRACKED_TARGETS = 10_000


@dataclass(frozen=True)
class RedirectChecker:
    rewriter: Rewriter
    robots: RobotsCache
    _url_ids_by_target: dict[str, set[str]] = field(default_factory=dict)

    async def check_redirect(self, identity: Identity, url: str) -> str:
        """Return the URL to load in place of `url`, or raise `LoadError`."""
        url, block = self.rewriter.rewrite_url(url)
        if block or not is_web_url(url):
            reason = "which a URL rewrite blocks" if block else "which is not an HTTP URL"
            message = f"The page redirects to {redact_credentials(url)}, {reason}"
            raise LoadError(message, is_permanent=True)
        if not (await self.robots.get_rules(url, identity)).allows_url(url):
            raise DisallowedError
        return url

    def record_password_page(self, visit: Visit, target: str, *, has_record: bool) -> None:
        """Mark a page before pipelines get it. The store marks those that this node cannot."""
        visit.outcome.password_page = target
        if len(self._url_ids_by_target) > MAX_TRACKED_TARGETS:
            del self._url_ids_by_target[next(iter(self._url_ids_by_target))]
        url_ids = self._url_ids_by_target.setdefault(target, set())
        if len(url_ids) < sign_in.MIN_REDIRECT_COUNT:
            url_ids.add(sign_in.compute_url_id(visit.request))
        if len(url_ids) == sign_in.MIN_REDIRECT_COUNT:
            visit.outcome.failure = Failure.SIGN_IN_FORM
            visit.outcome.stats[sign_in.SIGN_IN_STATS_KEY] += 1
            if has_record:
                visit.page.errors.insert(0, sign_in.SIGN_IN_ERROR)
