"""A tab in a browser context of its own, and so with its own cookies, storage, cache and proxy."""

import asyncio
import base64
import logging
from contextlib import suppress
from typing import Any, Self

from legacy_crawler.browser.connection import (
    CdpConnection,
    CdpSession,
    CommandError,
    TabLostError,
    apply_command_timeout,
)
from legacy_crawler.browser.options import VIEWPORT_SIZE
from legacy_crawler.browser.transport import Json
from legacy_crawler.model.cookies import Cookie, dump_cookies, parse_cookies

logger = logging.getLogger(__name__)

UNREACHABLE_PROXY = "http://127.0.0.1:0"
# Layout uses the emulated viewport, but only the real window's pixels are rasterized.
WINDOW_SIZE = {"width": 8, "height": 8}


class ScriptError(Exception):
    """The injected script failed, or its document was replaced during the call."""


class BrowserContext:
    """Holds the cookies, storage, cache and proxy, which outlive a crashed tab."""

    def __init__(self, connection: CdpConnection, context_id: str) -> None:
        self.connection = connection
        self.id = context_id

    @classmethod
    async def open(cls, connection: CdpConnection, proxy_rules: str = UNREACHABLE_PROXY) -> Self:
        created = await connection.call_command(
            "Target.createBrowserContext",
            disposeOnDetach=True,
            proxyServer=proxy_rules,
            proxyBypassList="<-loopback>",
        )
        context = cls(connection, created["browserContextId"])
        connection.context_ids.add(context.id)
        connection.post_command(
            "Browser.setDownloadBehavior", behavior="deny", browserContextId=context.id
        )
        return context

    async def get_cookies(self) -> list[Cookie]:
        response = await self.connection.call_command(
            "Storage.getCookies", browserContextId=self.id
        )
        # An opaque partition belongs to one document, such as that of a sandboxed frame.
        return parse_cookies(
            [cookie for cookie in response["cookies"] if not cookie.get("partitionKeyOpaque")]
        )

    async def add_cookies(self, cookies: list[Cookie]) -> None:
        """Set the valid `cookies`. The browser rejects a whole list for one invalid cookie."""
        if not cookies:
            return
        try:
            await self.connection.call_command(
                "Storage.setCookies", browserContextId=self.id, cookies=dump_cookies(cookies)
            )
        except CommandError:
            if len(cookies) == 1:
                logger.warning("The browser refused the cookie %r.", cookies[0].name)
                return
            for cookie in cookies:
                await self.add_cookies([cookie])

    async def clear_cookies(self) -> None:
        await self.connection.call_command("Storage.clearCookies", browserContextId=self.id)

    def close(self) -> None:
        self.connection.context_ids.discard(self.id)
        self.connection.post_command("Target.disposeBrowserContext", browserContextId=self.id)


class Tab:
    def __init__(self, context: BrowserContext, target_id: str, session: CdpSession) -> None:
        self.context = context
        self.session = session
        self.id = target_id
        """Also the id of its main frame."""
        session.handlers["Page.javascriptDialogOpening"] = self._accept_dialog

    @classmethod
    async def open(cls, context: BrowserContext) -> Self:
        connection = context.connection
        created = await connection.call_command(
            "Target.createTarget",
            url="about:blank",
            browserContextId=context.id,
            newWindow=True,
            **WINDOW_SIZE,
        )
        tab = cls(
            context, created["targetId"], await connection.attach_to_target(created["targetId"])
        )
        tab.session.post_command("Page.enable")
        # A page's Content Security Policy must not block the task's functions or their requests.
        tab.session.post_command("Page.setBypassCSP", enabled=True)
        tab.session.post_command(
            "Emulation.setDeviceMetricsOverride",
            deviceScaleFactor=1,
            mobile=False,
            dontSetVisibleSize=True,
            **VIEWPORT_SIZE,
        )
        return tab

    @property
    def is_lost(self) -> bool:
        return self.session.lost.done()

    async def call_setup_command(self, method: str, /, **params: Any) -> None:
        """Await this before the first navigation, which would overtake queued commands."""
        try:
            async with apply_command_timeout():
                await self.session.call_command(method, **params)
        except TimeoutError:
            raise TabLostError("A new tab did not respond") from None

    async def evaluate_expression(self, expression: str) -> Any:
        """Return the awaited value of `expression`, which should be a string or a number."""
        return (await self.run_script_command("Runtime.evaluate", expression=expression)).get(
            "value"
        )

    async def run_script_command(self, method: str, /, **params: Any) -> Json:
        try:
            response = await self.session.call_command(method, awaitPromise=True, **params)
        except CommandError as error:
            raise ScriptError(str(error)) from None
        if details := response.get("exceptionDetails"):
            description = details.get("exception", {}).get("description", details["text"])
            raise ScriptError(description.partition("\n")[0][:500])
        result: Json = response["result"]
        return result

    async def is_responsive(self, timeout_seconds: float) -> bool:
        """Return False if the page's main thread stays blocked for `timeout_seconds`."""
        try:
            async with asyncio.timeout(timeout_seconds):
                await self.session.call_command("Runtime.getIsolateId")
        except TimeoutError:
            return False
        return True

    def terminate_script(self) -> None:
        """Terminate the running script."""
        self.session.post_command("Runtime.terminateExecution")

    async def capture_screenshot(self) -> bytes | None:
        with suppress(TimeoutError, CommandError, TabLostError):
            async with apply_command_timeout():
                viewport = (await self.session.call_command("Page.getLayoutMetrics"))[
                    "cssVisualViewport"
                ]
                clip = {"x": viewport["pageX"], "y": viewport["pageY"], "scale": 1, **VIEWPORT_SIZE}
                screenshot = await self.session.call_command(
                    "Page.captureScreenshot", clip=clip, optimizeForSpeed=True
                )
                return base64.b64decode(screenshot["data"])
        return None

    def close(self) -> None:
        self.session.mark_lost("The tab was closed")
        self.context.connection.post_command("Target.closeTarget", targetId=self.id)

    def _accept_dialog(self, dialog: Json) -> None:
        text = dialog.get("defaultPrompt", "")
        self.session.post_command("Page.handleJavaScriptDialog", accept=True, promptText=text)
