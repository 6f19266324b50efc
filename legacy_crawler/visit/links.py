"""Turns the links that a page reported into requests for the queue."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace
from typing import Any

from legacy_crawler.injected.events import FoundLink, Links
from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.outcome import Link, Outcome
from legacy_crawler.model.passwords import UrlPasswords
from legacy_crawler.model.request import Request, format_timestamp
from legacy_crawler.model.skip_reason import SkipReason

MAX_RULE_STATS = 1000


def count_links(found: Links) -> Counter[str]:
    stats = Counter({f"link:{reason}": count for reason, count in found.skip_counts.items()})
    stats["link:offered to the queue"] = len(found.links)
    stats["page:nofollow"] = found.nofollow
    stats.update(f"rule:{name}" for name in found.rules[:MAX_RULE_STATS])
    return +stats


def remove_known_links(found: Links, known_keys: Container[str], stats: Counter[str]) -> Links:
    """Most links are duplicates, which need no request. The store counts duplicate POSTs."""
    unknown_links = [
        link
        for link in found.links
        if link.method == "POST" or (link.unique_key or link.url) not in known_keys
    ]
    if duplicate_count := len(found.links) - len(unknown_links):
        stats[SkipReason.DUPLICATE.link_stats_key] += duplicate_count
    return found.model_copy(update={"links": unknown_links})


def build_links(
    source: Request | None, found: Links, affinity: dict[str, Any] | None, errors: list[str]
) -> list[Link]:
    """`source` is the request of the linking page. Invalid links are reported in `errors`."""
    referrer_id, depth = (source.id, source.depth + 1) if source else (None, 0)
    now = format_timestamp()
    passwords = source.url_passwords if source else UrlPasswords()
    links = []
    if source and found.next_click_index:
        links.append(Link(_build_resume_request(source, found, affinity)))
    for link in found.links:
        try:
            request = link.build_request(now, referrer_id, depth)
        except ValueError as error:
            errors.append(f"interceptRequestData for {link.url} {error}")
            continue
        if not is_web_url(request.url):
            continue
        if passwords.redact_text(request.url) != request.url:
            request.passwords += [(f"&{name}=", "&") for name in sorted(passwords.names)]
        if source and link.click_index:
            request = _build_page_state_request(request, source, link.click_index)
        if needs_affinity(link):
            request.affinity = affinity
        is_submission = request.method == "POST" or request.type == "FormSubmitted"
        links.append(Link(request, continues_login=is_submission or link.is_automatic))
    return links


def remove_deep_links(outcome: Outcome, max_depth: int) -> None:
    links = [link for link in outcome.links if link.request.depth <= max_depth]
    skipped_count = len(outcome.links) - len(links)
    outcome.stats += Counter({SkipReason.DEPTH_LIMIT.link_stats_key: skipped_count})
    outcome.links = links


def needs_affinity(link: FoundLink) -> bool:
    """A form's token and a page state are valid only for the identity that found them."""
    return bool(link.click_index) or (link.method == "POST" and link.type == "FormSubmitted")


def _build_resume_request(
    source: Request, found: Links, affinity: dict[str, Any] | None
) -> Request:
    """Return a request for the clicks on the source page that remain."""
    samples = source.click_samples if found.click_samples is None else found.click_samples
    return replace(
        source,
        next_click_index=found.next_click_index,
        retry_count=0,
        retry_times=[],
        affinity=affinity,
        click_samples=samples,
    )


def _build_page_state_request(request: Request, source: Request, click_index: int) -> Request:
    """To replay the click path, the page must be requested as it was the first time."""
    return replace(
        request,
        click_path=[*source.click_path, click_index],
        first_label=source.first_label if source.click_path else source.label,
        click_samples=source.click_samples,
        method=source.method,
        post_data=source.post_data,
        content_type=source.content_type,
        passwords=source.passwords,
    )
