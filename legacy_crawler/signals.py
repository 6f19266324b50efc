"""The crawler's own Scrapy signals."""

job_accepted = object()
"""Sent with `job` once it has joined its run."""

visit_completed = object()
"""Sent with `visit` once its outcome is final, before it is committed."""

job_finished = object()
"""Sent with `job` once its feeds and webhook are done, or it was refused."""

job_summarized = object()
"""Sent with `job` after the last line of its log, while its store is still open."""
