"""kiln.matmul against NumPy's."""

import math
from typing import Any

import ml_dtypes
import numpy as np
import pytest
from conftest import Put, assert_close, assert_equal, got, on_device, sample
from pyopencl.array import Array, to_device
from pyopencl.tools import ImmediateAllocator, MemoryPool

import kiln

SHAPES = [
    ((5, 3), (3, 4)),
    ((3,), (3, 4)),
    ((5, 3), (3,)),
    ((3,), (3,)),
    ((1, 1), (1, 1)),
    ((2, 5, 3), (3, 4)),
    ((3,), (2, 3, 4)),
    ((2, 6, 5, 3), (3,)),
    ((2, 1, 5, 3), (6, 3, 4)),
    ((2, 3, 2, 2, 5, 3), (2, 3, 2, 2, 3, 4)),
    ((2, 1, 4, 1, 5, 3), (3, 1, 2, 3, 4)),  # more batch axes than Kiln has
    ((0, 3), (3, 4)),
    ((5, 0), (0, 4)),
    ((0,), (0,)),
    ((0, 5, 3), (3, 4)),
    ((2, 0, 5, 3), (2, 1, 3, 4)),
]


@pytest.mark.parametrize(("a_shape", "b_shape"), SHAPES)
def test_shapes_follow_numpy(put: Put, a_shape: tuple[int, ...], b_shape: tuple[int, ...]) -> None:
    a, b = sample(*a_shape), sample(*b_shape)
    assert_equal(kiln.matmul(put(a), put(b)), a @ b)


@pytest.mark.parametrize("seed", range(20))
def test_any_strides(put: Put, seed: int) -> None:
    random = np.random.default_rng(seed)

    def strided(shape: np.ndarray) -> np.ndarray:
        order, steps = random.permutation(len(shape)), random.choice([-2, -1, 1, 1, 2], len(shape))
        whole = sample(*(shape * abs(steps))[order]).transpose(np.argsort(order))
        return whole[tuple(slice(None, None, step) for step in steps)]

    *batch, m, n, k = random.integers(1, 6, 3 + seed % 4)
    a, b, out = (strided(np.array([*batch, *last])) for last in ((m, k), (k, n), (m, n)))
    assert_equal(kiln.matmul(put(a), put(b), put(out)), a @ b)


def test_repeated_elements(put: Put) -> None:
    a, b = np.broadcast_to(sample(3), (2, 5, 3)), np.broadcast_to(sample(3, 1), (3, 4))
    assert_equal(kiln.matmul(put(a), put(b)), a @ b)


@pytest.mark.parametrize(
    ("a_type", "b_type", "result_type"),
    [
        ("f2", "f2", "f2"),
        ("f2", "f4", "f4"),
        ("f4", "f2", "f4"),
        ("f4", "f8", "f8"),
        ("f8", "c8", "c16"),
        ("i1", "f4", "f4"),
        ("i8", "i4", "f8"),
        (ml_dtypes.bfloat16, ml_dtypes.bfloat16, ml_dtypes.bfloat16),
        (ml_dtypes.bfloat16, "f2", "f4"),
    ],
)
def test_types_follow_numpy(put: Put, a_type: Any, b_type: Any, result_type: Any) -> None:
    a, b = sample(5, 3, dtype=a_type), sample(3, 4, dtype=b_type)
    expected = (a.astype(result_type) @ b.astype(result_type)).astype(result_type)
    assert_equal(kiln.matmul(put(a), put(b)), expected)


@pytest.mark.parametrize("dtype", ["i2", "i8", "?"])
def test_transposed_integers(put: Put, dtype: str) -> None:
    a, b = sample(2, 5, 3, dtype=dtype)[1].T, sample(5, 4, dtype="f8")
    assert_equal(kiln.matmul(put(a), put(b)), a @ b)


def test_mixed_operands_are_not_copied() -> None:
    queue, a, b = kiln.default_queue(), sample(5, 3), sample(3, 4, dtype="f2")
    pool = MemoryPool(ImmediateAllocator(queue))
    x, y, out = (to_device(queue, host, pool) for host in (a, b, sample(5, 4, dtype="f2")))
    assert_equal(kiln.matmul(x, y, out), (a @ b).astype("f2"))
    assert (pool.active_blocks, pool.held_blocks) == (3, 0)


def test_what_only_the_host_has() -> None:
    assert_equal(kiln.matmul([[1, 2]], [True, True]), np.array([3.0]))
    a = sample(3, 3)
    unaligned = np.zeros((3, 3), [("tag", "u1"), ("value", "f4")])["value"]
    unaligned[:] = a
    assert_equal(kiln.matmul(a.astype(">f4"), unaligned), a @ a)
    assert type(kiln.matmul(a[0], a[1])) is np.float32
    assert_equal(kiln.matmul(a, a, out=np.ma.array(0 * a, mask=False)), a @ a)


