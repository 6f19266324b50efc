"""URL rewrites, which Python applies to requests and the injected script applies to links."""

import json
import random
from fnmatch import fnmatchcase

import ada_url
import pytest

from legacy_crawler.injected.scripts import read_source, serialize_rewrite
from legacy_crawler.model.rewrites import Rewrite, Rewriter

HOSTS = ["a.test", "ads.a.test", "bads.a.test", "b.test:81", "a.test.", "u:p@a.test", "é.test"]
PATHS = ["", "cart", "cart/1", "x/a.test", "é", "img/1.png"]
PARAMETERS = ["sid=1", "sid", "xsid=2", "q=sid", "q=a?sid=3", "ids%5B%5D=4", "ids[]=5", "é=6", ""]
PATTERNS = [r"(\d)", r"a(?<rest>\.test)", r"^http:", r"(x)?(c)art", r"[(]|\(|(?:t)", r"(?<=/)", "$"]
REPLACEMENTS = [
    "$1",
    "$2$$",
    "$10",
    "$01",
    "$0",
    "$<rest>",
    "$<no>",
    "$&",
    "$`",
    "$'",
    "É",
    "A",
    "",
]


def build_rewriter(*rules):
    return Rewriter([Rewrite.model_validate(rule) for rule in rules], "PAGES")


def generate_url(generator):
    query = "&".join(generator.choices(PARAMETERS, k=generator.randrange(4)))
    fragment = generator.choice(["", "#top", "#x?sid=1&sid=2"])
    start = f"http://{generator.choice(HOSTS)}/{generator.choice(PATHS)}"
    return ada_url.normalize_url(f"{start}{query and '?'}{query}{fragment}")


def generate_rule(generator):
    replacement = "".join(generator.choices(REPLACEMENTS, k=2))
    actions = [
        {"action": generator.choice(["IGNORE", "DO_NOT_CRAWL"])},
        {"action": "DROP_PARAMETERS", "parameters": generator.sample(["sid", "ids[]", "é"], 2)},
        {"action": "REPLACE", "pattern": generator.choice(PATTERNS), "replacement": replacement},
    ]
    conditions = [{}, {"host": "ads.a.test"}, {"host": "é.test"}, {"match": "http://a.test/c[.*]"}]
    return generator.choice(actions) | generator.choice(conditions)


def generate_cases():
    generator = random.Random(6)
    for _ in range(3000):
        rules = [generate_rule(generator) for _ in range(generator.randint(1, 3))]
        yield build_rewriter(*rules), generate_url(generator)


def test_injected_script_and_python_rewrite_generate_urls_identically(site, managed_crawl):
    cases = list(generate_cases())
    arguments = [(url, [*map(serialize_rewrite, rewriter.steps)]) for rewriter, url in cases]
    page = f"""<script type=module>
      import {{ rewriteUrl }} from "/links/urls.js";
      window.seen = {json.dumps(arguments)}.map(([url, rewrites]) => rewriteUrl(url, rewrites));
    </script>"""
    modules = {
        f"/{path}": {
            "body": read_source(f"js/{path}"),
            "headers": {"Content-Type": "text/javascript"},
        }
        for path in (
            "links/urls.js",
            "links/patterns.js",
            "links/regex_matcher.js",
            "core/natives.js",
            "core/text.js",
        )
    }

    results = managed_crawl(site({"/": page, **modules}), managedResources=None).results["/"]

    for (rewriter, url), actual in zip(cases, results, strict=True):
        expected, block = rewriter.rewrite_url(url)
        assert actual == (None if block else expected), (url, rewriter.steps)


def test_interception_globs_match_every_url_that_a_rule_changes_or_blocks():
    for rewriter, url in generate_cases():
        if rewriter.rewrite_url(url) != (url, None):
            globs = (glob.replace("[", "[[]") for glob in rewriter.url_globs)
            assert any(fnmatchcase(url, glob) for glob in globs), (url, rewriter.url_globs)


def test_drop_parameters_preserves_the_rest_of_the_url():
    rewriter = build_rewriter({"action": "DROP_PARAMETERS", "parameters": ["sid", "ids[]"]})
    generator = random.Random(6)
    for url in (ada_url.URL(generate_url(generator)) for _ in range(1000)):
        pairs = url.search[1:].split("&")
        expected_pairs = [
            p for p in pairs if p.partition("=")[0] not in ("sid", "ids[]", "ids%5B%5D")
        ]

        rewritten = ada_url.URL(rewriter.rewrite_url(url.href)[0])

        assert (rewritten.pathname, rewritten.hash) == (url.pathname, url.hash)
        assert rewritten.search[1:] == "&".join(expected_pairs)


@pytest.mark.parametrize(
    ("url", "is_blocked"),
    [
        ("https://ads.test/", True),
        ("wss://user@x.ads.test.:8443/live", True),
        ("http://old.test/", True),
        ("http://bads.test/", False),
        ("http://ads.test.example/", False),
        ("http://ads.test@other.test/ads.test/", False),
    ],
)
def test_host_rule_blocks_subdomains_and_urls_rewritten_to_the_host(url, is_blocked):
    replace_rule = {"action": "REPLACE", "pattern": "old", "replacement": "ADS"}
    rewriter = build_rewriter(replace_rule, {"action": "IGNORE", "host": "Ads.Test"})

    assert (rewriter.rewrite_url(url)[1] == "IGNORE") is is_blocked
