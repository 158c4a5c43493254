"""What to build, and from what. Each field is a flag of `edgepose-build`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..core.errors import InputError
from ..face.model import DEFAULT_PUPIL_DISTANCE_MM
from ..formats.bundle import check_name
from ..system.files import refuse_overwriting
from .report import check_report_name


@dataclass(frozen=True)
class BuildOptions:
    output: Path
    inputs: Sequence[Path] = ()
    camera: str | None = None
    camera_password_file: Path | None = None
    walk_up: bool = False
    names: Sequence[str] = ()
    add: bool = False
    face: int | None = None
    pupil_distance_mm: float = DEFAULT_PUPIL_DISTANCE_MM
    report: Path | None = None
    models: Path | None = None
    face_model: Path | None = None
    landmarks: Path | None = None
    preset: Literal["tran2013"] | None = None
    pose_set: Path | None = None
    features: Literal["edges", "pixels"] = "edges"
    focal_px: float | None = None
    fov_deg: float | None = None
    calibration: Path | None = None

    def check(self) -> None:
        """Refuse, before any work, what cannot be built or would overwrite something."""
        if sum(each is not None for each in (self.focal_px, self.fov_deg, self.calibration)) > 1:
            raise InputError("give only one of focal, fov and calibration")
        refuse_overwriting(
            [self.output, self.report],
            [*self.inputs, self.calibration, self.landmarks, self.face_model, self.pose_set],
        )
        if self.walk_up + bool(self.pose_set) + bool(self.inputs or self.camera is not None) != 1:
            raise InputError("give a photo or a video of the person, or --camera N; or else --walk-up, or --pose-set")
        if (self.walk_up or self.pose_set or self.preset) and (self.names or self.add or self.report):
            raise InputError("--name, --add and --report go with an ordinary bundle of a person")
        if (self.landmarks or self.face_model) and self.pupil_distance_mm != DEFAULT_PUPIL_DISTANCE_MM:
            raise InputError("--pupil-distance goes with the default face model")
        if len(self.names) > 1 and (len(self.names) != len(self.inputs) or self.camera is not None):
            raise InputError("give one --name for all the pictures, or one for each")
        if len(set(map(check_name, self.names))) < len(self.names):
            raise InputError("two people have the same --name")
        if self.add and not self.names:
            raise InputError("--add needs a --name")
        old = self.output
        # `-o *.jpg`, with the bundle's name forgotten, must not cost a photo.
        if old.exists() and old.suffix != ".epb" and not (old.is_file() and not old.stat().st_size):
            raise InputError(f"{old} exists and is not named like a bundle: choose a name that ends with .epb")
        if self.report:
            check_report_name(self.report)
        if not 40 <= self.pupil_distance_mm <= 80:
            raise InputError("--pupil-distance is in millimetres, from 40 to 80")
