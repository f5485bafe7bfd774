"""Calls Kiln on PyOpenCL arrays through ctypes, as a binding would. The package kiln does this for every routine."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_double, c_int32, c_int64, c_uint32, c_void_p

import numpy as np
import pyopencl as cl
from pyopencl.array import Array, empty, to_device

TYPES = {"float16": 1, "float32": 3, "float64": 4, "complex64": 5, "complex128": 6}


class Matrix(Structure):
    """kiln_matrix."""

    _fields_ = [
        ("buffer", c_void_p),
        ("type", c_int32),
        ("flags", c_uint32),
        ("offset", c_int64),
        ("shape", c_int64 * 2),
        ("strides", c_int64 * 2),
        ("diagonals", c_int64 * 2),
        ("batch", c_int64 * 2 * 2),
        ("reserved", c_int64 * 2),
    ]


class Scalar(Structure):
    """kiln_scalar. A helper fills it in, so only its size matters here."""

    _fields_ = [("words", c_int64 * 26)]


kiln = ctypes.CDLL("libkiln.so.0")
kiln.kiln_last_error.restype = c_char_p
kiln.kiln_real.argtypes, kiln.kiln_real.restype = [c_double], Scalar
kiln.kiln_gemm.argtypes = [Scalar, Matrix, Matrix, Scalar, Matrix, c_void_p, c_uint32, c_void_p, POINTER(c_void_p)]


def check(status: int) -> None:
    if status:
        raise RuntimeError(kiln.kiln_last_error().decode())


def view(array: Array) -> Matrix:
    """Any two-dimensional array is a view. Kiln counts in elements where NumPy counts in bytes."""
    size = array.dtype.itemsize
    strides = tuple(stride // size for stride in array.strides)
    buffer = array.base_data.int_ptr if isinstance(array.base_data, cl.MemoryObjectHolder) else None
    return Matrix(buffer, TYPES[array.dtype.name], 0, array.offset // size, array.shape, strides)


def matmul(queue: cl.CommandQueue, a: Array, b: Array) -> Array:
    c = empty(queue, (a.shape[0], b.shape[1]), a.dtype)
    one, zero, done = kiln.kiln_real(1), kiln.kiln_real(0), c_void_p()
    # The inputs may still be being written, from another queue or on an out-of-order one.
    events = [event.int_ptr for event in a.events + b.events]
    wait_list = (c_void_p * len(events))(*events) if events else None
    check(kiln.kiln_gemm(one, view(a), view(b), zero, view(c), queue.int_ptr, len(events), wait_list, byref(done)))
    c.add_event(cl.Event.from_int_ptr(done.value or 0, retain=False))
    return c


device = c_void_p()
check(kiln.kiln_default_device(byref(device)))
context = cl.Context([cl.Device.from_int_ptr(device.value or 0)])
queue, transfers = cl.CommandQueue(context), cl.CommandQueue(context)

random = np.random.default_rng(1)
a, b = random.random((30, 20), np.float32), random.random((40, 20), np.float32)
inputs = to_device(transfers, a, async_=True), to_device(transfers, b, async_=True)
transfers.flush()
c = matmul(queue, inputs[0][5:], inputs[1].T)
np.testing.assert_allclose(c.get(), a[5:] @ b.T, rtol=1e-5)
print("The product agrees with NumPy's.")
