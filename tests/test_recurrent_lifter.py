"""The recurrent lifter: its network against an oracle, and what it knows beyond one frame's joints."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import CAMERA, LIMBS, error, keypoints_of, walker
from scipy.spatial.transform import Rotation
from scipy.special import expit

import fastpose
from fastpose import KeypointFeatures, Lifter, Poses, Smoother, Tracker, persistence
from fastpose.kinematics import joint_angles
from fastpose.skeleton import LAYOUTS, MIRROR, POINTS, indices
from fastpose.training.floor_work import floor_work
from fastpose.training.render import fixed_view

MEDIAPIPE = LAYOUTS["mediapipe33"]
LEFT = ("hip", "knee", "ankle", "shoulder", "elbow", "wrist", "heel", "big_toe", "eye", "ear")
SIDE = indices([*(f"left_{name}" for name in LEFT), "neck", "head", "nose"])
UP = np.array([0, -7, -0.4]) / np.hypot(7, 0.4)  # For the camera of `walker`.


def follow(kind, clip, layout="coco17", **options):
    follower = kind(layout, CAMERA, **options)
    frames = [follower.update([person], i / 30) for i, person in enumerate(clip)]
    if kind is Smoother:
        frames = [poses for block in (*frames, follower.finish()) for poses in block]
    return Poses(np.concatenate([poses.data for poses in frames]))


def degrees(a, b):
    return np.degrees(np.arccos(np.clip(a @ b, -1, 1)))


def oracle(arrays, features):
    """The left side's points, by dense maps on both sides at once."""

    def apply(index, sides):
        weights, (scale, bias) = arrays[f"map{index}/weights"], arrays[f"map{index}/affine"].swapaxes(0, 1)
        tiles = weights.swapaxes(2, 3).reshape(len(weights), -1, 64) * 512.0 * scale[:, None]
        even, odd = np.split(np.hstack(list(tiles)), 2, axis=1)
        own, other = (even + odd) / 2, (even - odd) / 2
        return sides @ own + sides[::-1] @ other + bias.ravel()[: even.shape[1]] / np.sqrt(2)

    def normalized(sides):
        return sides / np.sqrt(np.mean(sides**2) + 1e-4)

    def inputs(points):
        x, y, weight = points[SIDE].T
        each = np.column_stack([x, y, weight == 0, np.where(weight > 0, 4 * (1 - weight), 0)])
        return [*each.ravel(), 6 * features[-1] - 0.7, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0, 1]

    points = features[:-1].reshape(-1, 3)
    stream = apply(0, np.array([inputs(points), inputs(points[list(MIRROR)] * [-1, 1, 1])]))
    for block in range(4):
        opening, values = np.split(apply(3 + 2 * block, normalized(stream)), 2, axis=1)
        stream += apply(4 + 2 * block, opening * expit(opening) * values)
    return 0.25 * apply(1, normalized(stream))[0, : 4 * len(LEFT)].reshape(-1, 4)[:, :3]


@pytest.mark.kernel
def test_the_network_matches_the_oracle():
    path = persistence.bundled("lifter")
    X = KeypointFeatures("coco17", CAMERA).transform(keypoints_of(walker(1, 5), noise=0.01))
    expected = [oracle(persistence.read(path).arrays(), row) for row in X]
    assert_allclose(fastpose.load(path).predict(X)[:, SIDE[: len(LEFT)]], expected, atol=2e-3)


def test_a_model_that_lacks_a_map_is_refused(tmp_path):
    arrays = dict(persistence.read(persistence.bundled("lifter")).arrays())
    arrays["map3/weights"] = arrays["map3/weights"][:1]
    (tmp_path / "cut.fastpose").write_bytes(persistence.pack(arrays).to_bytes())
    with pytest.raises(ValueError, match="map3/weights"):
        Lifter("coco17", CAMERA, tmp_path / "cut.fastpose")


@pytest.mark.parametrize("kind", [Tracker, Smoother])
def test_a_released_cascade_still_tracks_steadily(kind):
    model, points = Path(__file__).parent / "models/lifter.fastpose", walker(2)
    clip = keypoints_of(points, noise=0.02)
    lifted, followed = Lifter("coco17", CAMERA, model).lift(clip), follow(kind, clip, model=model)
    assert (
        np.abs(np.diff(followed.joints, 2, axis=0)).mean()
        < np.abs(np.diff(lifted.joints, 2, axis=0)).mean() / 2.5
    )
    assert error(followed.joints, points).mean() < error(lifted.joints, points).mean() + 0.02


