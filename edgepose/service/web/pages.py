"""Which web pages may listen: those of a listed origin, and those in a folder that we serve."""

from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from ...core.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def checked_origin(text: str) -> str:
    """As a browser sends it. "null" is no origin: any site can take it, with a sandboxed frame."""
    try:
        parts = urlsplit(text.lower())
        default_port, host = _DEFAULT_PORTS[parts.scheme], parts.netloc
        if parts.hostname and not {"*", "@"} & set(host) and parts.path + parts.query + parts.fragment in ("", "/"):
            return f"{parts.scheme}://{host.rpartition(':')[0] if parts.port == default_port else host}"
    except (ValueError, KeyError):
        pass
    raise InputError("each of browser_origins is http://HOST[:PORT] or https://HOST[:PORT], with no path or wildcard")


class Pages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        if not (self._folder / "index.html").is_file():
            raise InputError(f"browser_pages must be a folder with an index.html, and {folder} is not")

    async def serve(self, request: web.Request) -> web.FileResponse:
        try:
            path = (self._folder / request.match_info["path"]).resolve()
            path = (path / "index.html").resolve() if path.is_dir() else path
            if path.is_file() and not any(part.startswith(".") for part in path.relative_to(self._folder).parts):
                return web.FileResponse(path)
        except (ValueError, OSError, RuntimeError):  # outside the folder, or no possible name
            pass
        raise web.HTTPNotFound
