"""Arrays on the device: choosing their queue, making and viewing them, and moving them to and from the host."""

import os
import threading
from ctypes import byref, c_void_p
from functools import cache, lru_cache
from math import prod
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pyopencl as cl
import pyopencl.tools
from numpy.typing import ArrayLike, NDArray
from pyopencl.array import Array

from ._launch import MATRIX, MATRIX_OUT, OUT_OF_ORDER, VECTOR, VECTOR_OUT, Shape, enqueue, record
from ._native import FLOATING_TYPES, ONE, ArgumentError, DeviceError, DtypeError, OutOfMemoryError, failure, library

DType: TypeAlias = np.dtype[Any]
Input: TypeAlias = ArrayLike | Array
Queue: TypeAlias = cl.CommandQueue | None
AnyArray = TypeVar("AnyArray", NDArray[Any], Array)

_default_queue_lock = threading.Lock()
_svm_views: WeakValueDictionary[object, Array] = WeakValueDictionary()  # of the calls in progress


@cache
def _open_default_queue() -> tuple[cl.CommandQueue, int]:
    """The queue, and the process that it works in."""
    device = c_void_p()
    if status := library.kiln_default_device(byref(device)):
        raise failure(status)
    return cl.CommandQueue(cl.Context([cl.Device.from_int_ptr(device.value or 0)])), os.getpid()


def default_queue() -> cl.CommandQueue:
    """The queue that NumPy arrays use. It is on the device that KILN_DEVICE names, or else on the first GPU."""
    with _default_queue_lock:
        queue, process = _open_default_queue()
    if process != os.getpid():  # the driver's threads are gone, so a call would wait for ever
        raise DeviceError("this process was forked after its parent opened the device; use the start method 'spawn'")
    return queue


def _unsupported(what: object) -> DtypeError:
    return DtypeError(f"Kiln takes integers and {', '.join(FLOATING_TYPES)}, and not {what}")


def as_array(given: object) -> Any:
    """A PyOpenCL array in a buffer, or else a NumPy array."""
    if not isinstance(given, Array):
        host = np.asarray(given)
        if host.dtype.hasobject:
            raise _unsupported(f"this {type(given).__name__}")
        return host
    if isinstance(given.base_data, cl.SVMPointer):
        return _in_buffer(given, given.base_data)
    return given


def _in_buffer(a: Array, allocation: cl.SVMPointer) -> Array:
    """A view of shared virtual memory. Those of one allocation share a buffer, or their overlaps would go unseen."""
    assert a.context is not None
    key = a.context.int_ptr, allocation.svm_ptr, allocation.size
    if (earlier := _svm_views.get(key)) is not None:
        return view(a, a.shape, a.strides, memory=earlier.base_data)
    first = _svm_views[key] = view(a, a.shape, a.strides, memory=allocation.as_buffer(a.context))
    return first


@cache
def is_floating(dtype: DType) -> bool:
    return dtype.name in FLOATING_TYPES


def real_type(dtype: DType) -> DType:
    return np.empty(0, dtype).real.dtype


@cache
def common_type(*dtypes: DType) -> DType:
    """The type that NumPy would give a result, with float64 for an integer one."""
    if len({dtype.name for dtype in dtypes} & {"float16", "bfloat16"}) == 2:
        dtypes = tuple(np.promote_types(dtype, np.float32) for dtype in dtypes)  # NumPy has no rule for the two
    for dtype in dtypes:
        if dtype.kind not in "biu" and not is_floating(dtype):
            raise _unsupported(dtype)
    common = np.result_type(*dtypes)
    return common.newbyteorder("=") if is_floating(common) else np.dtype(np.float64)


def _array(like: "Array | Place", dtype: DType, shape: Shape, strides: Shape, **storage: Any) -> Array:
    # The constructor's usual path checks the shape with NumPy, which takes longer than a whole call of Kiln.
    return Array(None, shape, dtype, strides=strides, allocator=like.allocator, **storage,
                 _fast=True, _size=prod(shape), _context=like.context, _queue=like.queue)  # fmt: skip


def view(
    a: Array, shape: Shape, strides: Shape, skip: int = 0, dtype: DType | None = None, memory: Any = None
) -> Array:
    """Other elements of the same memory, from `skip` bytes further on. The two arrays share their events."""
    memory = a.base_data if memory is None else memory
    return _array(
        a, a.dtype if dtype is None else dtype, shape, strides, data=memory, offset=a.offset + skip, events=a.events
    )


def block(a: Array, rows: int, columns: int, row: int = 0, column: int = 0) -> Array:
    return view(a, (*a.shape[:-2], rows, columns), a.strides, row * a.strides[-2] + column * a.strides[-1])


def transposed(a: Array) -> Array:
    return view(a, (*a.shape[:-2], *a.shape[:-3:-1]), (*a.strides[:-2], *a.strides[:-3:-1]))


