"""Calls a routine of kiln.h on PyOpenCL arrays: their views, their batch dimensions and their events.

An operand's last axes are the vector or matrix, and the axes before them are a batch, which is broadcast as in NumPy.
Kiln has two batch dimensions. Axes that step evenly in every operand are merged into one, and any that are still left
over become a loop of calls.
"""

from collections.abc import Callable, Iterable
from ctypes import byref, c_void_p
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from ._native import ArgumentError, Matrix, Vector, failure, type_of

Shape: TypeAlias = tuple[int, ...]


class Form(NamedTuple):
    """How a routine sees an array."""

    rank: int  # 0 for an element, 1 for a vector, 2 for a matrix
    is_output: bool = False
    flags: int = 0
    diagonals: tuple[int, int] = (0, 0)


ELEMENT, VECTOR, MATRIX = (Form(rank) for rank in range(3))
ELEMENT_OUT, VECTOR_OUT, MATRIX_OUT = (Form(rank, is_output=True) for rank in range(3))

Operand: TypeAlias = tuple[Array, Form]
_Layout: TypeAlias = tuple[Form, np.dtype[Any], Shape, Shape]


class _Axis(NamedTuple):
    length: int
    strides: Shape  # for each operand, in elements


@lru_cache(maxsize=1024)
def broadcast(*shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ArgumentError(f"the batch shapes {', '.join(map(str, shapes))} do not broadcast together") from None


def _in_elements(dtype: np.dtype[Any], shape: Shape, strides: Shape) -> Shape:
    if any(stride % dtype.itemsize for length, stride in zip(shape, strides, strict=True) if length > 1):
        raise ArgumentError(f"the strides {strides} are not whole elements of {dtype}")
    return tuple(stride // dtype.itemsize for stride in strides)


def _batch_axes(batches: list[tuple[Shape, Shape]], shape: Shape) -> list[_Axis]:
    """The axes of the batch shape, merged where they can be. Each operand gives its batch's shape and strides."""
    axes: list[_Axis] = []
    for i in range(-1, -len(shape) - 1, -1):
        strides = tuple(steps[i] if -i <= len(own) and own[i] > 1 else 0 for own, steps in batches)
        if axes and strides == tuple(axes[-1].length * stride for stride in axes[-1].strides):
            axes[-1] = _Axis(axes[-1].length * shape[i], axes[-1].strides)
        elif shape[i] != 1:
            axes.append(_Axis(shape[i], strides))
    return axes


@lru_cache(maxsize=1024)
def _plan(*layouts: _Layout) -> tuple[list[Vector | Matrix], list[_Axis]]:
    """Each operand's view but for its buffer and offset, and the axes to loop over."""
    views: list[Vector | Matrix] = []
    batches = []
    for form, dtype, shape, byte_strides in layouts:
        split = len(shape) - form.rank
        if split < 0:
            raise ArgumentError(f"an array of shape {shape} is given for a {'matrix' if form.rank == 2 else 'vector'}")
        strides = _in_elements(dtype, shape, byte_strides)
        batches.append((shape[:split], strides[:split]))
        fields = (None, type_of(dtype), form.flags, 0, shape[split:] or (1,), strides[split:] or (1,))
        views.append(Matrix(*fields, form.diagonals) if form.rank == 2 else Vector(*fields))

    shape = broadcast(*(own for own, _ in batches))
    for (form, *_), (own, _) in zip(layouts, batches, strict=True):
        if form.is_output and own != shape:
            raise ArgumentError(f"an output has the batch shape {own}, and the inputs need {shape}")
    # An empty batch needs a stride, since to Kiln a count and a stride of 0 mean "not batched".
    axes = [_Axis(0, (1,) * len(views))] if 0 in shape else _batch_axes(batches, shape)
    if len(axes) > 2:
        axes.sort(key=lambda axis: -axis.length)  # the fewest calls
    axes += [_Axis(1, (0,) * len(views))] * (2 - len(axes))
    for i, view in enumerate(views):
        view.batch = tuple((axis.length, axis.strides[i]) for axis in axes[:2])
    return views, axes[2:]


def _call(routine: Callable[..., int], arguments: list[Any], queue: cl.CommandQueue, after: Iterable[int]) -> cl.Event:
    wait_list, done = tuple(after), c_void_p()
    pointers = (c_void_p * len(wait_list))(*wait_list) if wait_list else None
    if status := routine(*arguments, c_void_p(queue.int_ptr), len(wait_list), pointers, byref(done)):
        raise failure(status)
    return cl.Event.from_int_ptr(done.value or 0, False)


def _record(done: cl.Event, awaited: set[int], operands: list[Operand], queue: cl.CommandQueue) -> None:
    """Makes later work on the operands wait for a call.

    An input needs that too, lest it be overwritten too soon, unless its own in-order queue sees to it. The call's event
    replaces those that it waited for, so the lists stay short; Array.add_event would block instead. A NannyEvent keeps
    the host memory of a transfer alive, and stays.
    """
    is_unordered = queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    for array, form in operands:
        if form.is_output or is_unordered or array.queue is not queue:
            events = array.events
            if events:
                events[:] = [e for e in events if type(e) is cl.NannyEvent or e.int_ptr not in awaited]
            events.append(done)


def enqueue(routine: Callable[..., int], queue: cl.CommandQueue, *arguments: object) -> None:
    """Calls a routine, with a view for each Operand among its arguments, and with the queue and events after them."""
    values: list[Any] = list(arguments)
    positions = [i for i, value in enumerate(values) if type(value) is tuple]
    operands: list[Operand] = [values[i] for i in positions]
    templates, loops = _plan(*[(form, array.dtype, array.shape, array.strides) for array, form in operands])

    awaited = set()
    for i, (array, _), template in zip(positions, operands, templates, strict=True):
        values[i] = view = type(template).from_buffer_copy(template)
        memory: Any = array.base_data
        if memory is not None:  # an empty array has none
            view.buffer = memory.int_ptr
        if array.offset:
            view.offset, rest = divmod(array.offset, array.dtype.itemsize)
            if rest:
                raise ArgumentError(f"the offset {array.offset} is not a whole number of elements of {array.dtype}")
        for event in array.events:
            awaited.add(event.int_ptr)
        if array.queue is not queue and array.queue is not None:
            array.queue.flush()  # OpenCL wants this before another queue waits for its events

    if not loops:
        _record(_call(routine, values, queue, awaited), awaited, operands, queue)
        return
    starts = [values[i].offset for i in positions]
    for index in product(*(range(axis.length) for axis in loops)):
        for j, i in enumerate(positions):
            values[i].offset = starts[j] + sum(k * axis.strides[j] for k, axis in zip(index, loops, strict=True))
        done = _call(routine, values, queue, awaited)
        _record(done, awaited, operands, queue)
        awaited = {done.int_ptr}
