"""The facts about a page that can explain an empty or thin run, as stats."""

from collections import Counter
from enum import StrEnum
from http import HTTPStatus

from legacy_crawler.injected.events import LinkSurvey
from legacy_crawler.model.request import Page

SCRIPT_REQUEST_TYPES = ("xhr", "fetch")
RESOURCE_STATUS_KIND = "survey_resource_status"


class PageFact(StrEnum):
    """Stores hold these values as stats keys: never change one."""

    IS_SURVEYED = "survey:loaded"
    HAS_ANCHORS = "survey:anchors"
    HAS_CLICKABLES = "survey:clickables"
    HAS_SCRIPTS = "survey:scripts"
    HAS_PENDING_REQUESTS = "survey:pending_requests"
    SKIPS_LINKS = "survey:skips_links"
    HAS_BLOCKED_WRITE = "page:blocked_write"


def count_page_facts(page: Page, survey: LinkSurvey | None) -> Counter[str]:
    """The survey of an error page is ignored, since it says nothing about the task."""
    facts: dict[str, bool] = {PageFact.HAS_BLOCKED_WRITE: bool(find_blocked_write(page))}
    if survey and (page.response_status or 0) < HTTPStatus.BAD_REQUEST:
        facts |= {
            PageFact.IS_SURVEYED: True,
            PageFact.HAS_ANCHORS: survey.anchor_count > 0,
            PageFact.HAS_CLICKABLES: survey.clickable_count > 0,
            PageFact.HAS_SCRIPTS: survey.has_scripts,
            PageFact.HAS_PENDING_REQUESTS: survey.pending_request_count > 0,
            PageFact.SKIPS_LINKS: survey.skips_links,
        }
        if survey.resource_error_status:
            facts[f"{RESOURCE_STATUS_KIND}:{survey.resource_error_status}"] = True
    return Counter(str(fact) for fact, is_true in facts.items() if is_true)


def find_blocked_write(page: Page) -> str | None:
    """Return the URL of an XHR or fetch that `managedResources` blocked for its method."""
    return next(
        (
            resource["url"]
            for resource in page.extras.get("resources", ())
            if resource["blockedBy"] == "method" and resource["type"] in SCRIPT_REQUEST_TYPES
        ),
        None,
    )
