"""Time what the frame loop spends on a message for web pages, at 30 a second, with Chromium listening.

python -m tools.bench.browser
"""

import shutil
import time
from contextlib import closing

import numpy as np
from playwright.sync_api import sync_playwright

from edgepose import Event, Pose
from edgepose.service.publishing import Publishing
from edgepose.service.web.browser import BrowserSink
from tools.rig.parts import free_port

FRAMES, FPS = 300, 30
FACE = Pose(0, 0, "tracking", 1, 1, (0, 0, 0, 1), (0, 0, 0.6), 0, 0, 0)
LISTEN = """async () => {
  window.heard = 0;
  const device = new (await import("/edgepose.js")).Edgepose();
  device.on("blink", () => heard++);
}"""


def play(name: str, publishing: Publishing) -> None:
    times_us, began_cpu_s = [], time.process_time()
    for frame in range(FRAMES):
        time.sleep(1 / FPS)
        pose, events = FACE._replace(frame=frame, t=time.monotonic()), (Event("blink", 1),) * (frame % FPS == FPS - 1)
        began = time.perf_counter()
        publishing.publish(pose, "camera", events)
        times_us.append(1e6 * (time.perf_counter() - began))
    median, late = np.percentile(times_us, (50, 99))
    cpu_us = 1e6 * (time.process_time() - began_cpu_s) / FRAMES
    print(f"{name}: median {median:.0f} µs, 99th percentile {late:.0f} µs; {cpu_us:.0f} µs of CPU in all threads")


def main() -> None:
    port = free_port()
    with closing(BrowserSink(str(port), None, (), None)) as sink, sync_playwright() as playwright:
        publishing = Publishing(sink.send, live=True)
        play("no page", publishing)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"http://127.0.0.1:{port}/edgepose.js")
        page.evaluate(LISTEN)
        play("one page", publishing)
        page.wait_for_function(f"() => heard === {FRAMES // FPS}")


if __name__ == "__main__":
    main()
