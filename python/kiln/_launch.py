"""Calls a routine of kiln.h on PyOpenCL arrays: their views, their batch dimensions and their events.

An operand's last axes are the vector or matrix, and the axes before them are a batch, which is broadcast as in NumPy.
Kiln has two batch dimensions. Axes that step evenly in every operand are merged into one, and any that are still left
over become a loop of calls.

All that depends only on types, shapes and strides is worked out once, as a Plan. Running one fills in the buffers,
offsets and events. That part is written for speed: in Python it takes as long as the library's own work on the host.
"""

from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

from ._native import ArgumentError, Matrix, Vector, failure, type_of

Shape: TypeAlias = tuple[int, ...]
Routine: TypeAlias = Callable[..., int]

OUT_OF_ORDER = int(cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)


class Form(NamedTuple):
    """How a routine sees an array."""

    rank: int  # 0 for an element, 1 for a vector, 2 for a matrix
    is_output: bool = False
    flags: int = 0
    diagonals: tuple[int, int] = (0, 0)


ELEMENT, VECTOR, MATRIX = (Form(rank) for rank in range(3))
ELEMENT_OUT, VECTOR_OUT, MATRIX_OUT = (Form(rank, is_output=True) for rank in range(3))

Operand: TypeAlias = tuple[Array, Form]
Layout: TypeAlias = tuple[np.dtype[Any], Shape, Shape]  # the type, the shape, and the strides in bytes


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
    """At least two axes that cover the batch shape, Kiln's two first. Each operand gives its own shape and strides."""
    axes: list[_Axis] = []
    for i in range(-1, -len(shape) - 1, -1):
        strides = tuple(steps[i] if -i <= len(own) and own[i] > 1 else 0 for own, steps in batches)
        if axes and strides == tuple(axes[-1].length * stride for stride in axes[-1].strides):
            axes[-1] = _Axis(axes[-1].length * shape[i], axes[-1].strides)
        elif shape[i] != 1:
            axes.append(_Axis(shape[i], strides))
    if 0 in shape:
        axes = [_Axis(0, (1,) * len(batches))]  # to Kiln, a count of 0 with a stride of 0 means "not batched"
    if len(axes) > 2:
        axes.sort(key=lambda axis: -axis.length)  # the fewest calls
    return axes + [_Axis(1, (0,) * len(batches))] * (2 - len(axes))


def _call(routine: Routine, views: list[Any], queue: cl.CommandQueue, awaited: list[int]) -> cl.Event:
    count, done = len(awaited), c_void_p()
    wait_list = (c_void_p * count)(*awaited) if count else None
    if status := routine(*views, c_void_p(queue.int_ptr), count, wait_list, byref(done)):
        raise failure(status)
    return cl.Event.from_int_ptr(done.value or 0, False)


def record(done: cl.Event, awaited: list[int], followers: list[list[cl.Event]]) -> None:
    """Adds a call's event to arrays' lists, in place of those that it waited for.

    So the lists stay short, where Array.add_event would wait to shorten them. A NannyEvent keeps the host memory of a
    transfer alive, and stays.
    """
    for events in followers:
        kept = []
        for event in events:
            if event.int_ptr not in awaited or type(event) is cl.NannyEvent:
                kept.append(event)
        events[:] = *kept, done


class Plan:
    """The views of a call's operands but for their buffers and offsets, and the batch axes to loop over."""

    def __init__(self, *operands: tuple[Form, Layout]) -> None:
        views: list[Vector | Matrix] = []
        batches = []
        for form, (dtype, shape, byte_strides) in operands:
            split = len(shape) - form.rank
            if split < 0:
                raise ArgumentError(f"the shape {shape} is given for a {'matrix' if form.rank == 2 else 'vector'}")
            strides = _in_elements(dtype, shape, byte_strides)
            batches.append((shape[:split], strides[:split]))
            fields = (None, type_of(dtype), form.flags, 0, shape[split:] or (1,), strides[split:] or (1,))
            views.append(Matrix(*fields, form.diagonals) if form.rank == 2 else Vector(*fields))

        shape = broadcast(*(own for own, _ in batches))
        inner, outer, *self._loops = _batch_axes(batches, shape)
        self._templates = []
        for i, (form, _) in enumerate(operands):
            if form.is_output and batches[i][0] != shape:
                raise ArgumentError(f"an output has the batch shape {batches[i][0]}, and the inputs need {shape}")
            views[i].batch = (inner.length, inner.strides[i]), (outer.length, outer.strides[i])
            self._templates.append((i, type(views[i]).from_buffer_copy, bytes(views[i]), form.is_output))

    def run(self, routine: Routine, queue: cl.CommandQueue, arrays: Sequence[Array]) -> None:
        """Calls the routine with a view of each array, and then the queue and the events."""
        views, awaited, followers, markers = [], [], [], []
        is_unordered, has_foreign = queue.properties & OUT_OF_ORDER, False
        for i, new_view, template, is_output in self._templates:
            array, view = arrays[i], new_view(template)
            views.append(view)
            memory: Any = array.base_data
            if memory is not None:  # an empty array has none
                view.buffer = memory.int_ptr
            if array.offset:
                view.offset, rest = divmod(array.offset, array.dtype.itemsize)
                if rest:
                    raise ArgumentError(f"the offset {array.offset} is not a whole number of {array.dtype} elements")
            for event in array.events:
                awaited.append(event.int_ptr)
            is_foreign = array.queue is not queue
            if is_foreign:
                has_foreign = True
                if array.queue is not None:
                    if is_output:  # work that reads an array on its own queue leaves no event on it
                        markers.append(cl.enqueue_marker(array.queue))
                        awaited.append(markers[-1].int_ptr)
                    array.queue.flush()  # OpenCL wants this before another queue waits for its events
            # Later work must not overwrite an input too soon either, which its own in-order queue would see to.
            if is_output or is_unordered or is_foreign:
                followers.append(array.events)

        if self._loops:
            self._run_in_loops(routine, queue, views, awaited, followers)
        else:
            record(_call(routine, views, queue, awaited), awaited, followers)
        if has_foreign:
            queue.flush()

    def _run_in_loops(
        self,
        routine: Routine,
        queue: cl.CommandQueue,
        views: list[Any],
        awaited: list[int],
        followers: list[list[cl.Event]],
    ) -> None:
        starts = [view.offset for view in views]
        for index in product(*(range(axis.length) for axis in self._loops)):
            for i, view in enumerate(views):
                view.offset = starts[i] + sum(k * axis.strides[i] for k, axis in zip(index, self._loops, strict=True))
            done = _call(routine, views, queue, awaited)
            record(done, awaited, followers)
            awaited = [done.int_ptr]


_plan = lru_cache(maxsize=1024)(Plan)


def enqueue(routine: Routine, queue: cl.CommandQueue, *arguments: Any) -> None:
    """Plans and runs a routine that takes other arguments too. Each Operand among them becomes a view."""
    values = list(arguments)
    positions, arrays, operands = [], [], []
    for i, argument in enumerate(arguments):
        if type(argument) is tuple:
            array, form = argument
            positions.append(i)
            arrays.append(array)
            operands.append((form, (array.dtype, array.shape, array.strides)))

    def with_the_others(*views_and_end: object) -> int:
        for j, i in enumerate(positions):
            values[i] = views_and_end[j]
        return routine(*values, *views_and_end[len(positions) :])

    _plan(*operands).run(with_the_others, queue, arrays)
