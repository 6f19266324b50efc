import asyncio
import json

import pytest

from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.injected.channel import CallError, PageChannel

LINKS = {"kind": "links"}


class FakeScript:
    """Returns one batch for each poll. When none is left, a poll waits for ever."""

    def __init__(self, *batches):
        self.batches = list(batches)
        self.responses = []

    async def call_entry_point(self, *_):
        if not self.batches:
            await asyncio.Event().wait()
        return json.dumps(self.batches.pop(0))

    def notify_entry_point(self, name, response):
        assert name == "settleCall"
        self.responses.append(response)


def build_call(call_id):
    return {"kind": "getBlockedLinks", "callId": call_id}


def discover_links(script, on_call=None, on_event=None):
    channel = PageChannel(script, 1, on_event, on_call)
    return asyncio.run(asyncio.wait_for(channel.discover_links(60, []), 5))


def test_pending_call_blocks_neither_later_calls_nor_events():
    log = {"kind": "log", "level": "info", "text": ""}
    script = FakeScript([build_call(1)], [build_call(2)], [log], [LINKS])
    has_log, has_second_result = asyncio.Event(), asyncio.Event()

    async def handle_event(_):
        has_log.set()

    async def handle_call(call):
        await (has_second_result if call.call_id == 1 else has_log).wait()
        has_second_result.set()
        return None if call.call_id == 1 else "second"

    discover_links(script, handle_call, handle_event)

    assert script.responses == [{"callId": 2, "result": "second"}, {"callId": 1, "result": None}]


def test_call_error_is_sent_to_the_page():
    script = FakeScript([build_call(1)], [LINKS])

    async def reject_call(_):
        raise CallError("no such key")

    discover_links(script, reject_call)

    assert script.responses == [{"callId": 1, "error": "no such key"}]


def test_unexpected_handler_exception_interrupts_the_pending_poll():
    script = FakeScript([build_call(1)])

    async def fail_call(_):
        raise KeyError("defect")

    with pytest.raises(KeyError, match="defect"):
        discover_links(script, fail_call)
    assert script.responses == []


@pytest.mark.parametrize(
    "event",
    [
        {"kind": "getBlockedLinks"},
        LINKS | {"skips": [{"reason": "UNKNOWN", "count": 1}]},
        LINKS | {"skips": [{"reason": ["NOT_HTTP"], "count": 1}]},
        LINKS | {"linkDecisions": [{"skip": 1}]},
    ],
)
def test_invalid_event_raises_script_error(event):
    with pytest.raises(ScriptError):
        discover_links(FakeScript([event]))
