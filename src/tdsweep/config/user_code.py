"""A user's Python file, with its helpers and data: run once where it lies, then only as a copy."""

import io
import linecache
import os
import re
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from types import ModuleType

from tdsweep.common.errors import UserError
from tdsweep.common.sources import digest, fingerprint
from tdsweep.config.reading import is_users_file, reading
from tdsweep.numerics import generators
from tdsweep.numerics.reach import tag
from tdsweep.store.entries import safe_name

_HANDED_OVER = ("Step", "Moment", "Stream", "SimpleNamespace")
_ONE_AT_A_TIME = threading.RLock()  # modules and the working folder belong to the whole process


def copy_name(path: str | Path, content: bytes) -> str:
    """What a user's file is called in a sweep's folder."""
    stem = re.sub(r"_[0-9a-f]{12}$", "", safe_name(Path(path).stem).replace(",", "-"))
    return f"files/{stem}_{digest(content)}{safe_name('x' + Path(path).suffix)[1:]}"


@contextmanager
def quietly() -> Iterator[None]:
    """For running it when the user does not expect that."""
    with _ONE_AT_A_TIME, redirect_stdout(io.StringIO()):
        hook, sys.breakpointhook = sys.breakpointhook, lambda *given, **more: None
        try:
            yield
        finally:
            sys.breakpointhook = hook


