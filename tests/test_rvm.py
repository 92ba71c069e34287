import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import null_space
from scipy.stats import multivariate_normal
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel

import fastpose
from fastpose._native import base as model_file
from fastpose.persistence import pack, read, restore
from fastpose.regression import SOLVERS, RelevanceVectorRegressor

NOISE = np.array([0.02, 0.1, 0.3])


def waves(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (n, 2))
    clean = np.c_[np.sin(2 * x[:, 0]), np.cos(x).prod(axis=1), x[:, 0] * x[:, 1]]
    return x, clean + rng.normal(0, NOISE, clean.shape)


@pytest.mark.kernel
@pytest.mark.parametrize("solver", SOLVERS)
def test_the_posterior_is_the_textbooks(solver):
    (x, y), query = waves(300), waves(9, seed=1)[0]
    model = RelevanceVectorRegressor(gamma=1.0, solver=solver, tol=1e-3, max_candidates=40).fit(x, y)
    phi, phi_query = (rbf_kernel(points, model.relevance_vectors_, gamma=1.0) for points in (x, query))
    phi, phi_query = phi - phi.mean(axis=0), phi_query - phi.mean(axis=0)
    mean, deviation = model.predict(query, return_std=True)
    evidence, contrasts = 0, null_space(np.ones((1, len(x)))).T
    for output, noise in enumerate(model.noise_variance_):
        prior = y[:, output].var() / model.alpha_
        covariance = np.linalg.inv(np.diag(1 / prior) + phi.T @ phi / noise)
        weights = covariance @ phi.T @ y[:, output] / noise
        assert_allclose(mean[:, output], y[:, output].mean() + phi_query @ weights, atol=1e-6)
        variance = noise * (1 + 1 / len(x)) + np.diag(phi_query @ covariance @ phi_query.T)
        assert_allclose(deviation[:, output], np.sqrt(variance), rtol=1e-6)
        marginal = contrasts @ (noise * np.eye(len(x)) + phi * prior @ phi.T) @ contrasts.T
        evidence += multivariate_normal(cov=marginal).logpdf(contrasts @ y[:, output])
    assert_allclose(model.log_evidence_, evidence, rtol=1e-6)


def test_it_is_sparse_and_finds_each_outputs_noise():
    model = RelevanceVectorRegressor().fit(*waves(400))
    x, y = waves(2000, seed=1)
    mean, deviation = model.predict(x, return_std=True)
    assert len(model.relevance_) < 60
    assert_allclose(np.sqrt(model.noise_variance_), NOISE, rtol=0.15)
    assert_allclose(((y - mean) / deviation).std(axis=0), 1, atol=0.15)


def test_the_fast_solver_reaches_the_papers_evidence_and_em_never_falls():
    x, y = waves(120)
    greedy, mackay, em = (RelevanceVectorRegressor(solver=solver).fit(x, y) for solver in SOLVERS)
    assert greedy.log_evidence_ > max(mackay.log_evidence_, em.log_evidence_) - 0.01 * y.size
    assert np.diff(em.scores_).min() > 0


def test_the_linear_kernel_recovers_a_plane(rng):
    x, slope = rng.normal(5, 1, (100, 4)), rng.normal(size=(4, 2))
    model = RelevanceVectorRegressor("linear").fit(x, x @ slope + 7)
    assert_allclose(model.coef_, slope.T, atol=1e-4)
    assert_allclose(model.predict(np.zeros((1, 4))), [[7, 7]], atol=1e-3)


