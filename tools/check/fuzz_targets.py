"""Seeded bad input for everything that edgepose parses itself. A target may raise InputError, and nothing else."""

import hashlib
import json
import re
import warnings
import zipfile
from binascii import crc_hqx
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from cobs import cobs
from paho.mqtt.client import MQTTMessage

from edgepose import Attention, Bundle, Camera, InputError, Tracker
from edgepose.build.candide import fit_candide, read_candide
from edgepose.build.marks import POINTS
from edgepose.cli.build import main as build
from edgepose.client import Inbox, mqtt_record
from edgepose.commands.info import summary
from edgepose.core.sizes import EYE_COLUMNS
from edgepose.core.tuning import DEFAULT_TUNING
from edgepose.face.enrol import Draft
from edgepose.face.synthesis import Shot
from edgepose.formats import frames
from edgepose.formats.commands import Calibrate
from edgepose.formats.message import Message, to_json
from edgepose.kernels import _align, _parts, builds
from edgepose.kernels.head import Head
from edgepose.papers import tran, yu
from edgepose.sinks.mqtt import command_in
from tools.rig import synthetic

CANDIDE = Path(__file__).parents[3] / "shared/candide3/candide3.wfm"
NUMBERS = 0, -1, 1, 2, 37, 65, 0.5, 1e-30, 499.0, -499.0, 1e9, 2**31, 2**64, 1e308, 10**400, float("nan"), float("inf")
VALUES = *NUMBERS, None, True, "", "a", "\x1b[2J\n", "\ud800", "<f4", "|u1", [], {}, [0], [-1], [[]], {"a": {}}


def pick(rng, options):
    return options[rng.integers(len(options))]


def mangled(rng, data, words=(b"\0", b"\n", b"\xff")):
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        start = int(rng.integers(len(data) + 1))
        stop = start + int(pick(rng, (0, 1, 1, 4, 50, len(data))))
        data[start:stop] = pick(rng, (b"", rng.bytes(1), rng.bytes(4), data[start:stop][:999] * 2, pick(rng, words)))
    return bytes(data)


def changed(rng, tree):
    """JSON with one value, at any depth, replaced or removed."""
    if not (isinstance(tree, dict | list) and tree) or rng.random() < 0.1:
        return pick(rng, VALUES)
    tree, key = tree.copy(), pick(rng, list(tree) if isinstance(tree, dict) else range(len(tree)))
    if rng.random() < 0.1:
        del tree[key]
    else:
        tree[key] = changed(rng, tree[key])
    return tree


