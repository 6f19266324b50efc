import pytest


@pytest.fixture
def crawl_with_workers(crawl):
    """`crawl_with_workers(server, worker, ...)` crawls all of a site's pages with those workers."""

    def crawl_all_pages(server, *workers, **fields):
        start_urls = [server.build_url(path) for path in server.pages]
        return crawl({"startUrls": start_urls, "workers": list(workers), **fields})

    return crawl_all_pages


@pytest.fixture
def save_worker(tmp_path):
    """Saves a worker beside the task, and returns the task's entry for it."""

    def save_file(source, name="worker.js"):
        (tmp_path / name).write_text(source)
        return {"file": name}

    return save_file
