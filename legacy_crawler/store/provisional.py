"""Pages crawled without rendering, whose records are withheld until a comparison confirms them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import BindParameter, Select, bindparam, func, select

from legacy_crawler.model.outcome import Comparison, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.store.schema import completed_requests, provisional_pages, stats
from legacy_crawler.store.schema import provisional_records as records
from legacy_crawler.store.serialization import deserialize_request, serialize_request
from legacy_crawler.store.transaction import RunTransaction, build_run_filter

BATCH_PAGE_COUNT = 100

_IN_RUN = build_run_filter(provisional_pages)
_IN_GROUP = (_IN_RUN, provisional_pages.c.page_group == bindparam("group"))
_POSITION = provisional_pages.c.position
_POSITIONS: BindParameter[list[int]] = bindparam("positions", expanding=True)
_SELECT_GROUPS = select(func.distinct(provisional_pages.c.page_group)).where(_IN_RUN)
_SELECT_PAGES = select(provisional_pages).where(*_IN_GROUP)
_SELECT_OLDEST = _SELECT_PAGES.order_by(_POSITION).limit(BATCH_PAGE_COUNT)
_SELECT_NEWEST = _SELECT_PAGES.order_by(_POSITION.desc()).limit(1)
_INSERT_PAGE = provisional_pages.insert()
_INSERT_RECORD = records.insert()
_DELETE_PAGES = provisional_pages.delete().where(*_IN_GROUP, _POSITION.in_(_POSITIONS))
_DELETE_RECORDS = (
    records.delete()
    .where(build_run_filter(records), records.c.page_position.in_(_POSITIONS))
    .returning(records.c.page_position, records.c.record_index, records.c.record)
)
_DELETE_COMPLETED = completed_requests.delete().where(
    build_run_filter(completed_requests),
    completed_requests.c.id.in_(bindparam("ids", expanding=True)),
)
_SELECT_STAT = select(stats.c.total).where(
    build_run_filter(stats), stats.c.name == bindparam("name")
)


@dataclass(frozen=True, slots=True)
class ProvisionalPage:
    request: Request
    is_failed: bool
    records: list[bytes]


def get_mismatch_key(group: str) -> str:
    """Return the name of the stat that marks `group` as needing the browser."""
    return f"mismatch:{group}"


def get_mismatched_groups(stat_names: Iterable[str]) -> set[str]:
    prefix = get_mismatch_key("")
    return {name.removeprefix(prefix) for name in stat_names if name.startswith(prefix)}


def has_mismatch(transaction: RunTransaction, group: str) -> bool:
    return transaction.execute(_SELECT_STAT, name=get_mismatch_key(group)).first() is not None


def add_provisional_page(
    transaction: RunTransaction, group: str, request: Request, outcome: Outcome
) -> None:
    position = transaction.allocate_sequence_number()
    page_row = {
        "page_group": group,
        "position": position,
        "request": serialize_request(request),
        "failed": outcome.failed,
    }
    transaction.insert_rows(_INSERT_PAGE, [page_row])
    if outcome.records:
        record_rows = (
            {"page_position": position, "record_index": index, "record": record}
            for index, record in enumerate(outcome.records)
        )
        transaction.insert_rows(_INSERT_RECORD, record_rows)
    transaction.progress.provisional += 1


def resolve_provisional_records(
    transaction: RunTransaction, comparison: Comparison
) -> Counter[str]:
    """Confirm the group's pages, or roll them back. Return the stats to increment."""
    group = comparison.group
    increments = Counter([] if comparison.is_match else [get_mismatch_key(group)])
    while transaction.progress.provisional and (
        pages := _pop_pages(transaction, group, _SELECT_OLDEST)
    ):
        if comparison.is_match:
            transaction.add_records(
                [(page.request.id, record) for page in pages for record in page.records]
            )
            increments[f"rendering:HTML:{group}"] += len(pages)
        else:
            _roll_back_pages(transaction, pages)
    return increments


def enqueue_final_comparisons(transaction: RunTransaction) -> None:
    """Roll back the newest page of each group, so that its next visit is a comparison."""
    for group in transaction.execute(_SELECT_GROUPS).scalars().all():
        _roll_back_pages(transaction, _pop_pages(transaction, group, _SELECT_NEWEST))


def enqueue_for_browser(transaction: RunTransaction, requests: Sequence[Request]) -> None:
    for request in requests:
        request.needs_browser = True
    transaction.add_requests(
        [(transaction.allocate_forefront_rank(), request) for request in requests]
    )


def _roll_back_pages(transaction: RunTransaction, pages: Sequence[ProvisionalPage]) -> None:
    progress = transaction.progress
    progress.crawled -= len(pages)
    progress.outputted -= sum(bool(page.records) for page in pages)
    progress.failed -= sum(page.is_failed for page in pages)
    transaction.execute(_DELETE_COMPLETED, ids=[page.request.id for page in pages])
    enqueue_for_browser(transaction, [page.request for page in pages])


def _pop_pages(
    transaction: RunTransaction, group: str, query: Select[*tuple[object, ...]]
) -> list[ProvisionalPage]:
    """Delete the pages that `query` selects, and return them with their records."""
    pages = {
        row.position: ProvisionalPage(deserialize_request(row.request), row.failed, [])
        for row in transaction.execute(query, group=group).all()
    }
    if pages:
        transaction.execute(_DELETE_PAGES, group=group, positions=[*pages])
        for row in sorted(transaction.execute(_DELETE_RECORDS, positions=[*pages])):
            pages[row.page_position].records.append(row.record)
        transaction.progress.provisional -= len(pages)
    return [*pages.values()]
