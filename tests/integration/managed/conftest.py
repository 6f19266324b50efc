import pytest

from tests.integration.managed.pages import READ_SEEN


@pytest.fixture
def managed_crawl(crawl):
    """`visit(site, "/a", "/b", **fields)` crawls those paths and returns their `window.seen`."""

    def crawl_paths(site, *paths, args=(), **fields):
        task = {
            "startUrls": [site.build_url(path) for path in paths or ["/"]],
            "pageFunction": READ_SEEN,
        }
        result = crawl(task | {"managedResources": {}} | fields, *args)
        assert result.status == 0
        assert "Traceback" not in result.log
        return result

    return crawl_paths
