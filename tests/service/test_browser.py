import json
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from edgepose import Event, InputError, Pose
from edgepose.links.outbox import CAPACITY
from edgepose.service.config import Config
from edgepose.service.outputs import Outputs
from edgepose.service.publishing import Publishing
from edgepose.service.web.feed import Feed
from edgepose.service.web.pages import checked_origin
from tests.support import ROOT
from tools.rig.parts import free_port, until


class Device:
    """Publishes scripted frames."""

    def __init__(self, send):
        self._publishing, self.frames = Publishing(send, live=True), 0

    def frame(self, *names, track=1):
        self.frames += 1
        pose = Pose(self.frames, 0, "searching", 0, 0)
        self._publishing.publish(pose, "camera", tuple(Event(name, track) for name in names))


@pytest.fixture
def start(keep):
    def started(**settings):
        port = free_port()
        outputs = keep(Outputs(Config.load(**{"browser": port} | settings), True, 30, print))
        return Device(lambda message: outputs.send(message, 0)), port

    return started


def told(feed, cursor=None):
    return json.loads(feed.update(cursor).text)


def names(update):
    return [event["event"] for event in update["events"]]


def test_a_late_page_learns_who_is_present_but_not_the_past():
    device = Device((feed := Feed()).add)
    device.frame("arrived", "looking", "left")
    device.frame("arrived", "came_near", "looking", "speaking", "stopped_speaking", "nod", track=2)
    device.frame()
    assert told(feed)["visitors"] == [
        {"track": 2, "near": True, "looking": True, "speaking": False, "eyes_shut": False}
    ]
    assert told(feed)["events"] == []


def test_a_cursor_brings_what_was_missed_or_says_how_much_is_lost():
    device = Device((feed := Feed()).add)
    device.frame("arrived")
    cursor = told(feed)["cursor"]
    device.frame("nod", "shake")
    device.frame()
    assert names(told(feed, cursor)) == ["nod", "shake"]
    assert names(told(feed, "0123456789ab-2")) == ["arrived", "nod", "shake"]  # from before a restart
    device.frame(*["blink"] * CAPACITY)
    assert (told(feed, cursor)["lost_events"], len(told(feed, cursor)["events"])) == (2, CAPACITY)


def test_a_slow_page_gets_the_newest_record_and_every_event(start, page):
    device, port = start()
    page.goto(f"http://127.0.0.1:{port}/edgepose.js")
    page.evaluate("""() => {
      window.updates = [];
      window.socket = new WebSocket(`ws://${location.host}/stream`);
      socket.onopen = () => socket.send("{}");
      socket.onmessage = ({ data }) => updates.push(JSON.parse(data));
    }""")
    until(lambda: device.frame() or page.evaluate("updates.length"))
    for _ in range(1000):
        device.frame("blink")
    page.evaluate("socket.send('next')")
    _, second = until(lambda: page.evaluate("updates.length > 1 && updates"))
    assert second["record"]["frame"] == device.frames
    assert [event["id"] for event in second["events"]] == [f"{second['record']['run']}-{n}" for n in range(1, 1001)]


def test_the_module_resumes_after_a_break_and_merges_repeats(start, page):
    device, port = start()
    page.goto(f"http://127.0.0.1:{port}/edgepose.js")
    page.evaluate("""async () => {
      window.WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } };
      window.device = new (await import("/edgepose.js")).Edgepose({ staleS: 0.2 });
      window.heard = [];
      device.on("event", (event) => heard.push(event.event));
    }""")
    until(lambda: device.frame() or page.evaluate("device.status === 'live'"))
    until(lambda: page.evaluate("device.status === 'stale'"))
    page.evaluate("socket.addEventListener('message', ({ data }) => (window.again = data), { once: true })")
    device.frame("arrived")
    until(lambda: page.evaluate("heard.length"))
    page.evaluate("socket.onmessage({ data: again }); socket.close()")
    device.frame("nod")
    until(lambda: device.frame() or page.evaluate("heard.length > 1"))
    assert page.evaluate("heard") == ["arrived", "nod"]


def test_the_manuals_page(start, page, tmp_path):
    (tmp_path / "index.html").write_text((ROOT / "docs/browser.md").read_text().split("```html")[1].split("```")[0])
    device, port = start(browser_pages=tmp_path)
    device.frame("arrived")
    page.goto(f"http://127.0.0.1:{port}/")
    until(lambda: device.frame() or page.inner_text("h1") == "Hello")
    device.frame("nod")
    expect(page.locator("body")).to_contain_text("Yes!")


def test_only_the_folders_own_visible_files_are_served(start, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    for file in folder / "index.html", folder / ".env", tmp_path / "beside":
        file.write_text("text")
    (folder / "link").symlink_to(tmp_path / "beside")
    _, port = start(browser_pages=folder)

    def status(path, **headers):
        connection = HTTPConnection("127.0.0.1", port, timeout=20)
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert [status(path) for path in ("/", "/.env", "/link", "/../beside", "/%00")] == [200, 404, 404, 404, 404]
    assert status("/stream", Host="rebound.example", Origin="http://rebound.example") == 403


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"browser": "0.0.0.0:8081"}, "needs --browser-token-file"),
        *(({"browser_origins": [text]}, "no path or wildcard") for text in ("*", "null", "http://a/b", "http://a:b")),
        ({"browser_pages": "nowhere"}, "index.html"),
        ({"browser_pages": "pages", "browser_token_file": "pages/token"}, "elsewhere"),
    ],
)
def test_unsafe_settings_are_refused(start, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        start(**settings)


def test_origins_are_spelled_as_browsers_do():
    assert checked_origin("HTTPS://Kiosk.example:443/") == "https://kiosk.example"
    assert checked_origin("http://[::1]:3000") == "http://[::1]:3000"
