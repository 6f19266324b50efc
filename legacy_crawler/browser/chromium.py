"""The crawl's browser, which is launched on first use and again after it crashes."""

import asyncio
import logging

from legacy_crawler.browser.connection import CdpConnection
from legacy_crawler.browser.launch import BrowserLauncher
from legacy_crawler.browser.popups import block_popups

logger = logging.getLogger(__name__)


class Chromium:
    def __init__(self, launcher: BrowserLauncher) -> None:
        self.launcher = launcher
        self._connection: CdpConnection | None = None
        self._launch_lock = asyncio.Lock()

    async def get_connection(self) -> CdpConnection:
        async with self._launch_lock:
            if self._connection and not self._connection.is_alive:
                logger.warning("The browser crashed or froze. Starting it again.")
                await self.close()
            if self._connection is None:
                launched = await self.launcher.launch_browser()
                self._connection = CdpConnection(launched)
                if not launched.has_launch_flags:
                    block_popups(self._connection)
            return self._connection

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()
