"""Kiln, a BLAS for OpenCL, on NumPy and PyOpenCL arrays.

NumPy arrays go to the default device, and their results come back. PyOpenCL arrays are used where they are, with any
strides, and their results stay there. An operand's leading axes are a batch, which is broadcast as in NumPy.
"""

from . import _native
from ._arrays import default_queue as default_queue
from ._arrays import to_device as to_device
from ._arrays import to_host as to_host
from ._matmul import matmul as matmul
from ._native import ArgumentError as ArgumentError
from ._native import DeviceError as DeviceError
from ._native import DtypeError as DtypeError
from ._native import Error as Error
from ._native import LinAlgError as LinAlgError
from ._native import OutOfMemoryError as OutOfMemoryError
from .level1 import *
from .level2 import *
from .level3 import *
from .linalg import *
from .views import *

__version__: str = _native.library.kiln_version().decode()
