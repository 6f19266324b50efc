"""Sample pages, which stay open in the crawler's browser while the rules wizard queries them."""

import asyncio
import secrets
from typing import Any

import orjson
from scrapy.settings import Settings

from legacy_crawler.browser.connection import CommandError, TabLostError
from legacy_crawler.browser.tab import ScriptError, Tab
from legacy_crawler.injected.events import ElementDecision
from legacy_crawler.injected.parameters import build_visit_parameters
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.job.task_source import TaskSource
from legacy_crawler.job.trial import TRIAL_STATS, try_page
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Page, Request, format_timestamp
from legacy_crawler.model.rules import Level
from legacy_crawler.server.errors import build_not_found_error

MAX_OPEN_SAMPLES = 2
IDLE_TIMEOUT_SECONDS = 600
QUERY_TIMEOUT_SECONDS = 20
# The fields that decide whether a link is followed. The wizard tolerates errors in the others.
LINK_FIELDS = (
    *("crawlingRules", "crawlPurls", "clickableElementsSelector", "interceptRequest"),
    *("urlRewrites", "considerUrlFragment", "maxCrawlDepth", "ignoreRobotsTxt"),
    *("customData", "injectJQuery", "injectUnderscoreJs"),
)


class Sample:
    """A trial of one page that is suspended before link discovery."""

    def __init__(self, url: str, level: int, label: str | None) -> None:
        self.id = secrets.token_hex(8)
        self.trial: asyncio.Task[Any]
        self._request = Request(url, url, "StartUrl", format_timestamp(), label, depth=level - 1)
        self._tab: Tab
        self._execution_context_id: int
        self._is_loaded = asyncio.Event()
        self._was_queried = asyncio.Event()

    async def load_page(self, settings: Settings, source: TaskSource) -> None:
        request = self._request
        self.trial = asyncio.create_task(
            try_page(
                settings,
                source,
                request.url,
                label=request.label,
                level=request.depth + 1,
                inspect=self._keep_tab_open,
            )
        )
        loading = asyncio.create_task(self._is_loaded.wait())
        await asyncio.wait([self.trial, loading], return_when=asyncio.FIRST_COMPLETED)
        loading.cancel()
        if self.trial.cancelled():
            raise UserError(f"The page was closed: at most {MAX_OPEN_SAMPLES} stay open.")
        if self.trial.done():
            raise UserError(self.trial.result().record.get("errorInfo", "The page is not HTML."))

    async def scan_page(self) -> dict[str, Any]:
        """Return the page's screenshot, and the box of each element that can be picked."""
        page: dict[str, Any] = await self._call_picker({}, "scanPage")
        clip = {"x": 0, "y": 0, "width": page["width"], "height": page["height"], "scale": 1}
        try:
            async with asyncio.timeout(QUERY_TIMEOUT_SECONDS):
                screenshot = await self._tab.session.call_command(
                    "Page.captureScreenshot", format="webp", captureBeyondViewport=True, clip=clip
                )
        except TimeoutError, CommandError, TabLostError:
            raise UserError("The browser could not take a screenshot of the page.") from None
        return page | {"picture": screenshot["data"]}

    async def preview_links(self, fields: dict[str, Any]) -> dict[str, Any]:
        link_fields = {name: fields.get(name) for name in LINK_FIELDS}
        preview: dict[str, Any] = await self._call_picker(link_fields, "previewLinks")
        decisions = map(ElementDecision.model_validate, preview.pop("decisions"))
        return preview | {"verdicts": [item.model_dump(by_alias=True) for item in decisions]}

    async def toggle_position(self, element_index: int, level: Level) -> Any:
        rules = {"levels": [level.model_dump(by_alias=True)]}
        return await self._call_picker({"crawlingRules": rules}, "togglePosition", element_index)

    async def build_selector(self, element_index: int) -> Any:
        return await self._call_picker({}, "buildSelector", element_index)

    async def _keep_tab_open(self, tab: Tab) -> None:
        # An isolated world shares the page's DOM, but none of its scripts' globals.
        world = await tab.session.call_command("Page.createIsolatedWorld", frameId=tab.id)
        self._tab, self._execution_context_id = tab, world["executionContextId"]
        self._is_loaded.set()
        loop = asyncio.get_running_loop()
        while True:
            self._was_queried.clear()
            idle_timer = loop.call_later(IDLE_TIMEOUT_SECONDS, self.trial.cancel)
            try:
                await self._was_queried.wait()
            finally:
                idle_timer.cancel()

    async def _call_picker(
        self, fields: dict[str, Any], entry_point: str, *arguments: object
    ) -> Any:
        """Evaluate the picker's bundle, configured by the task `fields`, in the open page."""
        self._was_queried.set()
        task = build_task(fields | {"startUrls": [self._request.url]})
        scripts = Scripts(task, reports_link_decisions=True)
        parameters = build_visit_parameters(task, self._request, TRIAL_STATS)
        parameters["request"] = orjson.dumps(Page(self._request).build_request_object()).decode()
        expression = scripts.for_picker + scripts.build_call(entry_point, parameters, *arguments)
        try:
            async with asyncio.timeout(QUERY_TIMEOUT_SECONDS):
                result = await self._tab.run_script_command(
                    "Runtime.evaluate", expression=expression, contextId=self._execution_context_id
                )
        except TimeoutError:
            self.trial.cancel()
            raise UserError("The page, or a function of the task, does not respond.") from None
        except TabLostError:
            self.trial.cancel()
            raise build_not_found_error("The sample page") from None
        except ScriptError as error:
            raise UserError(f"The rules cannot be applied: {error}") from None
        return orjson.loads(result["value"])


class SampleRegistry:
    """The open samples. Each has its own browser, so the oldest is closed at the limit."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._samples: list[Sample] = []

    async def open_sample(
        self, source: TaskSource, url: str, level: int, label: str | None
    ) -> Sample:
        self._samples = [sample for sample in self._samples if not sample.trial.done()]
        for oldest in self._list_open_samples()[: 1 - MAX_OPEN_SAMPLES]:
            oldest.trial.cancel()
        sample = Sample(url, level, label)
        self._samples.append(sample)
        await sample.load_page(self._settings, source)
        return sample

    def get_sample(self, sample_id: str) -> Sample:
        for sample in self._list_open_samples():
            if sample.id == sample_id:
                return sample
        raise build_not_found_error("The sample page")

    async def close(self) -> None:
        for sample in self._list_open_samples():
            sample.trial.cancel()
        await asyncio.gather(*(sample.trial for sample in self._samples), return_exceptions=True)

    def _list_open_samples(self) -> list[Sample]:
        return [
            sample
            for sample in self._samples
            if not (sample.trial.done() or sample.trial.cancelling())
        ]
