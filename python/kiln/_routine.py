"""Calls a BLAS routine on Python's values. It is described by a string, with a letter for each argument.

    s  a scalar: a number, or a PyOpenCL array with one for each batch member
    e  an element    v  a vector    m  a matrix    p  a vector of indices
    E, V, M  the same, updated in place
    r  a new result in the operands' type    a  in the type of their absolute values    i  an index
    -  a value that is passed as it is

A result is no argument of the Python function. It is always the last of the C function's.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from ._arrays import Place, Queue, as_array, common_type, is_floating, real_type
from ._launch import ELEMENT, ELEMENT_OUT, MATRIX, MATRIX_OUT, VECTOR, VECTOR_OUT, Operand, broadcast, enqueue
from ._native import ArgumentError, DtypeError, Scalar, Vector, library
from .views import View

Factor: TypeAlias = complex | Array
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


def _arrays_of(name: str, kinds: str, arguments: tuple[Any, ...]) -> dict[int, Any]:
    """The arrays among the arguments, by position."""
    arrays = {}
    for i, (kind, given) in enumerate(zip(kinds, arguments, strict=False)):
        if kind == "-" or (kind == "s" and not isinstance(given, Array)):
            continue
        array = given.array if isinstance(given, View) else given
        if kind.isupper() and not isinstance(array, (Array, np.ndarray)):
            raise DtypeError(f"{name}: a {type(array).__name__} cannot be updated in place; give an array")
        if kind.isupper() and isinstance(array, np.ndarray) and not array.flags.writeable:
            raise ArgumentError(f"{name}: an output is read-only")
        arrays[i] = as_array(array)
    return arrays


def _result(place: Place, kind: str, operands: list[Operand]) -> Array:
    dtype = operands[0][0].dtype
    shape = broadcast(*(array.shape[:-1] for array, _ in operands))
    return place.empty(shape, {"r": dtype, "a": real_type(dtype), "i": np.dtype(np.int64)}[kind])


def call(name: str, kinds: str, queue: Queue, *arguments: Any) -> Any:
    """Returns the routine's result, or else the argument that it updated, or else all of those."""
    arrays = _arrays_of(name, kinds, arguments)
    place = Place(queue, *arrays.values())
    values: list[Any] = [
        Scalar((z := complex(x)).real, z.imag) if kinds[i] == "s" and i not in arrays else x
        for i, x in enumerate(arguments)
    ]
    updated = []
    for i, array in arrays.items():
        dtype, form = array.dtype.newbyteorder("="), _FORMS[kinds[i]]
        if kinds[i] in "evm" and not is_floating(dtype):  # integers take the type of the other operands
            dtype = common_type(*[x.dtype for x in arrays.values() if is_floating(x.dtype)] or [dtype])
        stored = place.read_only(array, dtype)
        values[i] = arguments[i].operand(stored, form) if isinstance(arguments[i], View) else (stored, form)
        if form.is_output:
            updated.append((arguments[i], array, stored))
    has_result = len(kinds) > len(arguments)
    if has_result:
        values.append((_result(place, kinds[-1], [values[i] for i in arrays if kinds[i] == "v"]), ELEMENT_OUT))

    routine = getattr(library, f"kiln_{name}")

    def with_device_scalars(*views: object) -> int:
        return routine(
            *[Scalar(1, 0, x) if kinds[i : i + 1] == "s" and type(x) is Vector else x for i, x in enumerate(views)]
        )

    enqueue(with_device_scalars if any(kinds[i] == "s" for i in arrays) else routine, place.queue, *values)
    if has_result:
        return place.result(values[-1][0])
    for _, array, stored in updated:
        if isinstance(array, np.ndarray):
            place.download(stored, array)
    outputs = tuple(given.array if isinstance(given, View) else given for given, _, _ in updated)
    return outputs if len(outputs) > 1 else outputs[0]
