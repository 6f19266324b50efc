"""Connects to the first of a host's addresses that responds (RFC 8305)."""

import asyncio
from itertools import chain, zip_longest

ATTEMPT_DELAY_SECONDS = 0.25

type Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def connect_to_any_address(addresses: list[str], port: int) -> Connection:
    """Start an attempt every `ATTEMPT_DELAY_SECONDS`, or once one fails. Raises `OSError`."""
    if len(addresses) == 1:
        return await asyncio.open_connection(addresses[0], port)
    remaining = _interleave_families(addresses)
    attempts: set[asyncio.Task[Connection]] = set()
    errors: list[OSError] = []
    try:
        while remaining or attempts:
            if remaining:
                attempts.add(asyncio.create_task(asyncio.open_connection(remaining.pop(0), port)))
            finished, _ = await asyncio.wait(
                attempts,
                timeout=ATTEMPT_DELAY_SECONDS if remaining else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            for attempt in finished:
                attempts.remove(attempt)
                try:
                    return attempt.result()
                except OSError as error:
                    errors.append(error)
    finally:
        for attempt in attempts:
            attempt.cancel()
            attempt.add_done_callback(_close_unused_connection)
    # A refusal comes from the host, so it says more than a missing route for one family.
    raise max(errors, key=lambda error: isinstance(error, ConnectionRefusedError))


def _interleave_families(addresses: list[str]) -> list[str]:
    by_family: dict[bool, list[str]] = {}
    for address in dict.fromkeys(addresses):
        by_family.setdefault(":" in address, []).append(address)
    return [address for address in chain(*zip_longest(*by_family.values())) if address]


def _close_unused_connection(attempt: asyncio.Task[Connection]) -> None:
    if not attempt.cancelled() and attempt.exception() is None:
        attempt.result()[1].close()
