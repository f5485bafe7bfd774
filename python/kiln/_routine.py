"""Calls a BLAS routine on Python's values. It is described by a string, with a letter for each argument.

    s  a scalar: a number, or an array with one for each batch member
    e  an element    v  a vector    m  a matrix    p  a vector of indices
    E, V, M  the same, updated in place
    r  a new result in the operands' type    a  in the type of their absolute values    i  an index
    -  a value that is passed as it is

A result is no argument of the Python function. It is always the last of the C function's.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from ._arrays import DType, Place, Queue, as_array, common_type, is_floating, real_type
from ._launch import ELEMENT, ELEMENT_OUT, MATRIX, MATRIX_OUT, VECTOR, VECTOR_OUT, Operand, Routine, broadcast, enqueue
from ._native import ArgumentError, DtypeError, Scalar, Vector, library
from .views import View

Factor: TypeAlias = complex | NDArray[Any] | Array
Output: TypeAlias = NDArray[Any] | Array | View

_FORMS = {
    "s": ELEMENT,
    "e": ELEMENT,
    "v": VECTOR,
    "p": VECTOR,
    "m": MATRIX,
    "E": ELEMENT_OUT,
    "V": VECTOR_OUT,
    "M": MATRIX_OUT,
}


def _is_number(given: Any) -> bool:
    """Whether a scalar is one value on the host. Python's own numbers are the usual case, and are tested first."""
    return isinstance(given, (int, float)) or (
        not isinstance(given, Array) and given is not None and not np.ndim(given)
    )


def check_output(name: str, array: object) -> None:
    if not isinstance(array, (Array, np.ndarray)):
        raise DtypeError(f"{name}: a {type(array).__name__} cannot be updated in place; give an array")
    if isinstance(array, np.ndarray) and not array.flags.writeable:
        raise ArgumentError(f"{name}: an output is read-only")


def _check_apart(name: str, outputs: Iterable[Any]) -> None:
    """Kiln sees only copies of NumPy arrays, so it cannot tell that two outputs overlap."""
    for x, y in combinations([output for output in outputs if isinstance(output, np.ndarray)], 2):
        if np.shares_memory(x, y) and (x.ctypes.data, x.strides) != (y.ctypes.data, y.strides):
            raise ArgumentError(f"{name}: two outputs overlap")


def _type_for(kind: str, dtype: DType, operands: Iterable[DType]) -> DType:
    """An array's own type, except that an input of integers takes that of the floating operands.

    Integer scalars take the real type that the routine sums in.
    """
    if is_floating(dtype) or kind not in "sevm":
        return dtype if dtype.isnative else dtype.newbyteorder("=")
    own = common_type(dtype)  # refuses all but integers
    common = common_type(*[other for other in operands if is_floating(other)] or [own])
    return np.promote_types(real_type(common), np.float32) if kind == "s" else common


def _with_device_scalars(routine: Routine, kinds: str, *values: object) -> int:
    return routine(
        *[Scalar(1, 0, x) if kinds[i : i + 1] == "s" and type(x) is Vector else x for i, x in enumerate(values)]
    )


def _result(place: Place, kind: str, operands: list[Operand]) -> Array:
    dtype = next(array.dtype for array, form in operands if form.rank)
    shape = broadcast(*(array.shape[: -form.rank or None] for array, form in operands))
    return place.empty(shape, {"r": dtype, "a": real_type(dtype), "i": np.dtype(np.int64)}[kind])


def call(name: str, kinds: str, queue: Queue, *arguments: Any) -> Any:
    """Returns the routine's result, or else the array that it updated, or else all of those."""
    routine, values = getattr(library, f"kiln_{name}"), list(arguments)
    arrays, outputs = {}, {}  # by position
    for i, given in enumerate(arguments):
        if kinds[i] == "s" and _is_number(given):
            number = complex(given)
            values[i] = Scalar(number.real, number.imag)
        elif kinds[i] != "-":
            array = given.array if isinstance(given, View) else given
            arrays[i] = as_array(array)
            if kinds[i].isupper():
                check_output(name, array)
                outputs[i] = array

    if len(outputs) > 1:
        _check_apart(name, outputs.values())
    place, stored = Place(queue, *arrays.values()), {}
    sums_integers = name in ("gemm", "gemv") and arrays[max(outputs)].dtype == np.int32
    operand_types = [array.dtype for i, array in arrays.items() if kinds[i] != "s"]
    for i, array in arrays.items():
        dtype = array.dtype if sums_integers else _type_for(kinds[i], array.dtype, operand_types)
        stored[i], form = place.read_only(array, dtype), _FORMS[kinds[i]]
        values[i] = arguments[i].operand(stored[i], form) if isinstance(arguments[i], View) else (stored[i], form)
        if kinds[i] == "s":
            routine = partial(_with_device_scalars, routine, kinds)
    if not outputs:
        result = _result(place, kinds[-1], [values[i] for i in arrays])
        enqueue(routine, place.queue, *values, (result, ELEMENT_OUT))
        return place.result(result)

    enqueue(routine, place.queue, *values)
    for i, output in outputs.items():
        if isinstance(output, np.ndarray):
            place.download(stored[i], output)
    return tuple(outputs.values()) if len(outputs) > 1 else outputs.popitem()[1]
