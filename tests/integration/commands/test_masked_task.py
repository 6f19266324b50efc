"""A task that was exported with masked secrets."""

import json


def test_validate_and_crawl_refuse_masked_secrets(scrapy, site):
    server = site({"/": "Page"})
    task = {
        "startUrls": server.build_url(),
        "customHttpHeaders": {"Authorization": "********"},
        "customProxies": f"http://ann:********@127.0.0.1:{server.port}",
    }
    for arguments in (
        ["validate", json.dumps(task)],
        ["crawl", "legacy", f"-ainput={json.dumps(task)}"],
    ):
        result = scrapy(*arguments)
        assert result.status == 1
        assert "customHttpHeaders.Authorization: has the mask ********" in result.log
        assert "customProxies: has the mask ********" in result.log
    assert server.get_requests("/") == []
