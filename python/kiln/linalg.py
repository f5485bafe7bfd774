"""Solvers and factorisations, as in numpy.linalg and scipy.linalg. None changes its inputs.

Each takes stacks of matrices. To raise LinAlgError a function must wait for the device. With check=False it neither
waits nor raises, and the result for a bad matrix is undefined.
"""

import warnings
from math import sqrt
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

from ._arrays import (
    AnyArray,
    DType,
    Input,
    Place,
    Queue,
    as_array,
    as_column,
    block,
    common_type,
    real_type,
    transposed,
    view,
)
from ._launch import ELEMENT_OUT, MATRIX, MATRIX_OUT, VECTOR, VECTOR_OUT, Form, Operand, Shape, broadcast, enqueue
from ._native import (
    CONJUGATE,
    LOWER,
    ONE,
    OPERATIONS,
    SIDES,
    UNIT_DIAGONAL,
    UPPER,
    ZERO,
    ArgumentError,
    DtypeError,
    LinAlgError,
    constant,
    library,
)

__all__ = ["LstsqResult", "QRResult", "cho_solve", "cholesky", "inv", "lstsq", "lu_factor", "lu_solve", "qr", "solve",
           "solve_triangular"]  # fmt: skip

_Operation = Literal["N", "T", "C", 0, 1, 2]
_INT32 = np.dtype(np.int32)


class QRResult(NamedTuple):
    Q: Any
    R: Any


class LstsqResult(NamedTuple):
    x: Any
    residuals: Any
    rank: int
    singular_values: None = None


class _Problem(Place):
    """A stack of m-by-n matrices A, perhaps with right-hand sides B, and the steps that the functions share."""

    def __init__(
        self, name: str, queue: Queue, a: Input, b: Input | None = None, *others: Input, square: bool = True
    ) -> None:
        super().__init__(queue, a, b, *others)
        self.name = name
        self.a: Any = as_array(a)
        self.b: Any = None if b is None else as_array(b)
        shape = self.a.shape
        if len(shape) < 2 or (square and shape[-2] != shape[-1]):
            raise LinAlgError(f"{name}: a has the shape {shape}, and must end in a {'square ' * square}matrix")
        self.batch: Shape = shape[:-2]
        self.m: int = shape[-2]
        self.n: int = shape[-1]
        # As in NumPy, integers count as float64. Kiln factors nothing in 16 bits.
        types = [common_type(x.dtype) for x in (self.a, self.b) if x is not None]
        self.dtype: DType = common_type(np.dtype(np.float32), *types)

    def run(self, routine: str, *arguments: object) -> None:
        enqueue(getattr(library, f"kiln_{routine}"), self.queue, *arguments)

    def copy_of_a(self) -> Array:
        """A, stored by columns. LU and QR work down the columns, and are fastest so."""
        return transposed(
            self.copy(transposed(self.read_only(self.a, self.dtype)), self.dtype, (*self.batch, self.n, self.m))
        )

    def result(self, a: Array) -> Any:
        """Results are C-contiguous, which PyOpenCL's own operations assume."""
        return super().result(a if a.flags.c_contiguous else self.copy(a, a.dtype))

    def copy_of_b(self) -> Array:
        """B as a stack of matrices, with the batch shape of the solution."""
        b = self.b
        if b.ndim == 1:
            b = as_column(b) if isinstance(b, Array) else b[:, None]
        if b.shape[-2:-1] != (self.m,):
            raise ArgumentError(f"{self.name}: the shapes are {self.a.shape} and {self.b.shape}; b needs {self.m} rows")
        return self.copy(b, self.dtype, broadcast(self.batch, b.shape[:-2]) + b.shape[-2:])

    def solution(self, x: Array) -> Any:
        """X as the caller expects it, which is as vectors if B was one."""
        return self.result(view(x, x.shape[:-1], x.strides[:-1]) if self.b.ndim == 1 else x)

    def per_column(self, dtype: DType) -> Array:
        """Room for the pivots or for the reflectors' factors."""
        return self.empty((*self.batch, min(self.m, self.n)), dtype)

    def info(self) -> Array:
        return self.empty(self.batch, _INT32)

    def diagonal(self, a: Array) -> NDArray[Any]:
        shape, strides = (*a.shape[:-2], min(a.shape[-2:])), (*a.strides[:-2], a.strides[-2] + a.strides[-1])
        return self.download(view(a, shape, strides))

    def complaint(self, is_bad: NDArray[Any], fault: str) -> str | None:
        """A sentence about the first matrix that is bad, if there is one."""
        if not is_bad.any():
            return None
        which = f"matrix {', '.join(map(str, np.argwhere(is_bad)[0]))} of the batch" if is_bad.ndim else "the matrix"
        return f"{self.name}: {which} is {fault}"

    def refuse(self, is_bad: NDArray[Any], fault: str = "singular") -> None:
        if complaint := self.complaint(is_bad, fault):
            raise LinAlgError(complaint)

    def refuse_singular_triangle(self, a: Array) -> None:
        self.refuse((self.diagonal(a) == 0).any(axis=-1))

    def clear_below_diagonal(self, a: Array) -> None:
        """For matrices with no more rows than columns. A product of depth 0 is zero, and GEMMT writes one triangle."""
        if (order := a.shape[-2] - 1) > 0:
            nothing = self.empty((order, 0), a.dtype)
            below = _triangle(block(a, order, order, row=1), True, is_output=True)
            self.run("gemmt", ZERO, (nothing, MATRIX), (transposed(nothing), MATRIX), ZERO, below)

    def column_norms(self, a: Array) -> Array:
        norms = self.empty(a.shape[:-2] + a.shape[-1:], real_type(a.dtype))
        self.run("nrm2", (transposed(a), VECTOR), (norms, ELEMENT_OUT))
        return norms

    def lu(self) -> tuple[Array, Array, Array]:
        """The factors, the pivots and the info of A."""
        factors, pivots, info = self.copy_of_a(), self.per_column(_INT32), self.info()
        self.run("getrf", (factors, MATRIX_OUT), (pivots, VECTOR_OUT), (info, ELEMENT_OUT))
        return factors, pivots, info


