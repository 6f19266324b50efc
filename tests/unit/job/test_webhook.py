"""The finish webhook's redirects, retries and certificates."""

import asyncio
from types import SimpleNamespace

import pytest

from legacy_crawler.job import webhook
from legacy_crawler.model.parsing import build_task
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.store import Status


@pytest.fixture(autouse=True)
def _disable_backoff(monkeypatch):
    monkeypatch.setattr(webhook, "BACKOFF_SECONDS", (0, 0))


def send_webhook(url, trust_store=None):
    task = build_task({"startUrls": url, "finishWebhookUrl": url})
    run = SimpleNamespace(id="run", task_id=None)
    asyncio.run(webhook.send_webhook(task, run, Status.SUCCEEDED, trust_store or TrustStore()))


def build_redirect(status, location="/moved"):
    return {"status": status, "headers": {"Location": location}}


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_redirect_repeats_the_post(site, caplog, status):
    server = site({"/hook": build_redirect(status, "/hook/"), "/hook/": "Thanks"})
    send_webhook(server.build_url("/hook"))
    [delivery] = server.get_requests("/hook/")
    assert (delivery.method, '"runId":"run"' in delivery.body, caplog.text) == ("POST", True, "")


@pytest.mark.parametrize(
    ("status", "final_status", "expected_counts"),
    [(303, 200, [1, 0]), (302, 405, [1, 1]), (302, 500, [2, 2])],
)
def test_unconfirmed_delivery_is_an_error(site, caplog, status, final_status, expected_counts):
    server = site({"/": build_redirect(status), "/moved": {"status": final_status}})
    send_webhook(server.build_url())
    assert [len(server.get_requests(path)) for path in ("/", "/moved")] == expected_counts
    assert [record.levelname for record in caplog.records] == ["ERROR"]


def test_redirect_to_another_path_logs_a_warning_without_secrets(site, caplog):
    path = "/signin/SECRET00000000000000000"
    server = site({"/": build_redirect(302, f"{path}?next=SECRET"), path: "Sign in"})
    send_webhook(server.build_url())
    [record] = caplog.records
    assert record.levelname == "WARNING"
    assert f"unconfirmed: it was redirected to {server.build_url('/signin/')}*" in record.message
    assert "SECRET" not in record.message


def test_upgrade_to_https_logs_no_warning(site, caplog, certificate_authority):
    receiver = site({"/": "Thanks"}, tls=True)
    server = site({"/": build_redirect(308, receiver.build_url())})
    send_webhook(server.build_url(), TrustStore((certificate_authority.cert_pem.bytes().decode(),)))
    assert (len(receiver.get_requests("/")), caplog.text) == (1, "")


def test_custom_certificate_authority_is_trusted(site, certificate_authority):
    server = site({"/": "Thanks"}, tls=True)
    send_webhook(server.build_url())
    assert server.get_requests("/") == []
    send_webhook(server.build_url(), TrustStore((certificate_authority.cert_pem.bytes().decode(),)))
    assert len(server.get_requests("/")) == 1
