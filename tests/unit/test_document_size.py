import asyncio
from contextlib import closing
from unittest.mock import AsyncMock, Mock

import pytest

from legacy_crawler.loaders.browser import document_size
from legacy_crawler.model.limits import MAX_PAGE_BYTES


@pytest.mark.parametrize(
    ("delay_seconds", "byte_count", "expected_measured", "expected_exceeded"),
    [
        (0, MAX_PAGE_BYTES, True, False),
        (0, MAX_PAGE_BYTES + 1, True, True),
        (3600, 1, False, False),
    ],
)
def test_loaded_document_is_checked_exactly_unless_it_loaded_quickly(
    delay_seconds, byte_count, expected_measured, expected_exceeded, monkeypatch
):
    monkeypatch.setattr(document_size, "MEASUREMENT_DELAY_SECONDS", delay_seconds)
    measure, on_exceeded = AsyncMock(return_value=byte_count), Mock()

    async def check_document():
        with closing(
            document_size.DocumentSizeMonitor(Mock(), "id", measure, on_exceeded)
        ) as monitor:
            await monitor.check_loaded_document()

    asyncio.run(check_document())
    assert measure.called == expected_measured
    assert on_exceeded.called == expected_exceeded
