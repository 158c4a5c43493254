"""Build a bundle from a rendered photo and turn, and track with it. cibuildwheel runs this on each wheel it makes."""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from edgepose import Bundle, Tracker
from edgepose.kernels.builds import WIDE
from edgepose.sinks.video import VideoOut
from tools.rig.synthetic import CAMERA, Puppet

puppet, yaws_deg = Puppet(), 35 * np.sin(np.arange(50) / 8)
frames = [puppet.render(yaw_deg) for yaw_deg in yaws_deg]
with tempfile.TemporaryDirectory(suffix=" é") as folder:
    photo, turn, report, output = (Path(folder, name) for name in ("me.png", "turn.mp4", "report.png", "me.epb"))
    photo.write_bytes(cv2.imencode(".png", frames[0])[1].tobytes())
    with closing(VideoOut(turn, 15)) as video:
        for frame in frames:
            video.write(frame)
    builder = [sys.executable, "-c", "from edgepose.cli.launch import main; raise SystemExit(main())"]
    for inputs in [photo], [photo, turn]:  # the second replaces the first's files
        subprocess.run([*builder, *inputs, "--focal=600", "--report", report, "-o", output], check=True)
    tracker = Tracker(Bundle.load(output), CAMERA)
error_deg = np.std([tracker.update(frame, index / 30).yaw_deg for index, frame in enumerate(frames)] - yaws_deg)
print(f"yaw is off by {error_deg:.2f} degrees, {'with' if WIDE else 'without'} AVX2")
sys.exit(not error_deg < 1)
