"""Where the detector should look next.

It finds people who fill over a third of its view, so a large frame needs many overlapping windows. All
are searched in the first frame and after a cut; later, those in which something unexplained has changed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fastpose.front_ends.blazepose.networks import Floats
from fastpose.front_ends.thumbnail import THUMBNAIL_SIZE, thumbnail

_MIN_SIDE, _FINE_SIDE, _STRIDE = 160, 600, 0.88
_CHANGED = 0.1  # Of the grey range.
#: A window is due when this share of it has changed, or after _REVISIT seconds.
_DUE_SHARE, _REVISIT = 0.04, 10.0
#: The network runs that the search earns a frame: as a rule, for _MISSED seconds after a person is lost,
#: and with nobody in view, which is also the most that it spends.
_EARNED, _EARNED_MISSING, _BURST = 0.15, 1.0, 3
_MISSED = 1.0


def windows(width: int, height: int) -> Floats:
    """(n, 3) left, top and side of squares that cover the frame at each scale, largest first."""
    long, short = max(width, height), min(width, height)
    sides = [long, short, short / 2, *([short / 4] if short / 2 > _FINE_SIDE else [])]
    found = [((width - long) / 2, (height - long) / 2, float(long))]
    for side in sides[1:]:
        if _MIN_SIDE <= side < 0.8 * long:
            xs, ys = (
                np.linspace(0, n - side, 1 + int(np.ceil((n / side - 1) / _STRIDE))) for n in (width, height)
            )
            found += [(x, y, side) for y in ys for x in xs]
    return np.array(found, np.float32)


class Search:
    """Schedules the detector over the frames of one size."""

    def __init__(self, width: int, height: int) -> None:
        self.size = (width, height)
        self._windows = windows(width, height)
        self._cells = (np.arange(THUMBNAIL_SIZE) + 0.5) / THUMBNAIL_SIZE * np.array(self.size)[:, None]
        starts, sides = self._windows.T[:2, :, None], self._windows[:, 2:]
        covered = (self._cells[:, None] >= starts) & (self._cells[:, None] <= starts + sides)
        self._columns, self._rows = (covered / np.maximum(covered.sum(axis=2, keepdims=True), 1)).astype("f4")
        self._urgency = np.zeros(len(self._windows))
        self._previous = self._settled = np.empty(0, np.float32)
        self._credit = self._allowance = self._time = 0.0
        self._missed_until = -np.inf

    def is_new_scene(self, frame: NDArray[np.uint8]) -> bool:
        """Takes the next frame, and says whether it is unrelated to the last. If so, every window is due."""
        previous, self._previous = self._previous, thumbnail(frame)
        if previous.size:
            a, b = previous - previous.mean(), self._previous - self._previous.mean()
            if np.vdot(a, b) >= 0.5 * np.sqrt(np.vdot(a, a) * np.vdot(b, b)) - 1e-4 * a.size:
                self._credit, self._allowance = min(self._credit, 2 * _BURST), _BURST
                return False
        self._settled = self._previous.copy()
        self._urgency[:] = 1
        self._credit = self._allowance = np.inf
        return True

    def revisit(self, point: Floats) -> None:
        """Makes the windows over a lost person due."""
        offsets = np.clip(point, 0, self.size) - self._windows[:, :2]
        self._urgency[((offsets >= 0) & (offsets <= self._windows[:, 2:])).all(axis=1)] += 2
        self._missed_until = self._time + _MISSED

    def spend(self, runs: float) -> None:
        """Counts network runs against the search's budget."""
        self._credit -= runs
        self._allowance -= runs

    def regions(self, time: float, people: Sequence[Floats]) -> Iterator[Floats]:
        """The regions to search now, given the keypoints of those who are already followed."""
        changed = np.abs(self._previous - self._settled) > _CHANGED
        np.copyto(self._settled, self._previous, where=changed)
        for keypoints in people:
            low, high = keypoints[:, :2].min(axis=0), keypoints[:, :2].max(axis=0)
            margin = 0.2 * (high - low).max()
            x, y = (self._cells > low[:, None] - margin) & (self._cells < high[:, None] + margin)
            changed &= ~(y[:, None] & x)
        shares = ((self._rows @ changed.astype(np.float32)) * self._columns).sum(axis=1)
        # Capped, so that a large newcomer does not put every small window ahead of the one that fits.
        self._urgency += np.minimum(shares / _DUE_SHARE, 1) + max(time - self._time, 0) / _REVISIT
        self._time = time
        self._credit += (_EARNED_MISSING if time < self._missed_until else _EARNED) if people else _BURST
        due = np.flatnonzero(self._urgency >= 1)
        for index in due[np.argsort(-self._urgency[due] * self._windows[due, 2] ** 2, kind="stable")]:
            if min(self._credit, self._allowance) < 1:
                break
            self._urgency[index] = 0
            self.spend(1)
            x, y, side = self._windows[index]
            yield np.array([[x, y], [side, 0], [0, side]], np.float32)
