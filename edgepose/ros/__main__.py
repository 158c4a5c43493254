"""`python -m edgepose.ros --ros-args -p NAME:=VALUE ...`"""

import sys

from ..cli.command import run_command
from ..core.errors import InputError


def _main() -> None:
    try:
        from .node import run
    except ImportError as error:
        raise InputError(f"cannot load ROS 2 ({error}): source its setup.bash, and use its Python") from None
    run(sys.argv)


if __name__ == "__main__":
    sys.exit(run_command("edgepose.ros", _main))
