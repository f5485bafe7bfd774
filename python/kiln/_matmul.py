"""NumPy's matmul, with a bias and an activation in the same kernel."""

from ctypes import byref, sizeof
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arrays import AnyArray, DType, Input, Place, Queue, as_array, broadcast_to, common_type, is_floating, view
from ._launch import MATRIX, MATRIX_OUT, VECTOR, Shape, broadcast, enqueue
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
    Scalar,
    Vector,
    constant,
    library,
)

Activation: TypeAlias = Literal["relu", "gelu"] | None


@lru_cache(maxsize=1024)
def _result_shape(a: Shape, b: Shape) -> Shape:
    if not a or not b:
        raise ArgumentError(f"matmul: the shapes are {a} and {b}, and each needs at least one axis")
    return broadcast(a[:-2], b[:-2]) + a[-2:-1] + (b[-1:] if len(b) > 1 else ())


@lru_cache(maxsize=1024)
def _types(a: DType, b: DType, result: DType | None) -> tuple[DType, DType, DType]:
    """The types in which Kiln takes A, B and C, for a result in the given type or else the operands' own."""
    common = common_type(a, b)
    if result is None:
        return common, common, common
    if not is_floating(result) or (common.kind == "c" != result.kind):
        raise DtypeError(f"matmul: a product in {common} cannot be stored as {result}")
    # 16-bit operands are summed in float32, and such a sum need not be rounded to 16 bits on its way out.
    return common, common, np.dtype(np.float32) if common.itemsize == 2 and result != common else common


def _as_matrices(x: Array, has_rows: bool, has_columns: bool) -> Array:
    """Puts back the axes that a one-dimensional operand lacks, and that its product lacks too."""
    if not has_columns:
        x = view(x, (*x.shape, 1), (*x.strides, x.dtype.itemsize))
    if not has_rows:
        x = view(x, (*x.shape[:-1], 1, x.shape[-1]), (*x.strides[:-1], x.dtype.itemsize, x.strides[-1]))
    return x


def _extent(x: Array) -> tuple[int, int]:
    reaches = [(length - 1) * stride for length, stride in zip(x.shape, x.strides, strict=True)]
    return x.offset + sum(min(r, 0) for r in reaches), x.offset + sum(max(r, 0) for r in reaches) + x.dtype.itemsize


def _may_overlap(x: Any, y: Any) -> bool:
    if not isinstance(y, Array) or not x.size or not y.size or x.base_data.int_ptr != y.base_data.int_ptr:  # type: ignore[union-attr]
        return False
    (x_start, x_end), (y_start, y_end) = _extent(x), _extent(y)
    return x_start < y_end and y_start < x_end


def _gemm_ex(
    a: Matrix, b: Matrix, beta: Scalar, c: Matrix, options: GemmOptions, bias: Vector | None, *end: object
) -> int:
    if bias is not None:
        options.bias = bias
    return library.kiln_gemm_ex(ONE, a, b, beta, c, byref(options), *end)


def _fused(place: Place, a: Array, b: Array, c: Array, bias: Array | None, activation: Activation) -> None:
    """C = activation(A B + bias), for a bias of C's shape."""
    options = GemmOptions(sizeof(GemmOptions), 0, constant(ACTIVATIONS, "activation", activation))
    beta, vector = ZERO, None
    if bias is not None and bias.strides[-2] == 0:
        options.flags = BIAS_PER_COLUMN
        vector = view(bias, bias.shape[:-2] + bias.shape[-1:], bias.strides[:-2] + bias.strides[-1:]), VECTOR
    elif bias is not None and bias.strides[-1] == 0:
        options.flags = BIAS_PER_ROW
        vector = view(bias, bias.shape[:-1], bias.strides[:-1]), VECTOR
    elif bias is not None:
        beta = ONE
        place.assign(c, bias)
    enqueue(_gemm_ex, place.queue, (a, MATRIX), (b, MATRIX), beta, (c, MATRIX_OUT), options, vector)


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
    left, right = as_array(a), as_array(b)
    place = Place(queue, left, right, out, bias)
    shape = _result_shape(left.shape, right.shape)
    stored = None if dtype is None else np.dtype(dtype)
    target = None
    if out is not None:
        if not isinstance(out, (Array, np.ndarray)):
            raise DtypeError(f"matmul: out is a {type(out).__name__}, and not an array")
        if out.shape != shape:
            raise ArgumentError(
                f"matmul: out has the shape {out.shape}, and {left.shape} by {right.shape} gives {shape}"
            )
        if stored is not None and stored != out.dtype:
            raise DtypeError(f"matmul: dtype is {stored}, and out has {out.dtype}")
        stored, target = out.dtype, as_array(out)

    a_type, b_type, c_type = _types(left.dtype, right.dtype, stored)
    left, right = place.read_only(left, a_type), place.read_only(right, b_type)
    addend = None
    if bias is not None:
        given = as_array(bias)
        if common_type(given.dtype).kind == "c" != c_type.kind:
            raise DtypeError(f"matmul: a bias of {given.dtype} cannot be added to a product in {c_type}")
        addend = broadcast_to(place.read_only(given, c_type), shape)

    is_direct = isinstance(target, Array) and stored == c_type
    if is_direct and (
        _may_overlap(target, left)
        or _may_overlap(target, right)
        or _may_overlap(target, addend)
        or (addend is not None and 0 not in addend.strides[-2:])
    ):
        is_direct = False
    product: Any = target if is_direct else place.empty(shape, c_type)
    c = product
    axes = len(left.shape) > 1, len(right.shape) > 1
    if axes != (True, True):
        left, right, c = _as_matrices(left, axes[0], True), _as_matrices(right, True, axes[1]), _as_matrices(c, *axes)
        addend = None if addend is None else _as_matrices(addend, *axes)
    if addend is None and activation is None:
        enqueue(library.kiln_gemm, place.queue, ONE, (left, MATRIX), (right, MATRIX), ZERO, (c, MATRIX_OUT))
    else:
        _fused(place, left, right, c, addend, activation)

    if out is None:
        return place.result(product if stored is None else place.read_only(product, stored))
    if isinstance(target, np.ndarray):
        place.download(product, target)
    elif not is_direct:
        assert target is not None
        place.assign(target, place.read_only(product, target.dtype))
    return out
