"""Shapes that background subtraction finds and that are not people, and a judge that tells them apart."""

import warnings

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fastpose._support.blas import one_blas_thread
from fastpose._support.common import Report, no_report
from fastpose.silhouette_features import SilhouetteFeatures
from fastpose.skeleton import indices
from fastpose.training.render import random_views, silhouettes
from fastpose.training.walking import walk

Mask = NDArray[np.bool_]

_SIDE = 96
_MOST_PEOPLE, _UNITS, _EPOCHS = 40_000, 32, 12
_ENDS = indices(["head", "left_elbow", "left_wrist", "right_wrist", "left_knee", "left_ankle", "right_ankle"])
_ROWS, _COLUMNS = np.ogrid[:_SIDE, :_SIDE]


def with_judge(
    transformer: SilhouetteFeatures, people: NDArray[np.float32], seed: int, report: Report = no_report
) -> SilhouetteFeatures:
    """A copy of the transformer that can tell shapes like these people's features from impostors."""
    rng = np.random.default_rng(seed)
    people = people[rng.permutation(len(people))[:_MOST_PEOPLE]]
    others = []
    for done in range(0, len(people) // 2, 500):
        report("drawing other shapes", done, len(people) // 2)
        others.append(transformer.transform(impostors(500, rng)))
    shapes = np.concatenate([people, *others])[:, : transformer.n_shape_features]
    mean, spread = shapes.mean(axis=0), 3 * shapes.std()
    network = MLPClassifier((_UNITS,), alpha=0.01, max_iter=_EPOCHS, random_state=seed)
    with one_blas_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit((shapes - mean) / spread, np.arange(len(shapes)) < len(people))
    weights = network.coefs_[0].T / spread
    judged = clone(transformer)
    judged.judge_ = np.c_[weights, network.intercepts_[0] - weights @ mean].astype(np.float32)
    judged.verdict_ = np.r_[network.coefs_[1][:, 0], network.intercepts_[1]].astype(np.float32)
    return judged


def impostors(count: int, rng: np.random.Generator) -> Mask:
    """(count, side, side) masks: limbs, the fringes of someone who hardly moves, logos and blots."""
    bodies = rng.choice(walk(8, seed=int(rng.integers(2**31))).points, count)
    views = random_views(bodies, (_SIDE, _SIDE), roll=(-90, 90), random_state=rng)
    masks = silhouettes(views, 0.6, rng) > 0
    for mask, joints, kind in zip(masks, views.pixels, rng.integers(5, size=count), strict=True):
        if kind == 0:
            mask[:] = _limb(mask, joints, rng)
        elif kind == 1:
            mask[:] = _fringe(mask, rng)
        else:
            mask[:] = (_forearm, _logo, _blot)[kind - 2](rng)
    return masks


def _limb(body: Mask, joints: NDArray, rng: np.random.Generator) -> Mask:
    x, y = joints[rng.choice(_ENDS)]
    near = np.hypot(_COLUMNS - x, _ROWS - y) < rng.uniform(0.1, 0.28) * _SIDE
    return _largest_piece(body & near)


def _fringe(body: Mask, rng: np.random.Generator) -> Mask:
    return _largest_piece(body & ~np.roll(body, rng.integers(-5, 6, 2).tolist(), (0, 1)))


def _forearm(rng: np.random.Generator) -> Mask:
    """Seen from close by and mostly raised, with a fist or spread fingers. Lengths are in forearms."""
    length, turn = rng.uniform(0.25, 0.5) * _SIDE, -np.pi / 2 + 0.7 * rng.normal()
    wrist, along = (1 + 1j) * _SIDE / 2, length * np.exp(1j * turn)
    hand, girth = along * np.exp(0.4j * rng.normal()), rng.uniform(0.8, 1.3)
    palm, elbow = wrist + 0.25 * hand, wrist - along * rng.uniform(0.4, 1)
    strokes = [(elbow, wrist, 0.17, 0.11), (wrist, palm, 0.11, rng.uniform(0.13, 0.2))]
    spread, reach = rng.uniform(0.1, 0.4), rng.uniform(0.15, 0.5)
    for finger in (-3.5, -1.5, -0.5, 0.5, 1.5) * rng.choice([-1, 1], 1):
        strokes.append((palm, palm + reach * hand * np.exp(1j * spread * finger), 0.06, 0.035))
    mask = np.zeros((_SIDE, _SIDE), bool)
    for start, end, thick, thin in strokes:
        offsets = _COLUMNS + 1j * _ROWS - start
        share = (offsets / (end - start)).real.clip(0, 1)
        mask |= abs(offsets - share * (end - start)) < girth * length * (thick + share * (thin - thick))
    return _largest_piece(mask & (_smooth_noise(rng) < rng.uniform(1, 3)))


def _logo(rng: np.random.Generator) -> Mask:
    """A few strokes, polygons and arcs, as in letters and emblems."""
    image = Image.new("1", (_SIDE, _SIDE))
    draw, size = ImageDraw.Draw(image), rng.uniform(0.25, 1, 2) * _SIDE
    for _ in range(rng.integers(1, 4)):
        corners = rng.uniform(size=(rng.integers(3, 7), 2)) * size
        kind, width = rng.integers(4), int(rng.integers(3, 14))
        bounds = [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()]
        if kind == 0:
            draw.polygon(corners.ravel().tolist(), fill=1)
        elif kind == 1:
            draw.line(corners.ravel().tolist(), fill=1, width=width)
        elif kind == 2:
            draw.arc(bounds, rng.uniform(0, 360), rng.uniform(0, 360), fill=1, width=width)
        else:
            draw.rounded_rectangle(bounds, rng.uniform(0, 12), fill=1)
    return np.asarray(image)


def _blot(rng: np.random.Generator) -> Mask:
    return _largest_piece(_smooth_noise(rng) > rng.uniform(0.2, 1))


def _smooth_noise(rng: np.random.Generator) -> NDArray:
    noise = Image.fromarray(rng.normal(size=rng.integers(4, 20, 2).tolist()).astype(np.float32))
    smooth = np.asarray(noise.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    return smooth + 0.1 * rng.normal(size=smooth.shape)


def _largest_piece(mask: Mask) -> Mask:
    pieces = ndimage.label(mask)[0]
    return pieces == 1 + np.bincount(pieces.ravel(), minlength=2)[1:].argmax()
