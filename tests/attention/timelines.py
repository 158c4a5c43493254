"""Scripted poses, for attention's tests."""

import numpy as np
from scipy.spatial.transform import Rotation

from edgepose import Attention, Pose
from edgepose.attention.rays import BETWEEN_EYES_M
from edgepose.core.geometry import angles_deg
from tools.rig.synthetic import rotation

OPEN, SHUT = (0.1, 0.1), (0.9, 0.9)


def face(yaw_deg=0, pitch_deg=0, position_m=(0, 0, 1), at_m=None, error_deg=(0, 0), camera=None, track=1, **more):
    """Its eyes are on `at_m`, and are read with an error in the head's frame. `camera` turns the whole scene."""
    head, camera, gaze = rotation(yaw_deg, pitch_deg, 0), camera or Rotation.identity(), None
    if at_m is not None:
        way = np.subtract(at_m, position_m + head.apply(BETWEEN_EYES_M))
        gaze = tuple((camera * head * rotation(*error_deg, 0) * head.inv()).apply(way / np.linalg.norm(way)).tolist())
        more = {"eyes": OPEN} | more
    quaternion, position_m = tuple((camera * head).as_quat().tolist()), tuple(camera.apply(position_m).tolist())
    return Pose(0, 0, "tracking", track, 1, quaternion, position_m, *angles_deg(quaternion), gaze=gaze, **more)


def play(script, seconds, attention=None, fps=30, from_s=0):
    """`script` gives the face at a time, or None for nobody. Returns the poses, and each event with its time."""
    attention, poses, events = attention or Attention(), [], []
    for t in (from_s + np.arange(round(seconds * fps)) / fps).tolist():
        pose = script(t) or Pose(0, t, "searching", 1, 0)
        pose, happened = attention.update(pose._replace(t=t, others=tuple(each._replace(t=t) for each in pose.others)))
        poses.append(pose)
        events += [(t, event) for event in happened]
    return poses, events


def events(*arguments, **options):
    return [event for _, event in play(*arguments, **options)[1]]


def names(*arguments, **options):
    return [event.name for event in events(*arguments, **options)]
