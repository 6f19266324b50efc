"""Starts `scrapy` from a fork server, either warm (with its imports preloaded) or cold."""

import atexit
import multiprocessing
import os
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path

from scrapy.cmdline import execute

CHECKOUT = Path(__file__).parents[2]
SCRAPY = Path(sysconfig.get_path("scripts"), "scrapy")

FORK_SERVER = multiprocessing.get_context("forkserver")
FORK_SERVER.set_forkserver_preload([__name__, "tests.support.preload"], on_error="warn")


def exec_scrapy(args: list[str], env: Mapping[str, str], *output_paths: Path) -> None:
    _set_up_child_process(*output_paths)
    os.execve(SCRAPY, [SCRAPY, *args], env)


def run_preloaded_scrapy(args: list[str], env: Mapping[str, str], *output_paths: Path) -> None:
    _set_up_child_process(*output_paths)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = [str(SCRAPY), *args]
    try:
        execute()
    finally:
        atexit._run_exitfuncs()


def _set_up_child_process(*output_paths: Path) -> None:
    os.setpgrp()
    os.chdir(CHECKOUT)
    for descriptor, path in enumerate((os.devnull, *output_paths)):
        os.dup2(os.open(path, os.O_RDWR), descriptor)
