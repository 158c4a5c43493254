"""The bundle file: a ZIP of arrays and networks, with a manifest of their checksums. See docs/bundle-format.md."""

import hashlib
import json
import os
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .codebook import Codebook
from .errors import InputError
from .files import replacing

FORMAT = "edgepose-bundle"
VERSION = 1
MAX_UNPACKED_BYTES = 256 << 20
MAX_PEOPLE = 16
MAX_NAME_LENGTH = 64
_MANIFEST = "manifest.json"
_NOTICE = "networks/NOTICE.txt"
_DTYPES = ("|i1", "|u1", "<f2", "<f4")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError, AttributeError)


class Networks(NamedTuple):
    """The two ONNX models, and their licence."""

    detector: bytes
    landmarks: bytes
    notice: bytes


def check_name(name: str) -> str:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters")
    return name


class Person(NamedTuple):
    codebook: Codebook
    enrolment: dict[str, Any]  # facts for `edgepose info`; the tracker reads none of them
    name: str | None = None


_NETWORK_MEMBERS = ("networks/detector.onnx", "networks/landmarks.onnx", _NOTICE)


@dataclass(frozen=True)
class Bundle:
    """Everything a device needs to track. With no people in it, it enrols whoever walks up."""

    people: tuple[Person, ...]
    networks: Networks

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Bundle":
        """Read and check a bundle. Raises InputError if it is not a whole, valid one, and OSError if unreadable."""
        with Path(path).open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return _read(archive)
            except InputError as error:
                raise InputError(f"cannot use the bundle {path}: {error}") from None
            except (*_DAMAGE, OSError):
                raise InputError(
                    f"{path} is not an edgepose bundle, or is damaged: copy it again or make one with edgepose-build"
                ) from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Replace `path` atomically. The file holds a face, so only its owner may read it."""
        members = dict(zip(_NETWORK_MEMBERS, self.networks, strict=True))
        people = []
        for number, person in enumerate(self.people):
            codebook = {field.name: getattr(person.codebook, field.name) for field in fields(Codebook)}
            for name, value in codebook.items():
                if isinstance(value, np.ndarray):
                    member = f"people/{number}/{name}"
                    members[member] = value.tobytes()
                    codebook[name] = {"member": member, "dtype": value.dtype.str, "shape": value.shape}
            people.append({"codebook": codebook, "enrolment": person.enrolment, "name": person.name})
        checksums = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
        manifest = {"format": FORMAT, "version": VERSION, "people": people, "sha256": checksums}
        with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for name, data in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
                # ZipInfo's fixed date makes equal bundles equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _read(archive: zipfile.ZipFile) -> Bundle:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")

    def unpack(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(archive.getinfo(name).file_size)  # with a size, zlib stops there whatever follows

    manifest = json.loads(unpack(_MANIFEST))
    if manifest["format"] != FORMAT or manifest["version"] < 1:
        raise ValueError
    if manifest["version"] > VERSION:
        raise InputError(f"it has format {manifest['version']} and this edgepose reads {VERSION}; upgrade edgepose")
    members = {name: unpack(name) for name in manifest["sha256"]}
    for name, data in members.items():
        if hashlib.sha256(data).hexdigest() != manifest["sha256"][name]:
            raise InputError(f"the checksum of {name!r} is wrong; copy or build it again")

    def value_of(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        if entry["dtype"] not in _DTYPES:
            raise ValueError
        return np.frombuffer(members[entry["member"]], entry["dtype"]).reshape(entry["shape"])

    if len(manifest["people"]) > MAX_PEOPLE:
        raise InputError(f"it holds more than the limit of {MAX_PEOPLE} people")
    people = tuple(
        Person(
            Codebook(**{name: value_of(entry) for name, entry in person["codebook"].items()}),
            {**person["enrolment"]},
            None if person["name"] is None else check_name(person["name"]),
        )
        for person in manifest["people"]
    )
    return Bundle(people, Networks(*(members[name] for name in _NETWORK_MEMBERS)))
