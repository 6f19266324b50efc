"""Builds the ASGI application for the API and the console, and serves it."""

import logging
import secrets
import socket
from pathlib import Path

import uvicorn
from scrapy.settings import Settings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from legacy_crawler.model.errors import UserError
from legacy_crawler.server.authentication import AuthenticationMiddleware
from legacy_crawler.server.context import Backend
from legacy_crawler.server.errors import ERROR_HANDLERS
from legacy_crawler.server.launcher import RunLauncher
from legacy_crawler.server.routes import ROUTES
from legacy_crawler.server.samples import SampleRegistry
from legacy_crawler.store import Store

STATIC_DIRECTORY = Path(__file__).with_name("static")
SHUTDOWN_TIMEOUT_SECONDS = 5


def run_server(settings: Settings, host: str, port: int, max_runs: int) -> None:
    """Serve requests until the process is interrupted."""
    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s", level=logging.WARNING)
    configured_token = str(settings["LEGACY_API_TOKEN"] or "").strip()
    token = configured_token or secrets.token_urlsafe(24)
    with _create_listener(host, port) as listener, Store(settings["LEGACY_STORE"]) as store:
        backend = Backend(
            settings, store, RunLauncher(store, settings, max_runs), SampleRegistry(settings)
        )
        backend.launcher.start_threads()
        origin = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Console: {origin}/" + ("" if configured_token else f"?token={token}"))
        print(f"API:     {origin}/v2")
        print(
            f"Token:   {'the value of LEGACY_API_TOKEN' if configured_token else token}", flush=True
        )
        _Server(backend, token).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend, token: str) -> None:
        config = uvicorn.Config(
            _build_application(backend, token),
            access_log=False,  # A URL may hold the token.
            log_config=None,
            loop="asyncio",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        super().__init__(config)
        self._backend = backend

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.is_stopping = True
        await super().shutdown(sockets)
        await self._backend.samples.close()


def _build_application(backend: Backend, token: str) -> ASGIApp:
    console_routes = [
        Route("/", _get_index_page),
        Mount("/static", StaticFiles(directory=STATIC_DIRECTORY)),
    ]
    app = Starlette(routes=[*ROUTES, *console_routes], exception_handlers=ERROR_HANDLERS)
    app.state.backend = backend
    return AuthenticationMiddleware(app, token)


def _get_index_page(_: Request) -> Response:
    return FileResponse(STATIC_DIRECTORY / "index.html")


def _create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise UserError(
            f"The server cannot listen on {host}, port {port}: {error}. "
            "--host and --port choose another address."
        ) from None
    # Connections inherit this. Without it, each small response waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
