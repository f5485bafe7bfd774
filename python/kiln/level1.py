"""BLAS's routines on vectors, with the arguments that they have in kiln.h."""

from ctypes import c_int64
from typing import Any

from ._arrays import AnyArray, Input, Queue
from ._routine import Factor, call
from .views import Viewable

__all__ = [
    "asum", "axpby", "axpy", "copy", "dot", "dotc", "dotu", "had", "iamax", "iamin", "imax", "imin", "laswp", "nrm2",
    "rot", "rotg", "rotm", "rotmg", "scal", "sdsdot", "sum", "swap",
]  # fmt: skip


def swap(x: AnyArray, y: AnyArray, *, queue: Queue = None) -> tuple[AnyArray, ...]:
    """Exchanges x and y."""
    return call("swap", "VV", queue, x, y)


def scal(alpha: Factor, x: AnyArray, *, queue: Queue = None) -> AnyArray:
    """x = alpha x."""
    return call("scal", "sV", queue, alpha, x)


def copy(x: Viewable, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = x."""
    return call("copy", "vV", queue, x, y)


def axpy(alpha: Factor, x: Viewable, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha x + y."""
    return call("axpy", "svV", queue, alpha, x, y)


def axpby(alpha: Factor, x: Viewable, beta: Factor, y: AnyArray, *, queue: Queue = None) -> AnyArray:
    """y = alpha x + beta y."""
    return call("axpby", "svsV", queue, alpha, x, beta, y)


def had(alpha: Factor, x: Viewable, y: Viewable, beta: Factor, z: AnyArray, *, queue: Queue = None) -> AnyArray:
    """z = alpha x y + beta z, element by element."""
    return call("had", "svvsV", queue, alpha, x, y, beta, z)


def dot(x: Viewable, y: Viewable, *, queue: Queue = None) -> Any:
    """The sum of x[i] y[i]."""
    return call("dot", "vvr", queue, x, y)


def dotu(x: Viewable, y: Viewable, *, queue: Queue = None) -> Any:
    """dot() under its BLAS name for complex data."""
    return call("dotu", "vvr", queue, x, y)


def dotc(x: Viewable, y: Viewable, *, queue: Queue = None) -> Any:
    """The sum of conj(x[i]) y[i]."""
    return call("dotc", "vvr", queue, x, y)


def sdsdot(alpha: Factor, x: Viewable, y: Viewable, *, queue: Queue = None) -> Any:
    """alpha + the sum of x[i] y[i], all float32 and summed in float64."""
    return call("sdsdot", "svvr", queue, alpha, x, y)


def nrm2(x: Viewable, *, queue: Queue = None) -> Any:
    """The Euclidean norm."""
    return call("nrm2", "va", queue, x)


def asum(x: Viewable, *, queue: Queue = None) -> Any:
    """The sum of |Re x[i]| + |Im x[i]|."""
    return call("asum", "va", queue, x)


def sum(x: Viewable, *, queue: Queue = None) -> Any:
    """The sum of x[i]."""
    return call("sum", "vr", queue, x)


def iamax(x: Viewable, *, queue: Queue = None) -> Any:
    """The index of the first largest |Re x[i]| + |Im x[i]|."""
    return call("iamax", "vi", queue, x)


def iamin(x: Viewable, *, queue: Queue = None) -> Any:
    """The index of the first smallest |Re x[i]| + |Im x[i]|."""
    return call("iamin", "vi", queue, x)


def imax(x: Viewable, *, queue: Queue = None) -> Any:
    """The index of the first largest Re x[i]."""
    return call("imax", "vi", queue, x)


def imin(x: Viewable, *, queue: Queue = None) -> Any:
    """The index of the first smallest Re x[i]."""
    return call("imin", "vi", queue, x)


def rot(x: AnyArray, y: AnyArray, cosine: Factor, sine: Factor, *, queue: Queue = None) -> tuple[AnyArray, ...]:
    """(x, y) = (cosine x + sine y, cosine y - conj(sine) x)."""
    return call("rot", "VVss", queue, x, y, cosine, sine)


def rotg(a: AnyArray, b: AnyArray, cosine: AnyArray, sine: AnyArray, *, queue: Queue = None) -> tuple[AnyArray, ...]:
    """Finds the rotation that zeroes b against a. Each array has an element for each batch member."""
    return call("rotg", "EEEE", queue, a, b, cosine, sine)


def rotm(x: AnyArray, y: AnyArray, parameters: Viewable, *, queue: Queue = None) -> tuple[AnyArray, ...]:
    """Applies the modified Givens rotation that five parameters give."""
    return call("rotm", "VVv", queue, x, y, parameters)


def rotmg(
    d1: AnyArray, d2: AnyArray, x: AnyArray, y: Input, parameters: AnyArray, *, queue: Queue = None
) -> tuple[AnyArray, ...]:
    """Finds the modified Givens rotation that zeroes y, and updates d1, d2 and x."""
    return call("rotmg", "EEEeV", queue, d1, d2, x, y, parameters)


def laswp(a: AnyArray, pivots: Input, *, first_row: int = 0, backward: bool = False, queue: Queue = None) -> AnyArray:
    """For each i, exchanges the rows first_row + i and pivots[i]."""
    return call("laswp", "M-p-", queue, a, c_int64(first_row), pivots, int(backward))
