"""MediaPipe Face Mesh, in an environment of its own, since it pins other versions of numpy and OpenCV.

As a script it takes a video, and prints each frame's milliseconds and landmarks as JSON lines.
"""

import json
import subprocess
import sys
import time
from pathlib import Path


def peer_python() -> Path:
    from edgepose.build.networks import WHEEL, cache_folder

    folder = cache_folder().with_name("edgepose-peer")
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        if subprocess.run([folder / "bin/pip", "install", "--quiet", WHEEL]).returncode:
            raise SystemExit(f"pip could not install {WHEEL}: it needs the network, and Python 3.11 or 3.12")
        (folder / "ready").touch()
    return folder / "bin/python"


def main(video: str) -> None:
    import cv2
    import mediapipe

    cv2.setNumThreads(1)
    mesh, capture = mediapipe.solutions.face_mesh.FaceMesh(), cv2.VideoCapture(video)
    frames = []
    while (frame := capture.read()[1]) is not None:
        frames.append(frame)
    for frame in frames:
        start = time.perf_counter()
        faces = mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        spent_ms, (height, width) = 1000 * (time.perf_counter() - start), frame.shape[:2]
        points_px = faces and [(each.x * width, each.y * height, each.z * width) for each in faces[0].landmark]
        print(json.dumps([spent_ms, points_px]))


if __name__ == "__main__":
    main(sys.argv[1])
