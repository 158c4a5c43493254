"""Recentre commands, and keeping their result across restarts."""

import json
import logging
import math
import time
from pathlib import Path
from typing import Any

from ..core.pose import Event, Pose
from ..core.reference import Reference
from ..formats.message import Command
from ..system.files import replacing
from ..system.workers import Mailbox

STATE_VERSION = 1
PATIENCE_S = 2.0  # a recentre waits this long for a face; later, the person may be doing something else
MIN_GAP_S = 0.2  # commands that come faster are merged, which spares the memory card
_log = logging.getLogger(__name__)


class Centring:
    """`path` keeps the recentre, which holds only while the camera's `setup` stays the same."""

    def __init__(self, mount: Reference, path: Path | None, setup: dict[str, Any]) -> None:
        self._mount, self._path, self._setup = mount, path, json.loads(json.dumps(setup))
        self.reference = (path and self._load(path)) or mount
        self._wanted: tuple[Command, float] | None = None
        self._obeyed_at = -math.inf
        self._saver = Mailbox(f"keeping the recentre in {path}", self._save)

    def request(self, command: Command) -> None:
        """From any thread, or a signal handler."""
        self._wanted = command, time.monotonic()

    def obey(self, pose: Pose) -> tuple[Event, ...]:
        """Carry out a waiting command, given the newest pose in the camera's frame."""
        if self._wanted is None or (now := time.monotonic()) - self._obeyed_at < MIN_GAP_S:
            return ()
        command, asked_at = self._wanted
        if command == "reset":
            self.reference = self._mount
        elif pose.quaternion and pose.position_m:
            self.reference = Reference.centred_on(pose.quaternion, pose.position_m)
        else:
            if now - asked_at > PATIENCE_S:
                _log.warning("not recentred: no face is being tracked")
                self._wanted = None
            return ()
        self._wanted, self._obeyed_at = None, now
        self._saver.put(self.reference)
        return (Event("reset" if command == "reset" else "recentred", pose.track),)

    def close(self) -> None:
        self._saver.close()

    def _load(self, path: Path) -> Reference | None:
        try:
            state = json.loads(path.read_bytes())
            if state["version"] != STATE_VERSION:
                raise ValueError
            if state["setup"] != self._setup:
                _log.warning("ignoring the recentre in %s: the source or its mounting has changed", path)
                return None
            reference = Reference("recentred", tuple(state["quaternion"]), tuple(state["position_m"]))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, LookupError, TypeError):
            _log.warning("ignoring %s, which cannot be read as a recentre: recentre again", path)
            return None
        _log.info("using the recentre in %s", path)
        return reference

    def _save(self, reference: Reference) -> None:
        if self._path is None:
            return
        if reference is self._mount:
            self._path.unlink(missing_ok=True)
            return
        state = {"quaternion": reference.quaternion, "position_m": reference.position_m}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path) as scratch:
            scratch.write_text(json.dumps({"version": STATE_VERSION, "setup": self._setup, **state}))
