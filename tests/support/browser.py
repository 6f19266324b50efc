"""Finds the Chromium that tests start themselves."""

import os

from playwright.sync_api import sync_playwright

from legacy_crawler.browser.options import find_browser_on_path, find_playwright_shell


def find_browser_path() -> str:
    if path := os.environ.get("LEGACY_BROWSER") or find_browser_on_path():
        return path
    with sync_playwright() as playwright:
        return find_playwright_shell(playwright.chromium, {})
