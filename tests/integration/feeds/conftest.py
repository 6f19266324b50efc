from tests.unit.feeds.conftest import create_feeds, make_run, output_directory, write_records

__all__ = ["create_feeds", "make_run", "output_directory", "write_records"]
