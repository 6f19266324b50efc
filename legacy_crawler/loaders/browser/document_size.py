"""Applies the page size limit to decompressed documents. The relay sees only compressed bytes."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from legacy_crawler.browser.connection import CommandError, TabLostError
from legacy_crawler.browser.tab import ScriptError, Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.channel import InjectedScript
from legacy_crawler.model import limits

# No document reaches the limit in this time, so most loads are not measured at all.
MEASUREMENT_DELAY_SECONDS = 0.2
MEASUREMENT_TIMEOUT_SECONDS = 5
FRAME_BYTES_EXPRESSION = """performance.getEntriesByType("navigation")
    .find((timing) => timing.responseEnd)?.decodedBodySize"""


class PageSizeGuard:
    """Monitors the compressed documents of one page: its own, and those of its frames."""

    def __init__(self, script: InjectedScript, on_exceeded: Callable[[], None]) -> None:
        self.is_exceeded = False
        self._script = script
        self._on_exceeded = on_exceeded
        self._monitors: dict[str, DocumentSizeMonitor] = {}
        """By frame id."""

    def monitor_document(self, frame_id: str, loader_id: str) -> None:
        tab = self._script.tab
        measure = (
            partial(self._script.call_entry_point, "getDocumentBytes")
            if frame_id == tab.id
            else partial(_measure_frame, tab, frame_id)
        )
        self._stop_monitor(frame_id)
        self._monitors[frame_id] = DocumentSizeMonitor(
            tab, loader_id, measure, partial(self._reject_document, frame_id)
        )

    def record_loaded_frame(self, frame_id: str) -> None:
        if (monitor := self._monitors.get(frame_id)) and not monitor.is_due:
            self._stop_monitor(frame_id)

    async def check_loaded_documents(self) -> None:
        await asyncio.gather(*(m.check_loaded_document() for m in self._monitors.values()))

    def stop_monitors(self) -> None:
        for frame_id in [*self._monitors]:
            self._stop_monitor(frame_id)

    def _stop_monitor(self, frame_id: str) -> None:
        if monitor := self._monitors.pop(frame_id, None):
            monitor.close()

    def _reject_document(self, frame_id: str) -> None:
        self.is_exceeded = True
        self._stop_monitor(frame_id)
        if frame_id != (tab := self._script.tab).id:
            # The tab stays open while a page function runs, so the transfer must be ended here.
            tab.session.post_command("Page.navigate", url="about:blank", frameId=frame_id)
        self._on_exceeded()


async def _measure_frame(tab: Tab, frame_id: str) -> object:
    """A frame has no entry points, and its main world has no id without Runtime events."""
    world = await tab.session.call_command("Page.createIsolatedWorld", frameId=frame_id)
    result = await tab.run_script_command(
        "Runtime.evaluate", expression=FRAME_BYTES_EXPRESSION, contextId=world["executionContextId"]
    )
    return result.get("value")


class DocumentSizeMonitor:
    """Create it when a compressed document commits. `loader_id` is also its request's id."""

    def __init__(
        self,
        tab: Tab,
        loader_id: str,
        measure: Callable[[], Awaitable[object]],
        on_exceeded: Callable[[], None],
    ) -> None:
        """`measure` returns the decompressed size in bytes, or None during the transfer."""
        self._tab = tab
        self._measure = measure
        self._loader_id = loader_id
        self._on_exceeded = on_exceeded
        self._start_time = time.monotonic()
        self._byte_count = 0
        self._is_complete = False
        self._task = asyncio.create_task(self._monitor_transfer())

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._start_time >= MEASUREMENT_DELAY_SECONDS

    async def check_loaded_document(self) -> None:
        """The count of a transfer lacks the bytes from before it began to be monitored."""
        if self.is_due and not self._is_complete:
            with suppress(TimeoutError, CommandError, ScriptError):
                await asyncio.wait_for(self._measure_document(), MEASUREMENT_TIMEOUT_SECONDS)

    def close(self) -> None:
        self._task.cancel()

    async def _monitor_transfer(self) -> None:
        await asyncio.sleep(MEASUREMENT_DELAY_SECONDS)
        with suppress(TabLostError, CommandError, ScriptError):
            await self._measure_document()
            if not self._is_complete:
                await self._count_received_bytes()
                await self._measure_document()

    async def _measure_document(self) -> None:
        byte_count = await self._measure()
        if isinstance(byte_count, int):
            self._is_complete = True
            self._set_byte_count(byte_count)

    async def _count_received_bytes(self) -> None:
        """Network events are costly, so their session ends with the document's transfer."""
        tab, has_ended = self._tab, asyncio.Event()

        def on_data(event: Json) -> None:
            if event["requestId"] == self._loader_id:
                self._set_byte_count(self._byte_count + event["dataLength"])

        def on_finished(event: Json) -> None:
            if event["requestId"] == self._loader_id:
                has_ended.set()

        session = await tab.context.connection.attach_to_target(tab.id)
        try:
            session.handlers |= {
                "Network.dataReceived": on_data,
                "Network.loadingFinished": on_finished,
                "Network.loadingFailed": on_finished,
            }
            session.post_command("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)
            await has_ended.wait()
        finally:
            tab.context.connection.post_command("Target.detachFromTarget", sessionId=session.id)

    def _set_byte_count(self, byte_count: int) -> None:
        self._byte_count = byte_count
        if byte_count > limits.MAX_PAGE_BYTES:
            self._on_exceeded()
