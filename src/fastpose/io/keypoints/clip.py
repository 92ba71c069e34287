"""From rows of detections to frames of people."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, repeat
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from fastpose.io.files import DEFAULT_FPS, MAX_PEOPLE
from fastpose.io.keypoints.store import Store

#: Longer runs of frames without anyone are skipped: some files number their images in billions.
MAX_EMPTY_FRAMES = 1000
#: Seconds. Frames that are mostly this far apart were timed in another unit.
_LONGEST_STEP = 4


class KeypointFrame(NamedTuple):
    """The people in one frame: (people, joints, 3) pixels and confidence, and the detector's ids if any."""

    frame: int
    time: float
    people: NDArray[np.float32]
    ids: NDArray[np.int64] | None


class KeypointClip:
    """A keypoint file's frames in order, the empty ones too.

    `layout` names the joints, `frames` counts the frames, and `most_people` is the most in any of them.
    """

    def __init__(self, store: Store, layout: tuple[str, ...], fps: float | None) -> None:
        self.layout, self.frames, self.most_people = layout, store.frames, 0
        self._store, self._fps = store, fps or store.fps or DEFAULT_FPS
        self._timed = fps is None and self._has_times()
        distinct, numbered, recurs = True, False, self.frames < 3
        for rows, starts in self._whole_frames():
            self.most_people = max(self.most_people, int(np.diff(starts).max()))
            if rows["id"].max() < 0:
                continue
            tracked = rows[["frame", "id"]][rows["id"] >= 0]
            order = np.lexsort((tracked["id"], tracked["frame"]))
            distinct &= bool(np.all(np.diff(tracked["id"][order]) | np.diff(tracked["frame"][order])))
            numbered |= bool(np.any(rows["id"] > 0))
            recurs |= len(np.unique(tracked["id"])) < len(tracked)
        # A detector that does not track gives everyone the same id, and a database gives each row its own.
        self._tracked = distinct and numbered and recurs

    def share_outside(self, width: float, height: float) -> float:
        """Of the keypoints that were seen in the first rows."""
        for rows in self._store.blocks():
            x, y, confidence = rows["keypoints"].reshape(-1, 3).T
            seen = (confidence > 0) & (np.abs(x) + np.abs(y) > 2)
            return float(np.sum(seen & ((x < 0) | (x > width) | (y < 0) | (y > height))) / max(seen.sum(), 1))
        return 0.0

    def _has_times(self) -> bool:
        """Raises ValueError if the file has times that cannot be its frames' seconds."""
        untimed, last, steps, repeats, leaps = None, np.empty((0, 2)), 0, 0, 0
        for rows, starts in self._whole_frames():
            frames, times = rows["frame"][starts[:-1]], rows["time"][starts[:-1]]
            known = np.isfinite(times)
            if untimed is None and not known.all():
                untimed = frames[known.argmin()]
            last = np.r_[last[-1:], np.c_[frames, times][known]]
            apart, elapsed = np.diff(last, axis=0).T
            if np.any(elapsed < 0):
                _refuse(f"time runs backwards at frame {last[1:][elapsed < 0][0, 0]:.0f}")
            steps, repeats = steps + len(elapsed), repeats + int(np.sum(elapsed == 0))
            leaps += int(np.sum(elapsed >= _LONGEST_STEP * apart))
        if len(last) and untimed is not None:
            _refuse(f"frame {untimed} has no time")
        if 4 * repeats > steps:
            _refuse("the times are too coarse, as many frames share one")
        if 2 * leaps > steps:
            _refuse("the times are too far apart for seconds (a column of milliseconds is named time_ms)")
        return len(last) > 0

    def _whole_frames(self) -> Iterator[tuple[NDArray, NDArray]]:
        """Blocks that split no frame, and the row at which each of their frames starts and the last ends."""
        held = None
        for block in self._store.blocks():
            rows = block if held is None else np.concatenate([held, block])
            starts = np.flatnonzero(np.diff(rows["frame"], prepend=-1))
            if (sizes := np.diff(starts, append=len(rows))).max() > MAX_PEOPLE:
                frame = rows["frame"][starts[sizes.argmax()]]
                raise ValueError(f"frame {frame} has more than the limit of {MAX_PEOPLE} people")
            held = rows[starts[-1] :]
            if len(starts) > 1:
                yield rows[: starts[-1]], starts
        if held is not None:
            yield held, np.array([0, len(held)])

    def __iter__(self) -> Iterator[KeypointFrame]:
        last: tuple[int, float] | None = None
        for rows, starts in self._whole_frames():
            frames = rows["frame"][starts[:-1]]
            times = rows["time"][starts[:-1]] if self._timed else frames / self._fps
            ids = _by_frame(rows["id"], starts) if self._tracked else repeat(None)
            fields = zip(
                frames.tolist(), times.tolist(), _by_frame(rows["keypoints"], starts), ids, strict=False
            )
            found = map(tuple.__new__, repeat(KeypointFrame), fields)
            for a, b in pairwise([0, *(np.flatnonzero(np.diff(frames) > 1) + 1).tolist(), len(frames)]):
                yield from self._gap(last, (int(frames[a]), float(times[a])))
                yield from islice(found, b - a)
                last = int(frames[b - 1]), float(times[b - 1])
        yield from self._gap(last, None)

    def _gap(
        self, before: tuple[int, float] | None, after: tuple[int, float] | None
    ) -> Iterator[KeypointFrame]:
        """The empty frames between two (frame, time) pairs, or at either end of the clip."""
        frames = range(before[0] + 1 if before else 0, after[0] if after else self.frames)
        if len(frames) > MAX_EMPTY_FRAMES:
            return
        nobody, step = np.empty((0, len(self.layout), 3), np.float32), 1 / self._fps
        if before and after:
            step = (after[1] - before[1]) / (after[0] - before[0])
        elif after and after[0] and after[1] > 0:
            step = min(step, after[1] / after[0])
        anchor, time = before or after or (0, 0.0)
        for frame in frames:
            yield KeypointFrame(
                frame, time + (frame - anchor) * step if self._timed else frame / self._fps, nobody, None
            )


def _by_frame(values: NDArray, starts: NDArray) -> Iterable[NDArray]:
    values, counts = np.ascontiguousarray(values), np.diff(starts)
    if np.ptp(counts) == 0:
        return values.reshape(len(counts), -1, *values.shape[1:])
    return map(values.__getitem__, map(slice, starts[:-1].tolist(), starts[1:].tolist()))


def _refuse(problem: str) -> NoReturn:
    raise ValueError(f"{problem}; correct it, or pass fps (--fps)")
