"""A page's Set-Cookie and Clear-Site-Data headers, which a paused response omits."""

from collections.abc import Callable

from legacy_crawler.browser.connection import CdpSession
from legacy_crawler.browser.tab import Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.net.messages import REDIRECT_STATUSES


class SetCookieListener:
    """Only network events report them, and there are several such events for each resource.

    So a separate CDP session receives them, and detaches at the document's response. Disabling
    them is too slow: that command waits until the page has begun to load its resources.
    """

    def __init__(self, tab: Tab, on_clear_site_data: Callable[[], None]) -> None:
        self.headers: list[tuple[str, str]] = []
        self._tab = tab
        self._on_clear_site_data = on_clear_site_data
        self._session: CdpSession | None = None

    async def start(self) -> None:
        """Call just before navigating."""
        self.stop()
        self.headers = []
        self._session = await self._tab.context.connection.attach_to_target(self._tab.id)
        self._session.handlers["Network.responseReceivedExtraInfo"] = self._on_response
        self._session.post_command("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)

    def stop(self) -> None:
        if self._session:
            self._tab.context.connection.post_command(
                "Target.detachFromTarget", sessionId=self._session.id
            )
            self._session = None

    def _on_response(self, event: Json) -> None:
        # The previous page's requests have ids such as 123.4, and a navigation's has no dot.
        if not self._session or "." in event["requestId"]:
            return
        if "clear-site-data" in map(str.lower, event["headers"]):
            self._on_clear_site_data()
        if event["statusCode"] not in REDIRECT_STATUSES:
            for name, lines in event["headers"].items():
                if name.lower() == "set-cookie":
                    self.headers += [(name, line) for line in lines.split("\n")]
            self.stop()
