"""Kernels, estimators and front ends beside their peers, on inputs that are tiny, large and odd."""

import timeit
from copy import deepcopy
from functools import partial

import clips
import mlp
import numpy as np
import pytest
from made_up import CAMERA, crowd, film
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.signal import savgol_filter
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist
from scipy.spatial.transform import RigidTransform, Rotation
from skimage.feature import hog
from sklearn import cluster, decomposition, mixture, neighbors
from sklearn.datasets import make_blobs

import fastpose
from fastpose import front_ends, graph, lie, vision
from fastpose.cluster import AffinityPropagation, DirichletProcessMixture
from fastpose.regression import RelevanceVectorRegressor
from fastpose.training.render import fixed_view
from fastpose.training.walking import walk

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("shape", ["20x3", "50000x2", "20000x8", "2000x500"])
def test_knn_graph(race, rng, shape):
    x = rng.normal(size=[2 * int(size) for size in shape.split("x")])[::2, ::2]
    race(partial(graph.knn_graph, x, 5), partial(neighbors.kneighbors_graph, x, 5, mode="distance"))


@pytest.mark.parametrize("kind", ["grid", "chain", "tiny", "dense", "predecessors"])
def test_dijkstra(race, rng, kind):
    side, options = 400, {"indices": 0, "directed": False}
    if kind in ("grid", "chain"):
        offsets = [1, side][: 1 + (kind == "grid")]
        edges = sparse.diags_array([rng.random(side**2 - k) for k in offsets], offsets=offsets).tocsr()
    else:
        count, density = {"tiny": (10, 0.3), "dense": (300, 0.9), "predecessors": (1000, 0.01)}[kind]
        edges = sparse.random_array((count, count), density=density, format="csr", rng=rng)
        options = {"return_predecessors": kind == "predecessors"}
    race(partial(graph.dijkstra, edges, **options), partial(csgraph.dijkstra, edges, **options))


@pytest.mark.parametrize("shape", ["30x2", "800x300"])
def test_affinity_propagation(race, shape):
    x, _ = make_blobs(*map(int, shape.split("x")), centers=5, random_state=0)
    race(
        *(partial(kind(random_state=0).fit, x) for kind in (AffinityPropagation, cluster.AffinityPropagation))
    )


@pytest.mark.parametrize("case", ["fit 200x2", "fit 3000x50", "predict 1", "predict 100000"])
def test_mixture(race, case):
    step, size = case.split()
    x, _ = make_blobs(*map(int, size.split("x") if step == "fit" else (2000, 4)), centers=4, random_state=0)
    models = (
        DirichletProcessMixture(random_state=0),
        mixture.BayesianGaussianMixture(n_components=8, random_state=0),
    )
    if step == "fit":
        return race(*(partial(model.fit, x) for model in models))
    race(*(partial(model.fit(x).predict, np.resize(x, (int(size), 4))) for model in models))


@pytest.mark.parametrize("case", ["fit 50", "fit 1500", "predict 1", "predict 20000"])
def test_rvm_of_one_output(race, rng, case):
    from fastrvm import RVR

    step, size = case.split()
    x = rng.uniform(-3, 3, (int(size) if step == "fit" else 300, 2))
    y = np.sinc(x).sum(axis=1) + rng.normal(0, 0.05, len(x))
    models = RelevanceVectorRegressor(gamma=1.0), RVR(gamma=1.0, fit_intercept=True)
    if step == "fit":
        return race(*(partial(model.fit, x, y) for model in models))
    race(*(partial(model.fit(x, y).predict, np.resize(x, (int(size), 2))) for model in models))


@pytest.mark.parametrize("count", [1, 2000])
@pytest.mark.parametrize(
    "name", ["AffinityTreeRegressor", "GroupDictionaryRegressor", "GroupCascadeRegressor"]
)
def test_predict(race, name, count):
    """Beside weighted neighbours among the same 5,000 samples."""
    views = fixed_view(walk(5000 / 30, turn=40).points, CAMERA, (0, 1.5, 8), (0, 1, 0))
    x, y = (np.float64(a[:, :17] - a[:, :1]).reshape(len(a), -1) for a in (views.pixels, views.points))
    ours = getattr(fastpose, name)(random_state=0, **{"n_draws": 10_000} if "Cascade" in name else {})
    peer = neighbors.KNeighborsRegressor(20, weights="distance")
    race(*(partial(model.fit(x, y).predict, x[:count] + 1) for model in (ours, peer)))


@pytest.mark.parametrize("count", [1, 300_000])
@pytest.mark.parametrize(
    "operation",
    ["exp", "log", "inverse", "compose", "distance", "interpolate", "rotation exp", "rotation mean"],
)
def test_lie(race, rng, operation, count):
    twists = np.asfortranarray(rng.normal(0, 0.4, (count, 6)))
    a = lie.exp(twists)
    peer = RigidTransform.from_matrix(a)
    race(
        *{
            "exp": (partial(lie.exp, twists), partial(RigidTransform.from_exp_coords, twists)),
            "log": (partial(lie.log, a), peer.as_exp_coords),
            "inverse": (partial(lie.inverse, a), peer.inv),
            "compose": (partial(lie.compose, a[0], a), partial(peer[0].__mul__, peer)),
            "distance": (
                partial(lie.distance, a[0], a),
                lambda: np.linalg.norm((peer[0].inv() * peer).as_exp_coords(), axis=-1),
            ),
            "interpolate": (
                partial(lie.interpolate, a[0], a, 0.3),
                lambda: peer[0] * (peer[0].inv() * peer) ** 0.3,
            ),
            "rotation exp": (
                partial(lie.exp, twists[:, :3]),
                lambda: Rotation.from_rotvec(twists[:, :3]).as_matrix(),
            ),
            "rotation mean": (
                partial(lie.karcher_mean, a[:, :3, :3]),
                lambda: Rotation.from_matrix(a[:, :3, :3]).mean(),
            ),
        }[operation]
    )