def _triangle(a: Array, is_lower: bool, flags: int = 0, *, is_output: bool = False) -> Operand:
    return a, Form(2, is_output, flags | (LOWER if is_lower else UPPER))


def solve(a: AnyArray, b: Input, *, check: bool = True, queue: Queue = None) -> AnyArray:
    """The solution x of a @ x = b. As in NumPy, b is a vector if it has one axis, and else a stack of matrices."""
    p = _Problem("solve", queue, a, b)
    x = p.copy_of_b()
    factors, pivots, info = p.lu()
    p.run("getrs", OPERATIONS["N"], (factors, MATRIX), (pivots, VECTOR), (x, MATRIX_OUT))
    if check:
        p.refuse(p.download(info) != 0)
    return p.solution(x)


def inv(a: AnyArray, *, check: bool = True, queue: Queue = None) -> AnyArray:
    """The inverse."""
    p = _Problem("inv", queue, a)
    inverse, pivots, info = p.lu()
    p.run("getri", (inverse, MATRIX_OUT), (pivots, VECTOR), (info, ELEMENT_OUT))
    if check:
        p.refuse(p.download(info) != 0)
    return p.result(inverse)


def lu_factor(a: AnyArray, *, check: bool = True, queue: Queue = None) -> tuple[AnyArray, AnyArray]:
    """L and U in one matrix, and the pivots, as in SciPy. A singular matrix has factors too, so it gives a warning."""
    p = _Problem("lu_factor", queue, a, square=False)
    factors, pivots, info = p.lu()
    if check and (complaint := p.complaint(p.download(info) != 0, "singular")):
        warnings.warn(complaint, RuntimeWarning, stacklevel=2)
    return p.result(factors), p.result(pivots)


def lu_solve(
    lu_and_pivots: tuple[AnyArray, Input], b: Input, trans: _Operation = "N", *, check: bool = True, queue: Queue = None
) -> AnyArray:
    """solve() from what lu_factor() gave. With trans "T" or "C", a is transposed, or conjugated too."""
    lu, pivots = lu_and_pivots[0], as_array(lu_and_pivots[1])
    p = _Problem("lu_solve", queue, lu, b, pivots)
    if pivots.dtype.kind not in "iu":
        raise DtypeError(f"lu_solve: the pivots are {pivots.dtype}, and must be integers")
    if isinstance(pivots, np.ndarray) and ((pivots < 0) | (pivots >= p.n)).any():
        raise ArgumentError(f"lu_solve: a pivot is outside 0 to {p.n - 1}; LAPACK's own count from 1")
    factors, x = p.read_only(p.a, p.dtype), p.copy_of_b()
    indices = pivots if isinstance(pivots, Array) else p.read_only(pivots, _INT32)
    p.run("getrs", constant(OPERATIONS, "trans", trans), (factors, MATRIX), (indices, VECTOR), (x, MATRIX_OUT))
    if check:
        p.refuse_singular_triangle(factors)
    return p.solution(x)


def cholesky(a: AnyArray, *, upper: bool = False, check: bool = True, queue: Queue = None) -> AnyArray:
    """L of a = L L^H, from a's lower triangle; or U of a = U^H U, from its upper one."""
    p = _Problem("cholesky", queue, a)
    factor, info = p.copy(p.a, p.dtype), p.info()
    p.run("potrf", _triangle(factor, not upper, is_output=True), (info, ELEMENT_OUT))
    p.clear_below_diagonal(factor if upper else transposed(factor))
    if check:
        p.refuse(p.download(info) != 0, "not positive definite")
    return p.result(factor)


