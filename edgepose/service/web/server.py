"""Serve the preview page. The page polls, so while nobody has it open nothing is kept or drawn."""

import asyncio
import hmac
import ipaddress
import logging
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import cv2
from aiohttp import web

from ...core.errors import InputError
from ...formats.commands import Command
from ...formats.message import Message
from ...sinks.drawing import Scene, annotate

DEFAULT_PORT = 8080
WATCHED_S = 2.0
MIN_TOKEN_LENGTH = 16
_PICTURE_SIDE_PX = 800
_ASSETS = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//127.0.0.1:{address}" if address.isdecimal() else f"//{address}")
        return parts.hostname or "127.0.0.1", parts.port or DEFAULT_PORT
    except ValueError:
        raise InputError(f"the preview's address {address!r} is not PORT, HOST or HOST:PORT") from None


class Preview:
    def __init__(self, address: str, token_file: Path | None, on_command: Callable[[Command], None]) -> None:
        host, port = _host_and_port(address)
        self._token = token_file.read_bytes().strip() if token_file else None
        if self._token is None and not _is_loopback(host):
            raise InputError(
                "a preview beyond this machine needs --preview-token-file: make one with `openssl rand -hex 16`"
            )
        if self._token is not None and not (len(self._token) >= MIN_TOKEN_LENGTH and self._token.isascii()):
            raise InputError(f"the token in {token_file} must be at least {MIN_TOKEN_LENGTH} ASCII characters")
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:  # worth a restart: the port may come free, or the address come up
            raise OSError(f"cannot serve the preview on {address}: {error.strerror}") from None
        self._on_command, self._asked_at = on_command, -WATCHED_S
        self._latest: tuple[Message, Scene | None] | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="preview", daemon=True)
        self._thread.start()
        logging.info("preview at http://%s:%d/", f"[{host}]" if ":" in host else host, port)

    @property
    def watched(self) -> bool:
        if time.monotonic() - self._asked_at < WATCHED_S:
            return True
        self._latest = None  # the last picture is not kept once the watcher has gone
        return False

    def show(self, message: Message, scene: Scene | None) -> None:
        self._latest = message, scene

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(1)
        self._socket.close()

    def _serve(self) -> None:
        application = web.Application(middlewares=[self._guard], client_max_size=1024)
        application.add_routes([web.get(path, self._asset) for path in _ASSETS])
        application.add_routes(
            [
                web.get("/pose", self._pose),
                web.get("/picture", self._picture),
                web.post("/{name:recentre|reset}", self._command),
            ]
        )
        quiet = logging.getLogger("edgepose.preview")
        quiet.disabled = True  # a stranger's malformed request is not ours to report
        runner = web.AppRunner(application, access_log=None, logger=quiet)
        self._loop.run_until_complete(runner.setup())
        self._loop.run_until_complete(web.SockSite(runner, self._socket).start())
        self._loop.run_forever()

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        # Without a token, another site could point a name of its own at 127.0.0.1 and pass as the same origin.
        if self._token is None and not _is_loopback(request.url.host):
            raise web.HTTPForbidden(text="open this page as localhost")
        if request.path not in _ASSETS:
            # A browser lets no other site set this header, since we never grant that.
            given = request.headers.get("X-Edgepose-Token")
            if given is None or not (
                self._token is None or hmac.compare_digest(given.encode(errors="replace"), self._token)
            ):
                raise web.HTTPUnauthorized(text="wrong token")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    async def _asset(self, request: web.Request) -> web.Response:
        name, content_type = _ASSETS[request.path]
        return web.Response(body=(files(__package__) / name).read_bytes(), content_type=content_type, charset="utf-8")

    async def _pose(self, _: web.Request) -> web.Response:
        self._asked_at, latest = time.monotonic(), self._latest
        return (
            web.Response(body=latest[0].json, content_type="application/json") if latest else web.Response(status=204)
        )

    async def _picture(self, _: web.Request) -> web.Response:
        self._asked_at, latest = time.monotonic(), self._latest
        if latest is None or latest[1] is None:
            return web.Response(status=204)
        picture = annotate(latest[1], captions=False)
        if (scale := _PICTURE_SIDE_PX / max(picture.shape)) < 1:
            picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        return web.Response(body=jpeg.tobytes(), content_type="image/jpeg")

    async def _command(self, request: web.Request) -> web.Response:
        self._on_command("reset" if request.match_info["name"] == "reset" else "recentre")
        return web.Response(status=204)
