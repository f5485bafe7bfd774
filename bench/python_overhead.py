"""Times a warm kiln.matmul on the host: how long it takes to return, for small arrays on an idle queue."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pyopencl.tools
from pyopencl.array import to_device

import kiln

queue = kiln.default_queue()


def report(name: str, call: Callable[[], object]) -> None:
    times = []
    for _ in range(3000):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        queue.finish()
        del result
    print(f"{name:28}{statistics.median(times) * 1e6:6.1f} µs")


host = np.ones((64, 64), np.float32)
a, b, c, bias = (kiln.to_device(array) for array in (host, host, host, host[0]))
pooled = to_device(queue, host, pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue)))
print(queue.device.name)
report("with out", lambda: kiln.matmul(a, b, c))
report("a new result", lambda: kiln.matmul(a, b))
report("a new result from a pool", lambda: kiln.matmul(pooled, b))
report("with out, a bias and ReLU", lambda: kiln.matmul(a, b, c, bias=bias, activation="relu"))
report("PyOpenCL's own a + b", lambda: a + b)