def test_principal_geodesics(race, rng):
    """Beside SciPy's mean and logarithms, and scikit-learn's PCA."""
    turns = Rotation.from_rotvec(rng.normal(0, 0.4, (20_000, 3)))
    ours = partial(lie.PrincipalGeodesicAnalysis().fit, turns.as_matrix())
    race(ours, lambda: decomposition.PCA().fit((turns.mean().inv() * turns).as_rotvec()))


def test_partial_fit(race):
    """A tenth more rows, beside fitting scikit-learn's mixture again from where it was."""
    x, _ = make_blobs(5500, 4, centers=4, random_state=0)
    peer = mixture.BayesianGaussianMixture(n_components=8, warm_start=True, random_state=0).fit(x[:5000])
    ours = DirichletProcessMixture(random_state=0).fit(x[:5000])
    race(lambda: deepcopy(ours).partial_fit(x[5000:]), lambda: deepcopy(peer).fit(x))


@pytest.mark.parametrize("kind", ["24x24 grey", "720p float64 colour"])
def test_pyramid_hog(race, rng, kind):
    image = rng.integers(256, size=(24, 24), dtype=np.uint8) if "grey" in kind else rng.random((720, 1280, 3))
    race(partial(vision.pyramid_hog, image), partial(hog, image, channel_axis=2 if image.ndim == 3 else None))


@pytest.mark.parametrize("kind", ["160x90 grey", "4K", "720p reversed channels"])
def test_background(race, kind):
    frames = film({"160": (160, 90), "4K": (3840, 2160), "720": (1280, 720)}[kind[:3]], 8)
    frames = [
        frame[..., 1] if "grey" in kind else frame[..., :: -1 if "720" in kind else 1] for frame in frames
    ]
    ours, peer = vision.BackgroundSubtractor(), clips.mog2()
    race(lambda: list(map(ours.apply, frames)), lambda: list(map(peer.apply, frames)))


@pytest.mark.parametrize("name", [*front_ends.NAMES, "blazepose for one"])
def test_4k_video(benchmark, report, name):
    clip = clips.Clip(fastpose.Camera(3840, 2160), film((3840, 2160), 45), np.arange(45) / 30)
    front_end = front_ends.create(name.split()[0], clip.camera, max_people=1 if "one" in name else None)
    if hasattr(front_end, "prime"):
        front_end.prime(clip.frames)
    ours, theirs = benchmark.pedantic(clips.run_ours, (front_end, clip)), clips.run_mediapipe(clip)
    seconds, peer_seconds = ours.seconds.mean(), theirs.seconds.mean()
    report(speedup=peer_seconds / seconds, seconds=seconds, peer_seconds=peer_seconds)
    report(found=np.mean([len(people) == 1 for people in ours.pixels]))


@pytest.mark.parametrize("people", [1, 20])
@pytest.mark.parametrize("kind", ["Lifter", "Tracker", "Smoother"])
def test_keypoints(race, report, benchmark, rng, kind, people):
    """Beside the 256-wide MLP, whose time does not depend on its weights, a call a frame.

    To follow people, the peer also matches them by SciPy's assignment and damps or smooths their poses.
    """
    sizes = [79, *[256] * 5, 78]
    layers = {f"W{i}": rng.normal(0, 0.05, sizes[i : i + 2]).astype(np.float32) for i in range(6)}
    network = mlp.in_onnx_runtime(layers | {f"b{i}": np.zeros(sizes[i + 1], np.float32) for i in range(6)})
    frames, features = crowd(people, 500), np.ones((people, 79), np.float32)

    def ours():
        engine = getattr(fastpose, kind)("coco17", CAMERA)
        if kind == "Lifter":
            return list(map(engine.lift, frames))
        poses = [engine.update(keypoints, i / 30) for i, keypoints in enumerate(frames)]
        return poses + engine.finish() if kind == "Smoother" else poses

    def bare():
        return [network(features) for _ in frames]

    def following():
        poses, last = [], frames[0].reshape(people, -1)
        for keypoints in frames.reshape(len(frames), people, -1):
            order = linear_sum_assignment(cdist(last, keypoints))[1]
            last, pose = keypoints[order], network(features)[order]
            poses.append(0.5 * (pose + poses[-1]) if poses and kind == "Tracker" else pose)
        return savgol_filter(poses, 9, 2, axis=0) if kind == "Smoother" else poses

    race(ours, bare if kind == "Lifter" else following)
    report(beside_the_bare_network=min(timeit.repeat(bare, number=1)) / benchmark.stats.stats.min)
