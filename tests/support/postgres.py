"""A temporary PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from tests.support.loopback import find_free_port


@dataclass(frozen=True)
class Postgres:
    port: int
    directory: str
    owner: str | None

    def run_pg_ctl(self, *args: str) -> None:
        command = [find_pg_ctl(), "--silent", "--pgdata=data", *args]
        subprocess.run(command, cwd=self.directory, user=self.owner, check=True)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self.run_pg_ctl("start", "--log=log", "-o", options)

    def stop(self) -> None:
        self.run_pg_ctl("stop", "--mode=immediate")

    def build_url(self, database: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def create_database(self) -> str:
        """Return the URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.build_url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.build_url(name)


def find_pg_ctl() -> str:
    # Debian keeps the server's programs off the PATH.
    directories = [*os.get_exec_path(), *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    program = shutil.which("pg_ctl", path=os.pathsep.join(directories))
    assert program, "PostgreSQL's server is not installed: run scripts/setup --dev"
    return program


@contextmanager
def run_postgres() -> Iterator[Postgres]:
    owner = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="postgres-") as directory:
        if owner:
            shutil.chown(directory, owner)
        server = Postgres(find_free_port(), directory, owner)
        options = "-U postgres --auth=trust --encoding=UTF8 --no-locale --no-sync"
        server.run_pg_ctl("initdb", "-o", options)
        server.start()
        try:
            yield server
        finally:
            server.stop()
