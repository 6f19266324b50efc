"""Masking a task's secrets, restoring them, and redacting them from logs."""

import random

import pytest

from legacy_crawler.logs import secrets as log_secrets
from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.masking import find_masked_secrets, mask_secrets, restore_secrets
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.secrets import MASK, find_secrets

SECRET_TASK = {
    "startUrls": [
        "http://ann:s3cr3t-a@shop.test/?page=1&api_key=s3cr3t-b",
        {"value": "http://shop.test/login[POST]password=s3cr3t-c&user=ann"},
    ],
    "cookies": [
        {"name": "sid", "value": "s3cr3t-d", "domain": "shop.test"},
        {"name": "sid", "Value": "s3cr3t-e", "domain": "shop.test", "path": "/admin"},
    ],
    "customHttpHeaders": [
        {"key": " Authorization", "value": "Bearer s3cr3t-f"},
        {"key": "Cookie", "value": "a=s3cr3t-g; b=s3cr3t-h"},
        {"key": "Accept-Language", "value": "cs"},
    ],
    "proxyConfiguration": {
        "proxyUrls": ["http://ann:s3cr3t i@proxy.test:80", "http://s3cr3t-j:@proxy.test:81"]
    },
    "customData": {"author": "Ann", "login": {"user": "ann", "password": "s3cr3t-k"}},
    "finishWebhookUrl": "http://hook.test/services/s3cr3t0000000000000000l?token=s3cr3t-m",
}


@pytest.mark.parametrize(
    ("field", "template"),
    [
        ("customHttpHeaders", {"X-Api-Key": "$", "Accept": "*/*"}),
        ("customHttpHeaders", {"key": "Proxy-Authorization", "value": "$"}),
        ("customHttpHeaders", "Accept: */*\nAuthorization: $"),
        ("customHttpHeaders", {"Referer": "http://a.test/?token=$&a=1"}),
        ("proxyConfiguration", {"proxyUrls": "ann@mail.test:$@proxy.test:80"}),
        ("proxyConfiguration", {"useApifyProxy": True, "password": "$"}),
        ("customProxies", "a.test:80 [::1]:80 http://ann:$@b.test:80 c.test:80\nbob:$@d.test"),
        ("startUrls", "http://ann:$@a.test/\nhttp://b.test:80/a@b?q=1"),
        ("startUrls", {"requestsFromUrl": "http://a.test/list?X-Amz-Signature=$"}),
        ("startUrls", ['http://a.test/?token=$[POST]{"user": "ann", "password": "$"}']),
        ("crawlPurls", ["http://ann:$@a.test/?token=[.*]"]),
        ("customData", '{"apiKey": "$", "bypass": "yes"}'),
        ("customData", {"tokens": 5, "credentials": [{"code": "$"}], "useToken": True}),
        ("customHttpHeaders", [{"name": "Authorization", "value": "$"}]),
        ("customHttpHeaders", [{"Key": "Authorization", "Value": "$"}]),
        ("customHttpHeaders", [["Authorization", "$"], ["Accept", "*/*"]]),
        ("startUrls", ["http://a.test/?password2=$[POST]password1=$&password_confirm=$&compass=1"]),
        ("customData", {"password1": "$", "passwords": ["$"], "passenger": "Ann"}),
        ("cookies", "$"),
        ("cookies", {"sid": "$"}),
        ("Cookies", [{"name": "sid", "value": "$"}]),
        ("initialCookies", [{"name": "sid", "value": "$"}]),
        ("proxyUrls", ["http://ann:$@proxy.test:80"]),
        ("proxyPassword", "$"),
        ("headers", {"Authorization": "$", "Accept": "*/*"}),
        ("start_urls", ["http://a.test/?token=$"]),
        ("login", {"user": "ann", "password": "$"}),
        ("finishWebhookData", {"secret": "$"}),
        ("finishWebhookUrl", "http://hook.test/crawler-finished-notification?sig=$"),
    ],
)
def test_only_secrets_are_masked_and_every_value_is_restored(field, template):
    def fill_template(value, secret):
        if isinstance(value, dict):
            return {key: fill_template(item, secret) for key, item in value.items()}
        if isinstance(value, list):
            return [fill_template(item, secret) for item in value]
        return value.replace("$", secret) if isinstance(value, str) else value

    generator = random.Random(1)
    masked = {field: fill_template(template, MASK)}
    assert find_masked_secrets(masked)
    for _ in range(30):
        secret = "x" + "".join(generator.choices("ab1 :%=é*", k=generator.randrange(9))) + "y"
        fields = {field: fill_template(template, secret)}
        assert mask_secrets(fields) == masked
        assert restore_secrets(masked, fields) == fields


def test_known_fields_without_secrets_are_not_masked():
    fields = {"cookiesPersistence": "PER_PROCESS", "pageFunction": "open('/?token=' + token)"}
    assert mask_secrets(fields) == fields


def test_arbitrary_text_is_restored_exactly():
    generator = random.Random(2)
    parts = ["http://", "a", ":", "@", " ", "\n", "/", "?", "&", "token=", "80", '"', "[POST]"]
    for _ in range(3000):
        text = "".join(generator.choices(parts, k=generator.randrange(12)))
        fields = {generator.choice([*SECRET_TASK, "customProxies", "crawlPurls"]): text}
        try:
            assert restore_secrets(mask_secrets(fields), fields) == fields
        except InvalidTaskError as error:
            pytest.fail(f"{fields}: {error}")


