"""The bundle file: a ZIP of arrays and networks, with a manifest of their checksums. See docs/bundle-format.md."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Image
from ..core.errors import InputError
from ..core.geometry import Placement
from ..face.codebook import Codebook
from ..system.files import replacing

FORMAT = "edgepose-bundle"
VERSION = 1
MAX_UNPACKED_BYTES = 256 << 20
MAX_PEOPLE = 16
MAX_NAME_LENGTH = 64
# A malformed network can crash its engine, so only these ever reach it. Stored bundles depend on them.
NETWORK_SHA256 = {
    "networks/detector.onnx": "3533958de2279200f9e078d323d7271e39a02dd16ee7932f5f6ed95b8b604342",
    "networks/landmarks.onnx": "976a479693ff249adaf917a19b7b438260e349247273b190ec629ced5b6dc3a3",
    "networks/full_range.onnx": "0868c60b9199b8c3b51cfe564cf190445e6413ac8539fbf9a8f6787ae44b8728",
    "networks/eyes.onnx": "1a5f3c81a39c8cbb08ff46992ffa3fa7f8e8f05987f00f5bc7b727fce1f4a99e",
}
_MAX_MANIFEST_BYTES = 1 << 20
_LARGEST_VALUE = 6e4  # float16 holds it
_MANIFEST = "manifest.json"
_NETWORK_MEMBERS = tuple(
    f"networks/{name}" for name in ("detector.onnx", "landmarks.onnx", "NOTICE.txt", "full_range.onnx", "eyes.onnx")
)
_DTYPES = ("|i1", "|u1", "<f2", "<f4")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError),
    *(RuntimeError, LookupError, TypeError, ValueError, AttributeError),
)


Section = dict[str, Image]  # the arrays of one of the papers' own methods


class Networks(NamedTuple):
    """The ONNX models, and their licence."""

    detector: bytes
    landmarks: bytes
    notice: bytes
    # Bundles of earlier releases lack these.
    full_range: bytes | None = None  # a detector that sees further
    eyes: bytes | None = None  # marks the lids and the iris


def check_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters")
    return name


class Person(NamedTuple):
    codebook: Codebook
    enrolment: dict[str, Any]  # facts for `edgepose info`; the tracker reads none of them
    name: str | None = None
    start: Placement | None = None  # where to look for a face that the detector may miss


@dataclass(frozen=True)
class Bundle:
    """Everything a device needs to track. With no people or sections, it enrols whoever walks up."""

    people: tuple[Person, ...]
    networks: Networks
    sections: dict[str, Section] = field(default_factory=dict)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Bundle":
        """Read and check a bundle. Raises InputError if it is not a whole, valid one, and OSError if unreadable."""
        with Path(path).open("rb") as file:
            try:
                if os.fstat(file.fileno()).st_size > MAX_UNPACKED_BYTES:
                    raise InputError(f"it is larger than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
                with zipfile.ZipFile(file) as archive:
                    return _read(archive)
            except InputError as error:
                raise InputError(f"cannot use the bundle {path}: {error}") from None
            except _DAMAGE:
                raise InputError(
                    f"{path} is not an edgepose bundle, or is damaged: copy it again or make one with edgepose-build"
                ) from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replace `path` atomically. The file holds a face, so only its owner may read it."""
        members = {name: data for name, data in zip(_NETWORK_MEMBERS, self.networks, strict=True) if data is not None}

        def entry_of(member: str, value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return value
            members[member] = value.tobytes()
            return {"member": member, "dtype": value.dtype.str, "shape": value.shape}

        people = [
            {
                "codebook": {
                    each.name: entry_of(f"people/{number}/{each.name}", getattr(codebook, each.name))
                    for each in fields(Codebook)
                },
                "enrolment": enrolment,
                "name": name,
                "start": start and entry_of(f"people/{number}/start", np.vstack(start).astype(np.float32)),
            }
            for number, (codebook, enrolment, name, start) in enumerate(self.people)
        ]
        sections = {
            kind: {name: entry_of(f"{kind}/{name}", array) for name, array in arrays.items()}
            for kind, arrays in self.sections.items()
        }
        checksums = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
        manifest = {"format": FORMAT, "version": VERSION, "people": people, "sections": sections, "sha256": checksums}
        with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, data in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
                # ZipInfo's fixed date makes equal bundles equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def checked_section(bundle: Bundle, kind: str, shapes: Mapping[str, tuple[int | str, ...]]) -> Section:
    """A section whose arrays have these shapes. Sizes with the same letter must be equal."""
    if kind not in bundle.sections:
        flag = "--pose-set" if kind == "pose_set" else f"--preset {kind}"
        raise InputError(f"this needs a bundle made with edgepose-build {flag}")
    section, sizes = bundle.sections[kind], dict[int | str, int]()
    for name, shape in shapes.items():
        array = section.get(name)
        if not (isinstance(array, np.ndarray) and array.ndim == len(shape) and array.size) or any(
            size != (sizes.setdefault(wanted, size) if isinstance(wanted, str) else wanted)
            for wanted, size in zip(shape, array.shape, strict=True)
        ):
            raise InputError(f"the bundle's {name} is damaged: build it again")
    return section


def checked_placement(rows: Image) -> Placement:
    """From the rows of its rotation, and its position."""
    rows = rows.astype(float)
    if not (rows.shape == (4, 3) and np.allclose(rows[:3] @ rows[:3].T, np.eye(3), atol=1e-3) and rows[3, 2] > 100):
        raise InputError("the bundle's starting pose is damaged: build it again")
    return Placement(rows[:3], rows[3])


def _read(archive: zipfile.ZipFile) -> Bundle:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")

    def unpack(name: str) -> bytes:
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError  # the other methods unpack without limit
        with archive.open(name) as member:
            return member.read(archive.getinfo(name).file_size)  # with a size, zlib stops there whatever follows

    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise InputError(f"its manifest is over the limit of {_MAX_MANIFEST_BYTES >> 20} MiB")
    manifest = json.loads(unpack(_MANIFEST))
    json.dumps(manifest, allow_nan=False)
    if manifest["format"] != FORMAT or manifest["version"] < 1:
        raise ValueError
    if manifest["version"] > VERSION:
        raise InputError(f"it has format {manifest['version']} and this edgepose reads {VERSION}; upgrade edgepose")
    members = {name: unpack(name) for name in manifest["sha256"]}
    for name, data in members.items():
        if hashlib.sha256(data).hexdigest() != manifest["sha256"][name]:
            raise InputError(f"the checksum of {name!r} is wrong; copy or build it again")
    for name, checksum in NETWORK_SHA256.items():
        if manifest["sha256"].get(name, checksum) != checksum:
            raise InputError(f"{name!r} is not the network that edgepose-build writes; build it again")

    def value_of(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        if entry["dtype"] not in _DTYPES:
            raise ValueError
        # Each member serves once, so the limit on their size is a limit on the work too.
        array = np.frombuffer(members.pop(entry["member"]), entry["dtype"]).reshape(entry["shape"])
        if array.dtype.kind == "f" and not (np.abs(array) <= _LARGEST_VALUE).all():
            raise InputError(f"{entry['member']!r} holds values out of range; build it again")
        return array

    if len(manifest["people"]) > MAX_PEOPLE:
        raise InputError(f"it holds more than the limit of {MAX_PEOPLE} people")
    people = tuple(
        Person(
            Codebook(**{name: value_of(entry) for name, entry in person["codebook"].items()}),
            {**person["enrolment"]},
            None if person["name"] is None else check_name(person["name"]),
            person["start"] and checked_placement(value_of(person["start"])),
        )
        for person in manifest["people"]
    )
    sections = {
        kind: {name: value_of(entry) for name, entry in arrays.items()} for kind, arrays in manifest["sections"].items()
    }
    detector, landmarks, notice = (members[name] for name in _NETWORK_MEMBERS[:3])
    return Bundle(people, Networks(detector, landmarks, notice, *map(members.get, _NETWORK_MEMBERS[3:])), sections)
