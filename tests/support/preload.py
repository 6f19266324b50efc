"""Imported by the fork server only: does once the start-up work that every command repeats."""

import gc
from contextlib import suppress
from importlib import import_module
from pkgutil import walk_packages

from pydantic import BaseModel
from scrapy.settings.default_settings import (
    DOWNLOADER_MIDDLEWARES_BASE,
    EXTENSIONS_BASE,
    SPIDER_MIDDLEWARES_BASE,
)
from scrapy.utils.misc import load_object

PACKAGES = ("legacy_crawler", "scrapy.commands")
# Imported by name at run time.
DYNAMIC_IMPORTS = ("email.policy", "scrapy.core.engine", "sqlite3", "uvloop")
SCRAPY_COMPONENTS = (*EXTENSIONS_BASE, *DOWNLOADER_MIDDLEWARES_BASE, *SPIDER_MIDDLEWARES_BASE)
# The server and the runner copy the environment on import.
EXCLUDED_MODULES = (
    "legacy_crawler.commands.serve",
    "legacy_crawler.runner",
    "legacy_crawler.server",
)


def preload_module(name: str) -> None:
    """Import the module, resolve its lazy imports, and build its deferred pydantic models."""
    module = import_module(name)
    for attribute in list(vars(module)):
        # A command that needs the failing import reports the error itself.
        with suppress(ImportError):
            value = getattr(module, attribute)
            if isinstance(value, type) and BaseModel in value.__mro__[1:]:
                value.model_rebuild(raise_errors=False)


def preload_modules() -> None:
    for name in DYNAMIC_IMPORTS:
        import_module(name)
    for path in SCRAPY_COMPONENTS:
        load_object(path)
    for package in PACKAGES:
        for module in walk_packages(import_module(package).__path__, f"{package}."):
            if not module.name.startswith(EXCLUDED_MODULES):
                preload_module(module.name)
    gc.freeze()  # Otherwise a child's first collection copies every shared memory page.


preload_modules()
