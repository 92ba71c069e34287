import pickle

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import fastpose
from fastpose import GroupCascadeRegressor, persistence


def surface(rng, n=3000):
    X = rng.uniform(-1, 1, (n, 5))
    points = np.stack([X[:, 0] * X[:, 1], np.abs(X[:, 2]), np.sin(3 * X[:, 3]), X[:, 4]], axis=1)
    return X, (points + rng.normal(0, 0.02, points.shape)).reshape(n, 2, 2)


#: The surface's symmetry: the first two features trade places, and the last changes sign, as does its target.
MIRROR = [[[1, 1], [0, 1], [2, 1], [3, 1], [4, -1]], [[0, 1], [1, 1], [2, 1], [3, -1]]]


@pytest.fixture(scope="module", params=[None, MIRROR], ids=["plain", "symmetric"])
def fitted(request):
    cascade = GroupCascadeRegressor(
        n_stages=3, n_draws=150_000, batch_size=256, random_state=0, mirror=request.param
    )
    return cascade.fit(*surface(np.random.default_rng(1)))


def oracle(arrays, X):
    """The cascade in float64, one row and one stage at a time, with unrounded activations."""

    def affine(name, index, x):
        weights = (
            arrays[f"{name}/weights"][index].swapaxes(1, 2).reshape(-1, arrays[f"{name}/affine"].shape[2])
        )
        scale, bias = arrays[f"{name}/affine"][index]
        return 512 * x @ weights[: len(x)] * scale + bias

    def wide(name, x):
        return np.concatenate([affine(name, tile, x) for tile in range(len(arrays[f"{name}/affine"]))])

    for x in X:
        state = wide("embedding", (x - arrays["mean"]) * arrays["gain"]).reshape(-1, 16)
        for stage, groups in enumerate(arrays["groups"]):
            before = state.copy()
            for group in groups.reshape(-1, 4):
                seen = before[group].ravel() / np.sqrt(np.mean(before[group] ** 2))
                scores = affine("gates", stage, seen)
                *best, left_out = np.argsort(-scores)[:3]
                leads = scores[best] - scores[left_out]
                for cluster, lead in zip(best, leads, strict=True):
                    correction = affine("experts", 32 * stage + cluster, seen)
                    state[group] += lead / (1 + leads.sum()) * correction.reshape(4, 16)
        yield wide("readout", state.ravel())[: arrays["outputs"]]


@pytest.mark.kernel
def test_the_runtime_matches_the_oracle(fitted, rng):
    X, _ = surface(rng, 200)
    expected = np.array(list(oracle(fitted.model_.arrays(), X)))
    np.testing.assert_allclose(fitted.predict(X).reshape(200, -1), expected, atol=0.005)


@pytest.mark.kernel
def test_it_learns_what_no_linear_map_can(fitted, rng):
    X, Y = surface(rng)
    assert np.linalg.norm(fitted.predict(X) - Y, axis=-1).mean() < 0.04  # The noise alone gives 0.025.


@pytest.mark.kernel
def test_a_row_does_not_depend_on_its_batch(fitted, rng):
    X, _ = surface(rng, 300)
    np.testing.assert_array_equal(fitted.predict(X), np.concatenate([fitted.predict([x]) for x in X]))


def test_radii_hold_nine_training_points_in_ten(fitted):
    X, Y = surface(np.random.default_rng(1))
    points, radii = fitted.predict(X, return_radius=True)
    assert 0.84 < np.mean(np.linalg.norm(points - Y, axis=-1) < radii) < 0.95


def test_predictions_are_continuous_across_clusters(fitted):
    """On a line through the mean. A jump would not shrink with the step; a slope does, down to rounding."""
    coarse, fine = (fitted.predict(np.linspace(-np.ones(5), np.ones(5), n)) for n in (500, 50_000))
    assert np.abs(np.diff(fine, axis=0)).max() < 0.4 * np.abs(np.diff(coarse, axis=0)).max() < 0.032


@pytest.mark.kernel
def test_a_mirror_holds_even_where_the_data_breaks_it(rng):
    X, Y = rng.normal(1, [1, 2, 3], (500, 3)), rng.normal(1, 1, (500, 2, 2))
    mirror = [[[1, -1], [0, -1], [2, 1]], [[2, -1], [3, 1], [0, -1], [1, 1]]]
    parts, groups = [[0], [0, 2], [1, 2], [0, 1, 2]], [[0, 4, 1, 3], [2, 3, 5, 7]]
    cascade = GroupCascadeRegressor(parts, groups, 3, 20_000, random_state=0, mirror=mirror).fit(
        X, Y + X[:, :2, None]
    )
    points, radii = cascade.predict(X, return_radius=True)
    others, other_radii = cascade.predict(X[:, [1, 0, 2]] * [-1, -1, 1], return_radius=True)
    assert points.std(axis=0).min() > 0.1
    np.testing.assert_allclose(others[:, ::-1] * [-1, 1], points, atol=0.01)
    np.testing.assert_allclose(other_radii[:, ::-1], radii, rtol=0.01)


def test_units_do_not_matter(rng):
    X, Y = surface(rng, 500)
    cascade = GroupCascadeRegressor(n_stages=2, n_draws=4000, random_state=0)
    metres = cascade.fit(X, Y).predict(X)
    np.testing.assert_allclose(
        cascade.fit(X * 64, Y * 1024).predict(X * 64), 1024 * metres, rtol=1e-4, atol=1e-2
    )


def test_it_saves_loads_and_pickles(fitted, rng, tmp_path):
    X, _ = surface(rng, 50)
    fitted.save(tmp_path / "cascade.fastpose")
    loaded = fastpose.load(tmp_path / "cascade.fastpose")
    assert loaded.get_params() == fitted.get_params()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(loaded)).predict(X), fitted.predict(X))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("groups", np.int32([[0, 1, 2, 9]] * 3)),
        ("groups", np.zeros((3, 5), np.int32)),
        ("parts", 5),
        ("outputs", 200),
        ("inputs", 6),
    ],
)
def test_an_inconsistent_model_is_refused(fitted, name, value, tmp_path):
    (tmp_path / "bad.fastpose").write_bytes(persistence.pack({**fitted._contents(), name: value}).to_bytes())
    with pytest.raises(ValueError, match="the model's"):
        fastpose.load(tmp_path / "bad.fastpose")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parts": [[0], [1], [2], [7]]}, "indices below 5"),
        ({"groups": [[0, 1, 1, 2]]}, "4 different parts"),
        ({"groups": [[0, 1, 2, 4]]}, "does not exist"),
        ({"groups": [[0, 1, 2, 8]], "mirror": MIRROR}, "does not exist"),
        ({"mirror": MIRROR[::-1]}, "5 features and 4 targets"),
        ({"mirror": [[[1, 1]] * 5, MIRROR[1]]}, "in pairs"),
        ({"mirror": [MIRROR[0], [[0, 1], [2, 1], [1, 1], [3, 1]]]}, "each point whole"),
        ({"point_weights": [1, 2, 3]}, "2 numbers"),
        ({"n_draws": 0}, "n_draws"),
    ],
)
def test_bad_options_are_named(options, message, rng):
    with pytest.raises(ValueError, match=message):
        GroupCascadeRegressor(**options).fit(*surface(rng, 20))


@parametrize_with_checks([GroupCascadeRegressor(n_stages=1, n_draws=2000, batch_size=64, learning_rate=0.01)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
