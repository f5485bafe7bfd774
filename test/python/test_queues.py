"""Where calls run, and in what order."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.tools
import pytest
from conftest import assert_equal, on_device, sample
from pyopencl.array import Array

import kiln
from kiln import _native


def new_queue(properties: int = 0) -> cl.CommandQueue:
    return cl.CommandQueue(kiln.default_queue().context, properties=properties)


@contextmanager
def late(array: Array, values: np.ndarray) -> Iterator[None]:
    """The array gets its values from another queue, and only after the block."""
    gate, queue = cl.UserEvent(array.context), new_queue()
    array.add_event(cl.enqueue_copy(queue, array.data, on_device(values).data, wait_for=[gate]))
    queue.flush()
    try:
        yield
        array.queue.flush()
        time.sleep(0.02)  # work that does not wait has time to run
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)


@pytest.mark.parametrize("properties", [0, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE])
def test_calls_wait_for_events_and_the_host_does_not(properties: int) -> None:
    queue = new_queue(properties)
    a, b = sample(8, 8), sample(8, 8)
    x, y, total = (on_device(array, queue) for array in (np.zeros_like(a), b, np.zeros_like(a)))
    with late(x, a):
        for _ in range(20):  # more than Array.add_event takes without waiting
            kiln.gemm(1, x, y, 1, total)
        kiln.scal(0, y)  # must not overtake the calls that read y
        result = kiln.matmul(total, x)
    assert_equal(result.get(), 20 * a @ b @ a)


def test_operands_on_two_queues() -> None:
    a, b = sample(8, 8), sample(8, 8)
    x, y = on_device(np.zeros_like(a), new_queue()), on_device(b, new_queue())
    with late(x, a):
        result = kiln.matmul(x, y)
        kiln.scal(0, y)
        y.queue.flush()
    assert result.queue is x.queue
    assert_equal(result.get(), a @ b)


def test_integers_on_another_queue_are_converted_before_they_are_overwritten() -> None:
    a, b, queue = sample(8, 8, dtype="f8"), sample(8, 8, dtype="i4"), new_queue()
    x, y, zeros = on_device(a, queue), on_device(b, new_queue()), on_device(0 * b)
    gate = cl.UserEvent(queue.context)
    cl.enqueue_marker(queue, wait_for=[gate])
    try:
        result = kiln.matmul(x, y)
        cl.enqueue_copy(y.queue, y.data, zeros.data, wait_for=y.events)
        y.queue.flush()
        time.sleep(0.02)  # work that does not wait has time to run
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_equal(result.get(), a @ b)


def test_a_write_on_another_queue_waits_for_reads_on_the_arrays_own() -> None:
    a, b, own, other = sample(8, 8), sample(8, 8), new_queue(), new_queue()
    x, y = on_device(np.zeros_like(a), own), on_device(b, own)
    kiln.scal(1, y, queue=other)  # so that the call below need not compile
    with late(x, a):
        result = kiln.matmul(x, y)
        kiln.scal(0, y, queue=other)
    assert_equal(result.get(), a @ b)
    assert_equal(y.get(), 0 * b)


def test_an_array_without_a_queue() -> None:
    a = sample(3, 3)
    x = on_device(a).with_queue(None)
    with pytest.raises(ValueError, match="no operand has a queue"):
        kiln.matmul(x, x)
    assert_equal(kiln.matmul(x, x, queue=new_queue()), a @ a)
    assert_equal(kiln.to_host(x, queue=new_queue()), a)
    assert_equal(kiln.to_device(x, queue=new_queue()), a)


def test_arrays_of_two_contexts_are_refused() -> None:
    other = cl.CommandQueue(cl.Context([kiln.default_queue().device]))
    with pytest.raises(ValueError, match="context"):
        kiln.matmul(on_device(sample(3, 3)), on_device(sample(3, 3), other))


def test_results_come_from_the_operands_pool_on_its_own_queue() -> None:
    queue, a = kiln.default_queue(), sample(4, 4)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    x = cl.array.to_device(queue, a, pool)
    result = kiln.matmul(x, x)
    assert pool.active_blocks == 2
    assert_equal(result, a @ a)
    assert kiln.matmul(x, x, queue=new_queue()).allocator is None


def test_shared_virtual_memory() -> None:
    queue, a = kiln.default_queue(), sample(4, 4)
    if not pyopencl.characterize.has_coarse_grain_buffer_svm(queue.device):
        pytest.skip("the device has no shared virtual memory")
    x = cl.array.to_device(queue, a, cl.tools.SVMAllocator(queue.context, queue=queue))
    assert_equal(kiln.matmul(x[1:], x).get(), a[1:] @ a)
    assert_equal(kiln.matmul(cl.array.to_device(queue, a.astype("i2"), x.allocator), x).get(), a @ a)
    assert_equal(kiln.scal(2, x).get(), 2 * a)

    a = sample(300, 300)
    x = cl.array.to_device(queue, a, x.allocator)
    assert_equal(kiln.matmul(x, x, out=x).get(), a @ a)
    with pytest.raises(ValueError, match="overlaps"):
        kiln.gemm(1, x, x, 0, x)


def test_threads() -> None:
    matrices = [sample(n, n) for n in range(2, 10)] * 10
    with ThreadPoolExecutor(4) as pool:
        for a, square in zip(matrices, pool.map(kiln.matmul, matrices, matrices), strict=True):
            assert_equal(square, a @ a)


def test_a_missing_device_is_named() -> None:
    command = [sys.executable, "-c", "import kiln; kiln.dot([1], [1])"]
    ended = subprocess.run(command, env=os.environ | {"KILN_DEVICE": "abacus"}, capture_output=True, text=True)
    assert "DeviceError" in ended.stderr
    assert "abacus" in ended.stderr


def test_a_forked_child_is_refused_and_does_not_hang() -> None:
    script = "import kiln, os; kiln.default_queue(); os.wait() if os.fork() else kiln.matmul([1], [1])"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "DeviceError: this process was forked" in ended.stderr


def test_a_result_that_does_not_fit() -> None:
    column = np.ones((1 << 20, 1), "f4")
    with pytest.raises(MemoryError, match=f"no room for {4 << 40} bytes"):
        kiln.matmul(column, column.T)


@pytest.mark.parametrize("dtype", ["u1", "i8", "c16"])
def test_moving_arrays(dtype: str) -> None:
    whole = sample(4, 6, dtype=dtype)
    for host in whole, whole.T, whole[::-1, ::2], whole[0, :, None], whole[1, 1, ...], whole[:0]:
        assert_equal(kiln.to_host(on_device(host)), host)
        assert_equal(kiln.to_host(kiln.to_device(host)), host)
        assert_equal(kiln.to_host(kiln.to_host(kiln.to_device(kiln.to_device(host)))), host)


def test_the_structs_are_those_of_the_header() -> None:
    structs = {
        "vector": _native.Vector,
        "matrix": _native.Matrix,
        "scalar": _native.Scalar,
        "gemm_options": _native.GemmOptions,
    }
    checks = [
        f'_Static_assert(sizeof(kiln_{name}) == {ctypes.sizeof(struct)}, "");' for name, struct in structs.items()
    ]
    checks += [
        f'_Static_assert(KILN_{name.upper()} == {value}, "");' for name, value in _native.ACTIVATIONS.items() if name
    ]
    header = Path(__file__).parents[2] / "include/kiln.h"
    subprocess.run(
        ["cc", "-fsyntax-only", "-xc", "-include", header, "-"], input="\n".join(checks), text=True, check=True
    )
