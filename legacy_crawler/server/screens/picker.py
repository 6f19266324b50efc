"""The element picker's routes, which query a sample page."""

from dataclasses import replace

from pydantic import BaseModel, NonNegativeInt
from starlette.responses import Response

from legacy_crawler.model.fields import WebUrl
from legacy_crawler.model.rules import Level
from legacy_crawler.server.api.envelopes import build_data_response
from legacy_crawler.server.context import RequestContext
from legacy_crawler.server.samples import Sample
from legacy_crawler.server.screens.drafts import Draft, DraftPage

# The picker needs the rendered page before any user code has run, and without retries.
PICKER_OVERRIDES = {
    "pageFunction": None,
    "workers": None,
    "rendering": "BROWSER",
    "maxPageRetryCount": 0,
}


class SamplePage(DraftPage):
    url: WebUrl


class ElementReference(BaseModel):
    element: NonNegativeInt
    """An index into the sample's list of elements."""


class PositionToggle(ElementReference):
    rules: Level


async def open_sample(context: RequestContext) -> Response:
    page = context.parse_body(SamplePage)
    page.input |= PICKER_OVERRIDES | {"startUrls": page.input.get("startUrls") or [page.url]}
    source = await page.build_source(context)
    # Only scrolling affects the screenshot, so an error in the other rules must not block it.
    level = {"simulateScroll": context.get_bool_parameter("scroll"), "useForNextLevels": True}
    source = replace(source, fields=source.fields | {"crawlingRules": {"levels": [level]}})
    sample = await context.backend.samples.open_sample(source, page.url, page.level, page.label)
    return build_data_response({"id": sample.id} | await sample.scan_page(), 201)


async def filter_links(context: RequestContext) -> Response:
    return build_data_response(
        await _find_sample(context).preview_links(context.parse_body(Draft).input)
    )


async def toggle_position(context: RequestContext) -> Response:
    toggle = context.parse_body(PositionToggle)
    return build_data_response(
        await _find_sample(context).toggle_position(toggle.element, toggle.rules)
    )


async def get_element_selector(context: RequestContext) -> Response:
    return build_data_response(
        await _find_sample(context).build_selector(context.parse_body(ElementReference).element)
    )


def _find_sample(context: RequestContext) -> Sample:
    return context.backend.samples.get_sample(context.request.path_params["sample"])
