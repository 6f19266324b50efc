"""Which Chromium to launch, and with what flags."""

import os
import shutil
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserType

VIEWPORT_SIZE = {"width": 1280, "height": 960}
EXECUTABLE_NAMES = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome")
SHARED_MEMORY = Path("/dev/shm")
MIN_SHARED_MEMORY_BYTES = 2**30

V8_FLAGS = (
    "--max-old-space-size=1024",
    # A tab's previous pages should be garbage-collected early.
    *("--max-semi-space-size=4", "--heap-growing-percent=50", "--single-threaded-gc"),
    # Optimised code is discarded with its page, so only very hot functions are worth compiling.
    *("--invocation-count-for-maglev=5000", "--invocation-count-for-turbofan=30000"),
)
FLAGS = (
    # One process and few threads: without a display, context switches cost more than they save.
    # (Not --disable-threaded-compositing, under which animation frames never fire.)
    "--in-process-gpu",
    "--disable-gpu",
    "--num-raster-threads=1",
    # Frames stay in their tab's process, where its scripts and interception reach them.
    "--disable-site-isolation-trials",
    "--block-new-web-contents",
    # As PhantomJS did: old page functions load http:// scripts into https:// pages.
    "--allow-running-insecure-content",
    # Only the crawler decides whether a page is requested again.
    "--disable-auto-reload",
    # All traffic must pass through the identity's relay.
    "--disable-quic",
    # The headless shell reads the first of these two, and a full Chromium the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--screen-info={1280x960}",
    f"--js-flags={' '.join(V8_FLAGS)}",
)
# Chromium reads only the last of each of these flags, so they repeat what Playwright relies on.
LIST_FLAGS = {
    "--blink-settings": (
        # The headless shell ignores --allow-running-insecure-content.
        "allowRunningOfInsecureContent=true",
        *("primaryHoverType=2", "availableHoverTypes=2"),
        *("primaryPointerType=4", "availablePointerTypes=4"),
    ),
    "--disable-features": (
        *("RenderDocument", "BackForwardCache", "ProactivelySwapBrowsingInstance"),
        *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
        *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "ThirdPartyStoragePartitioning"),
        *("AvoidCorsURLLoaderRestartOnRedirect", "OptimizationHints", "MediaRouter"),
        *("NetworkTimeServiceQuerying", "PreconnectToSearch", "NavigationPredictor"),
        # It repeats the document request, which the interceptor would treat as a new navigation.
        "CriticalClientHint",
    ),
    "--enable-features": (
        *("NetworkServiceInProcess2", "CDPScreenshotNewSurface"),
        # Disables painting ahead of the scroll position, which only a display needs.
        "ExpandCompositedCullRect:pixels/0/changed_enough/0",
    ),
}


def build_launch_options(
    user_options: dict[str, Any], browser_path: str | None, task_flags: tuple[str, ...]
) -> dict[str, Any]:
    """Return Playwright's launch options. `user_options` override the defaults."""
    has_shared_memory = (
        SHARED_MEMORY.is_dir() and shutil.disk_usage(SHARED_MEMORY).free > MIN_SHARED_MEMORY_BYTES
    )
    defaults = {
        "executable_path": _resolve_symlinks(browser_path),
        "chromium_sandbox": os.geteuid() != 0,
        "env": dict(os.environ),
        # A full Chromium ignores --block-new-web-contents, so it needs its popup blocker.
        "ignore_default_args": [
            "--disable-popup-blocking",
            *["--disable-dev-shm-usage"] * has_shared_memory,
        ],
        # The crawler stops the browser itself, after its last commit.
        **dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False),
    }
    flags = _merge_list_flags([*FLAGS, *task_flags, *user_options.get("args", ())])
    return defaults | user_options | {"args": flags}


def find_playwright_shell(browser_type: BrowserType | None, options: dict[str, Any]) -> str | None:
    """Return the path of Playwright's headless shell. Its API exposes only the full browser's."""
    if browser_type is None or options.get("channel") or options.get("headless") is False:
        return None
    for directory in Path(browser_type.executable_path).parents:
        name, _, revision = directory.name.partition("-")
        if name == "chromium":
            shell_paths = directory.parent.glob(
                f"chromium_headless_shell-{revision}/*/*headless?shell"
            )
            return next((str(path) for path in shell_paths if os.access(path, os.X_OK)), None)
    return None


def find_browser_on_path() -> str | None:
    return _resolve_symlinks(next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None))


def _resolve_symlinks(path: str | None) -> str | None:
    """Chromium loads its libraries relative to argv[0]. A snap needs its symbolic link."""
    if not path:
        return None
    resolved_path = Path(path).resolve()
    return str(resolved_path) if resolved_path.exists() and resolved_path.name != "snap" else path


def _merge_list_flags(flags: list[str]) -> list[str]:
    values_by_flag = {flag: list(values) for flag, values in LIST_FLAGS.items()}
    other_flags = []
    for flag in flags:
        name, _, value = flag.partition("=")
        if name in values_by_flag:
            values_by_flag[name].append(value)
        else:
            other_flags.append(flag)
    return other_flags + [f"{flag}={','.join(values)}" for flag, values in values_by_flag.items()]
