"""Each BLAS routine by name, against its formula in NumPy. The routines' own tests cover their sizes and types."""

from typing import Any

import numpy as np
import pytest
import scipy.linalg.blas
from conftest import Put, assert_close, assert_equal, got, on_device, sample

import kiln

Z = np.complex128
ALPHA, BETA = 2 - 1j, 3 + 2j


def stored(name: str, a: np.ndarray, put: Put) -> kiln.View:
    """The lower triangle of a matrix, in the storage that a routine's name asks for."""
    n = len(a)
    if name[1] == "p":
        return kiln.lower(kiln.packed(put(np.concatenate([a[j:, j] for j in range(n)]))))
    if name[1] == "b":
        return kiln.lower(kiln.band(put(np.array([np.pad(a.diagonal(-i), (0, i)) for i in range(n)])), n - 1, 0))
    return kiln.lower(put(np.tril(a)))


def mirrored(name: str, a: np.ndarray) -> np.ndarray:
    return a.T.conj() if name[0] == "h" or name == "gerc" else a.T


def symmetric(name: str, n: int) -> np.ndarray:
    a = sample(n, n, dtype=Z)
    return a + mirrored(name, a)


def triangular(n: int) -> np.ndarray:
    return np.tril(sample(n, n, dtype=Z), -1) + 8 * np.eye(n)


def test_elementwise_routines(put: Put) -> None:
    x, y, z = (sample(2, 5, dtype=Z) for _ in range(3))
    assert_equal(kiln.scal(ALPHA, put(x.copy())), ALPHA * x)
    assert_equal(kiln.copy(put(x[0]), put(y.copy())), x[[0, 0]])
    assert_equal(kiln.axpy(ALPHA, kiln.conjugate(put(x[:, ::-1])), put(y.copy())), ALPHA * x[:, ::-1].conj() + y)
    assert_equal(kiln.axpby(ALPHA, put(x), BETA, put(y.copy())), ALPHA * x + BETA * y)
    assert_equal(kiln.had(ALPHA, put(x), put(y), BETA, put(z.copy())), ALPHA * x * y + BETA * z)
    assert_equal([*map(got, kiln.swap(put(x.copy()), put(y.copy())))], [y, x])
    assert_equal(kiln.laswp(put(x.T.copy()), put(np.array([3, 3])), first_row=1, backward=True), x.T[[0, 2, 3, 1, 4]])


def test_updates_are_in_place(put: Put) -> None:
    whole = put(np.ones(6, "f4"))
    part = whole[::-2]
    assert kiln.axpy(2, [1, 2, 3], part) is part
    assert_equal(whole, np.array([1, 7, 1, 5, 1, 3], "f4"))


def test_reductions(put: Put) -> None:
    x, y = sample(3, 7, dtype=Z), sample(7, dtype=Z)
    sizes = abs(x.real) + abs(x.imag)
    assert_equal(kiln.dot(put(x), put(y)), x @ y)
    assert_equal(kiln.dotu(put(y), put(y)), y @ y)
    assert_equal(kiln.dotc(put(x), put(y)), x.conj() @ y)
    assert_equal(kiln.sdsdot(2, put(np.ones(3, "f4")), put(np.ones(3, "f4"))), np.float32(5))
    assert_close(kiln.nrm2(put(x)), np.linalg.norm(x, axis=-1))
    assert_equal(kiln.asum(put(x)), sizes.sum(-1))
    assert_equal(kiln.sum(put(x.T)), x.sum(0))
    assert_equal(kiln.sum(put(x[:, :0])), np.zeros(3, Z))
    assert_equal(kiln.iamax(put(x)), sizes.argmax(-1))
    assert_equal(kiln.iamin(put(x)), sizes.argmin(-1))
    assert_equal(kiln.imax(put(x)), x.real.argmax(-1))
    assert_equal(kiln.imin(put(x)), x.real.argmin(-1))


def test_a_result_on_the_device_is_a_scalar_for_the_next_call() -> None:
    x, y = sample(3, 7), sample(3, 7)
    assert_equal(kiln.axpy(kiln.sum(on_device(x)), x, on_device(y)), x.sum(-1, keepdims=True) * x + y)


def test_a_scalar_for_each_member(put: Put) -> None:
    alphas, x = sample(3), sample(3, 5)
    assert_equal(kiln.scal(put(alphas), put(x.copy())), alphas[:, None] * x)