def unpacked(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(members.pop("manifest.json")), members


def repacked(path, manifest, members, checksums=True):
    if checksums:
        manifest = {**manifest, "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in {"manifest.json": json.dumps(manifest), **members}.items():
            archive.writestr(name, data)
    return path


class Samples:
    """Good input to start from."""

    def __init__(self, folder):
        self.folder, puppet = folder, synthetic.Puppet()
        self.frames = [puppet.render(yaw_deg) for yaw_deg in (0, 6, 12)]
        for number, frame in enumerate(self.frames):
            cv2.imwrite(str(folder / f"{number}.png"), frame)
        pixels = synthetic.CAMERA.project(puppet.model.vertices_mm + np.array([0, 0, 650]))
        self.marks = {name: tuple(pixels[point.network]) for name, point in POINTS.items()}

    def _built(self, *arguments):
        path = self.folder / "good.epb"
        assert build([*map(str, arguments), "--focal=600", f"--output={path}"]) == 0
        return path

    @cached_property
    def person(self):
        return Bundle.load(self._built(self.folder / "0.png"))

    @cached_property
    def bundles(self):
        """A person with a start, the published tracker, and a pose set."""
        frontal, marks, labels = (self.folder / name for name in ("0.png", "marks.csv", "labels.csv"))
        marks.write_text("name,x,y\n" + "".join(f"{name},{x},{y}\n" for name, (x, y) in self.marks.items()))
        labels.write_text("file,yaw_deg,pitch_deg\n0.png,0,0\n1.png,6,0\n2.png,12,0")
        kinds = (frontal, "--landmarks", marks), (frontal, "--preset", tran.SECTION), ("--pose-set", labels)
        return [unpacked(self._built(*arguments)) for arguments in kinds]


def publish(pose, attention=None):
    """Encode it every way that the service can. Each refuses what is not finite."""
    pose, events = (attention or Attention()).update(pose)
    to_json(json.loads(Message(pose, "camera", "", events=events).json))
    frames.binary_frame(frames.POSE, frames.pose_counts(0, pose))
    frames.binary_frame(frames.GAZE, frames.gaze_counts(0, pose))
    for event in events:
        frames.binary_frame(*frames.event_frame(0, pose.t, event, 1, 1.8e9))
    if pose.expression:
        frames.binary_frame(frames.EXPRESSION, frames.expression_counts(0, pose.t, pose.expression))
    return pose


def _arrays(manifest):
    tables = [*manifest["sections"].values(), *(person["codebook"] for person in manifest["people"])]
    entries = [entry for table in tables for entry in table.values()] + [each["start"] for each in manifest["people"]]
    return [entry for entry in entries if isinstance(entry, dict)]


def _spoil_array(rng, entry, members):
    array = np.frombuffer(members[entry["member"]], entry["dtype"]).copy()
    with np.errstate(all="ignore"):
        where = pick(rng, (slice(None), rng.integers(len(array)), slice(None, None, 3)))
        extreme = pick(rng, (0, 1, -1, 1e-30, 127, 255, 499, -499, 3e38, np.nan))
        noise = rng.uniform(-1, 1, len(array)) * pick(rng, (1, 127, 499))
        array[where] = pick(rng, (np.full(len(array), extreme), noise, array * 1e-3, array * 4.0)).astype(array.dtype)[
            where
        ]
    members[entry["member"]] = array.tobytes()


def _regrid(rng, codebook, members):
    """Another number of views, in every array alike."""
    grid = rng.integers(1, 20, 2).tolist()
    shapes = {"visibility": [*grid, 64], "atoms": [2, *grid, 64, 64], "factors": [grid[0] - 1, grid[1] - 1, 64, 36]}
    for name, shape in shapes.items():
        entry = codebook[name]
        members[entry["member"]] = np.resize(np.frombuffer(members[entry["member"]], entry["dtype"]), shape).tobytes()
        entry["shape"] = shape
    codebook["step_deg"], codebook["mm_per_px"] = pick(rng, (1, 10, 90)), pick(rng, (0.5, 2.5, 10))


def bundle(rng, samples):
    """With valid checksums, and then used."""
    manifest, members = samples.bundles[pick(rng, (0, 0, 0, 0, 0, 0, 1, 2))]
    manifest, members, way = json.loads(json.dumps(manifest)), dict(members), rng.integers(10)
    if way < 5:
        for _ in range(rng.integers(1, 4)):
            _spoil_array(rng, pick(rng, _arrays(manifest)), members)
    elif way == 5 and manifest["people"]:
        _regrid(rng, manifest["people"][0]["codebook"], members)
    elif way == 6:
        name = pick(rng, ("networks/detector.onnx", "networks/landmarks.onnx"))
        members[name] = mangled(rng, members[name][:9000]) + members[name][9000:]
    else:
        key = pick(rng, [key for key in manifest if key != "sha256"] + ["people", "sections"] * 4)
        manifest[key] = changed(rng, manifest[key])
    loaded = Bundle.load(path := repacked(samples.folder / "bad.epb", manifest, members))
    assert summary(path).replace("\n", "").isprintable()
    if yu.SECTION in loaded.sections:
        thumbnails = rng.integers(0, 256, (2, 48, 48), np.uint8)
        to_json(yu.PoseSet(loaded).classify(thumbnails, pick(rng, ("sparse", "dense")))[:2])
    elif tran.SECTION in loaded.sections:
        publish(tran.PaperTracker(loaded, synthetic.CAMERA, "pca").update(samples.frames[0], 0))
    else:
        tracker = Tracker(loaded, synthetic.CAMERA)
        for index, frame in enumerate(samples.frames):
            publish(tracker.update(frame, index / 10))


def face_model(rng, samples):
    """A .wfm file, and then an enrolment with it."""
    lines = CANDIDE.read_bytes().split(b"\n")
    for index in rng.integers(len(lines), size=rng.integers(1, 4)):
        number = str(pick(rng, (*NUMBERS, 2.9, -2.9, 112, 113))).encode()
        lines[index] = pick(rng, (mangled(rng, lines[index]), re.sub(rb"-?[\d.]+", number, lines[index], count=1), b""))
    text = b"\n".join(lines)
    (path := samples.folder / "bad.wfm").write_bytes(mangled(rng, text) if rng.random() < 0.3 else text)
    model, placement = fit_candide(read_candide(path), samples.marks, synthetic.CAMERA)
    Draft(model, [Shot(samples.frames[0], synthetic.CAMERA, placement)]).complete()


def _noise_or_frame(rng):
    body = (
        bytes([pick(rng, (0, 1, 2, 3, 4, 5, 16, 17, 255))]) + pick(rng, (rng.bytes(30), bytes(30)))[: rng.integers(30)]
    )
    words = [
        pick(rng, ("pose", "event", "expression", "gaze", "cue", "command", "calibrate")),
        *(pick(rng, (1, 1, "tracking", "nod", *VALUES)) for _ in range(rng.integers(14))),
    ]
    line = ",".join(map(str, words)).encode(errors="replace")
    binary = b"\0" + cobs.encode(body + crc_hqx(body, 0xFFFF).to_bytes(2, "little")) + b"\0"
    text = b"$%s*%04X\n" % (line, crc_hqx(line, 0xFFFF))
    return pick(rng, (rng.bytes(rng.integers(400)), binary, text, mangled(rng, binary), mangled(rng, text)))


def serial(rng, _):
    """Noise, and nonsense with a valid CRC, in pieces of any size. The good frame after it must get through."""
    counts = (rng.integers(256), rng.integers(2**32), 0, 1, 250, *rng.integers(-32767, 32767, 6))
    stream = b"".join(_noise_or_frame(rng) for _ in range(rng.integers(8))) + frames.binary_frame(frames.POSE, counts)
    decoder, inbox, found = frames.Decoder(), Inbox(), []
    for piece in np.split(np.frombuffer(stream, np.uint8), np.sort(rng.integers(len(stream), size=3))):
        found += decoder.feed(piece.tobytes())
    for frame in found:
        to_json(frame)
        inbox.put_frame(frame)
    assert any(frame.get("time_ms") == counts[1] for frame in found)


def mqtt(rng, _):
    """Commands to a device, and records to a client."""
    message = MQTTMessage(topic=pick(rng, (b"edgepose/door/pose", b"edgepose/door/event", b"edgepose//pose")))
    commands = b"recentre", b"reset", b"reset" + b" " * 99, b"calibrate 0.5 1", b"calibrate reset"
    message.payload = mangled(rng, pick(rng, commands), (b" ", b"\n", b"\0", b"nan", b"-", b"e9"))
    with suppress(InputError):
        if isinstance(command := command_in(message), Calibrate):
            assert b"calibrate" in message.payload.lower()
            assert 0 <= min(command.x, command.y) <= max(command.x, command.y) <= 1
        else:
            assert message.payload.decode().strip().lower() in ("recentre", "recenter", "reset")
    record = json.dumps(changed(rng, {"run": "a", "t": 1.0, "unix_time": 2.0, "quaternion": [0, 0, 0, 1]})).encode()
    message.payload = pick(rng, (record, record, mangled(rng, record), b"[" * 9999))
    if found := mqtt_record(message):
        to_json(found)
        Inbox().put_record(found)


def _any_layout(rng, picture):
    picture = pick(rng, (picture, picture[..., 1], picture[..., :1], np.asfortranarray(picture)))
    return pick(
        rng, (picture, picture[::-1].copy()[::-1], picture[:, ::-1].copy()[:, ::-1], np.ascontiguousarray(picture))
    )


def _any_camera(rng):
    width, height = (int(pick(rng, (1, 2, 7, 33, 127, 320, 641, 641, 1500))) for _ in range(2))
    distortion = tuple(rng.normal(0, pick(rng, (0.01, 0.3, 30)), pick(rng, (0, 0, 4, 8))))
    focal_px = max(width, height) * pick(rng, (0.05, 0.5, 1, 1, 1, 3, 100))
    return Camera(width, height, focal_px, None, pick(rng, (None, None, tuple(rng.normal(0, 999, 2)))), distortion)


def kernels(rng, samples):
    """Any head in any frame, in both builds."""
    camera = _any_camera(rng)
    eye = pick(rng, (_parts, builds)).Eye(camera, rng.random() < 0.5)
    aligner = pick(rng, (_align, builds)).Aligner(samples.person.people[0].codebook, camera, DEFAULT_TUNING)
    frame = _any_layout(rng, cv2.resize(pick(rng, samples.frames), (camera.width, camera.height)))
    for _ in range(20):
        position_mm = (rng.normal(0, 0.2, 3) + np.array([0, 0, 1])) * 10 ** rng.uniform(1.8, 4)
        quaternion = rng.normal(0, pick(rng, (0.1, 0.4, 9)), 4) + np.array([0, 0, 0, 1])
        head = Head(quaternion / np.linalg.norm(quaternion), position_mm, rng.uniform(-1.5, 1.5, 6))
        assert 0 <= aligner.align(frame, head, 3) <= 1.01
        aligner.remember()
        for _ in range(2 * eye.look(frame, head)):
            eye.learn(rng.normal(0, pick(rng, (1, 10, 1e4)), len(eye.labels)).astype(np.float32))
            eye.crop(frame, (0, 0), rng.uniform(0.1, 9, 2), np.empty((64, 64), np.float32))
            assert abs(eye.read(0.02, 100)[1][0]) < EYE_COLUMNS / 2


def tracking(rng, samples):
    """Odd cameras and frames, faces that are half outside, and a clock that repeats, jumps and runs backwards."""
    camera = pick(rng, (synthetic.CAMERA.resized(321, 241), _any_camera(rng)))
    bundle = pick(rng, (samples.person, samples.person, Bundle((), samples.person.networks)))
    tracker, attention, t = Tracker(bundle, camera, max_faces=int(rng.integers(1, 3))), Attention(), 0.0
    shape, shift_px = (camera.height, camera.width, 3), 0
    for _ in range(14):
        shift_px += pick(rng, (0, 0, 3, 25, camera.width // 2))
        face = np.roll(cv2.resize(pick(rng, samples.frames), shape[1::-1]), shift_px, axis=1)
        blank = np.full(shape, pick(rng, (0, 255)), np.uint8)
        t += pick(rng, (1 / 30,) * 6 + (0, 1e-300, 1e-9, -1 / 30, -1e4, 0.9, 1e9, -t))
        frame = _any_layout(rng, pick(rng, (face,) * 6 + (blank, rng.integers(0, 256, shape, np.uint8))))
        try:
            pose = publish(tracker.update(frame, t), attention)
        except InputError as error:
            raise AssertionError("a frame of the right size was refused") from error
        assert (pose.state == "tracking") == (pose.quaternion is not None)


TARGETS = {target.__name__: target for target in (bundle, face_model, serial, mqtt, kernels, tracking)}


def attempt(name, seed, samples):
    """Whether the input was taken. A warning counts as a fault, since users would see it."""
    with warnings.catch_warnings(action="error"), suppress(InputError):
        TARGETS[name](np.random.default_rng(seed), samples)
        return True
    return False
