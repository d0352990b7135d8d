"""The command `cudec`, which is the compiled tool."""

import os
import signal
import sys
from pathlib import Path

from . import _native


def become(program: str | Path, arguments: list[str]) -> None:
    """Replaces this process, and gives the program the signals that a shell would."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(program, arguments)


def main() -> None:
    become(Path(_native.__file__).with_name("bin") / "cudec", ["cudec", *sys.argv[1:]])
