"""The command at the top of examples/audit.json lists the example shop's faults."""

import re

from examples import shop
from examples.demo import copy_task


def test_audit_example_lists_broken_and_blocked_resources(crawl, tmp_path):
    with shop.serve_shop() as origin:
        task = copy_task("audit.json", origin, tmp_path)
        query = re.findall("-a '(query=.*)'", task.read_text())[0]
        rows = crawl(task, "-a", "unwind=resources", "-a", query).records

    broken = [row for row in rows if not row["blockedBy"]]
    assert [(row["page"], row["resource"], row["status"]) for row in broken] == [
        (f"{origin}/", f"{origin}/images/sale.png", 404)
    ]
    blocked = [row for row in rows if row["blockedBy"]]
    assert {(row["resource"], row["blockedBy"]) for row in blocked} == {
        (f"{origin}/private/visits.js", "robots.txt")
    }
    assert {row["page"] for row in blocked} >= {f"{origin}/product/{n}" for n in shop.PRODUCTS}
