"""Times NumPy alone and under kiln-run, in F64.

usage: python3 numpy_offload.py KILN_RUN [ORDER [OPERATION...]]

Each figure comes from a new process. "first" is its first large call, and "warm" the best of its later ones. The disk
cache is filled by an untimed run beforehand. The rows "tiny" are the best time of one call of order 4.
"""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
OPERATIONS: dict[str, Callable[[Matrix, Matrix], object]] = {
    "matmul": lambda a, b: a @ b,
    "solve": lambda a, b: np.linalg.solve(a, b[0]),
    "cholesky": lambda a, _: np.linalg.cholesky(a),
    "inv": lambda a, _: np.linalg.inv(a),
}


def operands(order: int) -> tuple[Matrix, Matrix]:
    """A has a dominant diagonal, so that its lower triangle is that of a positive definite matrix."""
    random = np.random.default_rng(0)
    a, b = random.random((order, order)), random.random((order, order))
    a[np.diag_indices(order)] += order
    return a, b


def measure(name: str, order: int, calls: int) -> list[float]:
    call = partial(OPERATIONS[name], *operands(order))
    if order < 100:
        return [seconds / 2000 for seconds in timeit.repeat(call, number=2000, repeat=calls)]
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        del result
    return times


def in_new_process(launcher: list[str], name: str, order: int, calls: int) -> list[float]:
    command = [*launcher, sys.executable, __file__, "--measure", name, str(order), str(calls)]
    times: list[float] = json.loads(subprocess.check_output(command))
    return times


def compare(kiln_run: str, order: int, names: list[str]) -> None:
    def row(label: str, alone: float, kiln: float) -> None:
        print(f"{label:16}{alone * 1e3:12.4g}{kiln * 1e3:12.4g}{alone / kiln:8.2f}", flush=True)

    print(f"{'':16}{'alone, ms':>12}{'Kiln, ms':>12}{'gain':>8}")
    for name in names:
        in_new_process([kiln_run], name, order, 2)
        alone, kiln = in_new_process([], name, order, 2), in_new_process([kiln_run], name, order, 5)
        row(f"{name} first", alone[0], kiln[0])
        row(f"{name} warm", min(alone), min(kiln[1:]))
        row(f"{name} tiny", min(in_new_process([], name, 4, 20)), min(in_new_process([kiln_run], name, 4, 20)))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--measure":
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))))
    else:
        compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 8192, sys.argv[3:] or list(OPERATIONS))
