"""Crawls the scenarios on both databases, and saves the stores as the current format's fixture.

python -m tests.stores.generate [--checkout DIRECTORY]
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from legacy_crawler.store import Run, Store, schema
from legacy_crawler.store.migrations import FORMAT_VERSION
from tests.stores.dumps import describe_store, dump_store, get_backend_name
from tests.stores.scenarios import TASKS, serve_site
from tests.support.commands import build_clean_environment
from tests.support.postgres import run_postgres
from tests.support.waiting import wait_until

# A run is killed once the site has received these requests.
KILL_PATHS = {
    "interrupted": ["/throttled", "/order", "/reviews.json"],
    "provisional": ["/product/10"],
}
LOG_FLUSH_SECONDS = 2
SAVE_TASK = """
import json, sys
from legacy_crawler.store import Store
Store(sys.argv[1]).save_task("saved", json.loads(sys.argv[2]))
"""


def crawl_scenario(name: str, checkout: Path, location: str) -> None:
    python = checkout / ".venv/bin/python"
    environment = build_clean_environment() | {"LEGACY_STORE": location, "PYTHONPATH": checkout}
    options = {"cwd": checkout, "env": environment}
    with serve_site(is_blocking=name in KILL_PATHS) as (site, proxy_fields):
        task = json.dumps(TASKS[name] | proxy_fields)
        if name == "saved":
            subprocess.run([python, "-c", SAVE_TASK, location, task], check=True, **options)
            task = "task:saved"
        arguments = ["crawl", "legacy", "-a", f"input={task}", "-a", f"run={name}"]
        command = [python, "-m", "scrapy", *arguments]
        if name not in KILL_PATHS:
            subprocess.run(command, check=True, **options)
            return
        with subprocess.Popen(command, start_new_session=True, **options) as process:
            try:
                wait_until(lambda: all(map(site.get_requests, KILL_PATHS[name])))
                time.sleep(LOG_FLUSH_SECONDS)
            finally:
                os.killpg(process.pid, signal.SIGKILL)


def remove_machine_details(run: Run) -> None:
    """Remove paths and the host name, and expire deadlines, which depend on this machine's clock."""
    log, nodes, hosts = schema.log, schema.nodes, schema.hosts
    details = re.compile(rb"(?:/tmp|/home|/Users)/\S+|" + re.escape(socket.gethostname().encode()))
    with run.database.write() as connection:
        connection.execute(nodes.update().values(machine="machine", alive_until=0))
        connection.execute(hosts.update().values(not_before=0))
        for row in connection.execute(select(log).filter_by(run=run.number)).all():
            update = log.update().filter_by(run=run.number, position=row.position)
            connection.execute(update.values(text=details.sub(b"REMOVED", row.text)))


def generate_fixture(checkout: Path, location: str, format_directory: Path) -> None:
    for name in TASKS:
        crawl_scenario(name, checkout, location)
    with Store(location) as store:
        for name in TASKS:
            with closing(store.open_run(name)) as run:
                remove_machine_details(run)
        description = json.dumps(describe_store(store), indent=2)
    dump_store(location, format_directory)
    (format_directory / get_backend_name(location) / "expected.json").write_text(description + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--checkout", type=Path, default=Path(), help="the release that crawls, with its .venv"
    )
    checkout = parser.parse_args().checkout.absolute()
    format_directory = Path(__file__).with_name(f"format_{FORMAT_VERSION}")
    format_directory.mkdir()
    with tempfile.TemporaryDirectory() as directory, run_postgres() as postgres:
        for location in (directory, postgres.create_database()):
            generate_fixture(checkout, location, format_directory)


if __name__ == "__main__":
    main()
