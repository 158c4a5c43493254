"""One declaration of an option gives its flag, its key in the TOML file, and the check of both."""

import difflib
import math
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..system.files import read_text

MAX_CONFIG_BYTES = 1 << 20


@dataclass(frozen=True)
class Option:
    kind: type  # bool, int, float, str or Path
    help: str
    metavar: str | tuple[str, ...] | None = None  # a tuple makes it a list of that many values
    limits: tuple[float, float] = (-math.inf, math.inf)
    choices: tuple[Any, ...] | None = None
    many: bool = False
    bare: str | None = None  # what the flag alone, or `true`, stands for
    names_a_path: Callable[[str], bool] = lambda text: False

    def declare(self, default: Any = None) -> Any:
        return field(default=default, metadata={"option": self})

    def checked(self, value: Any, folder: Path) -> Any:
        """Raises ValueError, saying what was expected. It never repeats the value, which may be a secret."""
        if self.bare and isinstance(value, int):  # true, false or a port
            return (self.bare if value else None) if isinstance(value, bool) else str(value)
        if not (self.many or isinstance(self.metavar, tuple)):
            return self._one(value, folder)
        if not isinstance(value, list | tuple) or (isinstance(self.metavar, tuple) and len(value) != len(self.metavar)):
            raise ValueError(f"a list, as [{', '.join(self.metavar) if isinstance(self.metavar, tuple) else '...'}]")
        return tuple(self._one(item, folder) for item in value)

    def _one(self, value: Any, folder: Path) -> Any:
        accepted, wording = {
            bool: ((bool,), "true or false, without quotes"),
            int: ((int,), "a whole number, without quotes"),
            float: ((int, float), "a number, without quotes"),
        }.get(self.kind, ((str, type(folder)), "text in quotes"))
        if type(value) not in accepted or value == "" or "\0" in str(value):
            raise ValueError(wording)
        if self.choices and value not in self.choices:
            raise ValueError(f"one of {', '.join(map(str, self.choices))}")
        if self.kind in (int, float) and not self.limits[0] <= value <= self.limits[1]:
            raise ValueError("from {:g} to {:g}".format(*self.limits))
        if self.kind is Path or self.names_a_path(value):
            path = folder / Path(value).expanduser()
            return path if self.kind is Path else str(path) if folder != Path() else value
        return self.kind(value)


def options_of(settings: type) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(settings)}


def checked_values(values: dict[str, Any], settings: type, file: Path | None = None) -> dict[str, Any]:
    """The values of flags or, given its `file`, of a TOML table, whose paths are relative to that file."""
    options, result = options_of(settings), {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if isinstance(value, dict):
            raise InputError(f"{file}: [{key}] is a table, and this file has none: give every key at the top level")
        if name not in options:
            nearest = difflib.get_close_matches(name.lower(), options, n=1, cutoff=0)[0]
            raise InputError(f"{file}: unknown key {key!r}; the nearest valid one is {nearest!r}")
        if name in result:
            raise InputError(f"{file}: {name} is given twice")
        try:
            result[name] = options[name].checked(value, file.absolute().parent if file else Path())
        except (ValueError, RuntimeError) as expected:
            where = f"{file}: {key}" if file else "--" + name.replace("_", "-")
            raise InputError(f"{where} must be {expected}") from None
    return result


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
