import asyncio
import json

import aioftp
import pytest

from legacy_crawler.feeds import write_feeds
from legacy_crawler.model.errors import UserError
from tests.support.stored_runs import build_page_record


def upload_feed(create_feeds, run, directory, password):
    async def serve_and_write():
        server = aioftp.Server([aioftp.User("me", "hunter/2", base_path=directory)])
        await server.start("127.0.0.1", 0)
        try:
            feeds = create_feeds(
                {f"ftp://me:{password}@127.0.0.1:{server.server_port}/shop/a.json": {}}
            )
            return await write_feeds(feeds, run, partial=False)
        finally:
            await server.close()

    return asyncio.run(serve_and_write())


def test_feed_is_uploaded_with_percent_encoded_password(create_feeds, make_run, output_directory):
    [stored] = upload_feed(
        create_feeds, make_run([build_page_record(1)]), output_directory, "hunter%2F2"
    )
    assert stored.startswith("ftp://127.0.0.1:")
    assert json.loads((output_directory / "shop/a.json").read_text()) == [build_page_record(1)]


def test_login_error_omits_the_password(create_feeds, make_run, output_directory):
    with pytest.raises(UserError, match="530") as error_info:
        upload_feed(create_feeds, make_run([build_page_record(1)]), output_directory, "hunter3")
    assert "hunter" not in str(error_info.value)
