"""For nodes that share runs through PostgreSQL."""

from legacy_crawler.settings import *  # noqa: F403

# PostgreSQL's own PGHOST, PGDATABASE, PGUSER and PGPASSWORD or ~/.pgpass fill in the rest.
LEGACY_STORE = "postgresql://"
# A node that stalls on a busy machine or network keeps its leases longer.
LEGACY_LEASE_SECONDS = 60
LOGSTATS_INTERVAL = 60
