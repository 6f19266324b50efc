"""The messages for an old SQLite library and for a store on a network drive."""

import sqlite3
from types import SimpleNamespace

import psutil
import pytest

from legacy_crawler.store import Store, StoreError


def set_mounts(monkeypatch, types_by_directory):
    mounts = [
        SimpleNamespace(mountpoint=str(directory), fstype=file_system)
        for directory, file_system in types_by_directory.items()
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda **_: mounts)


def test_old_sqlite_is_refused_with_both_versions(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(StoreError, match=r"needs SQLite 3\.35 or later.*uses 3\.34\.1"):
        Store(str(tmp_path))


@pytest.mark.parametrize("file_system", ["nfs4", "smbfs", "fuse.sshfs"])
def test_new_store_on_network_drive_is_refused(tmp_path, monkeypatch, file_system):
    (tmp_path / "share").mkdir()
    (tmp_path / "link").symlink_to("share")
    set_mounts(monkeypatch, {"/": "ext4", tmp_path / "share": file_system})
    with pytest.raises(StoreError, match=rf"network drive \({file_system}\).*LEGACY_STORE"):
        Store(str(tmp_path / "link/storage"))


def test_existing_store_on_network_drive_opens_with_warning(tmp_path, monkeypatch, caplog):
    set_mounts(monkeypatch, {"/": "nfs", tmp_path: "ext4"})
    Store(str(tmp_path)).close()
    assert caplog.text == ""
    set_mounts(monkeypatch, {"/": "nfs"})
    Store(str(tmp_path)).close()
    assert "network drive (nfs)" in caplog.text
