"""What the lifter learns from: corrected and balanced capture, posed floor work, and simulated takes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from fastpose import persistence
from fastpose._native import lifter as native
from fastpose.kinematics import joint_angles
from fastpose.skeleton import PARENT, POINTS, indices
from fastpose.training.floor_work import EXERCISES, floor_work
from fastpose.training.improvised import improvised
from fastpose.training.lifter import pool_arrays, train_lifter
from fastpose.training.motions import contacts, corrected, frame_weights
from fastpose.training.walking import walk


def lengths(points):
    return np.linalg.norm(points - points[:, PARENT], axis=-1)


def test_a_rig_that_never_straightens_its_knees_is_corrected():
    stands = next(clip for clip in floor_work(1) if clip.name == "reach")
    points = np.tile(stands.points, (2, 1, 1))
    below, knee = indices(["left_ankle", "left_heel", "left_big_toe"]), points[:, [POINTS.index("left_knee")]]
    points[:, below] = (
        knee + (points[:, below] - knee) @ Rotation.from_euler("x", -20, degrees=True).as_matrix()
    )
    fixed = corrected([replace(stands, points=points)])[0].points
    before, after = joint_angles(points), joint_angles(fixed)
    assert before["left_knee_flexion"].min() > 19 and after["left_knee_flexion"].max() < 11
    assert_allclose(lengths(fixed), lengths(points), atol=1e-4)
    heel, toe = fixed[:, below[1:], 1].T
    assert np.abs(heel - toe).max() < 0.01


def test_a_large_source_does_not_drown_a_small_one():
    clip = walk(2)
    gappy = replace(
        clip, points=np.where(np.arange(len(clip.points))[:, None, None] == 9, np.nan, clip.points)
    )
    *large, small = frame_weights([[clip] * 16, [gappy]])
    assert small.sum() == pytest.approx(0.2, abs=0.01) == 1 - np.sum(large)
    assert small[9] == 0


def test_feet_are_not_planted_at_the_top_of_a_jump():
    points = np.repeat(walk(0.1, speed=0, gestures=0).points[:1], 60, axis=0)
    points[..., 1] += np.maximum(0.3 - 4.9 * ((np.arange(60) - 30) / 30) ** 2, 0)[:, None]
    planted = contacts(points, 30)
    assert planted[:15].min() == 1 and planted[25:36].max() == 0


def test_floor_work_rests_on_the_floor():
    for clip in floor_work(2):
        heights = clip.points[:, indices(EXERCISES[clip.name].supports), 1]
        assert np.ptp(heights, axis=0).max() < 0.02 and heights.max() < 0.11, clip.name
        assert np.median(clip.points[:, :17, 1].min(axis=1)) > -0.15, clip.name


def test_improvised_movement_is_rigid_bold_and_in_balance():
    points = np.array([clip.points for clip in improvised(60)])
    frames = points.reshape(-1, len(POINTS), 3)
    assert np.ptp(lengths(frames), axis=0).max() < 1e-3
    assert np.linalg.norm(np.diff(points, axis=1), axis=-1).mean() < 0.05
    trunk = frames[:, 8] - frames[:, 0]
    assert np.percentile(np.degrees(np.arccos(trunk[:, 1] / np.linalg.norm(trunk, axis=1))), 90) > 35
    # The left foot is always on the floor, and the middle of the body is mostly over the feet.
    assert np.ptp(frames[:, indices(["left_heel", "left_big_toe"]), 1]) < 0.05
    middles = frames[:, [0, 0, 0, 8, 8, 2, 5]].mean(axis=1)
    assert np.percentile(np.linalg.norm(middles[:, ::2], axis=1), 80) < 0.15


def test_a_take_is_one_body_that_moves_smoothly():
    drawn = native.MotionPool(*pool_arrays([[walk(5)]], with_posed=False)).draw_takes(50, 20, 0, 0)
    points, dt = drawn["points"].reshape(-1, 26, 3), drawn["dt"].ravel()
    bones = lengths(points).reshape(50, 20, -1)
    assert bones.std(axis=1).mean() < 0.2 * bones.std(axis=0).mean()
    steps = np.linalg.norm(np.diff(points, axis=0), axis=-1).max(axis=1)
    assert np.percentile(steps[(dt[1:] > 0) & (dt[1:] < 0.02)], 90) < 0.08


@pytest.mark.kernel
def test_training_descends_and_threads_do_not_change_it():
    alone, shared = (train_lifter([walk(2)], 12_000, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert alone.loss_curve_[-1] < 0.8 * alone.loss_curve_[0]
    assert_array_equal(
        *(np.frombuffer(persistence.opened(each).to_bytes(), np.uint8) for each in (alone, shared))
    )