@pytest.mark.parametrize("kind", [Tracker, Smoother])
def test_the_vertical_of_a_tilted_camera_is_found(kind):
    tilt = Rotation.from_euler("xz", [20, 12], degrees=True).as_matrix()
    points = walker(4, turn=30)
    points = (points - [0, 0, 7]) @ tilt.T + [0, 0, 7]
    assert degrees(follow(kind, keypoints_of(points, noise=0.01)).up[-1], tilt @ UP) < 6


def test_a_given_vertical_is_heeded():
    points = walker(2, 10, heading=0)
    keypoints = keypoints_of(points, noise=0.015)
    wrong = Rotation.from_euler("x", 30, degrees=True).apply(UP)
    told, misled = (Lifter("coco17", CAMERA, up=up).lift(keypoints) for up in (UP, wrong))
    assert_allclose(told.up[0], UP, atol=1e-5)
    assert error(told.joints, points).mean() < 0.8 * error(misled.joints, points).mean()


def test_single_frames_tell_a_planted_foot_from_a_swinging_one():
    points = walker(4, heading=70)
    speeds = 30 * np.linalg.norm(np.gradient(points[:, 17:21], axis=0), axis=-1)
    contacts = Lifter(MEDIAPIPE, CAMERA).lift(keypoints_of(points, MEDIAPIPE)).contacts
    assert contacts[speeds < 0.4].mean() > contacts[speeds > 1.5].mean() + 0.3


def posed(name, eye):
    world = next(clip for clip in floor_work(1, seed=7) if clip.name == name).points
    return fixed_view(world - world[:, :1].mean(axis=0) * [1, 0, 1], CAMERA, eye, (0, 0.5, 0)).points


@pytest.mark.parametrize("eye", [(0, 1.4, 4), (3, 1.4, 3), (4, 1.4, 0)])
def test_straight_knees_are_straight(eye):
    points = posed("reach", eye)
    found = Lifter(MEDIAPIPE, CAMERA).lift(keypoints_of(points, MEDIAPIPE)).angles
    assert np.abs(found["left_knee_flexion"] - joint_angles(points)["left_knee_flexion"]).mean() < 6


@pytest.mark.parametrize("eye", [(0.5, 1, 3.5), (3.5, 1, 0), (1, 1.4, -3.5)], ids=["head", "side", "feet"])
@pytest.mark.parametrize("name", ["push-up", "sit-up"])
def test_floor_work_from_any_end(name, eye):
    points = posed(name, eye)
    assert (
        error(follow(Smoother, keypoints_of(points, MEDIAPIPE, 0.005), MEDIAPIPE).joints, points).mean()
        < 0.08
    )


def test_the_ankles_angle_follows_the_foot():
    points = posed("deep squat", (2.5, 1.2, 3))
    found = follow(Smoother, keypoints_of(points, MEDIAPIPE, 0.01), MEDIAPIPE).angles
    for name in ("left_ankle_dorsiflexion", "right_ankle_dorsiflexion"):
        assert np.corrcoef(found[name], joint_angles(points)[name])[0, 1] > 0.9


def test_sure_joints_land_on_their_keypoints_and_doubtful_ones_do_not():
    keypoints = keypoints_of(walker(2, 10), POINTS, noise=0.01)[..., :2]
    sure, doubtful = (
        Lifter(POINTS, CAMERA).lift(np.insert(keypoints, 2, confidence, axis=-1)).pixels
        for confidence in (0.95, 0.4)
    )
    assert np.median(np.linalg.norm(sure - keypoints[:, :17], axis=-1)[:, LIMBS]) < 0.2
    assert np.median(np.linalg.norm(doubtful - keypoints[:, :17], axis=-1)[:, LIMBS]) > 0.5


def test_wide_hips_stay_on_the_picture():
    points = walker(2, 10, heading=20)
    hips = [POINTS.index("left_hip"), POINTS.index("right_hip")]
    points[:, hips] += 0.4 * (points[:, hips] - points[:, :1])
    poses = Lifter("coco17", CAMERA, height=1.72).lift(keypoints_of(points))
    assert np.linalg.norm(poses.pixels - CAMERA.project(points[:, :17]), axis=-1)[:, LIMBS].mean() < 2.5