def test_integer_scalars_are_real_and_keep_their_range(put: Put) -> None:
    assert_equal(kiln.scal(put(np.array([1 << 17])), put(np.full((1, 2), 0.25, "f2"))), np.full((1, 2), 1 << 15, "f2"))
    x, y = sample(2, 3, dtype=Z), sample(2, 3, dtype=Z)
    assert_equal(kiln.rot(put(x.copy()), put(y.copy()), [0, 1], [1, 0])[0], np.array([y[0], x[1]]))


def test_scalars_take_part_in_the_batch_but_not_in_the_type(put: Put) -> None:
    alphas, x = sample(2), sample(3)
    assert_equal(kiln.sdsdot(put(alphas), put(x), put(x)), alphas + x @ x)
    assert_equal(kiln.axpy(put(alphas), [1], put(np.zeros((2, 1), "f2"))), alphas[:, None].astype("f2"))


def test_outputs_may_interleave_but_not_overlap(put: Put) -> None:
    whole = put(np.arange(4, dtype="f4"))
    with pytest.raises(kiln.ArgumentError, match=r"swap: .*overlap"):
        kiln.swap(whole[1:], whole[:-1])
    kiln.swap(whole[::2], whole[1::2])
    kiln.swap(whole, whole[:])
    assert_equal(whole, np.array([1, 0, 3, 2], "f4"))


def test_rotations(put: Put) -> None:
    x, y = sample(5), sample(5)
    assert_equal([*map(got, kiln.rot(put(x.copy()), put(y.copy()), 2, 3))], [2 * x + 3 * y, 2 * y - 3 * x])
    r, _, cosine, sine = kiln.rotg(*(put(np.array(value, "f4")) for value in (3, 4, 0, 0)))
    assert_close([got(r), got(cosine), got(sine)], np.array([5, 0.6, 0.8], "f4"))
    *_, parameters = kiln.rotmg(*(put(np.array(value, "f4")) for value in (1, 2, 3, 4, [0] * 5)))
    expected = scipy.linalg.blas.srotm(x, y, scipy.linalg.blas.srotmg(1, 2, 3, 4))
    assert_close([*map(got, kiln.rotm(put(x.copy()), put(y.copy()), parameters))], np.array(expected))


def test_general_products(put: Put) -> None:
    a, b, c, x, y = (sample(*shape, dtype=Z) for shape in ((4, 3), (4, 5), (3, 5), (4,), (3,)))
    assert_equal(kiln.gemv(ALPHA, kiln.adjoint(put(a)), put(x), BETA, put(y.copy())), ALPHA * a.T.conj() @ x + BETA * y)
    assert_equal(kiln.gemm(ALPHA, put(a.T), put(b), BETA, put(c.copy())), ALPHA * a.T @ b + BETA * c)
    assert_equal(kiln.omatcopy(ALPHA, kiln.transpose(put(a)), put(a.T.copy())), ALPHA * a.T)
    assert_equal(kiln.gemmt(1, put(a), put(a.T), 0, kiln.upper(put(np.zeros((4, 4), Z)))), np.triu(a @ a.T))


@pytest.mark.parametrize("order", "CF")
def test_a_general_band_as_scipy_stores_it(put: Put, order: Any) -> None:
    diagonals, x, y = np.asarray(sample(4, 5, dtype=Z), order=order), sample(5, dtype=Z), sample(6, dtype=Z)
    a = kiln.band(put(diagonals), 2, 1, rows=6)
    assert_equal(kiln.gbmv(1, a, put(x), 0, put(y.copy())), scipy.linalg.blas.zgbmv(6, 5, 2, 1, 1, diagonals, x))
    expected = scipy.linalg.blas.zgbmv(6, 5, 2, 1, 1, diagonals, y, trans=2)
    assert_equal(kiln.gbmv(1, kiln.adjoint(a), put(y), 0, put(x)), expected)


@pytest.mark.parametrize("name", ["symv", "sbmv", "spmv", "hemv", "hbmv", "hpmv"])
def test_symmetric_products(put: Put, name: str) -> None:
    a, x, y = symmetric(name, 4), sample(4, dtype=Z), sample(4, dtype=Z)
    assert_equal(
        getattr(kiln, name)(ALPHA, stored(name, a, put), put(x), BETA, put(y.copy())), ALPHA * a @ x + BETA * y
    )


@pytest.mark.parametrize("name", ["trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv"])
def test_triangles(put: Put, name: str) -> None:
    a, x = triangular(4), sample(4, dtype=Z)
    expected = a.T @ x if name.endswith("mv") else np.linalg.solve(a.T, x)
    assert_close(getattr(kiln, name)(kiln.transpose(stored(name, a, put)), put(x)), expected)


