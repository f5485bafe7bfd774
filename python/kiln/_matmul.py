"""NumPy's matmul, with scales, a bias and an activation in the same kernel."""

from ctypes import byref, sizeof
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from pyopencl.array import Array

from ._arrays import AnyArray, DType, Input, Place, Queue, as_array, broadcast_strides, common_type, extent, is_floating
from ._launch import MATRIX, MATRIX_OUT, VECTOR, Layout, Plan, Routine, Shape, broadcast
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
    constant,
    library,
)
from ._routine import check_output

Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu"] | None


_FLOAT32, _INT8, _INT32 = np.dtype(np.float32), np.dtype(np.int8), np.dtype(np.int32)


class _Types(NamedTuple):
    """The result's type, and those in which Kiln takes the operands."""

    result: DType
    a: DType
    b: DType
    c: DType
    bias: DType


def _is_summed_in_float32(dtype: DType) -> bool:
    return is_floating(dtype) and dtype.isnative and dtype.itemsize <= 4


def _float32_types(result: DType, a: DType, b: DType, bias: DType | None, has_addend: bool) -> _Types:
    """Nothing is rounded to 16 bits but the result. An addend must have C's type, and a vector may have its own."""
    can_store = result in (a, b) or (a == _INT8 and _is_summed_in_float32(result))
    c = result if can_store and (not has_addend or bias == result) else _FLOAT32
    own = bias if bias is not None and _is_summed_in_float32(bias) else _FLOAT32
    return _Types(result, a, b, c, c if has_addend else own)


def _choose_types(
    a: DType, b: DType, bias: DType | None, has_addend: bool, is_scaled: bool, is_smooth: bool, stored: DType | None
) -> _Types:
    is_int8 = a == b == _INT8
    if is_scaled and not is_int8:
        raise DtypeError(f"matmul: scales need int8 operands, and these are {a} and {b}")
    is_whole = is_int8 and not is_scaled and not is_smooth and (bias is None or bias.kind in "biu")
    if is_whole and (stored is None or stored == _INT32):
        return _Types(_INT32, a, b, _INT32, _INT32)
    if is_int8 and stored is None:
        stored = _FLOAT32

    common = common_type(a, b)
    result = common if stored is None else stored
    if is_int8 and result == _INT32:
        raise DtypeError("matmul: an int32 result takes no scales, floating bias or smooth activation")
    if not is_floating(result) or (common.kind == "c" != result.kind):
        raise DtypeError(f"matmul: a product in {common} cannot be stored as {result}")
    if bias is not None and common_type(bias).kind == "c" != common.kind:
        raise DtypeError(f"matmul: a bias of {bias} cannot be added to a product in {common}")
    if is_int8 and (is_scaled or _is_summed_in_float32(result)):
        return _float32_types(result, a, b, bias, has_addend)
    if not _is_summed_in_float32(common):
        return _Types(result, common, common, common, common)

    if not (_FLOAT32 in (a, b) and _is_summed_in_float32(a) and _is_summed_in_float32(b)):  # which Kiln can mix
        a = b = common
    return _float32_types(result, a, b, bias, has_addend)


@lru_cache(maxsize=1024)
def _shape_and_types(
    a_shape: Shape,
    b_shape: Shape,
    bias_shape: Shape,
    a: DType,
    b: DType,
    bias: DType | None,
    is_scaled: bool,
    activation: Activation,
    stored: DType | None,
) -> tuple[Shape, _Types]:
    if not a_shape or not b_shape:
        raise ArgumentError(f"matmul: the shapes are {a_shape} and {b_shape}, and each needs at least one axis")
    shape = broadcast(a_shape[:-2], b_shape[:-2]) + a_shape[-2:-1] + (b_shape[-1:] if len(b_shape) > 1 else ())
    has_addend = min(len(a_shape), len(b_shape), len(bias_shape)) > 1 and 1 not in bias_shape[-2:]
    return shape, _choose_types(a, b, bias, has_addend, is_scaled, activation not in (None, "relu"), stored)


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


def _gemm_ex(template: GemmOptions, fields: list[str], a: Matrix, b: Matrix, c: Matrix, *rest: object) -> int:
    """The rest starts with a view for each of these fields of the options."""
    options = GemmOptions.from_buffer_copy(template)
    for field, given in zip(fields, rest, strict=False):
        setattr(options, field, given)
    beta = ONE if "addend" in fields else ZERO
    return library.kiln_gemm_ex(ONE, a, b, beta, c, byref(options), *rest[len(fields) :])


def _as_vector(matrix: Layout, axis: int) -> Layout | None:
    """Its elements along one of the last two axes, unless they also vary along the other."""
    dtype, shape, strides = matrix
    if shape[-3 - axis] != 1 and strides[-3 - axis]:
        return None
    return dtype, (*shape[:-2], shape[axis]), (*strides[:-2], strides[axis])


