"""The recipe for a silhouette model: motion capture to rendered masks to an affinity tree."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from fastpose._native import silhouette as _native
from fastpose._support import tasks
from fastpose._support.common import Report, no_report, seed_from
from fastpose.motion import Motion
from fastpose.silhouette_features import SilhouetteFeatures
from fastpose.skeleton import JOINTS
from fastpose.training.impostors import with_judge
from fastpose.training.motions import corrected
from fastpose.training.render import random_views, silhouettes
from fastpose.tree import AffinityTreeRegressor

Floats = NDArray[np.float32]

FEATURES = SilhouetteFeatures(travel=True, vantage=True)
_SAMPLE_LIMITS = (20_000, 100_000)
_LEAVES = 215
_CHUNK = 100
#: Cameras mostly see people who walk or run: faster forwards than this, in metres a second.
_WALKING, _WALKING_SHARE = 0.5, 0.45


def silhouette_samples(
    motions: Sequence[Motion],
    count: int | None = None,
    random_state: Any = 0,
    report: Report = no_report,
) -> tuple[Floats, Floats]:
    """The features and targets of about `count` poses, on random bodies, from random cameras, with faults."""
    seed, (bodies, speeds, chances) = seed_from(random_state), _poses(corrected(motions))
    count = count or int(np.clip(4 * len(bodies), *_SAMPLE_LIMITS))
    jobs = [
        partial(
            _render, bodies, speeds, chances, min(_CHUNK, count - done), np.random.default_rng([seed, done])
        )
        for done in range(0, count, _CHUNK)
    ]
    inputs = "silhouettes", bodies, speeds, chances, count, seed
    x, y = zip(*tasks.run(jobs, None, inputs, local=True, step="rendering", report=report), strict=True)
    return np.concatenate(x), np.concatenate(y)


def _render(
    bodies: Floats, speeds: NDArray, chances: NDArray, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    # People at the side of a wide lens that looks down appear to lean.
    side, lean = int(rng.choice([56, 80, 112, 144])), 25 if rng.uniform() < 0.25 else 6
    dip = rng.triangular(-8, 8, 42)
    distance = 1 / rng.uniform(1 / 20, 1 / 2)
    chosen = rng.choice(len(bodies), count, p=chances)
    views = random_views(
        _native.vary(bodies, chosen, int(rng.integers(2**31))),
        (side, side),
        elevation=(dip, dip),
        roll=(-lean, lean),
        distance=(distance, 1.1 * distance),
        fill=(0.6, 0.85),
        random_state=rng,
    )
    masks = silhouettes(views, rng.uniform(0.2, 1.3), rng)
    _crop_some(masks, rng)
    targets = FEATURES.targets(masks, views.points, views.pixels)
    joints = targets[:, : 3 * len(JOINTS)]
    joints[:] = (
        Rotation.from_euler("x", -dip, degrees=True).apply(joints.reshape(-1, 3)).reshape(joints.shape)
    )
    usable = np.abs(targets).max(axis=1) < 4  # Not so if the faults left little or nothing.
    features = FEATURES.with_travel(FEATURES.transform(masks), *_travel(views.points, speeds[chosen], rng))
    spans = 1.12 * masks.any(axis=2).sum(axis=1) / views.cameras[:, 3] * rng.lognormal(0, 0.2, count)
    features = FEATURES.with_vantage(features, np.radians(rng.normal(dip, 5, count)), spans)
    return features[usable], targets[usable]


def _travel(points: Floats, speeds: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Headings and speeds as the front end measures them: roughly, at times wrongly, and often not at all."""
    count, walking = len(points), speeds > _WALKING
    left = points[:, 4] - points[:, 1] + 0.5 * (points[:, 11] - points[:, 14])
    left = left.astype(float)  # In float32, NumPy 1's arctan2 rounds by where the arrays lie in memory.
    angles = np.arctan2(-left[:, 0], left[:, 2]) + np.where(walking, 0.35, 0.5) * rng.normal(size=count)
    astray = rng.uniform(size=count) < np.where(walking, 0.01, 0.05)
    angles = np.where(astray, rng.uniform(0, 2 * np.pi, count), angles)
    known = rng.uniform(size=count) < np.where(walking, 0.8, 0.45)
    sureness = known * np.minimum(rng.uniform(0.3, 3, count), 1)
    measured = np.where(walking | (rng.uniform(size=count) < 0.8), speeds.clip(0), rng.uniform(0, 1, count))
    headings = sureness[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    return headings, known * measured * rng.lognormal(0, 0.3, count)


def fit_tree(
    features: Floats, targets: Floats, random_state: Any = 0, report: Report = no_report
) -> AffinityTreeRegressor:
    """A model for `model=`, or to `save`, from what `FEATURES` made of some silhouettes."""
    tree = AffinityTreeRegressor(
        leaf_size=max(len(features) // _LEAVES, 100), kernel="linear", compact=True, random_state=random_state
    )
    tree.fit(features, targets, report)
    tree.transformer_ = with_judge(FEATURES, features, seed_from(random_state), report)
    return tree


def _poses(motions: Sequence[Motion]) -> tuple[Floats, NDArray[np.float64], NDArray[np.float64]]:
    """Every whole frame, its speed forwards, and its chance of being drawn."""
    if not any(np.isfinite(clip.points).all(axis=(1, 2)).any() for clip in motions):
        raise ValueError("there is no motion to learn from")
    bodies = np.concatenate([clip.points for clip in motions])
    seconds = np.concatenate([np.full(len(clip.points), 1 / clip.fps) for clip in motions])
    steps = np.concatenate([np.diff(clip.points[:, :17], axis=0, prepend=np.nan) for clip in motions])
    whole = np.isfinite(bodies).all(axis=(1, 2))
    bodies, seconds, steps = bodies[whole], seconds[whole], np.nan_to_num(steps[whole])
    right, step = bodies[:, 1] - bodies[:, 4], steps[:, 0]
    speeds = (right[:, 2] * step[:, 0] - right[:, 0] * step[:, 2]) / np.linalg.norm(right, axis=1) / seconds
    # A pose that is held for long counts for little more than one that is passed through.
    liveliness = np.linalg.norm(steps - steps[:, :1], axis=-1).mean(axis=1) / seconds
    chances, walking = seconds * liveliness.clip(0.08, 0.3), speeds > _WALKING
    for group, share in ((walking, _WALKING_SHARE), (~walking, 1 - _WALKING_SHARE)):
        chances[group] *= share / (chances[group].sum() or 1)
    return bodies, speeds, chances / chances.sum()


def _crop_some(masks: NDArray[np.uint8], rng: np.random.Generator) -> None:
    """Hides legs, as furniture and the frame's edge do, and now and then the top of the head."""
    count, rows = masks.shape[:2]
    top = np.where(rng.uniform(size=count) < 0.05, rng.uniform(0.16, 0.27, count), 0)
    bottom = np.where(rng.uniform(size=count) < 0.12, rng.uniform(0.5, 0.8, count), 1)
    heights = np.arange(rows) / rows
    masks[(heights < top[:, None]) | (heights > bottom[:, None])] = 0
