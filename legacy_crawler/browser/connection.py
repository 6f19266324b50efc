"""The Chrome DevTools Protocol connection to one running browser.

Tabs are created here and not as Playwright pages, which would enable protocol events and
utility worlds that cost more for each page than all of the crawler's own work.
"""

import asyncio
import itertools
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from legacy_crawler.browser.launch import LaunchedBrowser
from legacy_crawler.browser.transport import CdpTransport, Json

logger = logging.getLogger(__name__)

COMMAND_TIMEOUT_SECONDS = 10
HEALTH_CHECK_INTERVAL_SECONDS = 1
BROWSER_LOST = "The browser crashed or froze"


class TabLostError(Exception):
    """The tab, or the whole browser, crashed, froze or was closed."""


class CommandError(Exception):
    """The browser responded to a command with an error."""


@asynccontextmanager
async def apply_command_timeout() -> AsyncIterator[None]:
    """Count `COMMAND_TIMEOUT_SECONDS` in steps, so a suspension of the process counts as 1 s."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def count_down(remaining_seconds: int) -> None:
        nonlocal timer
        if remaining_seconds > 0:
            timer = loop.call_later(1, count_down, remaining_seconds - 1)
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        timer = loop.call_later(1, count_down, COMMAND_TIMEOUT_SECONDS - 1)
        try:
            yield
        finally:
            timer.cancel()


class CdpSession:
    """The CDP session of one tab, or of the browser itself. Its calls have no timeout."""

    def __init__(self, transport: CdpTransport, session_id: str | None = None) -> None:
        self.handlers: dict[str, Callable[[Json], None]] = {}
        self.lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.id = session_id
        self._transport = transport
        self._session_fields = {"sessionId": session_id} if session_id else {}
        self._command_ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}

    async def call_command(self, method: str, /, **params: Any) -> Json:
        if self.lost.done():
            raise TabLostError(self.lost.result())
        command_id = self.post_command(method, **params)
        response: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._pending[command_id] = response
        try:
            return await response
        finally:
            del self._pending[command_id]

    def post_command(self, method: str, /, **params: Any) -> int:
        """Send a command without waiting for its response. Return its id."""
        command_id = next(self._command_ids)
        self._transport.send_message(
            {"id": command_id, "method": method, "params": params, **self._session_fields}
        )
        return command_id

    def handle_message(self, message: Json) -> None:
        if "id" not in message:
            if message["method"] == "Inspector.targetCrashed":
                self.mark_lost("The tab crashed")
            elif handler := self.handlers.get(message["method"]):
                handler(message["params"])
        elif (response := self._pending.get(message["id"])) and not response.done():
            if "error" in message:
                response.set_exception(CommandError(message["error"]["message"]))
            else:
                response.set_result(message["result"])

    def mark_lost(self, reason: str) -> None:
        if not self.lost.done():
            self.lost.set_result(reason)
        for response in self._pending.values():
            if not response.done():
                response.set_exception(TabLostError(reason))


class CdpConnection:
    def __init__(self, launched: LaunchedBrowser) -> None:
        self.context_ids: set[str] = set()
        """Of the crawler's own browser contexts. A remote browser may have other clients."""
        self._launched = launched
        self._transport = launched.transport
        self._root = CdpSession(self._transport)
        self._root.handlers["Target.detachedFromTarget"] = self._on_detached
        self.handlers = self._root.handlers
        self._sessions = {self._root.id: self._root}
        self._background_tasks: set[asyncio.Task[None]] = set()
        self._transport.set_listeners(self._dispatch_message, self.mark_disconnected)
        launched.browser.on("disconnected", lambda _: self.mark_disconnected())
        self.run_in_background(self._run_health_checks())

    @property
    def is_alive(self) -> bool:
        return not self._root.lost.done()

    async def call_command(self, method: str, /, **params: Any) -> Json:
        """Send a browser-level command. A timeout marks the browser as disconnected."""
        try:
            async with apply_command_timeout():
                return await self._root.call_command(method, **params)
        except TimeoutError:
            self.mark_disconnected()
            raise TabLostError(BROWSER_LOST) from None

    def post_command(self, method: str, /, **params: Any) -> None:
        self._root.post_command(method, **params)

    def run_in_background(self, coroutine: Coroutine[Any, Any, Any]) -> None:
        async def run_suppressing_errors() -> None:
            with suppress(TabLostError, CommandError):
                await coroutine

        task = asyncio.create_task(run_suppressing_errors())
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
        # If the task is cancelled before it starts, `coroutine` would never be awaited.
        task.add_done_callback(lambda _: coroutine.close())

    async def attach_to_target(self, target_id: str) -> CdpSession:
        attached = await self.call_command(
            "Target.attachToTarget", targetId=target_id, flatten=self._transport.has_flat_sessions
        )
        if not self.is_alive:
            raise TabLostError(BROWSER_LOST)
        session = self._sessions[attached["sessionId"]] = CdpSession(
            self._transport, attached["sessionId"]
        )
        return session

    async def is_responsive(self) -> bool:
        with suppress(TabLostError, CommandError):
            await self.call_command("Browser.getVersion")
        return self.is_alive

    def mark_disconnected(self) -> None:
        for session in self._sessions.values():
            session.mark_lost(BROWSER_LOST)
        self._sessions.clear()

    async def close(self) -> None:
        self.mark_disconnected()
        for task in self._background_tasks:
            task.cancel()
        await self._launched.close()

    async def _run_health_checks(self) -> None:
        """Otherwise, an unresponsive browser would be noticed only at `pageLoadTimeout`."""
        while await self.is_responsive():
            await asyncio.wait([self._root.lost], timeout=HEALTH_CHECK_INTERVAL_SECONDS)

    def _dispatch_message(self, message: Json) -> None:
        if session := self._sessions.get(message.get("sessionId")):
            try:
                session.handle_message(message)
            except Exception as error:
                # An error in one session's handler must not close the shared transport.
                logger.exception("An event of the browser could not be handled")
                session.mark_lost(f"The crawler failed: {error!r}")

    def _on_detached(self, event: Json) -> None:
        if session := self._sessions.pop(event["sessionId"], None):
            session.mark_lost("The tab was closed")
