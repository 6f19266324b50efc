"""Settings under which the browser needs the relay's credentials, as it does on macOS."""

from legacy_crawler.net import socket_owner
from legacy_crawler.settings import *  # noqa: F403

socket_owner.is_lookup_supported = lambda: False
