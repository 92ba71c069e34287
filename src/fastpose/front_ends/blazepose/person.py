"""One person, followed by the landmark network and, between its runs, by optical flow."""

import numpy as np
from numpy.typing import NDArray

from fastpose._native import crops
from fastpose.front_ends.blazepose import networks
from fastpose.front_ends.blazepose.networks import (
    LIMBS,
    MIRROR,
    SHOULDERS,
    Floats,
    Networks,
    Sighting,
    radius,
)

#: The least quality that starts a track, and that keeps one when averaged over _MEMORY seconds. The
#: network's own flag is not enough: it passes furniture.
_ADMIT, _KEEP, _MEMORY = 0.52, 0.35, 0.3

_PATCH = 128
# The network runs again when a clearly seen limb joint looks different by _MAX_MISMATCH (of the grey
# range) or has moved by _MAX_MOVE (of the radius), or after _MAX_AGE seconds.
_CLEAR, _MAX_MISMATCH, _MAX_MOVE, _MAX_AGE = 0.4, 0.08, 0.09, 0.2

#: Joints closer than this share of the radius say little about a turn.
_LEAST_CHORD = 0.3
_AS_COMPLEX = np.array([1, 1j])

#: The most seconds for which the past may outvote the network on which side is the person's left.
_MAX_CONVICTION = 1.0
#: Over more seconds than this, a person could really have turned round.
_TURN_TIME = 0.15


def moved_along(axis: Floats, before: Floats, now: Floats) -> Floats:
    """`axis`, turned and shifted as most of the points were."""
    start, end, ends = (points @ _AS_COMPLEX for points in (before, now, axis))
    chords = start[:, None] - start
    long = np.abs(chords) > _LEAST_CHORD * radius(axis)
    turn = 1.0
    if len(start) > 3 and long.any():
        turn = np.exp(1j * _middle(np.angle((end[:, None] - end)[long] / chords[long])))
    return np.asarray(_as_points(turn * ends) + _middle(_as_points(end - turn * start)))


def _as_points(values: NDArray) -> Floats:
    return values[:, None].view(float)


def _middle(values: Floats) -> Floats:
    return np.asarray(np.sort(values, axis=0)[len(values) // 2])


class Person:
    """`keypoints` is (33, 3) pixels and confidence, and `axis` the place, in the last frame given."""

    def __init__(self, frame: NDArray[np.uint8], time: float, sighting: Sighting) -> None:
        self._conviction, self._time, self._quality = 0.1, time, sighting.quality
        self._anchor(frame, time, sighting)

    @classmethod
    def confirm(cls, nets: Networks, frame: NDArray[np.uint8], time: float, axis: Floats) -> "Person | None":
        """The person that the detector proposes, if the landmark network agrees."""
        best = nets.locate(frame, axis)
        if best.quality < _ADMIT / 2:
            return None
        # The detector's crop is rough, and a mirror image gives a second opinion on front and back.
        again = [nets.locate(frame, best.axis, mirrored) for mirrored in (False, True)]
        best = max(again, key=lambda sighting: sighting.quality)
        return cls(frame, time, best) if best.quality >= _ADMIT else None

    def follow(self, nets: Networks, frame: NDArray[np.uint8], time: float, skip: bool) -> bool:
        """Moves on to the next frame. False if the person is lost."""
        elapsed, self._time = time - self._time, time
        if self._carry(frame) and skip and 0 <= time - self._anchor_time < _MAX_AGE:
            return True
        sighting = nets.locate(frame, self.axis)
        self._quality += (sighting.quality - self._quality) * min(abs(time - self._anchor_time) / _MEMORY, 1)
        if sighting.quality == 0 or self._quality < _KEEP:
            return False
        if self._outvotes(sighting, time, elapsed):
            sighting = sighting._replace(keypoints=sighting.keypoints[MIRROR])
        self._anchor(frame, time, sighting)
        return True

    def distance(self, keypoints: Floats) -> float:
        """The median distance of the limb joints from those given, in radii."""
        gaps = np.linalg.norm(keypoints[LIMBS, :2] - self.keypoints[LIMBS, :2], axis=1)
        return float(np.median(gaps)) / radius(self.axis)

    def _anchor(self, frame: NDArray[np.uint8], time: float, sighting: Sighting) -> None:
        """Starts again from the network's answer. Flow is always measured from here, so it cannot drift."""
        self.keypoints, self.axis = sighting.keypoints, sighting.axis
        self._anchor_time = time
        self._anchor_axis = sighting.axis
        self._region = networks.region_around(sighting.axis)
        self._patch = crops.grey(frame, self._region, _PATCH, _PATCH)
        self._points = self._guesses = _PATCH * networks.to_region(self.keypoints[:, :2], self._region)
        self._anchor_pixels = self.keypoints[:, :2]
        self._watched = LIMBS[self.keypoints[LIMBS, 2] > _CLEAR]

    def _carry(self, frame: NDArray[np.uint8]) -> bool:
        """Moves the keypoints with the pixels, and says whether they can be trusted."""
        patch = crops.grey(frame, self._region, _PATCH, _PATCH)
        matches = crops.follow(self._patch, patch, self._points, self._guesses)
        self._guesses = matches[:, :2]
        pixels = networks.to_frame(self._guesses / _PATCH, self._region)
        self.keypoints = np.column_stack([pixels, self.keypoints[:, 2]])
        if not self._watched.size:
            return False
        before, now = self._anchor_pixels[self._watched], pixels[self._watched]
        self.axis = moved_along(self._anchor_axis, before, now)
        near = np.square(now - before).sum(axis=1).max() < (_MAX_MOVE * radius(self.axis)) ** 2
        return bool(near and matches[self._watched, 2].max() < _MAX_MISMATCH)

    def _outvotes(self, sighting: Sighting, time: float, elapsed: float) -> bool:
        """Whether the sighting has left and right swapped, as happens for long when the face is hidden.

        The side that the network has favoured for longer wins. Seen from the side, a person may be
        turning, and the network is believed.
        """
        before, now = (np.subtract(*seen[SHOULDERS, :2]) for seen in (self.keypoints, sighting.keypoints))
        reversed_shoulders = before @ now < -((0.2 * radius(self.axis)) ** 2)
        vote = time - self._anchor_time
        if not reversed_shoulders or elapsed > _TURN_TIME:
            self._conviction = min(self._conviction + vote, _MAX_CONVICTION)
            return False
        self._conviction -= vote / 2
        outvoted = self._conviction > 0
        self._conviction = abs(self._conviction)
        return outvoted
