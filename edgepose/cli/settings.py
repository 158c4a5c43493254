"""The flags that stand for the service's settings."""

import argparse
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ..service.config import Config
from ..service.options import options_of

OPTIONS = options_of(Config)


def _add_flag(parser: argparse.ArgumentParser, name: str) -> None:
    option, default = OPTIONS[name], getattr(Config, name)
    shown = f" (default {' '.join(map(str, default)) if isinstance(default, tuple) else default})" if default else ""
    extra: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    if option.kind is not bool:
        count = len(option.metavar) if isinstance(option.metavar, tuple) else "+" if option.many else None
        extra = {"type": option.kind, "metavar": option.metavar, "nargs": count, "choices": option.choices}
    if option.bare:
        extra.update(nargs="?", const=option.bare)
    parser.add_argument("--" + name.replace("_", "-"), default=argparse.SUPPRESS, help=option.help + shown, **extra)


def add_settings(parser: argparse.ArgumentParser, names: Collection[str] = OPTIONS) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="TOML file with a key for each flag; flags win")
    for name in names:
        if name == "bundle":
            parser.add_argument(name, type=Path, nargs="?", help=OPTIONS[name].help)
        else:
            _add_flag(parser, name)


def config_of(flags: argparse.Namespace) -> Config:
    given = {name: value for name, value in vars(flags).items() if name in OPTIONS and value is not None}
    return Config.load(flags.config, **given)