def test_a_device_operand_keeps_the_result_there() -> None:
    a, b = sample(5, 3), sample(3, 4)
    result = kiln.matmul(a, kiln.to_device(b))
    assert isinstance(result, Array)
    assert_equal(result.get(), a @ b)
    out = np.empty((5, 4), "f4", order="F")
    assert kiln.matmul(on_device(a), b, out) is out
    assert_equal(out, a @ b)


def test_16_bit_products_can_keep_their_float32_sums(put: Put) -> None:
    ones = np.ones((2, 2049), "f2")
    assert_equal(kiln.matmul(put(ones), put(ones.T), dtype="f4"), np.full((2, 2), 2049, "f4"))


@pytest.mark.parametrize("stored", ["f2", "f8", "c16"])
def test_out_of_another_type(put: Put, stored: str) -> None:
    a, b = sample(5, 3), sample(3, 4)
    assert_equal(kiln.matmul(put(a), put(b), put(sample(5, 4, dtype=stored))), (a @ b).astype(stored))


def test_out_may_be_an_operand(put: Put) -> None:
    a = sample(40, 40)
    expected, there = a @ a.T, put(a)
    assert kiln.matmul(there, there.T, out=there) is there
    assert_equal(there, expected)


def test_only_out_is_written(put: Put) -> None:
    whole = sample(9, 6)
    expected, there = whole.copy(), put(whole)
    expected[6:, ::2] = whole[:3] @ whole[3:6].T
    kiln.matmul(there[:3], there[3:6].T, there[6:, ::2])
    assert_equal(there, expected)


@pytest.mark.parametrize("shape", [(), (4,), (5, 1), (5, 4), (2, 1, 4), (2, 5, 4)])
def test_a_bias_is_broadcast(put: Put, shape: tuple[int, ...]) -> None:
    a, b, bias = sample(2, 5, 3), sample(3, 4), sample(*shape)
    assert_equal(kiln.matmul(put(a), put(b), bias=put(bias), activation="relu"), np.maximum(a @ b + bias, 0))


@pytest.mark.parametrize(("rows", "columns", "shape"), [(0, 4, (0, 4)), (0, 4, (0, 1)), (5, 0, (5, 0)), (5, 0, (5, 1))])
def test_an_empty_product_takes_a_bias(put: Put, rows: int, columns: int, shape: tuple[int, ...]) -> None:
    a, b, bias = sample(rows, 3), sample(3, columns), sample(*shape)
    assert_equal(kiln.matmul(put(a), put(b), bias=put(bias)), a @ b + bias)


def test_a_bias_with_a_vector_operand(put: Put) -> None:
    a, x, bias = sample(4, 4), sample(4), sample(4)
    assert_equal(kiln.matmul(put(a), put(x), bias=put(bias)), a @ x + bias)
    assert_equal(kiln.matmul(put(x), put(a), bias=put(bias)), x @ a + bias)
    assert_equal(kiln.matmul(put(x), put(a), bias=2), x @ a + 2)


@pytest.mark.parametrize("shape", [(2,), (2, 2)])
def test_a_bias_is_not_rounded_to_16_bits(put: Put, shape: tuple[int, ...]) -> None:
    a, bias = np.full((2, 2), 32, "f2"), np.full(shape, -2049, "f4")
    assert_equal(kiln.matmul(put(a), put(a), bias=put(bias)), np.full((2, 2), -1, "f2"))


def test_out_may_be_the_bias(put: Put) -> None:
    a, b, c = sample(5, 3), sample(3, 4), sample(5, 4)
    expected, there = a @ b + c, put(c)
    assert_equal(kiln.matmul(put(a), put(b), there, bias=there), expected)


def int8s(*shape: int) -> np.ndarray:
    return np.random.default_rng(shape).integers(-128, 128, shape, "i1")


def test_int8_gives_exact_int32(put: Put) -> None:
    a, b = np.full((2, 5, 1101), -127, "i1"), int8s(4, 1101).T
    b[:, 0] = 127  # an odd sum that float32 cannot hold
    assert_equal(kiln.matmul(put(a), put(b)), a.astype("i4") @ b)


def test_gemm_and_gemv_sum_int8_into_int32(put: Put) -> None:
    a, b, c = int8s(5, 3), int8s(3, 4), int8s(5, 4).astype("i4")
    expected = 2 * (a.astype("i4") @ b) - c
    assert_equal(kiln.gemv(2, put(a), put(b[:, 0]), -1, put(c[:, 0].copy())), expected[:, 0])
    assert_equal(kiln.gemm(2, put(a), put(b), -1, put(c)), expected)


