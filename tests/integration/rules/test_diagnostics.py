"""Messages about crawling rules: validation errors, `scrapy try` and the summary."""

import json

PAGE = '<a href="/product/1">Lamp</a> <a href="/product/1?a&print=1">Print</a> <a href=/x>X</a>'
LEVELS = [
    {"followText": "Nowhere"},
    {"followUrl": "/product/", "skipUrl": "&print="},
]


def find_line(text: str, log: str) -> str:
    return next(line for line in log.splitlines() if text in line)


def test_invalid_rules_are_rejected_with_level_number_before_first_request(site, crawl):
    server = site({"/": PAGE})
    levels = [
        {"positions": ["a", "nav >"]},
        {"positions": "//a[@"},
        {"urlTransformation": "function (url) { return url + ; }"},
        {"folowText": "Next"},
        {"followUrl": 7},
    ]

    result = crawl({"startUrls": server.build_url(), "crawlingRules": {"levels": levels}})

    assert result.status != 0
    assert server.requests == []
    expected_messages = [
        "CSS selector",
        "XPath",
        "syntax error",
        "did you mean followText",
        "].followUrl",
    ]
    for level, message in enumerate(expected_messages, 1):
        assert f"(level {level})" in find_line(message, result.log)


def test_try_command_names_rule_that_accepted_or_rejected_each_link(site, scrapy):
    task = {"startUrls": site({"/": PAGE}).build_url(), "crawlingRules": {"levels": LEVELS}}

    result = scrapy("try", json.dumps(task), "--level", "2")

    assert result.status == 0
    assert 'level 2 followUrl "/product/"' in result.log
    assert 'vetoed by level 2 skipUrl "&print="' in result.log
    assert "picked by no rule" in result.log


def test_summary_names_rules_that_never_matched(site, crawl):
    levels = [LEVELS[0] | LEVELS[1]]

    result = crawl(
        {"startUrls": site({"/": PAGE}).build_url(), "crawlingRules": {"levels": levels}}
    )

    assert 'level 1 followText "Nowhere"' in result.log
    assert "level 1 followUrl" not in result.log
