"""What the two commands share: how they parse flags and report errors."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import cv2

from ..core.errors import InputError
from ..sources.address import redacted

BAD_INPUT = 2  # exit status; argparse uses the same, and systemd does not restart after it
_WRONG_PATH = (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(parser.prog, version("edgepose"))
        parser.exit()


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, as every other error is."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def add_version(self) -> None:
        self.add_argument(
            "--version", action=_ShowVersion, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
        )

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {redacted(message)} (see {self.prog} --help)\n")


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


def run_command(name: str, action: Callable[[], int | None]) -> int:
    """Run `action` with messages on standard error, and turn what a user can mend into one line and a status."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(f"{name}: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # our own line says what went wrong
    opencv_logging: Any = getattr(cv2.utils, "logging", cv2)  # where it is in OpenCV 5, and in 4.11
    opencv_logging.setLogLevel(0)
    try:
        return action() or 0
    except BrokenPipeError:
        # The reader has had enough, as with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        logging.error("%s", error)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        logging.error('%s is missing: this needs the workstation install, pip install ".[build]"', error.name)
        return BAD_INPUT
    except OSError as error:
        logging.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
        return BAD_INPUT if isinstance(error, _WRONG_PATH) else 1
    except MemoryError:
        logging.error("out of memory: use smaller or fewer pictures")
        return 1
    except KeyboardInterrupt:
        return 130
