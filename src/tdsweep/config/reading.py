"""Which files and environment variables the user's code reads."""

import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

_NOT_THE_USERS = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib", "scripts")),
    str(Path(__file__).parents[1]) + os.sep,
    *("/dev/", "/proc/", "/sys/", "/etc/", "/usr/share/", "<"),
)
_thread = threading.local()


def is_users_file(file: str) -> bool:
    installed = "site-packages" in file or "dist-packages" in file
    return not (installed or file.startswith(_NOT_THE_USERS))


@contextmanager
def reading() -> Iterator[set[str]]:
    """Collects each path as it was given, and each variable as $NAME, in this thread."""
    _listen()
    outer, _thread.read = getattr(_thread, "read", None), set()
    kind, os.environ.__class__ = type(os.environ), _Watched
    try:
        yield _thread.read
    finally:
        if outer is not None:
            outer |= _thread.read
        _thread.read, os.environ.__class__ = outer, kind


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple) -> None:
        if event == "open" and getattr(_thread, "read", None) is not None:
            path, _, flags = arguments
            only_read = not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR)
            if only_read and _is_for_user(sys._getframe(1)):
                path = os.fsdecode(path)
                if Path(path).is_file() and is_users_file(str(Path(path).absolute())):
                    _thread.read.add(path)

    sys.addaudithook(hear)


def _is_for_user(frame: FrameType | None) -> bool:
    """What a library reads while it is imported, or from Numba's cache, is its own affair."""
    while frame and not is_users_file(file := frame.f_code.co_filename):
        if "importlib" in file or file.endswith(("linecache.py", "user_code.py", "caching.py")):
            return False
        frame = frame.f_back
    return frame is not None


class _Watched(type(os.environ)):  # type: ignore[misc]
    def __getitem__(self, name: str) -> Any:
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame = frame.f_back
        if getattr(_thread, "read", None) is not None and is_users_file(frame.f_code.co_filename):
            _thread.read.add(f"${name}")
        return super().__getitem__(name)
