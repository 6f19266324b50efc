"""Playwright's driver process: its start-up, temporary directory and descendant processes."""

import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil
from scrapy_playwright.provider import BrowserProvider

from legacy_crawler.browser.temporary_directory import create_temporary_directory
from legacy_crawler.model.errors import UserError

# The driver is mostly idle, and V8's default young generation would waste memory.
DRIVER_NODE_OPTIONS = "--max-semi-space-size=2"
CLOSE_TIMEOUT_SECONDS = 3
RENDERER_NICENESS = 5

environment_lock = asyncio.Lock()
"""Hold it around `start_driver`: a driver can only inherit this process's environment."""


class BrowserError(UserError):
    """The browser cannot start."""


async def start_driver(provider: BrowserProvider, directory: str) -> None:
    start_task = asyncio.create_task(provider.start())
    try:
        with _override_environment(TMPDIR=directory, NODE_OPTIONS=DRIVER_NODE_OPTIONS):
            await asyncio.shield(start_task)
    except asyncio.CancelledError:
        # A driver can be closed only once it has started.
        await asyncio.wait([start_task], timeout=CLOSE_TIMEOUT_SECONDS)
        await close_driver(provider)
        raise
    except Exception as error:
        await close_driver(provider)
        raise BrowserError(f"Playwright cannot start: {error}") from None


async def close_driver(provider: BrowserProvider) -> None:
    with suppress(Exception):
        async with asyncio.timeout(CLOSE_TIMEOUT_SECONDS):
            await provider.close()


def find_processes(directory: str) -> set[psutil.Process]:
    """Return the driver and browser processes of `directory`. A server has other children."""
    processes = set()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if child.environ().get("TMPDIR") == directory:
                processes |= {child, *child.children(recursive=True)}
    return processes


def lower_renderer_priority(processes: set[psutil.Process]) -> None:
    """Lets requests be sent while renderers are busy, so that CPU and network use overlap."""
    for process in processes:
        with suppress(psutil.Error):
            # Renderers are forked from the zygote, which joins its arguments into one string.
            if "--type=zygote" in " ".join(process.cmdline()):
                process.nice(process.nice() + RENDERER_NICENESS)


@contextmanager
def create_launch_directory(cleanup: ExitStack) -> Iterator[str]:
    """Yield Playwright's TMPDIR, which private contexts do not need once the browser runs.

    It is removed right after the launch. On Linux its path is a descriptor's, open until `cleanup`
    closes, so Chromium cannot create it again.
    """
    with create_temporary_directory() as directory:
        name = str(directory)
        if sys.platform == "linux":
            descriptor = os.open(directory, os.O_DIRECTORY)
            cleanup.callback(os.close, descriptor)
            name = f"/proc/{os.getpid()}/fd/{descriptor}"
        yield name


@contextmanager
def _override_environment(**variables: str) -> Iterator[None]:
    """Set `variables` for the processes that are started inside the block."""
    previous_values = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(previous_values)
