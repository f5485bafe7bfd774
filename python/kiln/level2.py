"""BLAS's routines on a matrix and vectors, with the arguments that they have in kiln.h."""

from typing import Any

from ._arrays import AnyArray, Queue
from ._routine import Factor, Output, call
from .views import Viewable

__all__ = [
    "gbmv", "gemv", "ger", "gerc", "geru", "hbmv", "hemv", "her", "her2", "hpmv", "hpr", "hpr2", "sbmv", "spmv", "spr",
    "spr2", "symv", "syr", "syr2", "tbmv", "tbsv", "tpmv", "tpsv", "trmv", "trsv",
]  # fmt: skip


def gemv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y."""
    return call("gemv", "smvsV", queue, alpha, a, x, beta, y)


def gbmv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a band A."""
    return call("gbmv", "smvsV", queue, alpha, a, x, beta, y)


def symv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a symmetric A."""
    return call("symv", "smvsV", queue, alpha, a, x, beta, y)


def sbmv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a symmetric band A."""
    return call("sbmv", "smvsV", queue, alpha, a, x, beta, y)


def spmv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a symmetric packed A."""
    return call("spmv", "smvsV", queue, alpha, a, x, beta, y)


def hemv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a Hermitian A."""
    return call("hemv", "smvsV", queue, alpha, a, x, beta, y)


def hbmv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a Hermitian band A."""
    return call("hbmv", "smvsV", queue, alpha, a, x, beta, y)


def hpmv(alpha: Factor, a: Viewable, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha A x + beta y, for a Hermitian packed A."""
    return call("hpmv", "smvsV", queue, alpha, a, x, beta, y)


def trmv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """x = A x, for a triangular A."""
    return call("trmv", "mV", queue, a, x)


def tbmv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """x = A x, for a triangular band A."""
    return call("tbmv", "mV", queue, a, x)


def tpmv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """x = A x, for a triangular packed A."""
    return call("tpmv", "mV", queue, a, x)


def trsv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """Overwrites x with the solution z of A z = x, for a triangular A."""
    return call("trsv", "mV", queue, a, x)


def tbsv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """Overwrites x with the solution z of A z = x, for a triangular band A."""
    return call("tbsv", "mV", queue, a, x)


def tpsv(a: Viewable, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """Overwrites x with the solution z of A z = x, for a triangular packed A."""
    return call("tpsv", "mV", queue, a, x)


def ger(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^T + A."""
    return call("ger", "svvM", queue, alpha, x, y, a)


def geru(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """ger() under its BLAS name for complex data."""
    return call("geru", "svvM", queue, alpha, x, y, a)


def gerc(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^H + A."""
    return call("gerc", "svvM", queue, alpha, x, y, a)


def syr(alpha: Factor, x: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x x^T + A, for a symmetric A."""
    return call("syr", "svM", queue, alpha, x, a)


def spr(alpha: Factor, x: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x x^T + A, for a symmetric packed A."""
    return call("spr", "svM", queue, alpha, x, a)


def her(alpha: Factor, x: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x x^H + A, for a Hermitian A."""
    return call("her", "svM", queue, alpha, x, a)


def hpr(alpha: Factor, x: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x x^H + A, for a Hermitian packed A."""
    return call("hpr", "svM", queue, alpha, x, a)


def syr2(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^T + alpha y x^T + A, for a symmetric A."""
    return call("syr2", "svvM", queue, alpha, x, y, a)


def spr2(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^T + alpha y x^T + A, for a symmetric packed A."""
    return call("spr2", "svvM", queue, alpha, x, y, a)


def her2(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^H + conj(alpha) y x^H + A, for a Hermitian A."""
    return call("her2", "svvM", queue, alpha, x, y, a)


def hpr2(alpha: Factor, x: Viewable, y: Viewable, a: Output, *, queue: Queue = None) -> Any:
    """A = alpha x y^H + conj(alpha) y x^H + A, for a Hermitian packed A."""
    return call("hpr2", "svvM", queue, alpha, x, y, a)
