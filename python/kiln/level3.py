"""BLAS's routines on matrices, with the arguments that they have in kiln.h."""

from typing import Any, Literal, TypeAlias

from ._arrays import Queue
from ._native import SIDES, constant
from ._routine import Factor, Output, call
from .views import Viewable

__all__ = [
    "gemm", "gemmt", "hemm", "her2k", "herk", "omatcopy", "symm", "syr2k", "syrk", "trmm", "trsm",
]  # fmt: skip

Side: TypeAlias = Literal["left", "right"]


def gemm(alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A B + beta C."""
    return call("gemm", "smmsM", queue, alpha, a, b, beta, c)


def gemmt(alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A B + beta C, in the triangle that C names."""
    return call("gemmt", "smmsM", queue, alpha, a, b, beta, c)


def symm(
    alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, side: Side = "left", queue: Queue = None
) -> Any:
    """C = alpha A B + beta C, or alpha B A + beta C, for a symmetric A."""
    return call("symm", "-smmsM", queue, constant(SIDES, "side", side), alpha, a, b, beta, c)


def hemm(
    alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, side: Side = "left", queue: Queue = None
) -> Any:
    """C = alpha A B + beta C, or alpha B A + beta C, for a Hermitian A."""
    return call("hemm", "-smmsM", queue, constant(SIDES, "side", side), alpha, a, b, beta, c)


def syrk(alpha: Factor, a: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A A^T + beta C, for a symmetric C."""
    return call("syrk", "smsM", queue, alpha, a, beta, c)


def herk(alpha: Factor, a: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A A^H + beta C, for a Hermitian C."""
    return call("herk", "smsM", queue, alpha, a, beta, c)


def syr2k(alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A B^T + alpha B A^T + beta C, for a symmetric C."""
    return call("syr2k", "smmsM", queue, alpha, a, b, beta, c)


def her2k(alpha: Factor, a: Viewable, b: Viewable, beta: Factor, c: Output, *, queue: Queue = None) -> Any:
    """C = alpha A B^H + conj(alpha) B A^H + beta C, for a Hermitian C."""
    return call("her2k", "smmsM", queue, alpha, a, b, beta, c)


def trmm(alpha: Factor, a: Viewable, b: Output, *, side: Side = "left", queue: Queue = None) -> Any:
    """B = alpha A B, or alpha B A, for a triangular A."""
    return call("trmm", "-smM", queue, constant(SIDES, "side", side), alpha, a, b)


def trsm(alpha: Factor, a: Viewable, b: Output, *, side: Side = "left", queue: Queue = None) -> Any:
    """Overwrites B with the solution X of A X = alpha B, or of X A = alpha B, for a triangular A."""
    return call("trsm", "-smM", queue, constant(SIDES, "side", side), alpha, a, b)


def omatcopy(alpha: Factor, a: Viewable, b: Output, *, queue: Queue = None) -> Any:
    """B = alpha A, between any two real types or any two complex types."""
    return call("omatcopy", "smM", queue, alpha, a, b)
