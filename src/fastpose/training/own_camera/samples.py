"""What a model learns from a labelled video: boxes on, near and away from its people."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from fastpose._native import picture as _native
from fastpose._support.common import Report, no_report
from fastpose.camera import Camera
from fastpose.io.frames import Frame
from fastpose.picture_features import PictureFeatures
from fastpose.skeleton import JOINTS
from fastpose.training.own_camera.labels import Labels
from fastpose.training.own_camera.stand_ins import erased, stand_in, varied

Floats = NDArray[np.float32]

_LEAST_POSES = 30
#: Twice as many moments as there are poses are drawn, within these limits.
_MOMENTS = (200, 1500)
#: The deviations, in box heights, of the boxes that are on a person and of those that are near them.
_ON, _NEAR = 0.025, 0.09
_STAND_INS = 2
_EMPTY_BOXES = 4
#: A box is empty if its centre is this far, across or down in heights, from everyone's.
_APART = np.array([0.3, 0.6])


class People(NamedTuple):
    """The labelled poses that are mostly in view, in order of time."""

    frames: NDArray[np.int64]
    #: (n, 26, 3) metres from the camera.
    points: Floats
    #: (n, 3) as `PictureFeatures.boxes` gives.
    boxes: Floats

    @classmethod
    def of(cls, labels: Labels) -> "People":
        camera = labels.camera
        points = np.concatenate(labels.people)
        frames = np.repeat(labels.numbers, [len(people) for people in labels.people])
        pixels = camera.project(points[:, : len(JOINTS)])
        in_view = np.all((pixels >= 0) & (pixels <= (camera.width, camera.height)), axis=-1)
        kept = (in_view.mean(axis=1) >= 0.4) & (points[..., 2] > 0.1).all(axis=1)
        if kept.sum() < _LEAST_POSES:
            raise ValueError(
                f"only {kept.sum()} poses are in view, and training needs {_LEAST_POSES}; "
                "film people moving in front of a fixed camera"
            )
        return cls(frames[kept], points[kept], PictureFeatures.boxes(pixels[kept]))

    def moments(self, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Which to learn from. Unusual poses count for more, or standing still would swamp the rest."""
        poses = (self.points - self.points[:, :1])[:, : len(JOINTS)].reshape(len(self.points), -1)
        known = poses[rng.permutation(len(poses))[:2000]]
        rarity = NearestNeighbors(n_neighbors=len(known) // 20 + 1).fit(known).kneighbors(poses)[0][:, -1]
        weights = np.cumsum(rarity.clip(0.05, 1.0), dtype=float)
        return np.searchsorted(weights, (np.arange(count) + 0.5) / count * weights[-1])

    def aspect(self, camera: Camera, moments: NDArray[np.intp]) -> float:
        """The width, over their height, of boxes that hold most of these poses with a margin."""
        pixels, boxes = camera.project(self.points[moments, : len(JOINTS)]), self.boxes[moments]
        reach = np.abs(pixels[..., 0] - boxes[:, :1]).max(axis=1) / boxes[:, 2]
        return round(2 * float(np.quantile(reach, 0.9)) + 0.2, 2)

    def apart(self, frame: int, box: NDArray) -> bool:
        others = self.boxes[slice(*np.searchsorted(self.frames, [frame, frame + 1]))]
        reach = np.maximum(others[:, 2:], box[2]) * _APART
        return bool((np.abs(others[:, :2] - box[:2]) > reach).any(axis=1).all())


@dataclass
class Boxes:
    """Boxes around people: each one's features, and the step that would centre it."""

    features: list[Floats] = field(default_factory=list)
    steps: list[Floats] = field(default_factory=list)
    #: The 17 joints from the pelvis, for a camera turned towards the person's box.
    joints: list[Floats] = field(default_factory=list)
    #: The frame that the pose came from.
    frames: list[int] = field(default_factory=list)


class Samples:
    """Gathers one video's boxes `on` people, those `near` them, and the features of `empty` ones.

    Videos that train one model share a `transformer`. Each of the `moments` gives seven boxes on a person.
    """

    def __init__(
        self,
        labels: Labels,
        seed: int = 0,
        moments: int | None = None,
        transformer: PictureFeatures | None = None,
    ) -> None:
        self.people, self.camera = People.of(labels), labels.camera
        self.on, self.near = Boxes(), Boxes()
        self.empty: list[Floats] = []
        self._numbers, self._rng = labels.numbers, np.random.default_rng(seed)
        count = moments or int(np.clip(2 * len(self.people.frames), *_MOMENTS))
        self.moments = self.people.moments(count, self._rng)
        self.transformer = transformer or PictureFeatures(
            aspect=self.people.aspect(self.camera, self.moments)
        )

    def gather(self, frames: Iterable[Frame], report: Report = no_report) -> "Samples":
        """Reads the video once. Each frame serves the work that was planned for it."""
        shown, backdrops, empties = defaultdict(list), defaultdict(list), defaultdict(list)
        for index in self.moments:
            shown[self.people.frames[index]].append(index)
            for count in range(_STAND_INS + _EMPTY_BOXES):
                number, box = self._vacancy(self.people.boxes[index], roam=count > _STAND_INS)
                if count < _STAND_INS:
                    backdrops[number].append((index, box))
                elif self.people.apart(number, box):
                    empties[number].append(box)
        last = max(*shown, *backdrops, *empties)
        for number, _, pixels in frames:
            report("describing pictures", number, last + 1)
            for index in shown.get(number, ()):
                self._add_real(pixels, index)
            for index, box in backdrops.get(number, ()):
                points = varied(self.people.points[index], self._rng)
                picture, camera = stand_in(points, self.camera, pixels, box, self._rng)
                self._add(picture, camera, points, index, count=2)
            if number in empties:
                self.empty.append(self.transformer.describe(pixels, empties[number]))
            if number >= last:
                break
        return self

    def _vacancy(self, box: Floats, roam: bool) -> tuple[int, NDArray]:
        """A frame and a box there without anyone: at the place of `box` if it is ever seen empty."""
        size = np.array([self.camera.width, self.camera.height])
        for attempt in range(24):
            number = int(self._rng.choice(self._numbers))
            place = _jittered(box, _NEAR if roam else _ON, 1, self._rng)[0]
            if attempt >= 12 or (roam and self._rng.uniform() < 0.3):
                place[:2] = self._rng.uniform(size=2) * size
                place[2] *= 0.9 ** max(attempt - 16, 0)
            if self.people.apart(number, place):
                break
        return number, place

    def _add_real(self, pixels: NDArray[np.uint8], index: int) -> None:
        points = self.people.points[index]
        self._add(pixels, self.camera, points, index, count=3)
        # The scene behind someone who never leaves is unknown, but must not pass for them once they have.
        picture, camera = erased(points, self.camera, pixels, self._rng)
        box = PictureFeatures.boxes(camera.project(points[None]))[0]
        self.empty.append(self.transformer.describe(picture, _jittered(box, _ON, 1, self._rng)))

    def _add(
        self, picture: NDArray[np.uint8], camera: Camera, points: Floats, index: int, count: int
    ) -> None:
        box = PictureFeatures.boxes(camera.project(points[None]))
        joints = (points[: len(JOINTS)] - points[0]) @ _native.turns(box, camera.parameters)[0].T
        for boxes, deviation in ((self.on, _ON), (self.near, _NEAR)):
            tried = _jittered(box[0], deviation, count, self._rng)
            boxes.features.extend(self.transformer.describe(picture, tried))
            shifts = (box[:, :2] - tried[:, :2]) / tried[:, 2:]
            boxes.steps.extend(np.c_[shifts, np.log(box[:, 2] / tried[:, 2])].astype(np.float32))
            boxes.joints += [joints.ravel()] * count
            boxes.frames += [int(self.people.frames[index])] * count


def _jittered(box: NDArray, deviation: float, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    steps = deviation * rng.uniform(0.2, 1.4, (count, 1)) * rng.normal(size=(count, 3))
    return np.c_[box[:2] + box[2] * steps[:, :2], box[2] * np.exp(1.3 * steps[:, 2])]