def test_secrets_follow_their_entries_through_an_edit():
    edited = mask_secrets(SECRET_TASK)
    assert "s3cr3t" not in repr(edited)
    del edited["cookies"][0]
    edited["customHttpHeaders"].reverse()
    edited["customHttpHeaders"][1]["value"] = "a=new"
    edited["startUrls"][0] = edited["startUrls"][0].replace("page=1", "page=2")
    restored = restore_secrets(edited, SECRET_TASK)
    assert restored["cookies"] == SECRET_TASK["cookies"][1:]
    header_values = [header["value"] for header in restored["customHttpHeaders"]]
    assert header_values == ["cs", "a=new", "Bearer s3cr3t-f"]
    assert restored["startUrls"][0] == "http://ann:s3cr3t-a@shop.test/?page=2&api_key=s3cr3t-b"


@pytest.mark.parametrize(
    "fields",
    [
        {"cookies": [{"name": "sid", "value": MASK, "domain": "other.test"}]},
        {"cookies": [{"name": "sid", "value": MASK, "domain": "shop.test", "path": "/ambiguous"}]},
        {"customHttpHeaders": {"X-Token": MASK}},
        {"startUrls": f"http://ann:{MASK}@other.test/"},
        {"proxyConfiguration": {"proxyUrls": [f"http://ann:{MASK}@other.test:80"]}},
    ],
)
def test_secret_is_not_restored_for_another_name_or_recipient(fields):
    with pytest.raises(InvalidTaskError, match="type the real value again"):
        restore_secrets(fields, SECRET_TASK)


@pytest.mark.parametrize("indexes", [[1], [1, 0], [2, 0, 0]])
@pytest.mark.parametrize(
    ("field", "build_entry"),
    [
        ("startUrls", lambda n: {"key": f"USER{n}", "value": f"http://a.test/?token={n}"}),
        ("startUrls", lambda n: f"http://a.test/{n}?access_token=a{n}&refresh_token=b{n}"),
        ("customData", lambda n: {"user": f"user{n}", "login": {"password": f"secret{n}"}}),
    ],
)
def test_entries_keep_their_secrets_after_deletion_or_reordering(field, build_entry, indexes):
    entries = [build_entry(number) for number in range(3)]
    masked = mask_secrets({field: entries})[field]
    restored = restore_secrets({field: [masked[index] for index in indexes]}, {field: entries})
    assert restored == {field: [entries[index] for index in indexes]}


def test_label_identifies_a_secret_after_its_url_and_form_change():
    saved = {"startUrls": {"A": "http://a.test/?token=a", "B": "http://a.test/?token=b"}}
    edited = {"startUrls": [{"key": "B", "value": f"http://a.test/2?token={MASK}"}]}
    assert restore_secrets(edited, saved)["startUrls"][0]["value"] == "http://a.test/2?token=b"


@pytest.mark.parametrize(
    ("field", "entries"),
    [
        ("customProxies", ["http://ann:us@proxy.test:80", "http://ann:de@proxy.test:80"]),
        ("startUrls", ["http://a.test/?token=a", "http://a.test/?token=b"]),
        ("cookies", [{"name": "sid", "value": "a"}, {"name": "sid", "value": "b"}]),
        ("customData", [{"user": {"id": n}, "password": f"secret{n}"} for n in range(2)]),
    ],
)
def test_ambiguous_masks_are_restored_only_in_an_unchanged_field(field, entries):
    saved = {field: entries}
    masked = mask_secrets(saved)
    assert restore_secrets(masked | {"verboseLog": True}, saved) == saved | {"verboseLog": True}
    with pytest.raises(InvalidTaskError, match="matches more than one saved secret"):
        restore_secrets({field: masked[field][1:]}, saved)


def test_exported_task_has_an_error_for_each_masked_field():
    assert find_masked_secrets(SECRET_TASK | {"pageFunction": f"/* {MASK} */"}) == []
    assert [error.field for error in find_masked_secrets(mask_secrets(SECRET_TASK))] == [
        *("startUrls[0]", "startUrls[1].value", "cookies[0].value", "cookies[1].Value"),
        *("customHttpHeaders[0].value", "customHttpHeaders[1].value"),
        *("proxyConfiguration.proxyUrls[0]", "proxyConfiguration.proxyUrls[1]"),
        *("customData.login.password", "finishWebhookUrl"),
    ]


def test_masked_secrets_are_redacted_from_logs(monkeypatch):
    monkeypatch.setattr(log_secrets, "_registered_secrets", [])
    log_secrets.register_task_secrets(build_task(SECRET_TASK))
    secrets = find_secrets(SECRET_TASK | {"startUrls": []})
    text = repr([SECRET_TASK, [secret.value for secret in secrets], "s3cr3t-h", "s3cr3t%20i"])
    assert "s3cr3t" not in log_secrets.redact_secrets(text)


@pytest.mark.parametrize(
    ("password", "template"),
    [
        ("a1", """{"password":"$"} {\\"pwd\\": \\"$\\"} password=$ Password $, cell a1"""),
        ("7", "password: $, 7 pages, token 75"),
        ("test", "Typed $. ann:$ '$' http://shop.test/test test.html latest tests test-run"),
        ("a+b(", "Typed $ and $"),
        ("true", "password: $, visible: true"),
    ],
)
def test_short_password_is_redacted_and_ordinary_text_is_kept(password, template):
    fields = {"customData": {"password": password}, "cookies": [{"name": "a", "value": "dark"}]}
    text = f"{template.replace('$', password)} dark"
    redacted = log_secrets.redact_secrets(text, log_secrets.list_task_secrets(fields))
    assert redacted == f"{template.replace('$', '<REDACTED>')} dark"
