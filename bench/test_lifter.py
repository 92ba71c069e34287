"""The bundled lifter beside residual MLPs, which `python bench/mlp.py` trains into build/mlps first."""

import subprocess
import sys
import time
from pathlib import Path

import mlp
import numpy as np
import pytest

import fastpose
from fastpose.skeleton import LIMB_JOINTS, MIRROR, indices
from fastpose.training.lifter import train_lifter

LIMBS = indices(LIMB_JOINTS)
HIPS = [LIMB_JOINTS.index("left_hip"), LIMB_JOINTS.index("right_hip")]
NOT_HIPS = np.setdiff1d(range(12), HIPS)


def camera_of(matrix):
    return fastpose.Camera(*(2 * matrix[:2, 2]), focal=np.diag(matrix)[:2], center=matrix[:2, 2])


def distances(found, truth):
    """Metres, for each limb joint, from the hips' midpoint with no alignment."""
    miss = found - truth
    return np.linalg.norm(miss - miss[..., HIPS, :].mean(axis=-2, keepdims=True), axis=-1)


@pytest.fixture(scope="module")
def cmu(data):
    file = dict(np.load(data / "lifting/cmu-test.npz"))
    assert tuple(file["names"]) == LIMB_JOINTS
    return file | {"camera": camera_of(file["intrinsics"])}


@pytest.fixture(scope="module")
def errors(cmu, data):
    """Scores a function from (keypoints, camera) to limb joints."""
    real = np.load(data / "lifting/balancing.npz")

    def score(lift):
        views = [lift(k, camera_of(m)) for k, m in zip(real["keypoints"], real["intrinsics"], strict=True)]
        return {
            "clean_mm": 1000 * float(distances(lift(cmu["keypoints"], cmu["camera"]), cmu["joints"]).mean()),
            "noisy_mm": 1000
            * float(distances(lift(cmu["noisy_keypoints"], cmu["camera"]), cmu["joints"]).mean()),
            "real_mm": 1000 * float(np.nanmean(distances(np.array(views), real["joints"]))),
            **growth_with_two_missing(cmu, lift),
        }

    return score


@pytest.fixture(scope="module")
def lifter(cmu):
    return fastpose.Lifter(LIMB_JOINTS, cmu["camera"])


@pytest.fixture(params=[128, 256, 1024])
def peer(request):
    path = Path(mlp.FOLDER, f"{request.param}.npz")
    if not path.exists():
        pytest.skip(f"run bench/mlp.py for width {request.param} first")
    return dict(np.load(path))


def test_accuracy(benchmark, report, errors):
    report(
        **benchmark.pedantic(
            errors, [lambda k, camera: fastpose.Lifter(LIMB_JOINTS, camera).lift(k).joints[:, LIMBS]]
        )
    )


@pytest.mark.slow
def test_training(data, benchmark, report, errors):
    """The bundled lifter's recipe, run afresh."""
    start = time.process_time()
    model = benchmark.pedantic(train_lifter, [fastpose.io.read_motions(data / "cmu/train")])
    report(training_seconds=time.process_time() - start)
    report(**errors(lambda k, camera: fastpose.Lifter(LIMB_JOINTS, camera, model).lift(k).joints[:, LIMBS]))


@pytest.mark.parametrize("passes", [1, 2])
def test_peer_accuracy(benchmark, report, errors, peer, passes):
    """With two passes the MLP also sees the mirror image, at twice the cost."""

    def lift(keypoints, camera):
        X, turns = fastpose.KeypointFeatures(LIMB_JOINTS, camera)._describe(keypoints)
        points = mlp.in_numpy(peer)(X).reshape(-1, 26, 3)
        if passes == 2:
            X[:, :-1] = (X[:, :-1].reshape(-1, 26, 3)[:, MIRROR] * [-1, 1, 1]).reshape(len(X), -1)
            points = (points + mlp.in_numpy(peer)(X).reshape(-1, 26, 3)[:, MIRROR] * [-1, 1, 1]) / 2
        return points[:, LIMBS] @ turns

    report(**benchmark.pedantic(errors, [lift]), training_seconds=float(peer["seconds"]))


