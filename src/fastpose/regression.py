"""The multi-output relevance vector machine (Tipping, 2001; Guo and Patras, section 4)."""

import warnings
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fastpose._native import models as _native
from fastpose._support.common import require_memory
from fastpose._support.parameters import (
    COUNT,
    MOST_STEPS,
    POSITIVE,
    RANDOM_STATE,
    Allowed,
    Number,
    Whole,
    check_parameters,
)
from fastpose.persistence import ModelFile, Saveable, own_arrays, pack

__all__ = ["RelevanceVectorRegressor"]

#: In the order of the core's RvmSolver.
SOLVERS = ("greedy", "mackay", "em")
#: Columns with unlike means would otherwise flatten the kernel into a linear one.
_WIDEST = 10
_TOLERANCES = {"greedy": 3e-4, "mackay": 3e-5, "em": 3e-5}


class RelevanceVectorRegressor(Saveable, MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Sparse Bayesian regression. All outputs share the relevance vectors; each has its own noise.

    Parameters
    ----------
    kernel : {"rbf", "linear"}
        The basis function of a sample c: exp(-gamma |x - c|^2), or x . (c - m) with m the samples' mean.
    gamma : float, "scale" or "auto"
        As in scikit-learn's SVR: "scale" is 1 / (features * X.var()) and "auto" 1 / features. However far
        apart the columns' means lie, "scale" is at least a tenth of what it would be with them centred.
    solver : {"greedy", "mackay", "em"}
        "mackay" is the paper's: it starts from every basis function and prunes. "em" is true EM, which
        raises the evidence at each step, slowly. "greedy" builds the basis up and finishes as "mackay".
    tol : float or None
        Stops when a step changes the log evidence by less than this per target value. The default is 3e-4
        for "greedy", which starts near its end, and 3e-5 for the others.
    max_iter : int
    max_candidates : int or None
        With more samples than this, only a random draw of them can become relevance vectors, so time
        and memory are linear in the samples. All samples still inform the fit.
    random_state
        Seeds that draw.

    Attributes
    ----------
    relevance_ : (m,) indices of the relevance vectors in the training set
    relevance_vectors_ : (m, features)
    dual_coef_ : (targets, m)
    intercept_, noise_variance_ : (targets,)
    alpha_ : (m,) the weights' prior precisions, for a target of unit variance
    coef_ : (targets, features), with the linear kernel
    scores_ : the log evidence after each step; `log_evidence_` is the last
    gamma_, n_iter_, converged_

    Examples
    --------
    >>> x = np.linspace(-3, 3, 100)[:, None]
    >>> model = RelevanceVectorRegressor().fit(x, np.c_[np.sin(x), np.cos(x)])
    >>> model.predict([[1.0]]).round(2)
    array([[0.84, 0.54]])
    """

    _kind = "rvm"
    _allowed: ClassVar[Allowed] = {
        "kernel": ["rbf", "linear"],
        "gamma": [POSITIVE, "scale", "auto"],
        "solver": [*SOLVERS],
        "tol": [Number(0, brackets="[)"), None],
        "max_iter": [Whole(1, MOST_STEPS)],
        "max_candidates": [COUNT, None],
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        *,
        solver: str = "greedy",
        tol: float | None = None,
        max_iter: int = 1000,
        max_candidates: int | None = 2000,
        random_state: Any = 0,
    ):
        self.kernel = kernel
        self.gamma = gamma
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.max_candidates = max_candidates
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> "RelevanceVectorRegressor":
        """Fits (n, features) to (n,) or (n, targets)."""
        check_parameters(self, self._allowed)
        x, targets = validate_samples(self, X, y, np.float64)
        candidates = np.arange(len(x))
        if self.max_candidates is not None and len(x) > self.max_candidates:
            candidates = check_random_state(self.random_state).permutation(len(x))[: self.max_candidates]
        require_memory(
            40.0 * len(candidates) ** 2, f"{len(candidates):,} basis functions", "lower max_candidates"
        )
        gamma, solver = self._gamma_for(x), SOLVERS.index(self.solver)
        # Far from zero, the linear basis functions x . c would all be nearly the same.
        origin = x.mean(axis=0) if self.kernel == "linear" else np.zeros(x.shape[1])
        centres = x[candidates] - origin
        tol = _TOLERANCES[self.solver] if self.tol is None else self.tol
        fit = _native.fit_rvm(x, targets.reshape(len(x), -1), centres, gamma, solver, tol, self.max_iter)
        fit["relevant"] = candidates[fit["relevant"]]
        fit["least_variances"] = fit["noise"] * (1 + 1 / len(x))
        fit.update(vectors=x[fit["relevant"]] - origin, origin=origin)
        fit.update(gamma=gamma, features=x.shape[1], target_axes=targets.ndim)
        self._from_model(pack(fit))
        if not self.converged_:
            message = f"the evidence was still changing after {self.n_iter_} steps; raise max_iter or tol"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """The predictive mean and, if asked, its standard deviation, noise included."""
        check_is_fitted(self)
        x = validate_data(self, X, reset=False, dtype=np.float64, ensure_min_samples=0)
        results = _native.RelevanceVectors(self._model).predict(x, return_std)
        mean, deviation = (values[:, 0] if self._flat else values for values in results)
        return (mean, deviation) if return_std else mean

    def _gamma_for(self, x: np.ndarray) -> float:
        if self.kernel == "linear":
            return 0.0
        if self.gamma == "scale":
            centred = x.var(axis=0).sum() if np.ptp(x, axis=0).any() else np.inf
            return float(1 / (min(x.shape[1] * x.var(), _WIDEST * centred) or x.shape[1]))
        return 1 / x.shape[1] if self.gamma == "auto" else float(self.gamma)

    def _to_arrays(self) -> dict[str, np.ndarray]:
        check_is_fitted(self)
        return own_arrays(self._model)

    def _from_model(self, model: ModelFile) -> None:
        _native.RelevanceVectors(model)
        arrays = model.arrays()
        self._model, self._flat = model, bool(arrays["target_axes"] == 1)
        self.n_features_in_, self.gamma_ = int(arrays["features"]), float(arrays["gamma"])
        self.relevance_, self._centres = arrays["relevant"], arrays["vectors"]
        self.relevance_vectors_ = self._centres + arrays.get("origin", 0)
        self.dual_coef_, self.intercept_ = arrays["weights"].T, arrays["intercepts"]
        self.noise_variance_, self.scores_ = arrays["noise"], arrays["log_evidence"]
        self.alpha_ = arrays["alpha"]
        self.n_iter_, self.converged_ = len(self.scores_), bool(arrays["converged"])

    @property
    def coef_(self) -> np.ndarray:
        if self.gamma_ != 0:
            raise AttributeError("coef_ exists only with kernel='linear'")
        return self.dual_coef_ @ self._centres

    @property
    def log_evidence_(self) -> float:
        return float(self.scores_[-1])


def validate_samples(estimator: Any, X: ArrayLike, y: ArrayLike, dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    """Finite features of `dtype`, and finite float targets with one or two axes."""
    options = {"dtype": (np.float64, np.float32), "ensure_2d": False}
    x, targets = validate_data(estimator, X, y, validate_separately=({"dtype": dtype}, options))
    check_consistent_length(x, targets)
    return x, targets
