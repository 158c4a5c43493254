"""Time every interface that users call, on one core, beside MediaPipe Face Mesh where it has a counterpart.

python -m tools.bench.speed [PART ...]
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from edgepose import Bundle, Camera, Tracker
from edgepose.service.config import Config
from edgepose.service.run import serve
from edgepose.sinks.video import VideoOut
from edgepose.sources.files import VideoFile
from edgepose.sources.frame import Frame
from tools.bench.reference_data import CLIPS, SHARED
from tools.rig.parts import Mosquitto, SerialLine, Service, free_port, program, until

speed = importlib.import_module("speed")
HEAD = CLIPS / "rendered/valid_black_f1"
CLIP = HEAD / "light.mp4"
POSE_SET = SHARED / "pointing04/labels.csv"
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
CORES = sorted(os.sched_getaffinity(0))
PEER_START = """
import sys, cv2, mediapipe
mesh, frame = mediapipe.solutions.face_mesh.FaceMesh(), cv2.VideoCapture(sys.argv[1]).read()[1]
print(bool(mesh.process(frame[..., ::-1].copy()).multi_face_landmarks), flush=True)
"""


def row(what, figure):
    print(f"  {what:52}{figure}", flush=True)


def seconds(*command):
    start = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - start


@cache
def built(*arguments):
    """The bundle, and how long it took."""
    path = FOLDER / f"{built.cache_info().misses}.epb"
    return path, seconds(program("edgepose-build"), *arguments, "-o", path)


def person():
    return built(HEAD / "portrait.jpg", "--focal", 600)[0]


def kiosk():
    return built("--walk-up")[0]


@cache
def frames_of(clip=CLIP):
    return [frame.image for frame in VideoFile(clip)]


def tracked(bundle, frames, focal_px=600, **options):
    """Each frame's median time over five runs, in ms, and the last run's poses."""
    camera, bundle, runs = Camera(*frames[0].shape[1::-1], focal_px), Bundle.load(bundle), []
    for _ in range(5):
        tracker = Tracker(bundle, camera, **options)
        runs.append([tracker.update(frame, index / 30) for index, frame in enumerate(frames)])
    return np.median([[pose.compute_ms for pose in run] for run in runs], axis=0), runs[-1]


def api():
    """Tracker.update: median, and how many times faster than MediaPipe on plain frames"""
    frames, peer_ms = frames_of(), speed.timed(speed.peer_python(), CLIP)
    row("MediaPipe, 640x480", f"{peer_ms:.3f} ms")
    kinds = {
        "BGR, 640x480": (600, lambda frame: frame),
        "grey": (600, lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)),
        "a view of RGB": (600, lambda frame: frame[..., ::-1].copy()[..., ::-1]),
        "a view of BGRA": (600, lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA)[..., :3]),
        "one channel of YUYV": (600, lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_YUYV)[..., 0]),
        "mirrored": (600, lambda frame: frame[:, ::-1].copy()[:, ::-1]),
        "turned": (600, lambda frame: np.rot90(np.rot90(frame).copy(), -1)),
        "planes": (600, lambda frame: frame.transpose(2, 0, 1).copy().transpose(1, 2, 0)),
        "1920x1440": (1800, lambda frame: cv2.resize(frame, (1920, 1440))),
        "1920x1080, the face small": (600, lambda frame: cv2.copyMakeBorder(frame, 300, 300, 640, 640, 0)),
        "1920x1080, the face filling it": (2400, lambda frame: cv2.resize(frame[105:375, 80:560], (1920, 1080))),
    }
    for kind, (focal_px, convert) in kinds.items():
        times_ms, poses = tracked(person(), [*map(convert, frames)], focal_px)
        share = np.mean([pose.state == "tracking" for pose in poses])
        row(kind, f"{np.median(times_ms):.3f} ms, {peer_ms / np.median(times_ms):.1f}x; {share:.0%} tracked")


def searching():
    """Tracker.update without a face, and with several: mean"""
    room = next(iter(VideoFile(SHARED / "footage/one-by-one-person-detection.mp4"))).image
    for size in (640, 480), (1920, 1080):
        panned = [np.roll(cv2.resize(room, size), 30 * index, axis=1) for index in range(20)]
        for name, scene in ("still", panned[:1] * 600), ("moving", panned * 8):
            times_ms, _ = tracked(person(), scene, size[0])
            row(f"a {name} room, {size[0]}x{size[1]}", f"{times_ms[-100:].mean():.3f} ms")
    clips = [frames_of(path) for path in sorted(CLIPS.glob("rendered/*/talk.mp4"))[:3]]
    side_by_side = [np.hstack([frame[:, 140:500] for frame in frames]) for frames in zip(*clips, strict=True)]
    times_ms, poses = tracked(kiosk(), side_by_side, max_faces=3)
    row(f"{len(poses[-1].faces)} faces, walk-up, once enrolled", f"{times_ms[60:].mean():.3f} ms")


def _loop(paced, **outputs):
    """Median milliseconds of a whole turn of the frame loop."""
    frames, turns_s = frames_of(), []

    def camera():
        for index, image in enumerate((frames + frames[::-1]) * (1 if paced else 10)):
            time.sleep(1 / 30 if paced else 0.5) if paced or not index else None
            start = time.perf_counter()
            yield Frame(image, index / 30)
            turns_s.append(time.perf_counter() - start)

    update, computes_ms = Tracker.update, []
    Tracker.update = lambda *arguments: computes_ms.append((pose := update(*arguments)).compute_ms) or pose
    serve(Config(person(), "0", focal=600, state_dir=FOLDER, **outputs), camera(), 30, live=True)
    Tracker.update = update
    turn_ms, compute_ms = 1000 * np.median(turns_s), np.median(computes_ms)
    return f"{turn_ms:.3f} ms, {turn_ms / compute_ms:.2f} times compute_ms"


def loop():
    """The frame loop of `edgepose run`, capture aside: median"""
    with ExitStack() as stack:
        os.sched_setaffinity(0, CORES[:1])  # the broker is not part of the loop
        broker = stack.enter_context(closing(Mosquitto(FOLDER)))
        os.sched_setaffinity(0, CORES[-1:])
        line = stack.enter_context(closing(SerialLine(FOLDER / "tty")))
        mqtt, serial = {"mqtt": broker.url}, {"serial": str(line.path)}
        outputs = {
            "JSON lines": {"jsonl": str(FOLDER / "poses.jsonl")},
            "CSV": {"csv": str(FOLDER / "faces.csv")},
            "MQTT": mqtt,
            "serial": serial,
            "opentrack": {"opentrack": f"127.0.0.1:{free_port()}"},
            "MQTT and serial": mqtt | serial,
            "those, with a mount and a screen": mqtt | serial | {"mount_deg": (0, 20, 0), "screen_m": (0.5, 0.3)},
        }
        for name, settings in outputs.items():
            row(name, _loop(False, **settings))
        row("MQTT and serial, at 30 Hz", _loop(True, **mqtt | serial))


def _first_line_s(*command):
    start = time.perf_counter()
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        line, taken_s = process.stdout.readline(), time.perf_counter() - start
        process.kill()
    assert line == b"True\n" or json.loads(line)["state"] == "tracking"
    return taken_s


def start():
    """From process start to the first pose: median of five"""
    commands = {
        "MediaPipe": (speed.peer_python(), "-c", PEER_START, CLIP),
        "one person": (program("edgepose"), "run", person(), "--source", CLIP),
        "walk-up": (program("edgepose"), "run", kiosk(), "--source", CLIP),
    }
    times_s = np.median([[_first_line_s(*command) for command in commands.values()] for _ in range(5)], axis=0)
    for name, taken_s in zip(commands, times_s, strict=True):
        row(name, f"{taken_s:.2f} s, {taken_s / times_s[0]:.2f} of MediaPipe's")


def memory():
    """Peak memory of `edgepose run` at 640x480, decoding a clip in which people come and go, with MQTT and serial"""
    with closing(Mosquitto(FOLDER)) as broker, closing(SerialLine(FOLDER / "tty")) as line:
        flags = "--source", HEAD / "leave.mp4", "--realtime", "--loop", "--mqtt", broker.url, "--serial", line.path
        for name, bundle in ("one person", person()), ("walk-up", kiosk()):
            with closing(Service(FOLDER, bundle, *flags)) as service:
                until(lambda: time.sleep(1) or len(service.records()) > 400, 60)
                row(name, f"{service.memory_mb('VmHWM'):.0f} MB")


def builds():
    """edgepose-build and edgepose classify, start-up included"""
    cv2.imwrite(photo := str(FOLDER / "large.jpg"), cv2.resize(cv2.imread(str(HEAD / "portrait.jpg")), (8000, 6000)))
    kinds = {
        "a photo": (HEAD / "portrait.jpg", "--focal", 600),
        "a photo of 48 megapixels": (photo,),
        "a 6 s turn": (HEAD / "turn.mp4", "--focal", 600),
        "walk-up": ("--walk-up",),
        "--preset tran2013": (HEAD / "portrait.jpg", "--preset", "tran2013"),
        "--pose-set, 1860 pictures": ("--pose-set", POSE_SET),
    }
    for name, arguments in kinds.items():
        path, taken_s = built(*arguments)
        size_mb, networks_mb = path.stat().st_size / 1e6, kiosk().stat().st_size / 1e6
        row(name, f"{taken_s:.1f} s; {size_mb:.1f} MB, {size_mb - networks_mb:.1f} without the networks")
    classify = program("edgepose"), "classify", built("--pose-set", POSE_SET)[0]
    row("classify, one picture", f"{seconds(*classify, HEAD / 'portrait.jpg'):.2f} s")
    row("classify, 1860 pictures", f"{seconds(*classify, POSE_SET):.1f} s")


def _cost(name, *arguments):
    start = time.perf_counter()
    command = [shutil.which("time"), "-f%M", program(name), *map(str, arguments)]
    peak_kb = subprocess.run(command, check=True, capture_output=True).stderr.split()[-1]
    return f"{time.perf_counter() - start:.1f} s, {int(peak_kb) / 1024:.0f} MB"


def large():
    """Inputs of about ten times the usual size: time and peak memory. It needs GNU time"""
    portrait, out = cv2.imread(str(HEAD / "portrait.jpg")), FOLDER / "large.epb"
    cv2.imwrite(huge := str(FOLDER / "huge.jpg"), cv2.resize(portrait, (16000, 12000)))
    cv2.imwrite(photo := str(FOLDER / "photo.jpg"), cv2.resize(portrait, (4000, 3000)))
    turn = frames_of(HEAD / "turn.mp4")
    for name, size, repeats in ("long.mp4", (1920, 1440), 10), ("sharp.mp4", (3840, 2880), 1):
        with closing(VideoOut(FOLDER / name, 30)) as video:
            for frame in turn * repeats:
                video.write(cv2.resize(frame, size))
    header, *lines = POSE_SET.read_text().splitlines()
    (FOLDER / "labels.csv").write_text("\n".join([header, *[f"{POSE_SET.parent}/{line}" for line in lines] * 10]))
    team = [argument for number in range(16) for argument in (f"--name={number}", HEAD / "portrait.jpg")]
    for name, arguments in {
        "build, a photo of 192 megapixels": (huge,),
        "build, 50 photos of 12 megapixels": (photo,) * 50,
        "build, a minute of 1920x1440 video": (FOLDER / "long.mp4",),
        "build, a pose set of 18,600 pictures": ("--pose-set", FOLDER / "labels.csv"),
        "build, 16 people": team,
    }.items():
        out.unlink(missing_ok=True)
        row(name, _cost("edgepose-build", *arguments, "-o", out))
    row("run, those 16 people, a 6 s clip", _cost("edgepose", "run", out, "--source", HEAD / "turn.mp4"))
    row("run, a 6 s clip of 3840x2880", _cost("edgepose", "run", person(), "--source", FOLDER / "sharp.mp4"))


PARTS = {part.__name__: part for part in (api, searching, loop, start, memory, builds, large)}
if not set(sys.argv[1:]) <= set(PARTS):
    raise SystemExit(f"{__doc__}\nThe parts are: {', '.join(PARTS)}")
os.sched_setaffinity(0, CORES[-1:])
cv2.setNumThreads(1)
for name in sys.argv[1:] or PARTS:
    print(PARTS[name].__doc__)
    PARTS[name]()