@pytest.mark.parametrize("batch", [1, 1024])
def test_speed(compare, benchmark, report, cmu, lifter, peer, batch):
    """The whole of `lift`, from pixels to placed poses, against one pass of the bare network."""
    count = 1024 if batch == 1 else 8192
    keypoints = cmu["noisy_keypoints"][np.random.default_rng(0).permutation(len(cmu["joints"]))[:count]]
    ours = np.split(np.float32(keypoints), count // batch)
    theirs = np.split(
        fastpose.KeypointFeatures(LIMB_JOINTS, cmu["camera"]).transform(keypoints), count // batch
    )

    def seconds(predict):
        start = time.perf_counter()
        for X in theirs[: len(theirs) // 4]:
            predict(X)
        return time.perf_counter() - start

    fastest = min([mlp.in_numpy(peer), mlp.in_onnx_runtime(peer)], key=lambda f: min(seconds(f), seconds(f)))
    compare(
        lambda: [lifter.lift(k) for k in ours], lambda: [fastest(X) for X in theirs], rounds=9, peer_rounds=5
    )
    report(
        **{
            name: benchmark.extra_info[f"{who}seconds"] / count
            for name, who in (("a_pose", ""), ("peer_a_pose", "peer_"))
        }
    )


def test_uncertainty(benchmark, report, cmu, lifter):
    for name in ("keypoints", "noisy_keypoints"):
        poses = lifter.lift(cmu[name])
        inside = distances(poses.joints[:, LIMBS], cmu["joints"]) < poses.sigma[:, LIMBS]
        report(name, sigma_holds=float(inside.mean()))
    joints, weights = benchmark.pedantic(lambda: poses.alternatives)
    each = distances(joints[..., LIMBS, :], cmu["joints"][:, None]).mean(axis=-1)
    report(
        best_of_four_mm=1000 * float(each.min(axis=1).mean()),
        first_is_best=float(np.mean(each.argmin(axis=1) == 0)),
        first_weight=float(weights[:, 0].mean()),
    )


def growth_with_two_missing(cmu, lift):
    """How much the error on the other joints grows, for clean and for noisy keypoints."""
    hidden = np.zeros(cmu["joints"].shape[:2], bool)
    picks = NOT_HIPS[np.random.default_rng(0).random((len(hidden), 10)).argsort()[:, :2]]
    np.put_along_axis(hidden, picks, True, axis=1)
    figures = {}
    for name, keypoints in (("clean", cmu["keypoints"]), ("noisy", cmu["noisy_keypoints"])):
        whole, partial = (
            distances(lift(k, cmu["camera"]), cmu["joints"])[~hidden].mean()
            for k in (keypoints, np.where(hidden[..., None], np.nan, keypoints))
        )
        figures[f"{name}_growth"] = partial / whole - 1
    return figures


def test_distance(benchmark, report, cmu, lifter, data):
    """A subject's height is that of their skeleton, by `anatomy.stature`."""
    from fastpose.io.mocap.anatomy import stature

    subjects, root = (
        np.array([clip.split("_")[0] for clip in cmu["clip"]]),
        cmu["joints"][:, HIPS].mean(axis=1),
    )
    distance = np.linalg.norm(root, axis=-1)
    default, given = benchmark.pedantic(lifter.lift, [cmu["keypoints"]]).root, np.empty_like(root)
    for subject in set(subjects):
        own = subjects == subject
        height = stature(dict(zip(LIMB_JOINTS, cmu["joints"][own].swapaxes(0, 1), strict=True)))
        given[own] = (
            fastpose.Lifter(LIMB_JOINTS, cmu["camera"], height=height).lift(cmu["keypoints"][own]).root
        )
    for name, found in (("given", given), ("default", default)):
        report(name, distance_error=float(np.mean(np.abs(np.linalg.norm(found, axis=-1) / distance - 1))))


def test_start_up(compare):
    def running(code):
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    lifter = "fastpose.Lifter('coco17', fastpose.Camera(640, 480))"
    first_pose = f"import fastpose; {lifter}.lift([[i, i * i] for i in range(17)])"
    compare(running(first_pose), running("import numpy"), rounds=9)
