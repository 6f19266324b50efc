"""Completes a page's link decisions with what only the crawl knows: duplicates and robots.txt."""

from legacy_crawler.injected.events import LinkDecision
from legacy_crawler.model.passwords import find_parameter_names, redact_parameters
from legacy_crawler.model.skip_reason import Skip, SkipReason
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.robots import RobotsCache


async def finalize_link_decisions(
    decisions: list[LinkDecision], page_key: str, robots: RobotsCache, identity: Identity
) -> list[LinkDecision]:
    """Return one decision for each distinct link.

    A click reports most links twice, and a decision to follow takes precedence.
    """
    distinct: dict[tuple[str, str, str | None], LinkDecision] = {}
    followed_urls = {decision.url for decision in decisions if decision.followed}
    for decision in decisions:
        if decision.followed or decision.url not in followed_urls:
            key = decision.url, decision.method, decision.body_hash or decision.unique_key
            distinct.setdefault(key, decision)
    password_names = find_parameter_names(page_key, "StartUrl")
    seen_keys: set[str | None] = {redact_parameters(page_key, password_names)}
    for decision in (decision for decision in distinct.values() if decision.followed):
        if decision.unique_key in seen_keys:
            is_post = decision.method == "POST"
            decision.skip = Skip(SkipReason.DUPLICATE_POST if is_post else SkipReason.DUPLICATE)
        elif await robots.is_known_to_disallow(decision.url, identity):
            decision.skip = Skip(SkipReason.ROBOTS_TXT)
        seen_keys.add(decision.unique_key)
    return list(distinct.values())
