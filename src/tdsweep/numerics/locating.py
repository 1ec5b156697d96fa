"""Tell at which line of a user's file compiled code has raised an error.

A compiled function returns a status, which is 1 for an exception. A user's function puts its file
and line there, and the kernel reports it on its way out. The usual path costs nothing.
"""

import ctypes
import threading
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from tdsweep.numerics.reach import tag

_STATUS, _LINES = ir.IntType(32), 2**16
_thread = threading.local()
_report = ctypes.CFUNCTYPE(None, ctypes.c_int32)(lambda code: setattr(_thread, "code", code))
binding.add_symbol("tdsweep_report", ctypes.cast(_report, ctypes.c_void_p).value)


def last_place() -> tuple[int, int]:
    """The file's tag and the line of this thread's latest error. The tag is 0 if it is unknown."""
    return divmod(vars(_thread).pop("code", 0), _LINES)


def note_line(builder: Any, code: Any, place: Any) -> Any:
    here = _STATUS(tag(place.filename) * _LINES + place.line % _LINES)
    return builder.select(builder.icmp_signed("==", code, _STATUS(1)), here, code)


def report(builder: Any, code: Any, place: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [_STATUS])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "tdsweep_report"), [code])
    return code