@pytest.mark.parametrize("gamma", [1e-4, 1e-2, 1, 1e4])
def test_any_width_fits_exact_targets_without_blowing_up(gamma):
    x = np.linspace(-3, 3, 200)[:, None]
    y = np.c_[x, x**2]
    model = RelevanceVectorRegressor(gamma=gamma).fit(x, y)
    assert model.score(x, y) > 0.99


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_wide_kernels_do_not_all_join_at_once(rng):
    x = rng.normal(size=(400, 8))
    y = np.sin(x @ rng.normal(0, 0.5, (8, 12))) + rng.normal(0, 0.3, (400, 12))
    model = RelevanceVectorRegressor(gamma=0.002, tol=3e-5, max_iter=2).fit(x, y)
    assert len(model.relevance_) < 200


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(
    "case", ["twice", "one sample", "two samples", "noise", "constant output", "all constant"]
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_degenerate_samples_give_a_finite_model_that_saves(case, kernel, solver, rng, tmp_path):
    x, y = waves(30)
    x, y = {
        "twice": (np.r_[x, x], np.r_[y, y]),
        "one sample": (x[:1], y[:1]),
        "two samples": (x[:2], y[:2]),
        "noise": (x, rng.normal(size=y.shape)),
        "constant output": (x, np.c_[y, np.full(30, 0.1)]),
        "all constant": (x * 0, y * 0 + 0.1),
    }[case]
    RelevanceVectorRegressor(kernel, solver=solver).fit(x, y).save(tmp_path / "rvm.fastpose")
    mean, deviation = fastpose.load(tmp_path / "rvm.fastpose").predict(x, return_std=True)
    assert np.isfinite(deviation).all()
    assert (((mean - y) ** 2).mean(axis=0) <= y.var(axis=0) + 1e-12).all()


def test_one_repeated_sample_keeps_scikit_learns_width():
    x = np.tile([0.1, 0.7, 3.3], (50, 1))
    assert RelevanceVectorRegressor().fit(x, np.arange(50.0)).gamma_ == pytest.approx(1 / (3 * x.var()))


def test_noise_alone_leaves_only_the_bias(rng):
    y = rng.normal(size=(100, 30))
    model = RelevanceVectorRegressor("linear").fit(rng.normal(size=(100, 1)), y)
    assert len(model.relevance_) <= 1
    bias = RelevanceVectorRegressor().fit(np.ones((100, 2)), y)
    assert bias.relevance_vectors_.shape == (0, 2)
    assert_allclose(bias.predict([[3, 4]]), [y.mean(axis=0)])


@pytest.mark.parametrize("unit", [1000, [1e-9, 1, 1e9]])
def test_units_only_scale_the_model(unit):
    x, y = waves(150)
    metres, other = (RelevanceVectorRegressor().fit(x, targets) for targets in (y, y * unit))
    assert_array_equal(metres.relevance_, other.relevance_)
    assert_allclose(np.divide(other.predict(x, True), unit), metres.predict(x, True), atol=1e-6)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert not RelevanceVectorRegressor(solver="em", max_iter=2).fit(*waves(50)).converged_


def test_saved_pickled_and_native_models_agree(tmp_path):
    x, y = waves(80)
    model, path = RelevanceVectorRegressor().fit(x, y[:, 0]), tmp_path / "rvm.fastpose"
    model.save(path)
    for copy in fastpose.load(path), pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict(x, True), model.predict(x, True), strict=True)
    assert_allclose(model_file.Regressor(read(path)).predict(x)[:, 0], model.predict(x), atol=1e-5)
    for name in "vectors", "weights", "modes", "mode_variances", "least_variances":
        with pytest.raises(ValueError, match=name):
            restore(pack(model._contents() | {name: model._contents()[name][1:]}))


@pytest.mark.parametrize("shift", [10, 1e5])
def test_the_linear_kernel_does_not_depend_on_where_zero_is(shift):
    x, y = load_diabetes(return_X_y=True)
    plain, shifted = (RelevanceVectorRegressor("linear").fit(X, y) for X in (x, x + shift))
    assert shifted.score(x + shift, y) > 0.505
    assert_allclose(shifted.predict(x + shift, True), plain.predict(x, True), rtol=1e-3)
    assert_allclose(shifted.relevance_vectors_, x[shifted.relevance_] + shift)
    assert_allclose((x + shift) @ shifted.coef_[0] + shifted.intercept_, plain.predict(x), rtol=1e-3)


@pytest.mark.parametrize(
    "wrong", [{"kernel": "poly"}, {"gamma": 0}, {"tol": np.nan}, {"max_iter": 1.5}, {"random_state": "0"}]
)
def test_a_bad_parameter_is_named(wrong):
    with pytest.raises(ValueError, match=f"'{next(iter(wrong))}' parameter of RelevanceVectorRegressor must"):
        RelevanceVectorRegressor(**wrong).fit([[0], [1]], [0, 1])
