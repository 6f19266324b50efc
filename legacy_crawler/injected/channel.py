"""Python's end of the page channel. A script of the page can block the main thread at any time."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from legacy_crawler.browser.tab import ScriptError, Tab
from legacy_crawler.injected.events import (
    BaseCall,
    Call,
    Event,
    Links,
    ReloadRequested,
    Result,
    parse_events,
)
from legacy_crawler.injected.scripts import Scripts

type EventHandler = Callable[[Event], Awaitable[None]]
type CallHandler = Callable[[Call], Awaitable[object]]
"""Returns the call's result, which must be serializable as JSON, or raises `CallError`."""
type Invocation = tuple[str, *tuple[object, ...]]
"""The name of an entry point, and its arguments."""

# A timer in the page ends a slow function. Python intervenes this much later, if it cannot fire.
GRACE_SECONDS = 1
MAX_ATTEMPTS = 3


class CallError(Exception):
    """Rejects the call's promise in the page. Any other exception of a handler fails the visit."""


@dataclass(frozen=True)
class InjectedScript:
    """The entry points of the injected script in one tab."""

    tab: Tab
    scripts: Scripts

    async def call_entry_point(self, name: str, *arguments: object) -> Any:
        return await self.tab.evaluate_expression(self.scripts.build_call(name, *arguments))

    def notify_entry_point(self, name: str, *arguments: object) -> None:
        """Call an entry point without waiting for its result."""
        expression = self.scripts.build_call(name, *arguments)
        self.tab.session.post_command("Runtime.evaluate", expression=expression)


class PageChannel:
    """Carries one visit's events, which are handled in order, and its calls, which overlap."""

    def __init__(
        self, script: InjectedScript, visit_id: int, on_event: EventHandler, on_call: CallHandler
    ) -> None:
        self.was_interrupted = False
        self._script = script
        self._visit_id = visit_id
        self._on_event = on_event
        self._on_call = on_call
        self._events: deque[Event] = deque()

    async def run_page_function(self, parameters: Mapping[str, Any]) -> Result | ReloadRequested:
        timeout_ms = parameters["timeout"]
        event: Result | ReloadRequested = await self._wait_for_event(
            (Result, ReloadRequested),
            ("startVisit", {**parameters, "id": self._visit_id}),
            timeout_ms / 1000 or None,
            f"The page function did not finish within pageFunctionTimeout ({timeout_ms} ms)",
        )
        return event

    async def discover_links(self, timeout_seconds: float, aborted_urls: list[str]) -> Links:
        """`aborted_urls` are the navigations that only the network interceptor caught."""
        event: Links = await self._wait_for_event(
            (Links,),
            ("startLinkDiscovery", aborted_urls),
            timeout_seconds,
            f"The page was still busy with clicks after {timeout_seconds:g} s; "
            "the rest were left out",
        )
        return event

    async def _wait_for_event(
        self,
        expected_types: tuple[type, ...],
        invocation: Invocation,
        timeout_seconds: float | None,
        timeout_message: str,
    ) -> Any:
        """Make `invocation`, and return the first event of the `expected_types`.

        After `timeout_seconds`, terminate a script that blocks the main thread, and have the page
        end the step with `timeout_message`.
        """
        for _ in range(MAX_ATTEMPTS):
            try:
                async with asyncio.timeout(timeout_seconds and timeout_seconds + GRACE_SECONDS):
                    await self._dispatch_events(expected_types, invocation)
                return self._events.popleft()
            except TimeoutError:
                if not await self._script.tab.is_responsive(GRACE_SECONDS):
                    self._script.tab.terminate_script()
            except ScriptError as error:
                if "terminated" not in str(error) and "Internal error" not in str(error):
                    raise
            self.was_interrupted = True
            invocation = ("abortStep", timeout_message)
            timeout_seconds = GRACE_SECONDS
        raise ScriptError(
            f"the page's main thread is unresponsive after {MAX_ATTEMPTS} attempts "
            "to terminate its script"
        )

    async def _dispatch_events(
        self, expected_types: tuple[type, ...], invocation: Invocation
    ) -> None:
        """Return when the next event is of the `expected_types`, and every call has a response."""
        try:
            async with asyncio.TaskGroup() as calls:
                while not (self._events and isinstance(self._events[0], expected_types)):
                    if not self._events:
                        batch = await self._script.call_entry_point(*invocation)
                        self._events += parse_events(batch)
                        invocation = ("pollEvents",)
                    elif isinstance(event := self._events.popleft(), BaseCall):
                        calls.create_task(self._respond_to_call(event))
                    else:
                        await self._on_event(event)
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _respond_to_call(self, call: Call) -> None:
        try:
            response = {"result": await self._on_call(call)}
        except CallError as error:
            response = {"error": str(error)}
        self._script.notify_entry_point("settleCall", {"callId": call.call_id, **response})
