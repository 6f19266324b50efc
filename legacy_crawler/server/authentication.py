"""Middleware that requires the API token, and adds security headers to every response."""

import hmac
from importlib.resources import files

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from legacy_crawler.server.errors import ApiError

COOKIE_MAX_AGE_SECONDS = 30 * 24 * 3600
# The code editor and the HTML feed format both use inline style elements.
BASE_POLICY = (
    "default-src 'none'; style-src 'self' 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'"
)
PAGE_POLICY = (
    f"{BASE_POLICY}; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "form-action 'self'"
)
DATA_POLICY = f"{BASE_POLICY}; sandbox"
SECURITY_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class AuthenticationMiddleware:
    """A browser cannot add the token to a `<script>` request, so a valid token sets a cookie.

    The cookie authorizes only the console's static files. A cross-site request gains nothing from
    it, because all data and every action require the token itself.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        digest = hmac.new(token.encode(), b"console files", "sha256").hexdigest()
        # Cookies are shared across a host's ports, so the cookie's name depends on the token.
        self._cookie_name, self._cookie = f"console-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection, path = HTTPConnection(scope), scope["path"]
        is_console_file = path == "/" or path.startswith("/static/")
        token = _get_request_token(connection)
        if token is not None:
            is_authorized = _compare_secrets(token, self._token)
        else:
            cookie = connection.cookies.get(self._cookie_name, "")
            is_authorized = is_console_file and _compare_secrets(cookie, self._cookie)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SECURITY_HEADERS)
                headers["Content-Security-Policy"] = PAGE_POLICY if is_console_file else DATA_POLICY
                headers["Cache-Control"] = "no-cache" if path.startswith("/static/") else "no-store"
                if path == "/" and is_authorized:
                    headers["Set-Cookie"] = (
                        f"{self._cookie_name}={self._cookie}; "
                        f"Max-Age={COOKIE_MAX_AGE_SECONDS}; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        app = self._app if is_authorized else _build_unauthorized_response(path, token)
        await app(scope, receive, send_with_headers)


def _get_request_token(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else connection.query_params.get("token")


def _compare_secrets(actual: str, expected: str) -> bool:
    return hmac.compare_digest(actual.encode(), expected.encode())


def _build_unauthorized_response(path: str, token: str | None) -> Response:
    if path == "/":
        page = files("legacy_crawler.server").joinpath("sign_in.html").read_text("utf-8")
        return HTMLResponse(page.replace(" hidden>", ">") if token else page, 401)
    if token:
        return ApiError(401, "user-or-token-not-found", "The token is not valid.").build_response()
    message = "Send the token as `Authorization: Bearer TOKEN`, or as ?token=TOKEN."
    return ApiError(401, "token-not-provided", message).build_response()