def cho_solve(factor_and_lower: tuple[AnyArray, bool], b: Input, *, queue: Queue = None) -> AnyArray:
    """solve() from a Cholesky factor and whether it is the lower one, as in SciPy."""
    factor, is_lower = factor_and_lower
    p = _Problem("cho_solve", queue, factor, b)
    x = p.copy_of_b()
    p.run("potrs", _triangle(p.read_only(p.a, p.dtype), is_lower), (x, MATRIX_OUT))
    return p.solution(x)


def solve_triangular(
    a: AnyArray,
    b: Input,
    trans: _Operation = "N",
    lower: bool = False,
    unit_diagonal: bool = False,
    *,
    check: bool = True,
    queue: Queue = None,
) -> AnyArray:
    """solve() for a's upper or lower triangle, as in SciPy. trans is as in lu_solve()."""
    p = _Problem("solve_triangular", queue, a, b)
    operation = constant(OPERATIONS, "trans", trans)
    triangle, x = p.read_only(p.a, p.dtype), p.copy_of_b()
    if operation != OPERATIONS["N"]:
        triangle, lower = transposed(triangle), not lower
    flags = (CONJUGATE if operation == OPERATIONS["C"] else 0) | (UNIT_DIAGONAL if unit_diagonal else 0)
    p.run("trsm", SIDES["left"], ONE, _triangle(triangle, lower, flags), (x, MATRIX_OUT))
    if check and not unit_diagonal:
        p.refuse_singular_triangle(triangle)
    return p.solution(x)


def qr(a: AnyArray, mode: Literal["reduced", "complete", "r"] = "reduced", *, queue: Queue = None) -> Any:
    """Q and R of a = Q R, or for the mode "r" only R. Q is square if complete, and else has min(m, n) columns."""
    p: _Problem = _Problem("qr", queue, a, square=False)
    rank = min(p.m, p.n)
    inner = constant({"reduced": rank, "complete": p.m, "r": rank}, "mode", mode)
    factors, tau = p.copy_of_a(), p.per_column(p.dtype)
    p.run("geqrf", (factors, MATRIX_OUT), (tau, VECTOR_OUT))
    r = p.zeros((*p.batch, inner, p.n), p.dtype)
    p.clear_below_diagonal(p.assign(block(r, rank, p.n), block(factors, rank, p.n)))
    if mode == "r":
        return p.result(r)
    q = factors
    if inner != p.n:
        q = transposed(p.zeros((*p.batch, inner, p.m), p.dtype))
        p.assign(block(q, p.m, rank), block(factors, p.m, rank))
    p.run("orgqr", (q, MATRIX_OUT), (tau, VECTOR))
    return QRResult(p.result(q), p.result(r))


def lstsq(a: AnyArray, b: Input, rcond: float | None = None, *, check: bool = True, queue: Queue = None) -> LstsqResult:
    """NumPy's four results for an a of full rank, by QR, which finds no singular values.

    A matrix is refused if a column (a row, if it is wide) lies within rcond times its own norm of the span of those
    before it. By default that is a few times the rounding error.
    """
    p = _Problem("lstsq", queue, a, b, square=False)
    sides = p.copy_of_b()
    batch: Shape = sides.shape[:-2]
    count = sides.shape[-1]
    p.batch = batch  # kiln_gels factors a matrix for each member
    factors, tau = p.copy_of_a(), p.per_column(p.dtype)
    norms = p.column_norms(factors if p.m >= p.n else transposed(factors)) if check else None
    if p.m < p.n:
        given, sides = sides, p.zeros((*batch, p.n, count), p.dtype)
        p.assign(block(sides, p.m, count), given)
    p.run("gels", (factors, MATRIX_OUT), (tau, VECTOR_OUT), (sides, MATRIX_OUT), (p.info(), ELEMENT_OUT))
    if norms is not None:
        tolerance = 8 * sqrt(max(p.m, p.n)) * np.finfo(p.dtype).eps if rcond is None else max(rcond, 0)
        is_dependent = np.abs(p.diagonal(factors)) <= tolerance * p.download(norms)
        p.refuse(is_dependent.any(axis=-1), "not of full rank, which this method needs")

    # Below X, kiln_gels leaves the residuals in Q's basis.
    residuals = p.empty((*batch, count if p.m > p.n else 0), real_type(p.dtype))
    if p.m > p.n:
        lengths = p.column_norms(block(sides, p.m - p.n, count, row=p.n)), VECTOR
        p.run("had", ONE, lengths, lengths, ZERO, (residuals, VECTOR_OUT))
    return LstsqResult(p.solution(p.copy(block(sides, p.n, count), p.dtype)), p.result(residuals), min(p.m, p.n))
