"""Runs, their queues and their records, on SQLite or PostgreSQL."""

from legacy_crawler.store.catalog import SavedTask, Store
from legacy_crawler.store.database import StoreError
from legacy_crawler.store.run import Run, RunInfo, Status

__all__ = ["Run", "RunInfo", "SavedTask", "Status", "Store", "StoreError"]
