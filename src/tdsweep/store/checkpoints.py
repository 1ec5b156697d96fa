"""The runs so far of a setting that is not finished, a file for each stretch of them."""

import shutil
from pathlib import Path

from tdsweep.store.entries import Arrays, npz, replacing

CHECKPOINTS = "checkpoints"


def checkpoint_folders(section: Path) -> dict[str, list[Path]]:
    """By identity."""
    found: dict[str, list[Path]] = {}
    for folder in (section.parent / CHECKPOINTS).glob(f"{section.name}_*"):
        found.setdefault(folder.name.split("_")[1], []).append(folder)
    return found


def checkpoint_folder(section: Path, identity: str, recording: str) -> Path:
    return section.parent / CHECKPOINTS / f"{section.name}_{identity}_{recording}"


def list_checkpoints(folder: Path) -> dict[range, Path]:
    return {range(*map(int, file.stem.split("-"))): file for file in folder.glob("[0-9]*-*.npz")}


def write_checkpoint(folder: Path, runs: range, arrays: Arrays) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{runs.start}-{runs.stop}.npz") as stream:
        stream.write(npz(arrays))


def clear_checkpoints(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
