"""What BLAS's flags say of an operand, as wrappers around its array. They copy nothing, and serve batches too."""

from dataclasses import dataclass, replace
from math import isqrt
from typing import TypeAlias

from pyopencl.array import Array

from ._arrays import Input, transposed, view
from ._launch import Form, Operand
from ._native import BAND, CONJUGATE, LOWER, PACKED, UNIT_DIAGONAL, UPPER, ArgumentError

__all__ = ["View", "adjoint", "band", "conjugate", "lower", "packed", "transpose", "unit_diagonal", "upper"]


@dataclass(frozen=True, eq=False)
class View:
    """An array, and how a routine is to read it. All but the last field describe the matrix as it is stored."""

    array: Input
    flags: int = 0
    diagonals: tuple[int, int] = (0, 0)
    rows: int | None = None
    is_transposed: bool = False

    def _matrix(self, stored: Array) -> Array:
        """The matrix that a band or a packed triangle stands for, with the strides that kiln.h gives it."""
        if self.flags & PACKED:
            order = isqrt(2 * stored.shape[-1]) if stored.shape else 0
            if stored.shape[-1:] != (order * (order + 1) // 2,):
                raise ArgumentError(f"a packed triangle has n (n + 1) / 2 elements, and the shape is {stored.shape}")
            if order > 1 and stored.strides[-1] != stored.dtype.itemsize:
                raise ArgumentError("the elements of a packed triangle must be adjacent")
            return view(stored, (*stored.shape[:-1], order, order), (*stored.strides[:-1], stored.dtype.itemsize, 0))
        if self.flags & BAND:
            if stored.shape[-2:-1] != (sum(self.diagonals) + 1,):
                raise ArgumentError(
                    f"{sum(self.diagonals) + 1} diagonals need as many rows, and the shape is {stored.shape}"
                )
            *batch_strides, down, across = stored.strides
            shape = (*stored.shape[:-2], stored.shape[-1] if self.rows is None else self.rows, stored.shape[-1])
            return view(stored, shape, (*batch_strides, down, across - down), self.diagonals[1] * down)
        return stored

    def operand(self, stored: Array, form: Form) -> Operand:
        """What a routine gets, once the array is on the device."""
        matrix, flags, diagonals = self._matrix(stored), self.flags, self.diagonals
        if self.is_transposed and min(form.rank, matrix.ndim) == 2:
            matrix, flags, diagonals = transposed(matrix), _mirrored(flags), diagonals[::-1]
        return matrix, Form(form.rank, form.is_output, flags, diagonals)


Viewable: TypeAlias = Input | View


def _mirrored(flags: int) -> int:
    return flags & ~(LOWER | UPPER) | (UPPER if flags & LOWER else 0) | (LOWER if flags & UPPER else 0)


def _view_of(a: Viewable) -> View:
    return a if isinstance(a, View) else View(a)


def _flagged(a: Viewable, flags: int) -> View:
    a = _view_of(a)
    return replace(a, flags=a.flags | (_mirrored(flags) if a.is_transposed else flags))


def lower(a: Viewable) -> View:
    """The lower triangle, with the diagonal."""
    return _flagged(a, LOWER)


def upper(a: Viewable) -> View:
    """The upper triangle, with the diagonal."""
    return _flagged(a, UPPER)


def unit_diagonal(a: Viewable) -> View:
    """A triangle whose diagonal is taken to be all ones."""
    return _flagged(a, UNIT_DIAGONAL)


def transpose(a: Viewable) -> View:
    """The transpose of each matrix. A lower triangle becomes an upper one."""
    a = _view_of(a)
    return replace(a, is_transposed=not a.is_transposed)


def conjugate(a: Viewable) -> View:
    """The complex conjugate of an input."""
    a = _view_of(a)
    return replace(a, flags=a.flags ^ CONJUGATE)


def adjoint(a: Viewable) -> View:
    """The conjugate transpose of an input."""
    return conjugate(transpose(a))


def band(diagonals: Input, subdiagonals: int, superdiagonals: int, rows: int | None = None) -> View:
    """The matrix whose element (i, j) is diagonals[superdiagonals + i - j, j], as in SciPy. By default it is square."""
    return View(diagonals, BAND, (subdiagonals, superdiagonals), rows)


def packed(elements: Input) -> View:
    """A triangle that is packed column after column. Wrap it in lower() or upper()."""
    return View(elements, PACKED)
