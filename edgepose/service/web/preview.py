"""Serve the preview page. The page polls, so while nobody has it open nothing is kept or drawn."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
from aiohttp import web

from ...formats.commands import Command
from ...formats.message import Message
from ...sinks.drawing import Scene, annotate
from .hosting import Server, asset

DEFAULT_PORT = 8080
WATCHED_S = 2.0
_PICTURE_SIDE_PX = 800
_ASSETS = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Preview:
    def __init__(self, address: str, token_file: Path | None, on_command: Callable[[Command], None]) -> None:
        self._on_command, self._asked_at = on_command, -WATCHED_S
        self._latest: tuple[Message, Scene | None] | None = None
        self._server = Server("preview", address, DEFAULT_PORT, token_file)
        routes = [
            *(web.get(path, self._asset) for path in _ASSETS),
            web.get("/pose", self._pose),
            web.get("/picture", self._picture),
            web.post("/{name:recentre|reset}", self._command),
        ]
        self._server.start(routes, _HEADERS)

    @property
    def watched(self) -> bool:
        if time.monotonic() - self._asked_at < WATCHED_S:
            return True
        self._latest = None  # the last picture is not kept once the watcher has gone
        return False

    def show(self, message: Message, scene: Scene | None) -> None:
        self._latest = message, scene

    def close(self) -> None:
        self._server.close()

    def _admit(self, request: web.Request) -> None:
        # A browser lets no other site set this header, since we never grant that.
        given = request.headers.get("X-Edgepose-Token")
        if given is None or not self._server.admits(given):
            raise web.HTTPUnauthorized(text="wrong token")

    def _watch(self, request: web.Request) -> tuple[Message, Scene | None] | None:
        self._admit(request)
        self._asked_at = time.monotonic()
        return self._latest

    async def _asset(self, request: web.Request) -> web.Response:
        return asset(*_ASSETS[request.path])

    async def _pose(self, request: web.Request) -> web.Response:
        latest = self._watch(request)
        return (
            web.Response(body=latest[0].json, content_type="application/json") if latest else web.Response(status=204)
        )

    async def _picture(self, request: web.Request) -> web.Response:
        latest = self._watch(request)
        if latest is None or latest[1] is None:
            return web.Response(status=204)
        picture = annotate(latest[1], captions=False)
        if (scale := _PICTURE_SIDE_PX / max(picture.shape)) < 1:
            picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
        return web.Response(body=jpeg.tobytes(), content_type="image/jpeg")

    async def _command(self, request: web.Request) -> web.Response:
        self._admit(request)
        self._on_command("reset" if request.match_info["name"] == "reset" else "recentre")
        return web.Response(status=204)
