"""The random credentials that a relay requires, since any local user can reach its ports."""

import base64
import secrets

USER_NAME = "relay"
REALM = "legacy-crawler"
CHALLENGE_RESPONSE = (
    "HTTP/1.1 407 Proxy Authentication Required\r\n"
    f'Proxy-Authenticate: Basic realm="{REALM}"\r\n'
    "Content-Length: 0\r\nConnection: close\r\n\r\n"
).encode()
AUTHENTICATION_HOST = "relay.invalid"
"""The browser requests this host only to be challenged. The relay never connects to it."""


class RelayCredentials:
    def __init__(self, *, is_needed_by_browser: bool) -> None:
        self.is_needed_by_browser = is_needed_by_browser
        self.open_challenge_count = 0
        """Challenges that the browser has not responded to since it was last authenticated."""
        self.password = secrets.token_hex(16)
        self._header = b"Basic " + base64.b64encode(f"{USER_NAME}:{self.password}".encode())

    @property
    def has_refused_browser(self) -> bool:
        return self.is_needed_by_browser and self.open_challenge_count > 0

    def accepts_header(self, proxy_authorization: bytes) -> bool:
        return secrets.compare_digest(proxy_authorization, self._header)
