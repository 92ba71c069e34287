"""No estimator's answer depends on where its features' zero is, on their unit, or on copies of them."""

import numpy as np
import pytest
from scipy.stats import ortho_group
from sklearn import datasets
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, r2_score
from sklearn.preprocessing import scale

from fastpose import AffinityTreeRegressor, GroupDictionaryRegressor
from fastpose.cascade import GroupCascadeRegressor
from fastpose.cluster import AffinityPropagation, DirichletProcessMixture
from fastpose.regression import RelevanceVectorRegressor
from fastpose.skeleton import LIMB_JOINTS, indices
from fastpose.training.render import random_views
from fastpose.training.walking import walk

LIMBS = indices(LIMB_JOINTS)


def correlated(x):
    """Thrice the columns, each a mixture of all. Distances are as before."""
    return x @ ortho_group.rvs(3 * x.shape[1], random_state=0)[: x.shape[1]]


CHANGES = {
    "shifted": lambda x: x + 1000,
    "each shifted": lambda x: x + 100 * np.arange(x.shape[1]),
    "larger": lambda x: 1e6 * x,
    "smaller": lambda x: 1e-6 * x,
    "repeated": lambda x: np.tile(x, 3),
    "correlated": correlated,
    "with a constant": lambda x: np.c_[x, np.full(len(x), 3.0)],
}


def diabetes():
    x, y = datasets.load_diabetes(return_X_y=True)
    return scale(x), y


def lifting():
    seen = random_views(np.concatenate([walk(5, seed=seed).points for seed in range(4)]), random_state=0)
    pixels, joints = seen.pixels[:, LIMBS].astype(float), seen.points[:, LIMBS] - seen.points[:, :1]
    return scale(pixels.reshape(len(seen), -1)), joints.reshape(len(seen), -1)


def three_postures():
    poses = walk(2).points[[0, 9, 18]][:, LIMBS[-4:]] - walk(2).points[[0, 9, 18], :1]
    return poses.reshape(3, -1).repeat(60, axis=0) + np.random.default_rng(0).normal(0, 0.02, (180, 12))


GROUPED = {
    "iris": lambda: datasets.load_iris().data,
    "wine": lambda: scale(datasets.load_wine().data),
    "poses": three_postures,
}


def held_out_score(estimator, x, y):
    kept = np.arange(len(x)) % 4 > 0
    found = clone(estimator).fit(x[kept], y[kept]).predict(x[~kept])
    return r2_score(y[~kept], found, multioutput="variance_weighted")


@pytest.mark.parametrize("data", [diabetes, lifting])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("kind", [RelevanceVectorRegressor, AffinityTreeRegressor])
def test_regressors(kind, kernel, data):
    x, y = data()
    plain = held_out_score(kind(kernel=kernel), x, y)
    changed = {name: held_out_score(kind(kernel=kernel), change(x), y) for name, change in CHANGES.items()}
    assert plain > 0.4
    if (kind, kernel) == (RelevanceVectorRegressor, "rbf"):  # Its default width follows the columns' means.
        assert min(changed.pop("each shifted"), changed.pop("with a constant")) > plain - 0.02
    assert changed == pytest.approx(dict.fromkeys(changed, plain), abs=0.02)


@pytest.mark.parametrize(
    ("estimator", "loss"),
    [
        (GroupDictionaryRegressor(random_state=0), 0.02),
        (GroupCascadeRegressor(n_stages=1, n_draws=40_000, random_state=0), 0.05),
    ],
    ids=["dictionary", "cascade"],
)
def test_regressors_of_poses(estimator, loss):
    x, y = lifting()
    plain = held_out_score(estimator, x, y)
    assert plain > 0.6
    assert [
        name for name, change in CHANGES.items() if held_out_score(estimator, change(x), y) < plain - loss
    ] == []


def disagreements(estimator, x, changes, least):
    plain = clone(estimator).fit_predict(x)
    assert len(set(plain)) > 1
    return [
        name
        for name, change in changes.items()
        if adjusted_rand_score(plain, clone(estimator).fit_predict(change(x))) < least
    ]


@pytest.mark.parametrize("data", GROUPED)
@pytest.mark.parametrize("affinity", ["euclidean", "geodesic"])
def test_affinity_propagation(affinity, data):
    # Iris has tied distances, which rounding may break either way.
    assert (
        disagreements(AffinityPropagation(affinity=affinity, random_state=0), GROUPED[data](), CHANGES, 0.8)
        == []
    )


@pytest.mark.parametrize("data", GROUPED)
def test_the_mixture(data):
    """Its prior follows the columns, so some must be kept. Rounding alone sends its chain elsewhere."""
    changes = CHANGES | {"correlated": lambda x: np.c_[x, correlated(x)]}
    assert disagreements(DirichletProcessMixture(random_state=0), GROUPED[data](), changes, 0.6) == []
