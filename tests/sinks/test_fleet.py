import re
import subprocess

from edgepose.client import MqttClient
from edgepose.links.broker import default_device
from tests.support import ROOT, require
from tools.check import fleet
from tools.rig.parts import MOSQUITTO, Subscriber, until


def test_default_names_differ_between_boards_with_one_host_name(tmp_path):
    for serial in "ab":
        (tmp_path / serial).write_text(serial)
    assert default_device((tmp_path / "a",)) != default_device((tmp_path / "absent", tmp_path / "b"))


def test_one_subscriber_hears_every_device():
    require(MOSQUITTO, "mosquitto")
    counts, _, _ = fleet.run(devices=20, seconds=1)
    assert len(counts) == 20


def test_the_manuals_access_list(start_broker, serve, keep, tmp_path):
    blocks = re.findall(r"```ini\n# (\S+)\n(.*?)```", (ROOT / "docs/mqtt.md").read_text(), re.DOTALL)
    settings, rules = (text.replace("/etc/mosquitto", str(tmp_path)) for _, text in blocks)
    (tmp_path / "acl").write_text(rules)
    (tmp_path / "passwords").touch(0o600)
    (password := tmp_path / "password").write_text("secret")
    for user in "door", "hall", "dashboard":
        subprocess.run(["mosquitto_passwd", "-b", tmp_path / "passwords", user, "secret"], check=True)
    broker = start_broker(*settings.splitlines())
    everything = keep(Subscriber(broker))
    serve("--mqtt", broker.url.replace("//", "//door@"), "--mqtt-password-file", password)
    hall, dashboard = (
        keep(MqttClient(broker.url.replace("//", f"//{user}@"), "door", password_file=password))
        for user in ("hall", "dashboard")
    )
    assert hall.send("reset")
    until(lambda: (dashboard.get(1) or {}).get("state") == "tracking")
    assert dashboard.send("recentre")
    until(lambda: (dashboard.get(1) or {}).get("event") == "recentred")
    assert (hall.get(0), everything.payloads("command")) == (None, [b"", b"recentre"])  # the first is the device's echo
