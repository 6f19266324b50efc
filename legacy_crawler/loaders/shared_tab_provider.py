"""Opens the shared tab on first use and after a crash, and starts and ends its workers."""

import asyncio
from collections.abc import Callable

from legacy_crawler.browser.chromium import Chromium
from legacy_crawler.browser.transport import Json
from legacy_crawler.injected.events import Log
from legacy_crawler.injected.scripts import Scripts
from legacy_crawler.loaders.script_downloader import ScriptDownloader
from legacy_crawler.loaders.shared_tab import SharedTab
from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.net.messages import HttpRequest, HttpResponse


class SharedTabProvider:
    def __init__(
        self,
        chromium: Chromium,
        scripts: Scripts,
        downloader: ScriptDownloader,
        on_log: Callable[[Log], None],
    ) -> None:
        self._chromium = chromium
        self._scripts = scripts
        self._workers = scripts.task.workers
        self._downloader = downloader
        self._on_log = on_log
        self._tab: SharedTab | None = None
        self._open_lock = asyncio.Lock()

    async def get_tab(self) -> SharedTab:
        async with self._open_lock:
            if self._tab is None or self._tab.is_lost:
                if self._tab:
                    self._tab.close()
                self._tab = await self._open_tab()
            return self._tab

    async def has_fetch_handler(self) -> bool:
        return bool(self._workers) and (await self.get_tab()).has_fetch_handler

    async def start_workers(self) -> None:
        if self._workers:
            await self.get_tab()

    async def end_workers(self) -> None:
        if self._workers and self._tab and not self._tab.is_lost:
            await self._tab.run_lifecycle_handler("end")

    async def _open_tab(self) -> SharedTab:
        connection = await self._chromium.get_connection()
        tab = await SharedTab.open(connection, self._scripts, self._on_log)
        if self._workers:
            tab.download_handlers[None, False] = self._download_for_worker
            if field_errors := await tab.load_workers(self._workers):
                raise InvalidTaskError(field_errors)
            await tab.run_lifecycle_handler("start")
        tab.start_watchdog()
        return tab

    async def _download_for_worker(
        self, request: HttpRequest, _: Json
    ) -> tuple[HttpResponse, Json]:
        return await self._downloader.fetch_for_worker(request), {}
