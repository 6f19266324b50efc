"""The order of the request queue, which is served by ascending rank. Ranks are stored values.

First comes a login sequence in order, then the forefront requests from the newest to the oldest,
then one range of ranks for each priority. `sequence_number` increases with each request of a run.
"""

from legacy_crawler.model.outcome import Link
from legacy_crawler.model.task import Task

RANGE_SIZE = 2**40
MAX_PRIORITY = 2**20
LOGIN_RANK = -(2**62)
LOGIN_RANK_LIMIT = LOGIN_RANK + RANGE_SIZE
FOREFRONT_RANK = -(2**61)


def compute_forefront_rank(sequence_number: int) -> int:
    return FOREFRONT_RANK - sequence_number


def compute_link_rank(link: Link, task: Task, sequence_number: int, *, is_login: bool) -> int:
    """`is_login` tells whether the page that found `link` is part of a login sequence."""
    request, rules = link.request, task.crawling_rules
    if is_login and link.continues_login:
        return LOGIN_RANK + sequence_number
    # A page state goes next, while its tab still shows it. So do a page's remaining clicks,
    # once the first has been made.
    is_in_click_sequence = (
        request.next_click_index > 1 if request.next_click_index else bool(request.click_path)
    )
    if request.queue_position == "FIRST" or is_in_click_sequence:
        return compute_forefront_rank(sequence_number)
    if rules is None:
        return sequence_number
    priority = min(request.depth, MAX_PRIORITY) * (-1 if rules.order == "DEPTH_FIRST" else 1)
    return priority * RANGE_SIZE + sequence_number
