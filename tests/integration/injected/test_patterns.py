"""The task's regular expressions give V8's answers, in bounded time."""

import json
import random
import subprocess
from dataclasses import replace
from importlib.resources import files

import pytest

from legacy_crawler.injected.scripts import serialize_pattern
from legacy_crawler.model.regex import compile_pattern
from legacy_crawler.model.rewrites import Rewrite, Rewriter

ATOMS = r"""a a b - . \w \W \d [ab] [^a] [] [^] [\]-] \x61 \u0062 \141 \8 \- { } ] \c \cA \k<z
    \1 \2 \12 \k<name>""".split()
ASSERTIONS = ["^", "$", r"\b", r"\B"]
GROUP_OPENINGS = ["(", "(", "(?:", "(?<name>", "(?i:", "(?=", "(?!", "(?<=", "(?<!"]
QUANTIFIERS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}", "{1,2}?", "{0}"]
REPLACEMENT = "($&:$1:$2:$<name>)"
PATTERNS_MODULE = files("legacy_crawler.injected") / "js/links/patterns.js"
NODE_SCRIPT = f"""
import {{ json }} from "node:stream/consumers";
import {{ replacePattern }} from {json.dumps(f"{PATTERNS_MODULE}")};
const results = (await json(process.stdin)).map(([pattern, texts, replacement]) =>
  texts.map((text) => [
    text.replace(new RegExp(pattern.source, "g"), replacement),
    replacePattern(pattern, text, replacement),
  ]));
console.log(JSON.stringify(results));
"""
SLUG = "extraordinarily-comfortable-reading-lamp-with-brass-shade12"


def generate_source(generator, depth=0):
    def generate_term():
        choice = generator.random()
        if choice < 0.1:
            return generator.choice(ASSERTIONS)
        if choice < 0.45 and depth < 2:
            atom = f"{generator.choice(GROUP_OPENINGS)}{generate_source(generator, depth + 1)})"
        else:
            atom = generator.choice(ATOMS)
        return atom + generator.choice(QUANTIFIERS)

    return "|".join(
        "".join(generate_term() for _ in range(generator.randint(0, 3)))
        for _ in range(generator.choice([1, 1, 2]))
    )


def generate_cases(case_count):
    """Each pattern has a program, and uses it for every text."""
    generator = random.Random(1)
    for _ in range(case_count):
        source = generate_source(generator)
        try:
            pattern = compile_pattern(source, source)
        except ValueError:
            continue
        if pattern.program:
            texts = ["".join(generator.choices("aaabbA-1{8\\c", k=length)) for length in range(7)]
            yield replace(pattern, native_limit=None), texts


def test_both_matchers_replace_random_patterns_as_v8_does():
    cases = list(generate_cases(2000))
    arguments = [(serialize_pattern(pattern), texts, REPLACEMENT) for pattern, texts in cases]
    command = ["node", "--input-type=module", "--eval", NODE_SCRIPT]
    output = subprocess.check_output(command, input=json.dumps(arguments), text=True)
    rewriter = Rewriter([Rewrite(action="REPLACE", pattern="a", replacement="b")], "PAGES")

    assert len(cases) > 1000
    for (pattern, texts), results in zip(cases, json.loads(output), strict=True):
        rewriter.steps[0].replacements[0] = pattern, REPLACEMENT
        for text, (expected, actual) in zip(texts, results, strict=True):
            assert actual == rewriter.rewrite_url(text)[0] == expected, (pattern.source, text)


@pytest.mark.parametrize("rendering", ["BROWSER", "HTML"])
def test_backtracking_patterns_keep_the_other_links_of_a_page(site, crawl, rendering):
    paths = [f"/{directory}/{SLUG}.{suffix}" for directory in "pqr" for suffix in ("pdf", "html")]
    pages = {"/": "".join(f"<a href={path}>x</a>" for path in paths)}
    shop = site(pages | dict.fromkeys(paths, "<title>Lamp</title>"))
    unbounded_pattern = shop.build_url(r"/r/[(\w+-?)+(\w*)(\w*)\1?\2?\3?].html")
    task = {
        "startUrls": [shop.build_url()],
        "rendering": rendering,
        "clickableElementsSelector": "a",
        "crawlPurls": [
            shop.build_url(r"/p/[(\w+-?)+].html"),
            shop.build_url(r"/q/[(?!draft)(?i:(\w+-?)+)].html"),
            unbounded_pattern,
        ],
        "urlRewrites": [{"action": "REPLACE", "pattern": r"(\w+-?)+\.htm$", "replacement": "$&l"}],
    }

    result = crawl(task)

    assert sorted(result.paths) == ["/", *(path for path in paths if path.endswith("html"))]
    assert list(result.errors) == ["/"]
    expected = f"The pattern {unbounded_pattern} backtracks too much on {shop.build_url(paths[4])},"
    assert result.errors["/"].startswith(expected)
