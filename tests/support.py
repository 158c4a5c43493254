"""Helpers that several test files share."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tools.rig.parts import program

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def require(available, what):
    """Skip without `what`, except in CI, where a skip would hide a gap."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def installed(name):
    require(shutil.which(name), name)
    return name


def shared(name):
    """Where the folder exists, a gap in it is a fault."""
    if not SHARED.exists():
        pytest.skip("needs the reference data in ../shared, which is not part of the repository")
    require((SHARED / name).exists(), f"the reference data ../shared/{name}")
    return SHARED / name


def command(name, *arguments, **options):
    return subprocess.run([program(name), *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def succeeds(name, *arguments, **options):
    done = command(name, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


def refusal(name, *arguments):
    """The one line that the command ends with when it refuses."""
    done = command(name, *arguments)
    assert done.returncode in (1, 2)
    assert "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def degrees_between(quaternion, rotation):
    return np.degrees((Rotation.from_quat(quaternion) * rotation.inv()).magnitude())
