"""Entry point of `edgepose-build`, which a device install has too, without the libraries that it needs."""

import sys

from ..command import BAD_INPUT


def main() -> int:
    try:
        from . import cli
    except ModuleNotFoundError as error:
        print(f'edgepose-build: {error.name} is missing: install with pip install ".[build]"', file=sys.stderr)
        return BAD_INPUT
    return cli.main()
