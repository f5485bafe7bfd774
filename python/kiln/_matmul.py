"""NumPy's matmul, with a bias and an activation in the same kernel."""

from collections.abc import Callable
from ctypes import byref, sizeof
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arrays import AnyArray, DType, Input, Place, Queue, as_array, broadcast_strides, common_type, is_floating
from ._launch import MATRIX, MATRIX_OUT, VECTOR, Layout, Plan, Shape, broadcast
from ._native import (
    ACTIVATIONS,
    BIAS_PER_COLUMN,
    BIAS_PER_ROW,
    ONE,
    ZERO,
    ArgumentError,
    DtypeError,
    GemmOptions,
    Matrix,
    Vector,
    constant,
    library,
)

Activation: TypeAlias = Literal["relu", "gelu"] | None


class _Product(NamedTuple):
    """The result's shape, and the types in which Kiln takes the operands."""

    shape: Shape
    a: DType
    b: DType
    c: DType


@lru_cache(maxsize=1024)
def _product(a_shape: Shape, b_shape: Shape, a: DType, b: DType, stored: DType | None) -> _Product:
    if not a_shape or not b_shape:
        raise ArgumentError(f"matmul: the shapes are {a_shape} and {b_shape}, and each needs at least one axis")
    shape = broadcast(a_shape[:-2], b_shape[:-2]) + a_shape[-2:-1] + (b_shape[-1:] if len(b_shape) > 1 else ())
    c = common = common_type(a, b)
    if stored is not None and stored != common:
        if not is_floating(stored) or (common.kind == "c" != stored.kind):
            raise DtypeError(f"matmul: a product in {common} cannot be stored as {stored}")
        if common.itemsize == 2:
            c = np.dtype(np.float32)  # what 16-bit operands are summed in
    return _Product(shape, common, common, c)


def _as_matrices(layout: Layout, has_rows: bool, has_columns: bool) -> Layout:
    """Puts back the axes that a one-dimensional operand lacks, and that its product lacks too."""
    dtype, shape, strides = layout
    if not has_columns:
        shape, strides = (*shape, 1), (*strides, dtype.itemsize)
    if not has_rows:
        shape, strides = (*shape[:-1], 1, shape[-1]), (*strides[:-1], dtype.itemsize, strides[-1])
    return dtype, shape, strides


def _gemm(a: Matrix, b: Matrix, c: Matrix, *end: object) -> int:
    return library.kiln_gemm(ONE, a, b, ZERO, c, *end)


def _gemm_ex(activation: int, beta: Any, a: Matrix, b: Matrix, c: Matrix, *end: object) -> int:
    return library.kiln_gemm_ex(ONE, a, b, beta, c, byref(GemmOptions(sizeof(GemmOptions), 0, activation)), *end)


def _gemm_with_bias(activation: int, flags: int, a: Matrix, b: Matrix, c: Matrix, bias: Vector, *end: object) -> int:
    options = GemmOptions(sizeof(GemmOptions), flags, activation, 0, bias)
    return library.kiln_gemm_ex(ONE, a, b, ZERO, c, byref(options), *end)


@lru_cache(maxsize=1024)
def _launch(
    activation: Activation, a: Layout, b: Layout, c: Layout, bias: Layout | None = None
) -> tuple[Callable[[cl.CommandQueue, list[Array]], None], bool]:
    """What enqueues the product, and whether C must hold the bias before that."""
    code = constant(ACTIVATIONS, "activation", activation)
    has_rows, has_columns = len(a[1]) > 1, len(b[1]) > 1
    operands = [
        (MATRIX, _as_matrices(a, has_rows, True)),
        (MATRIX, _as_matrices(b, True, has_columns)),
        (MATRIX_OUT, _as_matrices(c, has_rows, has_columns)),
    ]
    if bias is None:
        return partial(Plan(*operands).run, partial(_gemm_ex, code, ZERO) if code else _gemm), False
    dtype, shape, strides = _as_matrices((bias[0], c[1], broadcast_strides(*bias[1:], c[1])), has_rows, has_columns)
    for repeated, kept, flag in (-2, -1, BIAS_PER_COLUMN), (-1, -2, BIAS_PER_ROW):
        if shape[repeated] == 1 or strides[repeated] == 0:
            vector = VECTOR, (dtype, (*shape[:-2], shape[kept]), (*strides[:-2], strides[kept]))
            return partial(Plan(*operands, vector).run, partial(_gemm_with_bias, code, flag)), False
    return partial(Plan(*operands).run, partial(_gemm_ex, code, ONE)), True


def _extent(x: Array) -> tuple[int, int]:
    reaches = [(length - 1) * stride for length, stride in zip(x.shape, x.strides, strict=True)]
    return x.offset + sum(min(r, 0) for r in reaches), x.offset + sum(max(r, 0) for r in reaches) + x.dtype.itemsize


def _may_overlap(out: Any, inputs: list[Any]) -> bool:
    for x in inputs:
        if x.size and out.size and x.base_data.int_ptr == out.base_data.int_ptr:
            (start, end), (out_start, out_end) = _extent(x), _extent(out)
            if start < out_end and out_start < end:
                return True
    return False


def matmul(
    a: AnyArray,
    b: Input,
    /,
    out: AnyArray | None = None,
    *,
    bias: Input | None = None,
    activation: Activation = None,
    dtype: DTypeLike | None = None,
    queue: Queue = None,
) -> AnyArray:
    """activation(a @ b + bias), with NumPy's rules for shapes and types.

    The bias is broadcast to the product's shape, and does not change its type. `dtype`, or the type of `out`, is what
    the result is stored as. `out` may overlap the operands.
    """
    left, right, target = as_array(a), as_array(b), None
    place = Place(queue, left, right, out, bias)
    stored = None if dtype is None else np.dtype(dtype)
    if out is not None:
        if not isinstance(out, (Array, np.ndarray)):
            raise DtypeError(f"matmul: out is a {type(out).__name__}, and not an array")
        if stored is not None and stored != out.dtype:
            raise DtypeError(f"matmul: dtype is {stored}, and out has {out.dtype}")
        stored, target = out.dtype, as_array(out)
    shape, a_type, b_type, c_type = _product(left.shape, right.shape, left.dtype, right.dtype, stored)
    if out is not None and out.shape != shape:
        raise ArgumentError(f"matmul: out has the shape {out.shape}, and {left.shape} by {right.shape} gives {shape}")

    arrays = [place.read_only(left, a_type), place.read_only(right, b_type)]
    if bias is not None:
        added = as_array(bias)
        if common_type(added.dtype).kind == "c" != c_type.kind:
            raise DtypeError(f"matmul: a bias of {added.dtype} cannot be added to a product in {c_type}")
        arrays.append(place.read_only(added, c_type))
    is_direct = isinstance(target, Array) and stored == c_type and not _may_overlap(target, arrays)
    c: Any = target if is_direct else place.empty(shape, c_type)
    arrays.insert(2, c)
    run, starts_as_bias = _launch(activation, *[(x.dtype, x.shape, x.strides) for x in arrays])
    if starts_as_bias:
        c = arrays[2] = place.copy(arrays[3], c_type, shape)
        run, _ = _launch(activation, *[(x.dtype, x.shape, x.strides) for x in arrays])
    run(place.queue, arrays)

    if out is None:
        return place.result(c if stored is None else place.read_only(c, stored))
    if isinstance(target, np.ndarray):
        place.download(c, target)
    elif target is not c:
        assert target is not None
        place.assign(target, place.read_only(c, target.dtype))
    return out
