import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require

QUIET = "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"


@pytest.fixture(scope="module")
def chromium():
    require(shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(chromium, keep):
    return keep(chromium.new_page(viewport={"width": 1100, "height": 640}))


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>another site")


@pytest.fixture
def other_site():
    """The origin of a page that is not edgepose's."""
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://localhost:{site.server_port}"
        site.shutdown()
