"""The store behind PgBouncer, and on a PostgreSQL that restarts or freezes."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from legacy_crawler.store import Store, StoreError, postgresql
from legacy_crawler.store.database import Database
from tests.support.loopback import find_free_port
from tests.support.postgres import find_pg_ctl, run_postgres
from tests.support.stored_runs import build_page_record, create_stored_run
from tests.support.waiting import wait_until

PGBOUNCER_CONFIGURATION = """\
[databases]
* = host=127.0.0.1 port={server_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {pool_mode}
default_pool_size = {pool_size}
"""


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def run_pgbouncer(directory, **options):
    program = shutil.which("pgbouncer", path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    assert program, "PgBouncer is not installed: run scripts/setup --dev"
    port, path = find_free_port(), directory / "pgbouncer.ini"
    path.write_text(PGBOUNCER_CONFIGURATION.format(port=port, **options))
    user_options = ["--user=nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
    with subprocess.Popen([program, "--quiet", *user_options, path]) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield port
        finally:
            process.kill()


def read_scalar(database, statement):
    with database.read() as connection:
        return connection.exec_driver_sql(statement).scalar_one()


@pytest.mark.parametrize(("pool_mode", "pool_size"), [("session", 5), ("transaction", 1)])
def test_store_works_behind_pgbouncer(postgres, postgres_url, tmp_path, pool_mode, pool_size):
    """With one server connection for two clients, names of prepared statements would collide."""
    records = [build_page_record(number) for number in range(3)]
    options = {"server_port": postgres.port, "pool_mode": pool_mode, "pool_size": pool_size}
    with run_pgbouncer(tmp_path, **options) as port:
        url = postgres_url.replace(f":{postgres.port}/", f":{port}/")
        with Store(url) as first_store, Store(url) as second_store:
            runs = [create_stored_run(store, records) for store in [first_store, second_store] * 7]
            assert [info.records for info in second_store.list_runs()] == [3] * 14
            with runs[0].database.write() as connection:
                assert [
                    connection.exec_driver_sql(f"SHOW {name}").scalar_one()
                    for name in ("lock_timeout", "idle_in_transaction_session_timeout")
                ] == ["1min", "10s"]
            assert read_scalar(runs[0].database, "SHOW lock_timeout") == "0"


def test_direct_connection_prepares_repeated_statements(postgres_url):
    with closing(Database(postgres_url)) as database:
        statement = "SELECT count(*) FROM pg_prepared_statements"
        assert [read_scalar(database, statement) for _ in range(10)][-1] == 1


def test_failed_transaction_is_rolled_back(postgres_url):
    with closing(Database(postgres_url)) as database:

        def create_table_and_raise():
            with database.write() as connection:
                connection.exec_driver_sql("CREATE TABLE t (x int)")
                raise KeyError

        with pytest.raises(KeyError):
            create_table_and_raise()
        assert read_scalar(database, "SELECT to_regclass('t')") is None


def test_restart_errors_are_transient_and_pool_recovers():
    with run_postgres() as server, closing(Database(server.build_url("postgres"))) as database:
        directory = Path(read_scalar(database, "SHOW data_directory"))

        def run_pg_ctl(*arguments):
            command = [find_pg_ctl(), "--silent", "--pgdata=data", "--log=log", *arguments]
            owner = directory.stat().st_uid
            subprocess.run(command, cwd=directory.parent, user=owner, check=True)

        def expect_transient_error(reason):
            with pytest.raises(StoreError, match=reason) as raised:
                read_scalar(database, "SELECT 1")
            assert raised.value.is_transient

        run_pg_ctl("restart", "--mode=immediate")
        assert read_scalar(database, "SELECT 1") == 1
        run_pg_ctl("stop", "--mode=fast")
        expect_transient_error("refused")
        # Without hot_standby, a standby rejects clients as a server does during its recovery.
        (directory / "standby.signal").touch()
        (directory / "postgresql.auto.conf").write_text("hot_standby = off\n")
        run_pg_ctl("restart")
        expect_transient_error("the database system is")
        run_pg_ctl("promote")
        assert read_scalar(database, "SELECT 1") == 1


def test_frozen_server_times_out_and_pool_recovers(postgres_url, monkeypatch):
    with closing(Database(postgres_url)) as database:
        backend_pid = read_scalar(database, "SELECT pg_backend_pid()")
        os.kill(backend_pid, signal.SIGSTOP)
        try:
            with monkeypatch.context() as patch:
                patch.setattr(postgresql, "RESPONSE_TIMEOUT_SECONDS", 0.2)
                with pytest.raises(StoreError, match="no response") as raised:
                    read_scalar(database, "SELECT 1")
            assert raised.value.is_transient
            assert read_scalar(database, "SELECT pg_backend_pid()") != backend_pid
        finally:
            os.kill(backend_pid, signal.SIGCONT)


def test_transaction_without_response_timeout_waits(postgres_url, monkeypatch):
    with closing(Database(postgres_url)) as database:
        monkeypatch.setattr(postgresql, "RESPONSE_TIMEOUT_SECONDS", 0.05)
        with database.write(has_response_timeout=False) as connection:
            assert connection.exec_driver_sql("SELECT 1 FROM pg_sleep(0.3)").scalar_one() == 1
