"""Marker trajectories from TRC and C3D files."""

from itertools import dropwhile, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastpose.io.c3d import read_c3d
from fastpose.io.files import MAX_JOINTS, FilePath, check_size, extension, naming, open_text
from fastpose.io.tables import Table, is_number

EXTENSIONS = (".c3d", ".trc")

_METRES = {"m": 1.0, "meters": 1.0, "metres": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254}


class Markers(NamedTuple):
    """`positions` is (frames, markers, 3) metres in the file's own axes, NaN where a marker is missing."""

    names: list[str]
    positions: NDArray[np.float64]
    fps: float


def read_markers(path: FilePath, unit: float | None = None) -> Markers:
    """Reads a TRC or C3D file. `unit`, in metres, replaces the one that the file states."""
    with naming(path):
        check_size(path)
        if extension(path) not in EXTENSIONS:
            raise ValueError(f"not a marker file; expected one of {', '.join(EXTENSIONS)}")
        names, positions, fps, stated = (_trc if extension(path) == ".trc" else read_c3d)(path)
        _check_count(len(names))
        if not len(positions) or not 0 < fps < np.inf:
            raise ValueError(f"needs some frames and a positive rate, and has {len(positions)} at {fps} Hz")
        if not (unit := unit or _METRES.get(stated.strip().lower())):
            raise ValueError(f"its unit {stated!r} is not m, cm or mm; pass unit=")
    size = np.abs(positions) @ np.ones(3)
    lost = (size == 0) | ~np.isfinite(size)  # Some writers put those at the origin.
    positions[lost] = np.nan
    return Markers(names, positions * unit, fps)


def _check_count(markers: int) -> None:
    if not 0 < markers <= MAX_JOINTS:
        raise ValueError(f"has {markers} markers; the limits are 1 and {MAX_JOINTS}")


def _trc(path: FilePath) -> tuple[list[str], NDArray, float, str]:
    with open_text(path) as file:
        text = Table(file)
        rows = dropwhile(lambda cells: "datarate" not in map(str.lower, cells), islice(text.rows(), 50))
        if len(header := list(islice(rows, 4))) < 4:
            raise ValueError("not a TRC file: expected rows with DataRate, the markers' names, and X1 Y1 Z1")
        facts = dict(zip(map(str.lower, header[0]), header[1], strict=False))
        if not all(is_number(facts.get(key, "")) for key in ("datarate", "numframes")):
            raise ValueError("DataRate and NumFrames must be numbers")
        fps, expected = (float(facts[key].replace(",", ".")) for key in ("datarate", "numframes"))
        names = [cell for cell in header[2] if cell][2:]
        _check_count(len(names))
        width = 2 + 3 * len(names)
        runs, last = [np.empty((0, width))], text.line
        for block in text.blocks(width, pad=True):
            runs.append(block.numbers(np.arange(width)))
            last = block.lines[-1]
    table = np.concatenate(runs)
    if len(table) < expected and not (len(table) and table[-1, 0] - table[0, 0] + 1 >= expected):
        raise ValueError(
            f"line {last}: the file ends after {len(table)} frames; its header says {expected:.0f}"
        )
    return names, _by_frame(table), fps, facts.get("units", "")


def _by_frame(table: NDArray) -> NDArray:
    """Frames that have no row become NaN, so that time stays aligned."""
    frames = table[:, 0] - table[:1, 0]
    if not np.all(np.diff(frames) >= 1) or not frames.max(initial=0) <= 100 * len(frames):
        raise ValueError("the Frame# column must count upwards, and list at least one frame in a hundred")
    positions = np.full((int(frames.max(initial=-1)) + 1, table.shape[1] // 3, 3), np.nan)
    positions[frames.astype(int)] = table[:, 2:].reshape(-1, *positions.shape[1:])
    return positions
