import random
from urllib.parse import quote, urlencode

import orjson
import pytest

from legacy_crawler.model.request import Page, Request


def build_request(url, request_type="FormSubmitted", names=("pin",)):
    return Request(url, url, request_type, "now", passwords=[(f"&{n}=", "&") for n in names])


@pytest.mark.parametrize(
    ("request_type", "query", "expected"),
    [
        ("FormSubmitted", "user=ann&pin=1#top", "user=ann&pin=<REDACTED>#top"),
        ("FormSubmitted", "spin=1&pin=", "spin=1&pin="),
        ("UserEnqueued", 'user[password]="two words"&a=1', "user[password]=<REDACTED>&a=1"),
        ("StartUrl", "compass=1&pass=two words", "compass=1&pass=<REDACTED>"),
        ("FoundLink", "forgot_password=1", "forgot_password=1"),
    ],
)
def test_record_redacts_only_the_passwords_in_its_url(request_type, query, expected):
    page = Page(build_request(f"http://a/?{query}", request_type))
    record = page.build_record()
    assert record["url"] == record["uniqueKey"] == f"http://a/?{expected}"
    assert page.build_request_object()["url"] == f"http://a/?{query}"


def test_parameter_with_the_same_name_and_another_value_is_kept():
    request = build_request("http://a/login?pin=secret")
    assert request.redact_url("http://a/map?pin=2") == "http://a/map?pin=2"


def test_random_password_is_in_no_field_of_the_record():
    generator = random.Random(3)
    for _ in range(500):
        name = generator.choice(["pin", "user[pin]", "é p", "a.b"])
        password = "SECRET".join(generator.choices("a1 &#=%+\"\\'é<?/", k=3))
        url = f"http://a/login?{urlencode({'user': 'ann', name: password, 'page': 2})}"
        request = build_request(url, names=[urlencode({name: ""})[:-1]])
        page = Page(
            request,
            loaded_url=f"http://a/retry?next={quote(url, safe='')}&step=3",
            response_headers={"Refresh": f"5; url={url}"},
            errors=[f"The page redirects to {url}, which is blocked"],
            extras={"resources": [{"url": url}]},
        )

        record = page.build_record()

        assert b"SECRET" not in orjson.dumps(record), url
        assert record["url"].endswith("=<REDACTED>&page=2")
        assert record["loadedUrl"].endswith("%3D<REDACTED>%26page%3D2&step=3")
