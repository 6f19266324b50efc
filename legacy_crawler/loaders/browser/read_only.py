"""Blocks a document's writes, from the first discovery click until the document is gone."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from legacy_crawler.browser.connection import CommandError
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.browser.tab import Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.browser.workers import stop_workers
from legacy_crawler.model.click_policy import WEBSOCKET_METHOD, BlockedRequest, ClickPolicy
from legacy_crawler.model.limits import MAX_BLOCKED_REQUESTS_PER_PAGE

STOP_WORKERS_TIMEOUT_SECONDS = 5


class ReadOnlyGuard:
    """Acts on intercepted requests and in the relay, where no script can evade it."""

    def __init__(self, tab: Tab, identity_context: IdentityContext) -> None:
        self.blocked_requests: list[BlockedRequest] = []
        """Of the current document, without duplicates."""
        self._tab = tab
        self._identity_context = identity_context
        self._websockets = identity_context.identity.browser_relay.websockets
        self._policy: ClickPolicy | None = None
        self._has_document = False
        """Whether the guarded document is still in the tab."""
        self._out_of_process_frame_ids: set[str] = set()
        tab.session.handlers["Page.frameDetached"] = self._on_frame_detached

    @property
    def is_enabled(self) -> bool:
        return self._policy is not None

    async def enable(self, policy: ClickPolicy) -> None:
        """The caller must also intercept all of the tab's requests."""
        await self._websockets.wait_until_idle()
        self._policy, self._has_document = policy, True
        self._websockets.allow_send = self._allow_socket_send
        await self._remove_out_of_process_frames()

    async def unload_document(self, navigate_to_blank: Callable[[], Awaitable[bool]]) -> bool:
        """End the document and its workers. Return False if one of them stays unresponsive."""
        # The close frames of the unload would count as blocked messages.
        await self._websockets.wait_until_idle()
        self._websockets.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(stop_workers(self._tab), STOP_WORKERS_TIMEOUT_SECONDS)
            self._has_document = not await navigate_to_blank()
        return not self._has_document

    def disable_if_unloaded(self) -> bool:
        """Return whether this call has disabled the guard."""
        if not self.is_enabled or self._has_document:
            return False
        self._release_sockets()
        self._policy, self.blocked_requests = None, []
        return True

    def close(self) -> None:
        """Call before closing the tab, which ends interception but runs `pagehide` handlers."""
        if self._has_document:
            self._identity_context.disconnect()
        self._release_sockets()

    def should_abort_request(self, intercepted: InterceptedRequest) -> bool:
        """Return whether a subresource or frame request must be aborted."""
        if self._policy is None:
            return False
        is_blocked = not intercepted.is_response and self._record_if_blocked(
            intercepted.intended_method, intercepted.url
        )
        # A new frame could get a process of its own, whose requests are not intercepted.
        return is_blocked or intercepted.type == "Document"

    def _release_sockets(self) -> None:
        """Close this document's sockets, and let those of the identity's next one send."""
        self._websockets.close()
        self._websockets.allow_send = None

    def _allow_socket_send(self, origin: str) -> bool:
        return not self._record_if_blocked(WEBSOCKET_METHOD, origin)

    def _record_if_blocked(self, method: str, url: str) -> bool:
        """Record the request and return True if the policy blocks it."""
        blocked = self._policy.check_request(method, url) if self._policy else None
        is_below_limit = len(self.blocked_requests) < MAX_BLOCKED_REQUESTS_PER_PAGE
        if blocked and is_below_limit and blocked not in self.blocked_requests:
            self.blocked_requests.append(blocked)
        return blocked is not None

    def _on_frame_detached(self, event: Json) -> None:
        """A remote browser lacks our flags, and moves cross-site frames to other processes."""
        if event["reason"] != "swap":
            self._out_of_process_frame_ids.discard(event["frameId"])
            return
        self._out_of_process_frame_ids.add(event["frameId"])
        if self.is_enabled:
            self._tab.context.connection.run_in_background(self._remove_out_of_process_frames())

    async def _remove_out_of_process_frames(self) -> None:
        session = self._tab.session
        while self._out_of_process_frame_ids:
            with suppress(CommandError):  # The frame no longer exists.
                owner = await session.call_command(
                    "DOM.getFrameOwner", frameId=self._out_of_process_frame_ids.pop()
                )
                node = await session.call_command(
                    "DOM.resolveNode", backendNodeId=owner["backendNodeId"]
                )
                await session.call_command(
                    "Runtime.callFunctionOn",
                    objectId=node["object"]["objectId"],
                    functionDeclaration="Element.prototype.remove",
                )