@lru_cache(maxsize=1024)
def _plan(
    activation: Activation, names: tuple[str, ...], a: Layout, b: Layout, c: Layout, *extras: Layout
) -> tuple[Plan, Routine]:
    """The extras have these names. A bias that varies along both the rows and the columns is passed as an addend."""
    options = GemmOptions(sizeof(GemmOptions), 0, constant(ACTIVATIONS, "activation", activation))
    has_rows, has_columns = len(a[1]) > 1, len(b[1]) > 1
    operands = [
        (MATRIX, _as_matrices(a, has_rows, True)),
        (MATRIX, _as_matrices(b, True, has_columns)),
        (MATRIX_OUT, _as_matrices(c, has_rows, has_columns)),
    ]
    fields = []
    for name, (dtype, shape, strides) in zip(names, extras, strict=True):
        matrix = _as_matrices((dtype, c[1], broadcast_strides(shape, strides, c[1])), has_rows, has_columns)
        per_row, per_column = _as_vector(matrix, -2), _as_vector(matrix, -1)
        vector = {"bias": per_column or per_row, "row_scales": per_row, "column_scales": per_column}[name]
        if vector is None and name != "bias":
            wanted = "(..., rows, 1)" if name == "row_scales" else "(..., 1, columns)"
            raise ArgumentError(f"matmul: {name} has the shape {shape}; it must broadcast to {wanted}")
        if vector and name == "bias":
            options.flags = BIAS_PER_COLUMN if per_column else BIAS_PER_ROW
        fields.append(name if vector else "addend")
        operands.append((VECTOR, vector) if vector else (MATRIX, matrix))
    return Plan(*operands), partial(_gemm_ex, options, fields) if fields or activation else _gemm


def _may_overlap(out: Any, inputs: list[Any]) -> bool:
    for x in inputs:
        if x.size and out.size and x.base_data.int_ptr == out.base_data.int_ptr:
            (start, end), (out_start, out_end) = extent(x), extent(out)
            if start < out_end and out_start < end:
                return True
    return False


def matmul(
    a: AnyArray,
    b: Input,
    /,
    out: AnyArray | None = None,
    *,
    row_scales: Input | None = None,
    column_scales: Input | None = None,
    bias: Input | None = None,
    activation: Activation = None,
    dtype: DTypeLike | None = None,
    queue: Queue = None,
) -> AnyArray:
    """activation(a @ b * row_scales * column_scales + bias), with NumPy's rules for shapes and types.

    The bias is broadcast to the product's shape, and does not change its type. `dtype`, or the type of `out`, is what
    the result is stored as. `out` may overlap the operands.

    Two int8 operands are summed exactly, and give int32. With scales, which only they take, or with a floating bias or
    a smooth activation, they give float32.
    """
    left, right, target = as_array(a), as_array(b), None
    added = None if bias is None else as_array(bias)
    place = Place(queue, left, right, out, bias, row_scales, column_scales)
    stored = None if dtype is None else np.dtype(dtype)
    if out is not None:
        if not isinstance(out, Array):
            check_output("matmul", out)
        if stored is not None and stored != out.dtype:
            raise DtypeError(f"matmul: dtype is {stored}, and out has {out.dtype}")
        stored, target = out.dtype, as_array(out)
    bias_shape, bias_type = ((), None) if added is None else (added.shape, added.dtype)
    is_scaled = row_scales is not None or column_scales is not None
    shape, types = _shape_and_types(
        left.shape, right.shape, bias_shape, left.dtype, right.dtype, bias_type, is_scaled, activation, stored
    )
    if out is not None and out.shape != shape:
        raise ArgumentError(f"matmul: out has the shape {out.shape}, and {left.shape} by {right.shape} gives {shape}")

    arrays = [place.read_only(left, types.a), place.read_only(right, types.b)]
    names: tuple[str, ...] = ()
    for name, given in ("bias", added), ("row_scales", row_scales), ("column_scales", column_scales):
        if given is not None:
            array = as_array(given)
            if name != "bias" and common_type(array.dtype).kind == "c":
                raise DtypeError(f"matmul: {name} must be real, and is {array.dtype}")
            names += (name,)
            arrays.append(place.read_only(array, types.bias if name == "bias" else _FLOAT32))
    is_direct = isinstance(target, Array) and stored == types.c and not _may_overlap(target, arrays)
    c: Any = target if is_direct else place.empty(shape, types.c)
    arrays.insert(2, c)
    plan, routine = _plan(activation, names, *[(x.dtype, x.shape, x.strides) for x in arrays])
    plan.run(routine, place.queue, arrays)

    if out is None:
        return place.result(place.read_only(c, types.result))
    if isinstance(target, np.ndarray):
        place.download(c, target)
    elif target is not c:
        assert target is not None
        place.assign(target, place.read_only(c, target.dtype))
    return out
