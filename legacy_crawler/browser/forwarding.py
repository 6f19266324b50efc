"""The CDP transport to a browser that only Playwright can reach, such as a remote one."""

import asyncio
from collections.abc import Callable
from functools import partial

import orjson
from playwright.async_api import CDPSession

from legacy_crawler.browser.transport import Json, parse_message


class ForwardingTransport:
    # Playwright drops the messages of flat sessions that are not its own.
    has_flat_sessions = False

    def __init__(self, root: CDPSession) -> None:
        self._root = root
        self._send_tasks: set[asyncio.Task[None]] = set()
        self._on_message: Callable[[Json], None]
        self._on_end: Callable[[], None]

    def set_listeners(self, on_message: Callable[[Json], None], on_end: Callable[[], None]) -> None:
        self._on_message, self._on_end = on_message, on_end
        self._root.on("Target.receivedMessageFromTarget", self._unwrap_message)
        for method in ("Target.detachedFromTarget", "Fetch.requestPaused"):
            self._root.on(method, partial(self._deliver_event, method))

    def send_message(self, message: Json) -> None:
        if session_id := message.pop("sessionId", None):
            wrapped = {"sessionId": session_id, "message": orjson.dumps(message).decode()}
            # The response comes from the tab's session.
            message = {"id": 0, "method": "Target.sendMessageToTarget", "params": wrapped}
        task = asyncio.create_task(self._forward_command(message))
        self._send_tasks.add(task)
        task.add_done_callback(self._send_tasks.discard)

    def close(self) -> None:
        for task in self._send_tasks:
            task.cancel()

    async def _forward_command(self, command: Json) -> None:
        try:
            response = {"result": await self._root.send(command["method"], command["params"])}
        except Exception as error:
            if "Protocol error" not in str(error):
                return self._on_end()
            response = {"error": {"message": str(error)}}
        self._on_message({"id": command["id"], **response})

    def _deliver_event(self, method: str, event: Json) -> None:
        self._on_message({"method": method, "params": event})

    def _unwrap_message(self, event: Json) -> None:
        self._on_message(parse_message(event["message"]) | {"sessionId": event["sessionId"]})
