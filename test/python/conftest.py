"""Most tests run twice: on NumPy arrays, and on PyOpenCL arrays with the same strides. The data is small integers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
import pytest
from numpy.lib.array_utils import byte_bounds
from pyopencl.array import Array

import kiln

Put = Callable[[np.ndarray], Any]
_random = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _seed() -> None:
    _random.bit_generator.state = np.random.default_rng(1).bit_generator.state


def sample(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    real, imaginary = _random.integers(-4, 5, (2, *shape))
    return np.asarray(real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def on_device(host: np.ndarray, queue: cl.CommandQueue | None = None) -> Array:
    """The same view of a copy of the memory that an array is a view of."""
    queue = queue or kiln.default_queue()
    if not host.size:
        return Array(queue, host.shape, host.dtype)
    base = host if host.base is None else host.base
    memory = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=base.ravel("K").view(np.uint8))
    offset = host.ctypes.data - byte_bounds(base)[0]
    return Array(queue, host.shape, host.dtype, data=memory, offset=offset, strides=host.strides)


def got(result: Any) -> np.ndarray:
    return kiln.to_host(result) if isinstance(result, Array) else np.asarray(result)


def assert_equal(result: Any, expected: Any) -> None:
    """Values, shape and type."""
    np.testing.assert_array_equal(got(result), expected, strict=True)


def assert_close(result: Any, expected: Any) -> None:
    tolerance = 200 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=1)
    np.testing.assert_allclose(got(result), expected, rtol=0, atol=tolerance, strict=True)


@pytest.fixture(params=[np.asarray, on_device], ids=["host", "device"])
def put(request: pytest.FixtureRequest) -> Put:
    return request.param
