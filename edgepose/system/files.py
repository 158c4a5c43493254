"""Naming files, reading small ones within a limit, and writing them without losing what is there."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..core.errors import InputError


def read_text(path: Path, max_bytes: int, encoding: str = "utf-8-sig") -> str:
    with path.open("rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes >> 20} MiB: is it the right file?")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as that") from None


def read_secret(path: Path | None, credential: str) -> str | None:
    """From the file, or else from systemd's credential of that name."""
    if path is None and (folder := os.environ.get("CREDENTIALS_DIRECTORY")) and Path(folder, credential).exists():
        path = Path(folder, credential)
    return None if path is None else read_text(path, 1 << 20).rstrip("\n")


def make_private(path: Path) -> None:
    """Leave a file there that only its owner can read, for a library to write into."""
    path.touch(0o600)
    if path.is_file():
        with suppress(PermissionError):  # FAT has no modes
            path.chmod(0o600)


def opencv_name(name: Path | str) -> str:
    """OpenCV crashes on a name that is not UTF-8. A path is made absolute, so that it cannot pass for a protocol."""
    try:
        return os.fsencode(name.absolute() if isinstance(name, Path) else name).decode()
    except UnicodeError:
        raise InputError("a video's name or folder is not UTF-8: rename it") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file, readable by its owner alone, that replaces `path` if the block succeeds."""
    try:
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".edgepose-", suffix=path.suffix)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    scratch = Path(name)
    try:
        with os.fdopen(descriptor, "wb"):  # Windows can neither rename nor delete a file while it is open
            yield scratch
            os.fsync(descriptor)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Stop before any work if an output would land on an input, on another output, or nowhere."""
    taken = [path for path in inputs if path is not None]
    for output in filter(None, outputs):
        if output.is_dir():
            raise InputError(f"{output} is a folder: name a file to write")
        if not output.parent.is_dir():
            raise InputError(f"cannot write {output}: the folder {output.parent} does not exist")
        for other in taken:
            if output.samefile(other) if output.exists() and other.exists() else output.resolve() == other.resolve():
                raise InputError(f"writing {output} would overwrite a file that this command uses: choose another name")
        taken.append(output)
