import re
import tomllib
from dataclasses import fields

import pytest

from edgepose import InputError
from edgepose.service.config import Config
from edgepose.service.options import checked_values
from tests.support import ROOT, command, records, refusal, succeeds

EXAMPLE = ROOT / "systemd/edgepose.toml"


def test_the_example_has_every_key_and_each_is_valid():
    values = tomllib.loads(re.sub(r"(?m)^#(\w+ = )", r"\1", EXAMPLE.read_text()))
    assert set(checked_values(values, Config, EXAMPLE)) == {field.name for field in fields(Config)}


def test_paths_are_relative_to_the_file_and_flags_win(bundle_file, turned_file, tmp_path):
    (tmp_path / "me.epb").symlink_to(bundle_file)
    (tmp_path / "a picture é.png").symlink_to(turned_file)
    text = 'bundle = "me.epb"\r\nsource = "a picture é.png"\r\nfov = 20\r\nmount-deg = [0, 25, 0]\r\n'
    (tmp_path / "a.toml").write_text(text, "utf-8-sig")
    done = succeeds("edgepose", "run", "--config", tmp_path / "a.toml", "--focal", 600)
    assert records(done.stdout)[0]["frame_id"] == "mount"
    assert "focal length 600 px" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("serial_buad = 9600", "unknown key 'serial_buad'; the nearest valid one is 'serial_baud'"),
        ('fps = "30"', "fps must be a number"),
        ("fps = nan", "fps must be from 1 to 1000"),
        ("raw = 1", "raw must be true or false"),
        ("rotate = 45", "one of 0, 90, 180, 270"),
        ("size = [640]", "size must be a list, as [WIDTH, HEIGHT]"),
        ("[mqtt]\nhost = 'a'", "is a table"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        checked_values(tomllib.loads(text), Config, EXAMPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source = picamera", "not valid TOML"),
        ('device = "a/#"', "device name"),
        ("focal = 600\nfov = 60", "only one of"),
        ('mqtt = "mqtt://me:hunter2@127.0.0.1"', "--mqtt-password-file"),
        ('mqtt = "me:hunter2@127.0.0.1"', "must be mqtt://"),
        ('mqtt = "mqtt://me@127.0.0.1"\nmqtt_password_file = "absent"', "No such file"),
        ('opentrack = "127.0.0.1:port"', "HOST:PORT"),
    ],
)
def test_a_bad_config_ends_with_the_status_that_stops_restarts(bundle_file, clip_file, tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    done = command("edgepose", "run", bundle_file, "--source", clip_file, "--config", tmp_path / "a.toml")
    assert f"RestartPreventExitStatus={done.returncode}\n" in (ROOT / "systemd/edgepose.service").read_text()
    assert message in done.stderr
    assert "hunter2" not in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_run_needs_a_source(bundle_file):
    assert "--source" in refusal("edgepose", "run", bundle_file)
