"""The example page and the module in Chromium, fed by the real service."""

import json

from playwright.sync_api import expect

from tests.support import ROOT
from tools.rig.parts import free_port, until
from tools.rig.visitor import write_visit

EXAMPLE = "--config", ROOT / "examples/kiosk.toml"
TOKEN = "0123456789abcdef0123"
NOTE_SCENES = """
  window.scenes = [];
  new MutationObserver(() => {
    const scene = [document.body?.dataset.scene, document.querySelector(".chosen")?.dataset.drink].join(" ").trim();
    if (scene !== scenes.at(-1)) scenes.push(scene);
  }).observe(document, { attributes: true, subtree: true });
"""
LISTEN = """async ([at, token]) => {
  const { Edgepose } = await import(at + "/edgepose.js");
  window.device?.close();
  window.device = new Edgepose({ token });
  window.heard = [];
  device.on("event", (event) => heard.push(event.event));
}"""


def becomes(page, expression, value):
    until(lambda: page.evaluate(expression) == value)


def in_order(wanted, seen):
    rest = iter(seen)
    return all(each in rest for each in wanted)


def test_the_page_wakes_follows_takes_answers_and_outlasts_a_restart(page, serve, puppet, tmp_path):
    write_visit(puppet, tmp_path / "visit.mp4")
    port, asked, errors = free_port(), [], []
    service = serve(*EXAMPLE, "--browser", port, source=tmp_path / "visit.mp4")
    until(lambda: "browser at" in service.log)
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", errors.append)
    page.add_init_script(NOTE_SCENES)
    page.goto(f"http://127.0.0.1:{port}/")
    story = "beckoning", "choosing", "asking Espresso", "declined", "asking Green tea", "ordered Green tea"
    until(lambda: in_order(story, page.evaluate("scenes")), 60)
    expect(page.get_by_role("heading", level=1)).to_have_text("Green tea, coming up")
    assert "ordered Espresso" not in page.evaluate("scenes")
    page.screenshot(path=tmp_path / "ordered.png")

    service.close()
    expect(page.locator("#status")).to_have_text("Reconnecting")
    expect(page.locator("main")).to_be_hidden()
    serve(*EXAMPLE, "--browser", port)
    expect(page.locator("#question")).to_have_text("What would you like?")
    expect(page.locator("main")).to_be_visible()
    assert not errors
    assert all(url.startswith(f"http://127.0.0.1:{port}/") for url in asked)


def test_a_page_needs_a_listed_origin_and_the_token(page, serve, other_site, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    at, unlisted = f"http://127.0.0.1:{(port := free_port())}", other_site.replace("localhost", "127.0.0.1")
    service = serve(
        "--browser", port, "--browser-origins", other_site, "--browser-token-file", tmp_path / "token", "--near-m", 1
    )
    until(lambda: "came_near" in json.dumps(service.records()))
    page.goto(unlisted)
    page.evaluate(LISTEN, [at, TOKEN])
    until(lambda: f"refused a page from '{unlisted}'" in service.log)
    becomes(page, "[device.status, device.record]", ["stale", None])

    page.goto(other_site)
    page.evaluate(LISTEN, [at, "wrong"])
    becomes(page, "[device.status, device.record]", ["refused", None])
    page.evaluate(LISTEN, [at, TOKEN])
    becomes(page, "device.visitors.map((each) => [each.near, each.face?.living])", [[True, True]])
    assert service.stop() == 0
    becomes(page, "heard.slice(-2)", ["went_away", "left"])
    assert TOKEN not in service.log