def as_column(x: Array) -> Array:
    return view(x, (*x.shape, 1), (*x.strides, x.dtype.itemsize))


def extent(x: Array) -> tuple[int, int]:
    """Where the elements of an array that is not empty start and end in its buffer, in bytes."""
    reaches = [(length - 1) * stride for length, stride in zip(x.shape, x.strides, strict=True)]
    return x.offset + sum(min(r, 0) for r in reaches), x.offset + sum(max(r, 0) for r in reaches) + x.dtype.itemsize


@lru_cache(maxsize=1024)
def broadcast_strides(shape: Shape, strides: Shape, wanted: Shape) -> Shape:
    added = len(wanted) - len(shape)
    if added < 0 or any(own not in (1, length) for own, length in zip(shape, wanted[added:], strict=True)):
        raise ArgumentError(f"the shape {shape} does not broadcast to {wanted}")
    return (0,) * added + tuple(stride if own != 1 else 0 for own, stride in zip(shape, strides, strict=True))


def broadcast_to(a: Array, shape: Shape) -> Array:
    return view(a, shape, broadcast_strides(a.shape, a.strides, shape))


@lru_cache(maxsize=1024)
def _c_strides(shape: Shape, item_size: int) -> Shape:
    return tuple(item_size * prod(max(length, 1) for length in shape[i + 1 :]) for i in range(len(shape)))


def _bytes_of(host: NDArray[Any]) -> NDArray[np.uint8]:
    """The memory of a contiguous array. Python's buffers cannot describe every type."""
    return np.asarray(host).ravel("K").view(np.uint8)


def _may_share_allocator(a: Array, queue: Queue) -> bool:
    """A pool hands out memory again while work on it may be in flight. That is safe only within one in-order queue."""
    is_in_order = queue is not None and a.queue is queue and not queue.properties & OUT_OF_ORDER
    return is_in_order and isinstance(a.base_data, cl.tools.PooledBuffer)


