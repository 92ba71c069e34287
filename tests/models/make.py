"""Writes each small model that is not here yet, with its answers. Never replace one after a release."""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from networks import small_blazepose
from test_saved_models import FOLDER, answers, samples

import fastpose
from fastpose.cascade import GroupCascadeRegressor
from fastpose.cluster import AffinityPropagation, DirichletProcessMixture
from fastpose.dictionary import GroupFeatures
from fastpose.keypoint_features import KeypointFeatures
from fastpose.picture_features import PictureFeatures
from fastpose.regression import RelevanceVectorRegressor
from fastpose.silhouette_features import SilhouetteFeatures
from fastpose.training.dictionary import backdrops, train_dictionary
from fastpose.training.impostors import with_judge
from fastpose.training.labelled_photos import rendered
from fastpose.training.lifter import lifting_samples, train_lifter
from fastpose.training.own_camera.fitting import fit
from fastpose.training.own_camera.labels import Labels
from fastpose.training.own_camera.samples import Samples
from fastpose.training.render import fixed_view, random_views, shaded, silhouettes
from fastpose.training.walking import walk
from fastpose.vision import PartsDetector

X = samples(3, 60)
Y = np.stack([np.sin(2 * X[:, 0]), X[:, 1] * X[:, 2]], axis=1)
MOTIONS = [walk(2.0)]


def lifter():
    cascade = GroupCascadeRegressor(n_stages=1, n_draws=50_000, random_state=0)
    cascade.fit_stream(lifting_samples(MOTIONS, cascade.n_draws, 0))
    cascade.transformer_ = KeypointFeatures()
    return cascade


def symmetric():
    mirror = [[[0, -1], [2, 1], [1, 1]], [[0, -1], [1, 1]]]
    return GroupCascadeRegressor(n_stages=1, n_draws=20_000, random_state=0, mirror=mirror).fit(X, Y)


def silhouette(travel=False, vantage=False):
    views = random_views(MOTIONS[0].points, random_state=0)
    features = SilhouetteFeatures(0, 4, grid=2, travel=travel, vantage=vantage)
    masks = silhouettes(views)
    targets = features.targets(masks, views.points, views.pixels)
    tree = fastpose.AffinityTreeRegressor(leaf_size=20, kernel="linear").fit(
        features.transform(masks), targets
    )
    tree.transformer_ = with_judge(features, features.transform(masks), 0) if travel else features
    return tree


def picture():
    features = PictureFeatures(levels=1, bins=4)
    views = fixed_view(MOTIONS[0].points, fastpose.Camera(160, 120), (0, 1, 6), (0, 1, 0))
    frames = np.arange(len(views))
    labels = Labels(fastpose.Camera(160, 120), frames, frames / 30, list(views.points[:, None]))
    video = zip(frames, labels.times, shaded(views, 128), strict=True)
    return fit([Samples(labels, 0, 20, features).gather(video)])


def parts():
    people, scenes = rendered(MOTIONS, 12, [], 0), list(backdrops([], 4, np.random.default_rng(1)))
    detector = PartsDetector(-100, max_people=1, n_types=1, n_steps=200, random_state=0)
    return detector.fit(people.photos, people.joints, scenes)


MAKERS = {
    "blazepose": lambda: fastpose.persistence.restore(small_blazepose()),
    "clusters": lambda: AffinityPropagation(random_state=0).fit(X),
    "dictionary": lambda: train_dictionary(
        MOTIONS,
        features=GroupFeatures(levels=0, bins=2),
        n_views=200,
        n_features=2,
        max_clusters=2,
        max_components=1,
    ),
    "lifter": lifter,
    "mixture": lambda: DirichletProcessMixture(random_state=0).fit(X + 5 * (X[:, :1] > 0)),
    "parts": parts,
    "picture": picture,
    "recurrent": lambda: train_lifter(MOTIONS, 50_000),
    "rvm": lambda: RelevanceVectorRegressor().fit(X, Y),
    "silhouette": silhouette,
    "symmetric": symmetric,
    "travelling": lambda: silhouette(travel=True),
    "tree": lambda: fastpose.AffinityTreeRegressor(leaf_size=15).fit(X, Y),
    "vantage": lambda: silhouette(travel=True, vantage=True),
}

for name, make in MAKERS.items():
    if not (path := FOLDER / f"{name}.fastpose").exists():
        make().save(path)
        np.save(path.with_suffix(".npy"), answers(path))
