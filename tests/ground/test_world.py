"""Known motion goes in as a front end's own 3D, or as keypoints, and must come out in place."""

import numpy as np
import pytest
from ground_scenes import ANKLES, CAMERA, FEET, crouching, follow, seen_from, stairs, still, walked
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation
from staged import walker

import fastpose
from fastpose import Smoother, Tracker
from fastpose.skeleton import POINTS, indices

both = pytest.mark.parametrize("kind", [Smoother, Tracker])


def degrees_off(poses, axes):
    return np.degrees(np.arccos(np.clip(poses.up @ axes[:, 1], -1, 1)))


@both
def test_the_world_is_the_camera_frame_moved_rigidly(kind):
    poses = follow(kind, seen_from(walker(3), pitch=20, roll=4)[0])
    turned = np.einsum("nij,npj->npi", poses.to_world, poses.points)
    assert_allclose(poses.world_points - poses.world[:, :1], turned, atol=1e-5)
    assert_allclose(poses.to_world[:, 1], poses.up)
    assert_allclose(np.linalg.det(poses.to_world), 1, atol=1e-5)
    assert_allclose(poses.pixels, CAMERA.project(poses.joints + poses.root[:, None]), atol=0.01)
    assert poses.world_points[..., 1].min() > -1e-5
    assert np.median(poses.world_points[:, FEET, 1].min(axis=1)) < 0.03