class Place:
    """Where a call runs, and whether its results go back to the host. They do unless an operand is on a device."""

    __slots__ = ("allocator", "is_host", "queue")

    def __init__(self, queue: Queue, *operands: object) -> None:
        self.is_host, self.allocator = True, None
        for operand in operands:
            if isinstance(operand, Array):
                self.is_host = False
                if queue is None:
                    queue = operand.queue
                if operand.allocator is not None and _may_share_allocator(operand, queue):
                    self.allocator = operand.allocator
        if queue is None and not self.is_host:
            raise ArgumentError("no operand has a queue; give one as queue=")
        self.queue = default_queue() if queue is None else queue

    @property
    def context(self) -> cl.Context:
        return self.queue.context

    def empty(self, shape: Shape, dtype: DType) -> Array:
        try:
            array = _array(self, dtype, shape, _c_strides(shape, dtype.itemsize))
        except cl.Error as error:
            raise self._no_room(shape, dtype) from error
        # NVIDIA's driver makes a buffer of any size, and fails when it is first used. Small arrays skip the query.
        if array.nbytes > 1 << 27 and array.nbytes > self.queue.device.global_mem_size:
            raise self._no_room(shape, dtype)
        return array

    def _no_room(self, shape: Shape, dtype: DType) -> OutOfMemoryError:
        size, device = prod(shape) * dtype.itemsize, self.queue.device
        return OutOfMemoryError(
            f"there is no room for {size} bytes, an array of {dtype} with the shape {shape}. "
            f"{device.name} has {device.global_mem_size}, and allows {device.max_mem_alloc_size} in one array"
        )

    def zeros(self, shape: Shape, dtype: DType) -> Array:
        array = self.empty(shape, dtype)
        if array.size:
            memory: Any = array.base_data
            array.add_event(cl.enqueue_fill_buffer(self.queue, memory, np.zeros(1, np.uint8), 0, array.nbytes))
        return array

    def assign(self, target: Array, source: Array) -> Array:
        """Broadcasts and converts a floating array into another, which must be zero if only it is complex.

        An int32 array goes only into another, as bits that COPY moves unchanged.
        """
        shape = (1, 1, *target.shape)
        destination = broadcast_to(target, shape)
        if target.dtype == source.dtype == np.int32:
            x, y = (view(a, shape, a.strides, dtype=np.dtype("f")) for a in (broadcast_to(source, shape), destination))
            enqueue(library.kiln_copy, self.queue, (x, VECTOR), (y, VECTOR_OUT))
            return target
        if target.dtype.kind == "c" and source.dtype.kind != "c":
            destination = view(destination, shape, destination.strides, dtype=real_type(target.dtype))
        enqueue(
            library.kiln_omatcopy, self.queue, ONE, (broadcast_to(source, shape), MATRIX), (destination, MATRIX_OUT)
        )
        return target

    def copy(self, a: Any, dtype: DType, shape: Shape | None = None) -> Array:
        """A new C-contiguous array on the device, converted and broadcast."""
        shape = a.shape if shape is None else shape
        if not isinstance(a, Array):
            a = self._upload(a, dtype)
            if a.shape == shape and a.strides == _c_strides(shape, dtype.itemsize):
                return a
        elif not is_floating(a.dtype) and not a.dtype == dtype == np.int32:
            between = dtype if dtype == np.int32 else np.promote_types(real_type(dtype), np.float32)
            a = self._convert_integers(a, between)
        return self.assign((self.zeros if dtype.kind == "c" != a.dtype.kind else self.empty)(shape, dtype), a)

    def _convert_integers(self, a: Array, dtype: DType) -> Array:
        """PyOpenCL converts in the order of memory and has no booleans, so it is given a flat view of integers."""
        if not a.flags.forc or not a.dtype.isnative:
            raise DtypeError(f"an array of {a.dtype} on the device must be contiguous and in the native byte order")
        size, own = a.dtype.itemsize, np.dtype(np.uint8) if a.dtype.kind == "b" else a.dtype
        # It has this call's queue and allocator, since the converted array inherits them.
        flat = _array(self, own, (a.size,), (size,), data=a.base_data, offset=a.offset, events=a.events)
        converted = flat.astype(dtype)
        if a.queue is not self.queue or self.queue.properties & OUT_OF_ORDER:  # as Plan.run() does for an input
            for done in converted.events:
                record(done, [event.int_ptr for event in a.events], [a.events])
            (a.queue or self.queue).flush()
            self.queue.flush()
        return view(converted, a.shape, tuple(stride // size * dtype.itemsize for stride in a.strides))

    def read_only(self, a: Any, dtype: DType) -> Array:
        """An input on the device, in a type. One that is there already is not copied."""
        if isinstance(a, Array):
            return a if a.dtype == dtype else self.copy(a, dtype)
        return self._upload(a, dtype)

    def _upload(self, host: NDArray[Any], dtype: DType) -> Array:
        if not host.size:
            return self.empty(host.shape, dtype)
        distinct = host[(..., *(slice(None) if stride else slice(1) for stride in host.strides))]  # undoes broadcasting
        distinct = np.asarray(distinct, dtype, order="F" if distinct.flags.fnc else "C")
        try:
            if self.is_host:  # five times as fast on NVIDIA's driver, but it waits for the queue's earlier work
                memory = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, distinct.nbytes)
                cl.enqueue_copy(self.queue, memory, _bytes_of(distinct))
            else:
                memory = cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=_bytes_of(distinct))
        except cl.Error as error:
            raise self._no_room(distinct.shape, dtype) from error
        strides = _c_strides(distinct.shape, dtype.itemsize) if distinct.flags.c_contiguous else distinct.strides
        if distinct.shape != host.shape:
            strides = broadcast_strides(distinct.shape, strides, host.shape)
        return _array(self, dtype, host.shape, strides, data=memory)

    def download(self, a: Array, into: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for an array and copies it to the host."""
        if not a.flags.forc:
            a = self.copy(a, a.dtype)
        is_direct = into is not None and (into.dtype, into.strides) == (a.dtype, a.strides) and into.flags.writeable
        host = into if is_direct else np.empty(a.shape, a.dtype, "C" if a.flags.c_contiguous else "F")
        assert host is not None
        if a.size:
            memory: Any = a.base_data
            cl.enqueue_copy(self.queue, _bytes_of(host), memory, src_offset=a.offset, wait_for=a.events)
        if into is None or is_direct:
            return host
        np.copyto(into, host, casting="unsafe")
        return into

    def result(self, a: Array) -> Any:
        """A result as the caller expects it. On the host, one without axes is a scalar."""
        return self.download(a)[()] if self.is_host else a


def to_device(a: Input, queue: Queue = None) -> Array:
    """An array of any strides as a C-contiguous PyOpenCL array, on the default queue unless another is given."""
    has_queue = isinstance(a, Array) and a.queue is not None  # which may be of another context
    host = np.asarray(to_host(a, None if has_queue else queue), order="C")
    return Place(queue).copy(host, host.dtype.newbyteorder("="))


def to_host(a: Input, queue: Queue = None) -> NDArray[Any]:
    """A PyOpenCL array as a NumPy array. Unlike Array.get, this takes any strides."""
    array = as_array(a)
    if not isinstance(array, Array):
        return array
    place = Place(queue, array)
    if array.flags.forc or is_floating(array.dtype):
        return place.download(array)
    # Kiln does not gather integers, so the gaps between them come too.
    start, end = extent(array) if array.size else (array.offset, array.offset)
    memory = place.download(view(array, (end - start,), (1,), start - array.offset, np.dtype(np.uint8)))
    return np.ndarray(array.shape, array.dtype, memory, array.offset - start, array.strides).copy()
