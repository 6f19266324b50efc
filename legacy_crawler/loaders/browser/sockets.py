"""WebSockets cannot be intercepted, so a shim authorizes each with a request that can be."""

import orjson

from legacy_crawler.browser.connection import CdpSession
from legacy_crawler.browser.interception import InterceptedRequest
from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.scripts import build_socket_guard
from legacy_crawler.net.messages import HttpResponse

AUTHORIZATION_URL = "https://socket.invalid/?"


def install_socket_guard(session: CdpSession) -> None:
    """Install the shim in every frame and dedicated worker of a tab."""
    source = build_socket_guard(AUTHORIZATION_URL)

    def prepare_worker(event: Json) -> None:
        for method, params in (
            ("Runtime.evaluate", {"expression": source}),
            ("Runtime.runIfWaitingForDebugger", {}),
        ):
            message = orjson.dumps({"id": 1, "method": method, "params": params}).decode()
            session.post_command(
                "Target.sendMessageToTarget", sessionId=event["sessionId"], message=message
            )

    session.handlers["Target.attachedToTarget"] = prepare_worker
    session.post_command("Page.addScriptToEvaluateOnNewDocument", source=source)
    session.post_command(
        "Target.setAutoAttach",
        autoAttach=True,
        waitForDebuggerOnStart=True,
        filter=[{"type": "worker"}],
    )


def get_socket_url(intercepted: InterceptedRequest) -> str | None:
    return (
        intercepted.url.removeprefix(AUTHORIZATION_URL)
        if intercepted.url.startswith(AUTHORIZATION_URL)
        else None
    )


def send_authorized_url(intercepted: InterceptedRequest, url: str | None) -> None:
    """Tell the page which URL to open, if any."""
    headers = [("Access-Control-Allow-Origin", "*"), ("Cache-Control", "no-store")]
    intercepted.fulfill_request(HttpResponse(intercepted.url, 200, headers, (url or "").encode()))
