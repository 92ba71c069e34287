"""From a video's samples to a model."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge

from fastpose._support.blas import one_blas_thread
from fastpose._support.common import Report, no_report
from fastpose.dictionary import GroupDictionaryRegressor
from fastpose.training.own_camera.familiarity import familiar_region
from fastpose.training.own_camera.samples import Boxes, Samples
from fastpose.tree import AffinityTreeRegressor

Kind = Literal["tree", "dictionary"]
Floats = NDArray[np.float32]

#: Soft routers and wide blends, since a few people's pictures must serve for everyone's.
TREE: dict[str, Any] = {"n_components": 96, "C": 0.3, "n_blend": 16, "compact": True}
_LEAF_SIZES = (100, 1000)
#: Every box in training has an anchor within this step, unless that would take more anchors than this.
_ANCHOR_SPACING, _MOST_ANCHORS = 0.12, 256


def fit(videos: Sequence[Samples], kind: Kind = "tree", seed: int = 0, report: Report = no_report) -> Any:
    """A model for `model=`, or to `save`."""
    transformer = clone(videos[0].transformer)
    on, near = [video.on for video in videos], [video.near for video in videos]
    features, joints = _joined(boxes.features for boxes in on), _joined(boxes.joints for boxes in on)
    empty = np.concatenate([rows for video in videos for rows in video.empty])
    report("learning to find people", 0, None)
    transformer.aims_ = np.stack([_aim(near, empty), _aim(on, empty)])
    sides = np.array([(v.camera.width, v.camera.height, v.camera.height) for v in videos], np.float32)
    places = [v.people.boxes[v.moments] * sides[0] / own for v, own in zip(videos, sides, strict=True)]
    transformer.anchors_ = _anchors(np.concatenate(places)) / sides[0]
    in_time = _joined([boxes.features[i] for i in np.argsort(boxes.frames)[::3]] for boxes in on)
    transformer.prototypes_, transformer.radius_ = familiar_region(in_time, seed)
    model: Any
    if kind == "tree":
        model = AffinityTreeRegressor(
            **TREE, leaf_size=int(np.clip(len(features) // 8, *_LEAF_SIZES)), random_state=seed
        )
    else:
        model = GroupDictionaryRegressor(precision="float16", random_state=seed)
    model.fit(features, joints, report)
    model.transformer_ = transformer
    return model


def _joined(lists: Iterable[list[Floats]]) -> Floats:
    return np.array(list(chain.from_iterable(lists)))


def _aim(boxes: list[Boxes], empty: Floats) -> Floats:
    """The linear map to the log odds of a person and to the step towards them, with its constants last."""
    features = _joined(each.features for each in boxes)
    both = np.concatenate([features, empty])
    mean = both.mean(axis=0)
    both -= mean
    with one_blas_thread():
        steps = Ridge(alpha=0.5).fit(both[: len(features)], _joined(each.steps for each in boxes))
        odds = LogisticRegression(C=10, class_weight="balanced", tol=3e-4)
        odds.fit(both, np.arange(len(both)) < len(features))
    weights = np.concatenate([odds.coef_, steps.coef_])
    constants = np.concatenate([odds.intercept_, steps.intercept_]) - weights @ mean
    return np.c_[weights, constants].astype(np.float32)


def _anchors(boxes: Floats) -> Floats:
    """The most usual box first, then each time the one farthest from those so far."""
    chosen = [boxes[np.linalg.norm(boxes - np.median(boxes, axis=0), axis=1).argmin()]]
    gaps = np.full(len(boxes), np.inf)
    while True:
        steps = np.c_[(boxes[:, :2] - chosen[-1][:2]) / chosen[-1][2], np.log(boxes[:, 2] / chosen[-1][2])]
        gaps = np.minimum(gaps, np.linalg.norm(steps, axis=1))
        if gaps.max() < _ANCHOR_SPACING or len(chosen) == _MOST_ANCHORS:
            return np.array(chosen)
        chosen.append(boxes[gaps.argmax()])
