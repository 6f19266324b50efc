"""Launches Chromium, or connects to a remote one, through scrapy-playwright."""

import asyncio
import logging
import os
import shutil
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from playwright.async_api import Browser, Error
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER, Config
from scrapy_playwright.provider import BrowserProvider, PlaywrightBrowserProvider

from legacy_crawler.browser import driver
from legacy_crawler.browser.certificates import create_nss_database
from legacy_crawler.browser.driver import BrowserError
from legacy_crawler.browser.forwarding import ForwardingTransport
from legacy_crawler.browser.options import (
    build_launch_options,
    find_browser_on_path,
    find_playwright_shell,
)
from legacy_crawler.browser.pipe import PipeTransport
from legacy_crawler.browser.temporary_directory import create_temporary_directory
from legacy_crawler.browser.transport import CdpTransport
from legacy_crawler.net import descriptors, socket_owner
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.relay import RelayListener

logger = logging.getLogger(__name__)

INSTALL_HINT = (
    "Get one with `playwright install --only-shell chromium` or "
    "`apt-get install chromium-headless-shell`, or set LEGACY_BROWSER to its path."
)
MAX_LAUNCH_ATTEMPTS = 3


@dataclass(frozen=True)
class LaunchedBrowser:
    provider: BrowserProvider
    browser: Browser
    transport: CdpTransport
    processes: set[psutil.Process]
    cleanup: ExitStack

    @property
    def has_launch_flags(self) -> bool:
        """False for a remote browser or a custom provider, which may not apply them."""
        return isinstance(self.transport, PipeTransport)

    async def close(self) -> None:
        """Kill the browser, which has no state to save and exits slowly. The driver cleans up."""
        for process in list(self.processes):
            with suppress(psutil.Error):
                self.processes.update(process.children(recursive=True))
        self._kill_processes(lambda process: process.ppid() != os.getpid())
        self.transport.close()
        try:
            await driver.close_driver(self.provider)
        finally:
            self._kill_processes(lambda _: True)
            self.cleanup.close()

    def _kill_processes(self, predicate: Callable[[psutil.Process], bool]) -> None:
        for process in self.processes:
            with suppress(psutil.Error):
                if predicate(process):
                    process.kill()


@dataclass(frozen=True)
class BrowserLauncher:
    settings: Settings
    task_flags: tuple[str, ...] = ()

    async def launch_browser(self) -> LaunchedBrowser:
        descriptors.raise_soft_limit()
        with ExitStack() as cleanup, driver.create_launch_directory(cleanup) as directory:
            variables = await self._install_certificates(cleanup)
            async with driver.environment_lock:
                provider, options = self._create_provider(variables)
                await driver.start_driver(provider, directory)
            try:
                browser, transport = await self._launch_with_retries(provider, options, directory)
            except BaseException:
                await driver.close_driver(provider)
                raise
            processes = driver.find_processes(directory)
            driver.lower_renderer_priority(processes)
            return LaunchedBrowser(provider, browser, transport, processes, cleanup.pop_all())

    def build_relay_listener(self) -> RelayListener:
        """A remote browser connects back to the relays, which accept no other remote client."""
        if not (remote := self._remote_url):
            return RelayListener(trusts_own_user=socket_owner.is_lookup_supported())
        address = socket.gethostbyname(urlsplit(remote).hostname or "")
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect((address, 9))  # Sends no packet: it only selects the route.
            local_address = probe.getsockname()[0]
        return RelayListener(local_address, frozenset({local_address, address}))

    @property
    def _remote_url(self) -> str | None:
        url: str | None = self.settings.get("PLAYWRIGHT_CDP_URL")
        return url or self.settings.get("PLAYWRIGHT_CONNECT_URL")

    async def _install_certificates(self, cleanup: ExitStack) -> dict[str, str]:
        """Return the environment variables with which the browser trusts `LEGACY_CA_FILE`."""
        certificates = TrustStore.load(self.settings.get("LEGACY_CA_FILE")).custom_certificates
        if not certificates:
            return {}
        if self._remote_url or sys.platform != "linux":
            logger.warning(
                "LEGACY_CA_FILE applies to a browser only if it is launched on Linux. "
                "Add the certificates to the trust store of the browser's system."
            )
            return {}
        home = cleanup.enter_context(create_temporary_directory())
        await asyncio.to_thread(create_nss_database, home, certificates)
        return {"HOME": str(home)}

    def _create_provider(self, variables: dict[str, str]) -> tuple[BrowserProvider, dict[str, Any]]:
        """Also return the launch options, which the provider reads again on each attempt."""
        config = Config.from_settings(self.settings)
        browser_path = self.settings.get("LEGACY_BROWSER")
        options = build_launch_options(config.launch_options, browser_path, self.task_flags)
        options["env"] = options["env"] | variables
        provider_class = (
            self.settings.get("PLAYWRIGHT_BROWSER_PROVIDER") or DEFAULT_BROWSER_PROVIDER
        )
        return load_object(provider_class)(replace(config, launch_options=options)), options

    async def _launch_with_retries(
        self, provider: BrowserProvider, options: dict[str, Any], directory: str
    ) -> tuple[Browser, CdpTransport]:
        crash_count = 0
        while True:
            try:
                return await self._attempt_launch(provider, options, directory)
            except Error as error:
                reason = error.message
            summary = reason.partition("Call log:")[0].lower()
            if "executable doesn't exist" in summary:
                if browser_path := options["executable_path"]:
                    raise BrowserError(f"There is no browser at {browser_path}. {INSTALL_HINT}")
                options["executable_path"] = find_browser_on_path()
                if options["executable_path"] is None:
                    raise BrowserError(f"No Chromium was found. {INSTALL_HINT}")
            elif options["chromium_sandbox"] and "sandbox" in summary:
                logger.warning(
                    "This system does not allow Chromium's sandbox, so it runs without one."
                )
                options["chromium_sandbox"] = False
            # Chromium occasionally crashes at start-up for a transient reason.
            elif (
                crash_count := crash_count + 1
            ) == MAX_LAUNCH_ATTEMPTS or "has been closed" not in reason:
                first, *lines = reason.splitlines()
                cause = [line for line in lines if "[err]" in line and "dbus" not in line][:3]
                raise BrowserError("\n".join([f"The browser cannot start: {first}", *cause]))

    async def _attempt_launch(
        self, provider: BrowserProvider, options: dict[str, Any], directory: str
    ) -> tuple[Browser, CdpTransport]:
        pipe = self._create_pipe_transport(provider, options, directory)
        if pipe is None:
            browser = await provider.launch_browser()
            return browser, ForwardingTransport(await browser.new_browser_cdp_session())
        executable_path, options["executable_path"] = options["executable_path"], pipe.wrapper_path
        try:
            return await provider.launch_browser(), pipe
        except BaseException:
            pipe.close()
            raise
        finally:
            options["executable_path"] = executable_path

    def _create_pipe_transport(
        self, provider: BrowserProvider, options: dict[str, Any], directory: str
    ) -> PipeTransport | None:
        """Return None if the browser may not be local, or its pipe cannot be taken over."""
        if type(provider) is not PlaywrightBrowserProvider or self._remote_url:
            return None
        chromium = options["executable_path"] or find_playwright_shell(
            provider.browser_type, options
        )
        if chromium and shutil.which(Path(chromium).absolute()):
            with suppress(OSError):
                return PipeTransport(directory, str(Path(chromium).absolute()))
        return None