@pytest.mark.parametrize(("kind", "allowed"), [(Smoother, 0.03), (Tracker, 0.2)])
@pytest.mark.parametrize("fps", [15, 30, 240])
def test_feet_stay_planted_through_squats_that_face_the_camera(kind, allowed, fps):
    depth = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(4 * fps) / (2 * fps))
    poses = follow(kind, seen_from(crouching(depth))[0], fps, noise=0.005)[fps // 3 :]
    assert np.linalg.norm(np.ptp(poses.world[:, ANKLES], axis=0), axis=-1).max() < allowed
    assert poses.contacts.mean() > 0.8
    assert np.ptp(poses.world[:, 0, 1]) > 0.25


def test_planted_feet_do_not_hold_a_live_body_off_the_picture():
    """As when someone rises from a chair, and turns out to be taller than they seemed."""
    seen = seen_from(still(4) * np.interp(np.arange(120), [45, 75], [1, 1.2])[:, None, None])[0]
    poses = follow(Tracker, seen)[100:]
    misses = np.linalg.norm(poses.pixels - CAMERA.project(seen[100:, :17]), axis=-1)[:, [11, 14, 3, 6]]
    assert misses.mean() < 0.04 * np.ptp(poses.pixels[..., 1])


@both
def test_contacts_are_those_of_the_walk(kind):
    world = walker(4, heading=90, turn=0, speed=1.2)
    speeds = 30 * np.linalg.norm(np.gradient(world[:, FEET], axis=0), axis=-1)
    contacts = follow(kind, seen_from(world, distance=6)[0], noise=0.005).contacts
    assert contacts[speeds < 0.2].mean() > 0.7
    assert contacts[speeds > 1.5].mean() < 0.1


@both
def test_a_jump_leaves_the_floor_and_lands_on_it(kind):
    time = np.arange(90) / 30
    lift = np.maximum(0.4 - 4.905 * (time - 1.5) ** 2, 0)
    world = still(3) + lift[:, None, None] * [0, 1, 0]
    poses = follow(kind, seen_from(world)[0], exact=True)
    soles = poses.world_points[:, FEET, 1].min(axis=1)
    assert soles.max() == pytest.approx(0.41, abs=0.06)
    assert soles[65:].max() < 0.04
    assert poses.contacts[lift > 0.15].mean() < 0.2


@both
@pytest.mark.parametrize("heading", [90, 170])
def test_a_treadmill_does_not_carry_the_walker_off(kind, heading):
    world = walker(6, heading=heading, turn=0, speed=1.4)
    world[..., ::2] -= gaussian_filter1d(world[:, :1, ::2], 8, axis=0)
    world = world[30:-30]
    poses = follow(kind, seen_from(world)[0], exact=True)[60:]
    assert np.ptp(poses.world[:, 0, ::2], axis=0).max() < 0.25
    assert walked(poses.world[:, ANKLES[0]]) == pytest.approx(walked(world[60:, ANKLES[0]]), rel=0.2)
    assert 0.3 < poses.contacts.mean() < 0.8


@pytest.mark.parametrize(("kind", "order"), [(Smoother, 1), (Smoother, -1), (Tracker, 1)])
def test_stairs_are_climbed_and_descended(kind, order):
    world = stairs(5)[::order]
    seen, axes = seen_from(world, distance=6)
    poses = follow(kind, seen, exact=True)
    assert_allclose(poses.world[:, 0, 1], world[:, 0, 1], atol=0.12)
    assert degrees_off(poses, axes).max() < 5


@both
@pytest.mark.parametrize(("pitch", "roll"), [(0, 0), (25, 8), (50, 0), (-10, -20)])
def test_the_vertical_is_found_from_a_walk(kind, pitch, roll):
    seen, axes = seen_from(walker(3), pitch, roll)
    assert degrees_off(follow(kind, seen, exact=True), axes)[-1] < 4


@both
def test_someone_lying_down_stays_down(kind):
    on_the_back = Rotation.from_euler("xy", [-90, 70], degrees=True).as_matrix()
    seen, axes = seen_from(still(2) @ on_the_back.T + [0.8, 0.1, 0], pitch=15)
    poses = follow(kind, seen, exact=True)
    assert degrees_off(poses, axes).max() < 10
    assert poses.world[..., 1].max() < 0.5


@both
def test_a_given_vertical_is_kept(kind):
    up = np.array([0.2, -2, -0.4])
    poses = follow(kind, seen_from(walker(1))[0], up=up)
    assert_allclose(poses.up, np.tile(up / np.linalg.norm(up), (30, 1)), atol=1e-6)
    assert_allclose(
        fastpose.Lifter(POINTS, CAMERA, up=up).lift(poses.pixels[0, [*range(17), *[10] * 9]]).up,
        poses.up[0],
        atol=1e-6,
    )
    with pytest.raises(ValueError, match="up must be a direction"):
        kind(POINTS, CAMERA, up=(0, 0, 0))


def test_windows_join_without_a_seam():
    world = walker(32, speed=0.8, turn=35)
    poses = follow(Smoother, seen_from(world, pitch=15, distance=6)[0], exact=True)
    steps, true_steps = (
        np.linalg.norm(np.diff(points[:, :17], axis=0), axis=-1) for points in (poses.world, world)
    )
    assert np.abs(steps - true_steps)[:, 0].max() < 0.015
    assert np.abs(steps - true_steps)[[255, 511]].max() < 0.02
    assert np.ptp(np.linalg.norm(poses.world[:, 2] - poses.world[:, 3], axis=1)) < 1e-4


def test_a_child_and_an_adult_share_one_floor():
    adult, child = still(2) - [0.7, 0, 0], 0.72 * still(2) + [0.7, 0, 0]
    smoother = Smoother(POINTS, CAMERA)
    for frame, people in enumerate(
        zip(*(seen_from(world, pitch=15)[0] for world in (adult, child)), strict=True)
    ):
        smoother.update(CAMERA.project(people), frame / 30)
    poses = smoother.finish()[30]
    heads = poses.world[:, indices(["head"])[0]]
    assert heads[1, 1] / heads[0, 1] == pytest.approx(0.72, abs=0.06)
    assert abs(heads[1, 2] - heads[0, 2]) < 0.45
    assert poses.world_points[:, FEET, 1].min(axis=1).max() < 0.03


@both
@pytest.mark.parametrize("step", [0, 1e-6, 0.03, 0.5, 1e6])
def test_wild_keypoints_and_clocks_leave_the_world_finite(kind, step, rng):
    keypoints = rng.uniform(-200, 1400, (60, 26, 2)) * rng.choice([1, 1, 1, 0.02, 50], (60, 1, 1))
    follower = kind(POINTS, fastpose.Camera(1280, 720))
    frames = [follower.update(points[None], i * step, ids=[0]) for i, points in enumerate(keypoints)]
    poses = fastpose.Poses(
        np.concatenate([p.data for p in (follower.finish() if kind is Smoother else frames)])
    )
    assert len(poses) > 50
    assert np.isfinite(poses.data).all()
    assert poses.contacts.min() >= 0 and poses.contacts.max() <= 1


@both
def test_a_limb_that_flips_turns_over_several_frames(kind):
    world = still(2)
    elbow, wrist = indices(["left_elbow", "left_wrist"])
    world[:, wrist] = world[:, elbow] + np.where(
        np.arange(60)[:, None] < 30, [0, -0.22, 0.06], [0, 0.19, 0.13]
    )
    poses = follow(kind, seen_from(world)[0], exact=True)
    forearms = poses.world[:, wrist] - poses.world[:, elbow]
    forearms /= np.linalg.norm(forearms, axis=1, keepdims=True)
    assert np.sum(forearms[1:] * forearms[:-1], axis=1).min() > np.cos(np.radians(45))
    assert forearms[0] @ forearms[-1] < -0.5


def test_a_cut_to_a_wider_view_lifts_nobody_off_the_floor():
    near, far = (seen_from(still(2), pitch=15, distance=distance)[0] for distance in (3, 4.6))
    poses = follow(Smoother, np.concatenate([near, far + np.array([0, -0.3, 0])]))
    assert np.quantile(poses.world_points[:, FEET, 1].min(axis=1), 0.95) < 0.04
    assert np.ptp(poses.world[:50, ANKLES], axis=0).max() < 0.03
