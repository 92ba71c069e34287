"""Graphs, affinity propagation and the RVM beside SciPy, scikit-learn and fastrvm, on CMU poses."""

import time

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csgraph
from sklearn import cluster
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from fastpose.cluster import AffinityPropagation
from fastpose.graph import dijkstra, knn_graph
from fastpose.io import read_motions
from fastpose.regression import RelevanceVectorRegressor
from fastpose.skeleton import LIMB_JOINTS, indices
from fastpose.training.render import random_views


@pytest.fixture(scope="module")
def views(data):
    """4,000 random frames, each from its own camera."""
    points = np.concatenate([motion.points for motion in read_motions(data / "cmu" / "train", fps=30)])
    points = points[np.isfinite(points).all(axis=(1, 2))]
    return random_views(np.random.default_rng(0).choice(points, 4000, replace=False), random_state=0)


@pytest.fixture(scope="module")
def poses(views):
    return np.float64(views.points[:, indices(LIMB_JOINTS)] - views.points[:, :1]).reshape(len(views), -1)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("k", [10, 80])
def test_knn_graph(compare, poses, k, dtype):
    x = poses[:3000].astype(dtype)
    ours, theirs = compare(
        lambda: knn_graph(x, k), lambda: kneighbors_graph(x, k, mode="distance"), rounds=10
    )
    assert_allclose(ours.data, theirs.data, atol=1e-4)


SOURCES = np.arange(0, 3000, 30)
MODES = {
    "all_pairs": {},
    "chosen_sources": {"indices": SOURCES},
    "one_source": {"indices": 0},
    "nearest_source": {"indices": SOURCES, "min_only": True},
    "limit": {"limit": 1.5},
}


@pytest.mark.parametrize("mode", MODES)
def test_dijkstra(compare, poses, mode):
    graph, options = knn_graph(poses[:3000], 10), {"directed": False, **MODES[mode]}
    peer_rounds = 20 if mode in ("one_source", "nearest_source") else 2
    ours, theirs = compare(
        lambda: dijkstra(graph, **options),
        lambda: csgraph.dijkstra(graph, **options),
        peer_rounds,
        peer_rounds,
    )
    assert np.array_equal(ours, theirs)


def test_geodesic_neighbours(compare, poses):
    """SciPy has no such mode. It is told the least limit that reaches everyone's 80 nearest."""
    graph = knn_graph(poses[:3000], 10)
    limit = dijkstra(graph, directed=False, n_neighbors=80).data.max()
    ours, theirs = compare(
        lambda: dijkstra(graph, directed=False, n_neighbors=80),
        lambda: np.partition(csgraph.dijkstra(graph, directed=False, limit=limit), 80)[:, :81],
        peer_rounds=1,
    )
    assert_allclose(ours.data.reshape(-1, 80), np.sort(theirs)[:, 1:])


@pytest.fixture(scope="module")
def peer_clustering(poses):
    start = time.perf_counter()
    fitted = cluster.AffinityPropagation(random_state=0).fit(poses[:2500])
    return fitted, time.perf_counter() - start


@pytest.mark.parametrize(("n_neighbors", "allowed"), [(None, 0.01), (80, 0.02)])
def test_affinity_propagation(benchmark, report, poses, peer_clustering, n_neighbors, allowed):
    x, (theirs, peer_seconds) = poses[:2500], peer_clustering
    ours = benchmark.pedantic(
        AffinityPropagation(n_neighbors=n_neighbors, random_state=0).fit, (x,), rounds=3
    )
    preference = theirs.affinity_matrix_[0, 0]
    ours_net, peer_net = (
        preference * len(fit.cluster_centers_) - ((x - fit.cluster_centers_[fit.labels_]) ** 2).sum()
        for fit in (ours, theirs)
    )
    seconds, loss = benchmark.stats.stats.min, ours_net / peer_net - 1
    report(
        speedup=peer_seconds / seconds, seconds=seconds, peer_seconds=peer_seconds, net_similarity_loss=loss
    )
    report(steps=ours.n_iter_, peer_steps=theirs.n_iter_, clusters=len(ours.cluster_centers_))
    assert loss < allowed


@pytest.fixture(scope="module")
def lifting(views, poses):
    """12 joints in the image, centred and of unit length, and the same in 3D."""
    pixels = np.float64(views.pixels[:, indices(LIMB_JOINTS)])
    return normalize((pixels - pixels.mean(axis=1, keepdims=True)).reshape(len(views), -1)), poses


@pytest.mark.slow
@pytest.mark.parametrize(("kernel", "gamma"), [("linear", 1.0), ("rbf", 0.25), ("rbf", 1.0), ("rbf", 2.0)])
def test_rvm(compare, report, lifting, kernel, gamma):
    from fastrvm import RVR

    (x, unseen), (y, truth) = (np.split(values, [1000]) for values in lifting)
    ours, theirs = compare(
        lambda: RelevanceVectorRegressor(kernel, gamma).fit(x, y),
        lambda: [RVR(kernel=kernel, gamma=gamma, fit_intercept=True).fit(x, column) for column in y.T],
        rounds=3,
        peer_rounds=1,
    )
    predictions = ours.predict(unseen), np.transpose([model.predict(unseen) for model in theirs])
    error, peer_error = (np.linalg.norm((p - truth).reshape(-1, 3), axis=1).mean() for p in predictions)
    report(error_mm=1000 * error, peer_error_mm=1000 * peer_error, vectors=len(ours.relevance_))
    report(peer_vectors=len(np.unique(np.concatenate([model.relevance_ for model in theirs]))))
    assert error < 1.05 * peer_error


@pytest.mark.parametrize("solver", ["greedy", "mackay"])
def test_rvm_solver(benchmark, report, lifting, solver):
    x, y = (values[:1000] for values in lifting)
    model = benchmark.pedantic(RelevanceVectorRegressor(solver=solver).fit, (x, y), rounds=1)
    report(
        seconds=benchmark.stats.stats.min,
        log_evidence=model.log_evidence_,
        vectors=len(model.relevance_),
    )
