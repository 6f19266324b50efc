from contextlib import closing

from legacy_crawler.job.cookies import load_saved_cookies
from legacy_crawler.model.parsing import build_task
from legacy_crawler.store import Store

PLAYWRIGHT_COOKIE = {
    "name": "sid",
    "value": "old",
    "domain": "shop.example",
    "path": "/",
    "expires": -1,
    "httpOnly": True,
    "secure": False,
    "sameSite": "Lax",
}
# What the release with format 1 stored for a task with that cookie.
FORMAT_1_HASH = "94f2f8a09c7d04aa7a9ddc7e6ceb2520bdf2b305360a43ed9412ae11b51f5b1d"


def test_cookies_saved_in_format_1_apply_until_the_task_cookies_change(tmp_path):
    fields = {"startUrls": ["http://a/"], "cookiesPersistence": "OVER_CRAWLER_RUNS"}
    with Store(str(tmp_path)) as store, closing(store.create_run({}, task_id="task")) as run:
        store.save_task_cookies("task", FORMAT_1_HASH, [{"name": "saved"}])
        loaded = [
            load_saved_cookies(store, run, build_task(fields | {"cookies": [cookie]}))
            for cookie in (PLAYWRIGHT_COOKIE, PLAYWRIGHT_COOKIE | {"value": "new"})
        ]
    assert loaded == [[{"name": "saved"}], None]