def test_a_triangle_named_after_a_transposition(put: Put) -> None:
    a, x = sample(4, 4, dtype=Z), sample(4, dtype=Z)
    expected = np.triu(a.T, 1) @ x + x
    assert_equal(kiln.trmv(kiln.unit_diagonal(kiln.upper(kiln.transpose(put(a)))), put(x)), expected)


@pytest.mark.parametrize("name", ["ger", "geru", "gerc"])
def test_general_updates(put: Put, name: str) -> None:
    a, x, y = sample(4, 3, dtype=Z), sample(4, dtype=Z), sample(3, dtype=Z)
    assert_equal(getattr(kiln, name)(ALPHA, put(x), put(y), put(a.copy())), a + ALPHA * np.outer(x, mirrored(name, y)))


@pytest.mark.parametrize("name", ["syr", "spr", "her", "hpr", "syr2", "spr2", "her2", "hpr2"])
def test_symmetric_updates(put: Put, name: str) -> None:
    a, vectors = symmetric(name, 4), [sample(4, dtype=Z) for _ in range(1 + name.endswith("2"))]
    term = 2 * np.outer(vectors[0], mirrored(name, vectors[-1]))
    expected = a + term + (len(vectors) - 1) * mirrored(name, term)
    assert_equal(
        getattr(kiln, name)(2, *map(put, vectors), stored(name, a, put)), stored(name, expected, np.asarray).array
    )


@pytest.mark.parametrize("name", ["syrk", "herk", "syr2k", "her2k"])
def test_rank_k_updates(put: Put, name: str) -> None:
    c, factors = symmetric(name, 4), [sample(4, 3, dtype=Z) for _ in range(1 + ("2" in name))]
    term = 2 * factors[0] @ mirrored(name, factors[-1])
    expected = 3 * c + term + (len(factors) - 1) * mirrored(name, term)
    assert_equal(getattr(kiln, name)(2, *map(put, factors), 3, stored(name, c, put)), np.tril(expected))


def test_routines_with_a_side(put: Put) -> None:
    s, h, t, b = symmetric("symm", 4), symmetric("hemm", 4), triangular(4), sample(4, 4, dtype=Z)
    assert_equal(kiln.symm(2, kiln.lower(put(s)), put(b), 3, put(t.copy())), 2 * s @ b + 3 * t)
    assert_equal(kiln.hemm(2, kiln.upper(put(h)), put(b), 3, put(t.copy()), side="right"), 2 * b @ h + 3 * t)
    assert_equal(kiln.trmm(2, kiln.lower(put(t)), put(b.copy()), side="right"), 2 * b @ t)
    assert_close(kiln.trsm(2, kiln.lower(put(t)), put(b.copy())), 2 * np.linalg.solve(t, b))


def test_refusals() -> None:
    a, x = sample(3, 3), sample(3)
    cases = [
        (ValueError, "axpy: .*3.*4", lambda: kiln.axpy(1, x, sample(4))),
        (TypeError, "axpy: .*F64", lambda: kiln.axpy(1, x.astype("f8"), x)),
        (TypeError, "scal: .*I64", lambda: kiln.scal(2, np.arange(3))),
        (TypeError, "Kiln takes integers", lambda: kiln.axpy(1, np.full(3, 1j, np.clongdouble), x)),
        (TypeError, "Kiln takes integers", lambda: kiln.axpy(1, ["1", "2", "3"], x)),
        (TypeError, "not this NoneType", lambda: kiln.scal(None, x)),
        (TypeError, "list cannot be updated", lambda: kiln.scal(2, [1.0])),
        (ValueError, "read-only", lambda: kiln.scal(2, np.broadcast_to(x, (2, 3)))),
        (ValueError, r"batch shape \(\), and the inputs need \(3,\)", lambda: kiln.axpy(1, a, x)),
        (ValueError, r"shape \(3,\) is given for a matrix", lambda: kiln.gemv(1, x, x, 0, x)),
        (ValueError, r"shape \(3,\) is given for a matrix", lambda: kiln.gemv(1, kiln.transpose(x), x, 0, x)),
        (ValueError, "trsv: .*triangle", lambda: kiln.trsv(a, x)),
        (ValueError, "side is 'up'", lambda: kiln.trsm(1, kiln.lower(a), a, side="up")),
        (ValueError, "packed triangle has", lambda: kiln.tpmv(kiln.lower(kiln.packed(sample(5))), x)),
        (ValueError, "4 diagonals", lambda: kiln.gbmv(1, kiln.band(a, 2, 1), x, 0, x)),
    ]
    for kind, message, call in cases:
        with pytest.raises(kind, match=message):
            call()
