"""Starts the programs that the wheel carries. It is apart from kiln, so that they need not wait for NumPy's import."""

import os
import signal
import sys
from importlib.metadata import distribution
from typing import NoReturn


def _start(program: str) -> NoReturn:
    path = str(distribution("kiln-blas").locate_file(f"kiln/bin/{program}"))
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and a program would inherit that
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(path, [path, *sys.argv[1:]])


def run() -> NoReturn:
    _start("kiln-run")


def bench() -> NoReturn:
    _start("kiln-bench")


def tune() -> NoReturn:
    _start("kiln-tune")
