"""Pictures that the video lacks: other people in its poses, and its scene without them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from fastpose.camera import Camera
from fastpose.picture_features import PictureFeatures
from fastpose.training import render

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]

#: A person's box is this many pixels tall in these pictures, which reach this many boxes from its centre.
_BOX_HEIGHT, _REACH = 112, 0.8
_TURN_DEGREES = 12


def varied(points: Floats, rng: np.random.Generator) -> Floats:
    """(26, 3) points turned a little about the trunk."""
    from scipy.spatial.transform import Rotation

    trunk = points[8] - points[0]
    angle = np.radians(_TURN_DEGREES) * rng.normal()
    turn = Rotation.from_rotvec(angle * trunk / (np.linalg.norm(trunk) + 1e-9))
    return (turn.apply(points - points[0]) + points[0]).astype(np.float32)


def stand_in(
    points: Floats, camera: Camera, frame: Pixels, vacancy: NDArray, rng: np.random.Generator
) -> tuple[Pixels, Camera]:
    """A rendered person in this pose, before the part of `frame` around the box `vacancy`; and its camera."""
    window = _Window(points, camera)
    return render.shaded(window.view(rng), window.cut(frame, vacancy))[0], window.camera


def erased(points: Floats, camera: Camera, frame: Pixels, rng: np.random.Generator) -> tuple[Pixels, Camera]:
    """The picture around a person, with them covered by what is to one side; and its camera."""
    window = _Window(points, camera)
    mask = Image.fromarray(render.silhouettes(window.view(rng))[0])
    cover = mask.filter(ImageFilter.BoxBlur(4)).point(lambda value: min(255, 6 * value))
    aside = window.box + window.box[2] * np.array([rng.choice([-1, 1]) * rng.uniform(0.4, 0.7), 0, 0])
    beside, scene = (Image.fromarray(window.cut(frame, box)) for box in (aside, window.box))
    return np.asarray(Image.composite(beside, scene, cover)), window.camera


class _Window:
    """The part of the frame around a person, at a small size. It ends where the frame does."""

    def __init__(self, points: Floats, camera: Camera) -> None:
        self._points = points
        self.box = PictureFeatures.boxes(camera.project(points[None]))[0].astype(float)
        scale, reach = _BOX_HEIGHT / self.box[2], _REACH * self.box[2]
        self._low = np.maximum(self.box[:2] - reach, 0)
        high = np.minimum(self.box[:2] + reach, (camera.width, camera.height))
        width, height = np.maximum(scale * (high - self._low), 1).astype(int).tolist()
        focal, center = scale * np.array(camera.focal), scale * (camera.center - self._low)
        self.camera = Camera(width, height, focal.tolist(), center.tolist(), camera.distortion)

    def view(self, rng: np.random.Generator) -> render.Views:
        size = self.camera.width, self.camera.height
        return render.Views(
            self._points[None], self.camera.parameters[None], rng.integers(2**62, size=1), size
        )

    def cut(self, frame: Pixels, box: NDArray) -> Pixels:
        """What the window would show if the person's box were `box`. Beyond the frame, it is reflected."""
        corner = box[:2] + (self._low - self.box[:2]) * box[2] / self.box[2]
        sides = (self.camera.width, self.camera.height)
        columns, rows = (
            _reflected(start + (np.arange(2 * side) + 0.5) * box[2] / (2 * _BOX_HEIGHT), limit)
            for start, side, limit in zip(corner, sides, frame.shape[1::-1], strict=True)
        )
        first, end = columns.min(), columns.max() + 1
        return np.asarray(Image.fromarray(frame[rows, first:end].take(columns - first, axis=1)).reduce(2))


def _reflected(places: NDArray, limit: int) -> NDArray[np.intp]:
    folded = np.floor(places).astype(np.intp) % (2 * limit)
    return np.minimum(folded, 2 * limit - 1 - folded)