class Code:
    """`main` is imported apart from the process's own modules, so two versions never mix."""

    main: Path
    roots: list[Path]  # where its imports are looked for
    modules: dict[str, ModuleType]

    @cached_property
    def module(self) -> ModuleType:
        module = ModuleType("user_" + re.sub(r"\W", "_", self.main.stem))
        module.__file__ = str(self.main)
        self.modules[module.__name__] = module
        with self.running():
            exec(compile(self.main.read_bytes(), self.main, "exec"), vars(module))
        return module

    @property
    def name(self) -> str:
        return self.shown(str(self.main))

    def shadowed(self) -> set[str]:
        """The names of the process's modules that it must not see."""
        raise NotImplementedError

    @contextmanager
    def running(self) -> Iterator[set[str]]:
        """Within this, its imports work and its errors name its line. Yields what it reads."""
        with _ONE_AT_A_TIME, generators.seeded(0), reading() as read:
            names = (self.shadowed() | self.modules.keys()) & sys.modules.keys()
            outer = {name: sys.modules.pop(name) for name in names}
            sys.modules.update(self.modules)
            path, writes, known = sys.path[:], sys.dont_write_bytecode, len(sys.modules)
            sys.path[:0], sys.dont_write_bytecode = map(str, self.roots), True
            try:
                yield read
            except UserError:
                raise
            except (Exception, SystemExit) as error:
                raise UserError(explain(error, [self])) from None
            finally:
                if len(sys.modules) != known:
                    self.modules |= self.among(_users_modules())
                for name in self.modules:
                    sys.modules.pop(name, None)
                sys.modules.update(outer)
                sys.path[:], sys.dont_write_bytecode = path, writes

    def among(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        return modules

    def shown(self, text: str) -> str:
        """With its files called as the user knows them."""
        return text.replace(f"{Path.cwd()}{os.sep}", "")

    @property
    def paths(self) -> list[str]:
        return [file for one in self.modules.values() if (file := getattr(one, "__file__", None))]


def explain(error: BaseException, codes: Sequence[Code]) -> str:
    """In one line, with the user's line if it arose there."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames if is_users_file(frame.filename)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    if place := getattr(error, "place", None):  # in compiled code
        places += [(path, place[1]) for one in codes for path in one.paths if tag(path) == place[0]]
    where = quoted(*places[-1]) if places else " or ".join(code.name for code in codes)
    reason = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
    reason = re.sub(r"<object type:\w+>", "(a number that only compiles = False shows)", reason)
    owner = getattr(error, "obj", None)  # of a missing attribute
    if type(owner).__name__ in _HANDED_OVER:
        names = getattr(owner, "_fields", None) or [n for n in dir(owner) if n[0] != "_"]
        reason = f"there is no {error.name}. Use {', '.join(names)}"  # type: ignore[attr-defined]
    text = f"{where}: {type(error).__name__}: {reason}"
    return reduce(lambda text, code: code.shown(text), codes, text)


@contextmanager
def together(codes: Sequence[Code]) -> Iterator[None]:
    """`running`, for several."""
    with _ONE_AT_A_TIME, ExitStack() as stack:
        for code in codes:
            stack.enter_context(code.running())
        try:
            yield
        except (Exception, SystemExit) as error:
            if isinstance(error, UserError) or not codes:
                raise
            raise UserError(explain(error, codes)) from error


def quoted(file: str, line: int | None) -> str:
    linecache.checkcache(file)
    text = linecache.getline(file, line or 0).strip()
    return f"{file}, line {line}" + f" (`{text[:100]}`)" * bool(text)


def _is_users_module(name: str, module: ModuleType) -> bool:
    space = getattr(module, "__dict__", {})
    folders = space.get("__path__")
    file = space.get("__file__") or next(iter(getattr(folders, "_path", ())), "<")
    return not name.startswith("__") and is_users_file(str(file))


def _users_modules() -> dict[str, ModuleType]:
    return {name: one for name, one in list(sys.modules.items()) if _is_users_module(name, one)}


class Original(Code):
    """The files where they lie. They are run only to find out what they need."""

    def __init__(self, main: Path, is_run: bool = True) -> None:
        self.main, self.modules = main.resolve(), {}
        self.roots, self._outer = [self.main.parent, Path.cwd()], set(_users_modules())
        self._copies: dict[frozenset[str], Copy] = {}
        with quietly(), reading() as self._at_import:
            _ = self.module if is_run else None

    def shadowed(self) -> set[str]:
        return self._outer

    def copy(self, read: set[str]) -> "Copy":
        """With what it read at import, and these. Of what lies elsewhere only a hash is kept."""
        paths = frozenset({*self._at_import, *read, *(f for f in self.paths if f.endswith(".py"))})
        if paths not in self._copies:
            sources, files = {}, {}
            for path in [str(self.main), *sorted(paths)]:
                near = any(Path(path).is_relative_to(root) for root in self.roots)
                if path.endswith(".py") or near or not (path[0] == "$" or Path(path).is_absolute()):
                    content = _content(path)
                    files[name := copy_name(path, content)] = content
                    sources[Path(os.path.relpath(path)).as_posix()] = name
                else:
                    sources[path] = digest(_content(path))
            self._copies[paths] = Copy(sources, files, self)
        return self._copies[paths]


def _content(path: str) -> bytes:
    return repr(os.environ.get(path[1:])).encode() if path[0] == "$" else Path(path).read_bytes()


class Copy(Code):
    """`sources` gives, for each path from the working folder, the name of its copy in `files`.

    The main file comes first. Files from elsewhere, and variables, have only a hash.
    """

    def __init__(
        self, sources: Mapping[str, str], files: Mapping[str, bytes], original: Code | None = None
    ) -> None:
        self.sources, self.files, self.modules, self.original = sources, files, {}, original
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._top = Path(self._scratch.name).resolve()
        copied = {path: files[name] for path, name in sources.items() if name in files}
        self._home = self._top.joinpath(*"_" * max(path.count("../") for path in copied))
        self._home.mkdir(parents=True, exist_ok=True)
        self._names = {Path(os.path.normpath(self._home / path)): path for path in copied}
        for place, path in self._names.items():
            if not place.is_relative_to(self._top):
                raise UserError(f"{path}: a sweep's copy of a file cannot lie there.")
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(copied[path])
        self.main, code = next(iter(self._names)), [p for p in self._names if p.suffix == ".py"]
        roots = (next(up for up in file.parents if up / "__init__.py" not in code) for file in code)
        self.roots = list(dict.fromkeys([self.main.parent, self._home, *roots]))
        self._has_data = len(code) < len(copied)

    def __reduce__(self) -> tuple:
        return _copy, (tuple(self.sources.items()), tuple(self.files.items()))

    def fingerprint(self, name: str | None) -> str:
        main, *helpers = (self.files[n] for path, n in self.sources.items() if path.endswith(".py"))
        return fingerprint(main, name, tuple(helpers))

    @cached_property
    def _importable(self) -> set[str]:
        paths = (f.relative_to(r) for f in self._names for r in self.roots if r in f.parents)
        names = (path.with_suffix("").parts for path in paths if path.suffix == ".py")
        return {".".join(parts[: k + 1]) for parts in names for k in range(len(parts))}

    def shadowed(self) -> set[str]:
        loaded = self._importable & sys.modules.keys()
        return {name for name in loaded if _is_users_module(name, sys.modules[name])}

    def among(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        return {name: module for name, module in modules.items() if name in self._importable}

    def shown(self, text: str) -> str:
        for place, path in self._names.items():
            text = text.replace(str(place), path)
        return text

    @contextmanager
    def running(self) -> Iterator[set[str]]:
        with _ONE_AT_A_TIME, ExitStack() as stack:
            if self._has_data:
                stack.enter_context(chdir(self._home))
            with super().running() as read:
                yield read
            for path in read:
                if not (path[0] != "$" and Path(path).resolve().is_relative_to(self._top)):
                    self._check(path)

    def _check(self, path: str) -> None:
        now = digest(_content(path))
        if not any(now in name for name in self.sources.values()):
            raise UserError(
                f"{self.name} reads {path}, which is not as it was when the sweep"
                " began. Put it back, or run the command again to train with it as it is."
            )


@lru_cache(maxsize=32)
def _copy(sources: tuple, files: tuple) -> Copy:
    return Copy(dict(sources), dict(files))
