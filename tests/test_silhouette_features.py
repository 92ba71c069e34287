import numpy as np
import pytest
from sklearn.base import clone

from fastpose.silhouette_features import SilhouetteFeatures
from fastpose.training.render import random_views, silhouettes
from fastpose.training.walking import walk
from fastpose.vision import pyramid_hog

pytestmark = pytest.mark.kernel


@pytest.fixture(scope="module")
def views():
    return random_views(walk(0.5, gestures=1, height=1.7).points, (90, 130), random_state=0)


def cut(mask):
    """The patch's centre and size."""
    rows, columns = np.nonzero(mask)
    centre = np.array([columns.mean() + 0.5, (rows.min() + rows.max() + 1) / 2])
    width, height = 2 * (np.abs(columns + 0.5 - centre[0]).max() + 0.5), np.ptp(rows) + 1
    return centre, 1.12 * np.array([max(width, height / 2), height])


def oracle(mask):
    centre, size = cut(mask)

    def box_filter(axis):
        edges = (np.arange(mask.shape[1 - axis] + 1) - centre[axis]) * 64 / size[axis] + 32
        reach, middles = max(64 / size[axis], 1), np.arange(64)[:, None] + 0.5
        return np.diff(np.clip(edges, middles - reach, middles + reach)) / (2 * reach)

    patch = np.rint(box_filter(1) @ mask @ box_filter(0).T)
    grid = patch.reshape(16, 4, 16, 4).mean(axis=(1, 3)) / 255 / 16
    return np.r_[np.sqrt(pyramid_hog(patch) / np.sqrt(765)), grid.ravel(), 0.4 * np.log(size[0] / size[1])]


def test_what_a_model_is_told_follows_the_shape(views):
    plain, features = SilhouetteFeatures(), SilhouetteFeatures(travel=True, vantage=True)
    masks, ones = silhouettes(views), np.ones(len(views))
    moving = features.with_travel(features.transform(masks), np.c_[ones, ones], ones)
    both = features.with_vantage(moving, 0.3 * ones, 0.5 * ones)
    shape = features.n_shape_features
    np.testing.assert_array_equal(both[:, :shape], plain.transform(masks))
    np.testing.assert_array_equal(moving[:, shape:] != 0, [[False] * 3 + [True] * 3] * len(views))
    assert both[:, shape:].all()
    with pytest.raises(ValueError, match="vantage=True"):
        plain.with_vantage(plain.transform(masks), ones, ones)


@pytest.mark.parametrize("step", [1, 3])
def test_features_match_the_oracle(views, step):
    masks = silhouettes(views, 1.0, 0)[:, ::step, ::step]
    difference = SilhouetteFeatures().transform(masks) - [oracle(mask) for mask in masks]
    assert np.linalg.norm(difference, axis=1).max() < 0.02  # Of about 1.2; a byte may round either way.


def test_place_and_type_do_not_matter_and_nobody_gives_zeros(views):
    masks, features = silhouettes(views), clone(SilhouetteFeatures(levels=1, bins=4, grid=0))
    moved = np.pad(masks > 0, [(0, 1), (40, 0), (3, 9)])
    described = features.fit_transform(moved)
    np.testing.assert_allclose(described[:-1], features.transform(masks), atol=2e-3)
    assert described[-1].tolist() == [0] * 21


def test_targets_hold_the_joints_and_their_places(views):
    masks = silhouettes(views)
    targets = SilhouetteFeatures.targets(masks, 2 * views.points, views.pixels)
    joints = views.points[:, :17] - views.points[:, :1]
    np.testing.assert_allclose(targets[:, :51].reshape(-1, 17, 3), joints, atol=0.01)
    centre, size = cut(masks[0])
    np.testing.assert_allclose(
        centre + targets[0, 51:].reshape(17, 2) * size[1] / 2, views.pixels[0, :17], atol=0.01
    )


@pytest.mark.parametrize(
    ("options", "shape", "message"),
    [({"grid": 5}, (1, 9, 9), "grid"), ({"levels": 9}, (1, 9, 9), "levels"), ({}, (9, 9), "shape")],
)
def test_bad_input_is_refused(options, shape, message):
    with pytest.raises(ValueError, match=message):
        SilhouetteFeatures(**options).transform(np.ones(shape))
