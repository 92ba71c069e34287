"""The transformer from silhouettes to a regressor's features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from fastpose._native import silhouette as _native
from fastpose.persistence import ModelFile, Saveable, pack
from fastpose.skeleton import JOINTS

_LEARNT = ("judge", "verdict", "prototypes", "radius")


class SilhouetteFeatures(Saveable, TransformerMixin, BaseEstimator):
    """Turns (n, height, width) masks, non-zero on one person each, into features.

    The person is cut out and resampled to 64 x 64, so their place and size drop out. The features are the
    square roots of that patch's `pyramid_hog`, how much of each cell of a grid it covers, and the log of the
    cut's width over its height. An empty mask gives zeros.

    A regressor from these features to `targets`, or to (n, 51) joints, runs on video once it is saved with
    `transformer=`.

    Parameters
    ----------
    levels, bins, signed : as for `pyramid_hog`, with at most 5 levels.
    grid : the grid's cells along a side: 0, or a power of two up to 64.
    travel : adds three features that say how the person moves; see `with_travel`.
    vantage : adds three that say how the camera sees them; see `with_vantage`. The model's joints must then
        be those that a level camera would see, and the front end tilts them.

    Attributes
    ----------
    judge_, verdict_ : (units, features of the shape + 1) and (units + 1,), a small network from the shape to
        the log odds that it is a whole person. Constants come last. Without it, any shape may be one.
    prototypes_, radius_ : in some models, which flag features farther than this from all of these.
    """

    _kind = "silhouette_features"
    judge_: NDArray[np.float32]
    verdict_: NDArray[np.float32]

    def __init__(
        self,
        levels: int = 3,
        bins: int = 9,
        signed: bool = False,
        grid: int = 16,
        travel: bool = False,
        vantage: bool = False,
    ) -> None:
        self.levels = levels
        self.bins = bins
        self.signed = signed
        self.grid = grid
        self.travel = travel
        self.vantage = vantage

    def fit(self, X: ArrayLike, y: Any = None) -> "SilhouetteFeatures":
        """Learns nothing."""
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.float32]:
        """The features of each mask. With `travel`, they say that how the person moves is not known."""
        return _native.describe(pack(self._to_arrays()), _checked(X))

    def with_travel(self, features: ArrayLike, headings: ArrayLike, speeds: ArrayLike) -> NDArray[np.float32]:
        """A copy of `transform`'s features that also says how each person moves.

        `headings` is (n, 2): the way that they go or last went, to the right and away from the camera, with a
        length of 1 if it is known and 0 if not. `speeds` is (n,) metres a second.
        """
        if not self.travel:
            raise ValueError("these features have no place for travel; pass travel=True")
        told, travel = np.array(features, np.float32), _native.describe_travel(np.c_[headings, speeds])
        told[:, -travel.shape[1] :] = travel
        return told

    def with_vantage(self, features: ArrayLike, dips: ArrayLike, spans: ArrayLike) -> NDArray[np.float32]:
        """A copy of `transform`'s features that also says how the camera sees each person.

        `dips` is (n,) radians by which it looks down at them. `spans` is (n,): their silhouette's height,
        with a margin of 12%, over the focal length.
        """
        if not self.vantage:
            raise ValueError("these features have no place for a vantage; pass vantage=True")
        told, vantage = np.array(features, np.float32), _native.describe_vantage(np.c_[dips, spans])
        told[:, self.n_shape_features :][:, : vantage.shape[1]] = vantage
        return told

    @property
    def n_shape_features(self) -> int:
        """How many of the features, from the first, come from the mask."""
        return _native.shape_size(pack(self._to_arrays()))

    @staticmethod
    def targets(masks: ArrayLike, points: ArrayLike, pixels: ArrayLike) -> NDArray[np.float32]:
        """(n, 85) targets with which a model also learns where the joints lie in the silhouette.

        `points` is (n, 17 or 26, 3), in metres from the camera, and `pixels` is where they are in the masks.
        A row holds the 17 joints from the pelvis, at a height of 1.7 m and seen by a camera turned to face
        the person, then their 17 places in the patch. An empty mask gives NaN.
        """
        joints, places = np.asarray(points), np.asarray(pixels)
        for name, values, size in (("points", joints, 3), ("pixels", places, 2)):
            if values.ndim != 3 or values.shape[1] < len(JOINTS) or values.shape[2] != size:
                raise ValueError(f"{name} must have shape (n, 17 or 26, {size}), got {values.shape}")
        return _native.targets(_checked(masks), joints[:, : len(JOINTS)], places[:, : len(JOINTS)])

    def _to_arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {name: int(value) for name, value in self.get_params().items()}
        return arrays | self._learnt(_LEARNT)

    def _from_model(self, model: ModelFile) -> None:
        self._recall(model, _LEARNT)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _checked(masks: ArrayLike) -> NDArray[np.uint8]:
    stack = np.asarray(masks)
    if stack.ndim != 3:
        raise ValueError(f"masks must have shape (n, height, width), got {stack.shape}")
    return stack if stack.dtype == np.uint8 else (stack > 0).view(np.uint8)
