"""Stops a tab's web workers, which outlive their page for as long as they are busy."""

import asyncio
from contextlib import suppress

from legacy_crawler.browser.connection import CdpConnection, CdpSession, CommandError, TabLostError
from legacy_crawler.browser.tab import Tab

WORKER_FILTER = [{"type": "worker"}]
RETRY_INTERVAL_SECONDS = 0.05


async def stop_workers(tab: Tab) -> None:
    """Return once all have ended. The caller sets the timeout."""
    connection = tab.context.connection
    workers = (await connection.call_command("Target.getTargets", filter=WORKER_FILTER))[
        "targetInfos"
    ]
    if any(worker.get("browserContextId") == tab.context.id for worker in workers):
        session = await connection.attach_to_target(tab.id)
        try:
            await _stop_child_workers(connection, session)
        finally:
            connection.post_command("Target.detachFromTarget", sessionId=session.id)


async def _stop_child_workers(connection: CdpConnection, parent: CdpSession) -> None:
    """Auto-attach reports only the workers that have started, and lets commands reach them."""
    target_ids: list[str] = []
    parent.handlers["Target.attachedToTarget"] = lambda event: target_ids.append(
        event["targetInfo"]["targetId"]
    )
    await parent.call_command(
        "Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False, filter=WORKER_FILTER
    )
    await asyncio.gather(*(_stop_worker(connection, target_id) for target_id in target_ids))


async def _stop_worker(connection: CdpConnection, target_id: str) -> None:
    with suppress(CommandError, TabLostError):  # It has already ended.
        session = await connection.attach_to_target(target_id)
        closing = asyncio.create_task(_close_when_idle(connection, session))
        try:
            while not (await asyncio.wait([closing], timeout=RETRY_INTERVAL_SECONDS))[0]:
                session.post_command("Runtime.terminateExecution")
            await closing
        finally:
            closing.cancel()


async def _close_when_idle(connection: CdpConnection, worker: CdpSession) -> None:
    """After `close()`, a worker runs no further task."""
    # A nested worker can be reached only while its parent lives.
    await _stop_child_workers(connection, worker)
    while True:
        with suppress(CommandError):  # `Runtime.terminateExecution` has ended this call.
            await worker.call_command("Runtime.evaluate", expression="close()")
            return
