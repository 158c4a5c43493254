"""Entry point of `edgepose-build`, which a device install has too, without the libraries that it needs."""

from .command import run_command


def _main() -> int:
    from . import build

    return build.main()


def main() -> int:
    return run_command("edgepose-build", _main)