def test_an_int32_out_may_be_the_bias(put: Put) -> None:
    a, b, whole = int8s(5, 3), int8s(3, 4), int8s(5, 8).astype("i4")
    expected, there = whole.copy(), put(whole)
    expected[:, ::2] = np.maximum(a.astype("i4") @ b + whole[:, ::2], 0)
    kiln.matmul(put(a), put(b), there[:, ::2], bias=there[:, ::2], activation="relu")
    assert_equal(there, expected)


@pytest.mark.parametrize(("rows", "columns", "stored"), [((2, 5, 1), (4,), None), ((), (2, 1, 4), "f8")])
def test_int8_takes_scales(put: Put, rows: tuple[int, ...], columns: tuple[int, ...], stored: str | None) -> None:
    a, b, of_rows, of_columns = int8s(2, 5, 3), int8s(3, 4), sample(*rows), sample(*columns, dtype="f8")
    result = kiln.matmul(put(a), put(b), row_scales=put(of_rows), column_scales=put(of_columns), bias=0.5, dtype=stored)
    assert_equal(result, (a.astype("i4") @ b * of_rows * of_columns + 0.5).astype(stored or "f4"))


@pytest.mark.parametrize(
    ("depth", "options", "message"),
    [
        (131072, {}, "at most 131071"),
        (3, {"row_scales": np.ones(4)}, r"row_scales has the shape \(4,\); it must broadcast to \(..., rows, 1\)"),
        (3, {"column_scales": 2, "dtype": "i4"}, "an int32 result takes no scales"),
        (3, {"column_scales": 1j}, "column_scales must be real"),
        (3, {"dtype": "i1"}, "cannot be stored as int8"),
    ],
)
def test_int8_refusals(depth: int, options: dict[str, Any], message: str) -> None:
    with pytest.raises(kiln.Error, match=message):
        kiln.matmul(int8s(4, depth), int8s(depth, 4), **options)


ACTIVATIONS = {
    "gelu": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
    "gelu_tanh": lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "silu": lambda x: x / (1 + math.exp(-x)),
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations(activation: Any) -> None:
    a, b = sample(5, 3) / 8, sample(3, 4)
    expected = np.vectorize(ACTIVATIONS[activation], "f")((a @ b).astype("f8"))
    assert_close(kiln.matmul(a, b, activation=activation), expected)


@pytest.mark.parametrize(
    ("shapes", "options", "kind", "message"),
    [
        ([(5, 3), (4, 2)], {}, ValueError, "gemm: B is 4 by 2"),
        ([(2, 5, 3), (3, 3, 4)], {}, ValueError, r"\(2,\), \(3,\) do not broadcast"),
        ([(), (3, 4)], {}, ValueError, "at least one axis"),
        ([(5, 3), (3, 4), (4, 5)], {}, ValueError, r"out has the shape \(4, 5\)"),
        ([(5, 3), (3, 4)], {"bias": np.ones(5)}, ValueError, r"\(5,\) does not broadcast to \(5, 4\)"),
        ([(5, 3), (3, 4)], {"bias": 1j}, TypeError, "bias of complex128"),
        ([(5, 3), (3, 4)], {"row_scales": 2}, TypeError, "scales need int8 operands"),
        ([(5, 3), (3, 4)], {"activation": "tanh"}, ValueError, "it takes None, 'relu'"),
        ([(5, 3), (3, 4)], {"dtype": int}, TypeError, "cannot be stored as int64"),
        ([(5, 3), (3, 4)], {"dtype": "U1"}, TypeError, "U1"),
        ([(1, 3), (3, 1)], {"out": [[0]]}, TypeError, "a list cannot be updated in place"),
    ],
)
def test_refusals(put: Put, shapes: list[tuple[int, ...]], options: dict[str, Any], kind: type, message: str) -> None:
    with pytest.raises(kind, match=message) as caught:
        kiln.matmul(*(put(sample(*shape)) for shape in shapes), **options)
    assert isinstance(caught.value, kiln.Error)


@pytest.mark.parametrize("dtype", [object, np.longdouble, "U1"])
def test_types_that_kiln_lacks(dtype: Any) -> None:
    with pytest.raises(TypeError, match="Kiln takes integers and float16"):
        kiln.matmul(np.ones((2, 2), dtype), np.ones((2, 2)))


def test_objects_that_are_no_arrays_are_named() -> None:
    a = sample(3, 3)
    with pytest.raises(kiln.DtypeError, match="not this View"):
        kiln.matmul(a, kiln.lower(a))
    with pytest.raises(kiln.ArgumentError, match="read-only"):
        kiln.matmul(a, a, out=np.broadcast_to(a, a.shape))


def test_a_refused_call_leaves_out_alone(put: Put) -> None:
    out = put(np.full((5, 4), 7, "f4"))
    with pytest.raises(ValueError, match="gemm"):
        kiln.matmul(put(sample(5, 3)), put(sample(2, 4)), out, bias=sample(5, 4))
    assert (got(out) == 7).all()
