from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.support import refusal
from tools.rig.parts import free_port, until

TOKEN = "0123456789abcdef0123"


@pytest.fixture
def preview(serve):
    def start(*flags, **options):
        port = free_port()
        service = serve("--preview", port, *flags, **options)
        until(service.records)
        return service, port

    return start


def status(port, path, method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse().status


def test_the_page_shows_the_pose_and_recentres(page, preview, clip_file, tmp_path):
    service, port = preview(source=clip_file)
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(f"http://127.0.0.1:{port}/")
    expect(page.locator("#state")).to_have_text("tracking")
    expect(page.locator("#facts")).to_contain_text("frames/s")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 640)
    page.get_by_role("button", name="Recentre").click()
    expect(page.locator("#frame")).to_have_text("Frame: recentred.")
    page.wait_for_timeout(1500)
    page.screenshot(path=tmp_path / "preview.png")
    service.stop()
    expect(page.locator("#state")).to_have_text("disconnected")
    expect(page.locator("#picture")).to_be_hidden()
    assert not errors
    assert all(url.removeprefix("blob:").startswith(f"http://127.0.0.1:{port}/") for url in asked)


def test_a_token_is_asked_for(page, preview, tmp_path):
    (tmp_path / "token").write_text(TOKEN + "\n")
    service, port = preview("--preview-token-file", tmp_path / "token")
    assert [status(port, path, X_Edgepose_Token="wrong") for path in ("/pose", "/picture")] == [401, 401]
    page.goto(f"http://127.0.0.1:{port}/")
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#state")).to_have_text("tracking")
    assert TOKEN not in service.log


def test_another_site_can_neither_read_nor_press(page, preview, other_site):
    service, port = preview()
    page.goto(other_site)
    outcomes = page.evaluate(
        """async (at) => {
          const headers = { "X-Edgepose-Token": "" }, image = Object.assign(new Image(), { src: at + "picture" });
          await fetch(at + "recentre", { method: "POST", mode: "no-cors", headers }).catch(() => {});
          const press = fetch(at + "recentre", { method: "POST", headers });
          const tries = [fetch(at + "pose", { headers }), press, image.decode()];
          return (await Promise.allSettled(tries)).map((each) => each.status);
        }""",
        f"http://127.0.0.1:{port}/",
    )
    assert outcomes == ["rejected"] * 3
    assert service.reaches("tracking")["frame_id"] == "camera"
    assert status(port, "/pose", Host=f"rebound.example:{port}", X_Edgepose_Token="") == 403


def test_nothing_is_kept_until_somebody_watches(preview):
    _, port = preview()
    assert status(port, "/picture", X_Edgepose_Token="") == 204
    until(lambda: status(port, "/picture", X_Edgepose_Token="") == 200)


def test_beyond_loopback_it_needs_a_token(bundle_file, clip_file):
    assert "--preview-token-file" in refusal(
        "edgepose", "run", bundle_file, "--source", clip_file, "--preview", "0.0.0.0:8080"
    )
