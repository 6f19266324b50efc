"""Redaction of secrets, and the size limit of the stored log."""

import logging

import pytest

from legacy_crawler.logs.formatters import SUMMARY_LOGGER_NAME
from legacy_crawler.logs.handlers import TRUNCATION_NOTICE, LogBuffer
from legacy_crawler.logs.secrets import redact_secrets


@pytest.mark.parametrize(
    "text",
    [
        "cannot reach socks5://ann:s3cr3t@proxy.test:1080",
        "GET /v2/actor-runs?token=s3cr3t&limit=1",
        "headers={'Authorization': b'Bearer s3cr3t'}",
        r"b'CONNECT a:443\r\nProxy-Authorization: Basic s3cr3t\r\n'",
    ],
)
def test_undeclared_secrets_are_redacted_by_context(text):
    assert "s3cr3t" not in redact_secrets(text)


def test_full_stored_log_has_one_notice_and_the_summary():
    buffer = LogBuffer(logging.INFO, max_characters=500)
    for name in [*["console"] * 100, SUMMARY_LOGGER_NAME]:
        buffer.handle(logging.makeLogRecord({"name": name, "msg": f"from {name}"}))
    *lines, notice, summary = buffer.drain_text().splitlines(keepends=True)
    assert 400 < len("".join(lines)) <= 500
    assert notice == TRUNCATION_NOTICE
    assert summary.endswith(f"from {SUMMARY_LOGGER_NAME}\n")
    assert buffer.drain_text() == ""
