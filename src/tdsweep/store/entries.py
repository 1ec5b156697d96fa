"""A setting's folder: its config and its arrays, written whole or not at all."""

import io
import pickle
import re
import shutil
import unicodedata
import uuid
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import yaml

from tdsweep.store.identities import DIGITS, identity
from tdsweep.store.upgrades import upgraded_config

Arrays = dict[str, np.ndarray]
CONFIG, RESULT, ERROR = "config.yaml", "result.npz", "error.txt"
UNFINISHED = ".part"  # ends the name of a folder or file that is still being written
LABEL_LENGTH = 60  # Windows allows 260 characters for the whole path


class Damaged(Exception):
    """A folder that lost a file, or whose file is cut short."""


def safe_name(label: str) -> str:
    """`label` as a short file name that is legal everywhere and is never hidden."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label))
    return re.sub(r"[^A-Za-z0-9=,._-]+", "-", unaccented)[:LABEL_LENGTH].strip(".-")


def dump_yaml(content: Any) -> bytes:
    return yaml.dump(
        content, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, encoding="utf-8"
    )


def _config_text(config: Mapping[str, Any]) -> bytes:
    """Key by key, since a sweep's settings share nearly all of them."""
    return b"".join(_dumped(pickle.dumps({key: value})) for key, value in config.items())


@lru_cache(maxsize=4096)
def _dumped(item: bytes) -> bytes:
    return dump_yaml(pickle.loads(item))


@dataclass(frozen=True)
class Entry:
    path: Path

    @property
    def is_format_1(self) -> bool:
        return len(self.path.name.rpartition("_")[2]) < DIGITS

    @cached_property
    def identity(self) -> str:
        return identity(self.config()) if self.is_format_1 else self.path.name[-DIGITS:]

    @property
    def label(self) -> str:
        return self.path.name.rpartition("_")[0]

    def config(self) -> dict[str, Any]:
        try:
            config = yaml.load((self.path / CONFIG).read_bytes(), yaml.CSafeLoader)
        except (FileNotFoundError, yaml.YAMLError) as error:
            raise Damaged(f"{self.path / CONFIG} cannot be read") from error
        if not isinstance(config, dict) or not config.get("format", config.get("code")):  # the last
            raise Damaged(f"{self.path / CONFIG} is incomplete")
        return upgraded_config(config, self.path.parents[1])

    def error(self) -> str | None:
        """The traceback, if the setting failed. It has no arrays then."""
        file = self.path / ERROR
        return file.read_text(encoding="utf-8") if file.exists() else None

    def arrays(self, names: Collection[str] | None = None) -> Arrays:
        """All saved arrays, or those of `names` that there are."""
        return read_arrays(self.path / RESULT, names)


def read_arrays(file: Path, names: Collection[str] | None = None) -> Arrays:
    try:
        with zipfile.ZipFile(file) as saved:
            members = {member.removesuffix(".npy"): member for member in saved.namelist()}
            wanted = (name for name in members if names is None or name in names)
            return {name: _array(saved.read(members[name])) for name in wanted}
    except (FileNotFoundError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile) as error:
        raise Damaged(f"{file} cannot be read") from error


def _array(content: bytes) -> np.ndarray:
    """`np.load` for a .npy file of version 1, which parses each distinct header only once."""
    start = 10 + int.from_bytes(content[8:10], "little")
    shape, fortran, dtype = _header(content[8:start])
    values = np.frombuffer(content, dtype, offset=start)
    return values.reshape(shape, order="F" if fortran else "C").copy()


@lru_cache(maxsize=256)
def _header(content: bytes) -> Any:
    return np.lib.format.read_array_header_1_0(io.BytesIO(content))


def npz(arrays: Arrays) -> bytes:
    """`np.savez`, but each distinct header is formatted only once."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, array in arrays.items():
            content = _header_for(array.shape, array.dtype) + array.tobytes()
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content)
    return stream.getvalue()


@lru_cache(maxsize=256)
def _header_for(shape: tuple[int, ...], dtype: np.dtype) -> bytes:
    if dtype.hasobject:
        raise ValueError("an array of objects would need pickle")
    facts = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream := io.BytesIO(), facts)
    return stream.getvalue()


def list_entries(parent: Path) -> list[Entry]:
    paths = sorted(parent.glob("[!.]*" + "[0-9a-f]" * 16))
    return [Entry(path) for path in paths if re.search(r"_(\w{16}|\w{20})$", path.name)]


def entry_path(parent: Path, label: str, identity: str) -> Path:
    return parent / f"{safe_name(label) or 'setting'}_{identity}"


@contextmanager
def replacing(file: Path, drafts: Path | None = None) -> Iterator[BinaryIO]:
    """A stream whose content takes the file's place once it is whole."""
    draft = (drafts or file.parent) / f".{uuid.uuid4().hex}{UNFINISHED}"
    try:
        with draft.open("wb") as stream:
            yield stream
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def write_entry(path: Path, config: Mapping[str, Any], result: Arrays | str) -> Entry:
    """Save the arrays of a setting in place of any there, or the traceback of a failed one."""
    if isinstance(result, str) and path.exists():  # what it has saved stays
        path = path.with_name(f"failed,{path.name}")
    elif not isinstance(result, str) and path.exists():
        # The arrays go first, so that the config never promises more than there is.
        with replacing(path / RESULT, path.parent) as stream:
            stream.write(npz(result))
        write_config(path, config)
        (path / ERROR).unlink(missing_ok=True)
        return Entry(path)
    draft = path.with_name(f".{uuid.uuid4().hex}{UNFINISHED}")
    draft.mkdir(parents=True)
    try:
        (draft / CONFIG).write_bytes(_config_text(config))
        if isinstance(result, str):
            (draft / ERROR).write_text(result, encoding="utf-8")
        else:
            (draft / RESULT).write_bytes(npz(result))
        if not path.exists():  # a cluster job from an earlier try may have got there first
            draft.rename(path)
    finally:
        if draft.exists():
            shutil.rmtree(draft, ignore_errors=True)
    return Entry(path)


def write_config(path: Path, config: Mapping[str, Any]) -> None:
    with replacing(path / CONFIG, path.parent) as stream:
        stream.write(_config_text(config))
