"""Searching, following and skipping, with stand-in networks that know the answer."""

import numpy as np
import pytest
from scipy import ndimage

from fastpose.front_ends.blazepose import BlazePoseFrontEnd
from fastpose.front_ends.blazepose.networks import LIMBS, MIRROR, NAMES, Sighting, radius, to_region
from fastpose.front_ends.blazepose.person import moved_along

# A figure of radius 1 about its hips, facing the camera.
_LEFT = {"shoulder": (0.22, -0.55), "elbow": (0.3, -0.25), "wrist": (0.35, 0), "hip": (0.12, 0)}
_LEFT |= {"knee": (0.14, 0.45), "ankle": (0.15, 0.9)}
FIGURE = np.array([_LEFT.get(name.partition("_")[2], (0.05, -0.8)) for name in NAMES], np.float32)
FIGURE[[name.startswith("right") for name in NAMES], 0] *= -1


def texture(seed, height, width):
    coarse = np.random.default_rng(seed).uniform(0, 255, (height // 24 + 2, width // 24 + 2))
    return ndimage.zoom(coarse, 24, order=1)[:height, :width, None].astype(np.uint8).repeat(3, axis=2)


class Stage:
    """Draws people as textured cards, and stands in for the networks that would find them."""

    def __init__(self, width=640, height=360, **options):
        self.background, self.card = texture(0, height, width), texture(1, 400, 400)
        self.front_end = BlazePoseFrontEnd(None, self, **options)
        self.axes, self.time, self.swapped, self.quality = [], 0.0, False, 0.9
        self.detections = self.locations = 0

    def show(self, *people):
        """Each person is (x, y, radius). Returns the limb joints found, and the true ones."""
        frame = self.background.copy()
        for x, y, r in people:
            frame[y - r : y + r, x - r // 2 : x + r // 2] = self.card[: 2 * r, :r]
        self.axes = [np.float32([[x, y], [x, y - r]]) for x, y, r in people]
        self.time += 1 / 30
        found = self.front_end(frame, self.time).keypoints[:, LIMBS, :2]
        return found, np.reshape([FIGURE[LIMBS] * r + (x, y) for x, y, r in people], (-1, 12, 2))

    def detect(self, frame, region):
        self.detections += 1
        large = [axis for axis in self.axes if 2 * radius(axis) > region[1, 0] / 3]
        return [axis for axis in large if np.abs(to_region(axis, region) - 0.5).max() < 0.5]

    def locate(self, frame, axis, mirrored=False):
        self.locations += 1
        near = min(self.axes, key=lambda true: np.abs(true - axis).max(), default=axis + 1e6)
        figure = FIGURE[MIRROR] if self.swapped else FIGURE
        keypoints = np.column_stack([near[0] + radius(near) * figure, np.full(33, 0.9, np.float32)])
        return Sighting(keypoints, near, self.quality * (np.abs(near - axis).max() < radius(axis)))


def test_slow_movement_is_carried_and_fast_movement_is_not():
    stage = Stage()
    for step in range(60):
        np.testing.assert_allclose(*stage.show((100 + step, 180, 120)), atol=0.02 * 240)
    assert stage.locations < 20
    stage.locations = 0
    for step in range(1, 11):
        np.testing.assert_allclose(*stage.show((159 + 30 * step, 180, 120)), atol=1e-3)
    assert stage.locations == 10


def test_without_skipping_the_network_sees_every_frame():
    stage = Stage(skip=False)
    stage.show((100, 180, 120))
    stage.locations = 0
    for _ in range(5):
        stage.show((100, 180, 120))
    assert stage.locations == 5


@pytest.mark.parametrize("place", [(60, 125), (955, 540), (1860, 960), (520, 410)])
def test_a_small_person_in_a_large_frame_is_found_at_once(place):
    np.testing.assert_allclose(*Stage(1920, 1080).show((*place, 120)), atol=1e-3)


def test_a_newcomer_is_found_at_once_and_a_leaver_dropped_at_once():
    stage = Stage()
    for _ in range(20):
        stage.show((100, 180, 120))
    np.testing.assert_allclose(*stage.show((100, 180, 120), (500, 180, 100)), atol=0.1)
    np.testing.assert_allclose(*stage.show((500, 180, 100)), atol=0.1)


def test_two_who_cross_are_one_while_they_coincide_and_two_again_after():
    stage = Stage()
    counts = [len(stage.show((200 + 6 * i, 180, 100), (440 - 6 * i, 180, 100))[0]) for i in range(41)]
    assert (counts[0], counts[20], max(counts), counts[-1]) == (2, 1, 2, 2)


def test_max_people_ends_the_search():
    stage = Stage(max_people=1)
    for _ in range(5):
        assert len(stage.show((100, 180, 120), (500, 180, 120))[0]) == 1
    assert stage.detections == 1


def test_an_empty_still_scene_costs_no_network_run():
    stage = Stage()
    stage.show()
    stage.detections = 0
    assert [stage.show()[0].shape for _ in range(30)] == [(0, 12, 2)] * 30
    assert stage.detections == stage.locations == 0


def test_a_doubtful_detection_is_not_a_person():
    stage = Stage()
    stage.quality = 0.45
    assert len(stage.show((100, 180, 120))[0]) == 0


@pytest.mark.parametrize("size", [(360, 640), (400, 300)])
def test_an_unrelated_picture_is_searched_in_full(size):
    stage = Stage()
    stage.show((100, 180, 120))
    stage.background = texture(5, *size)
    np.testing.assert_allclose(*stage.show((260, 280, 60)), atol=1e-3)


def test_a_passing_swap_of_sides_is_outvoted_and_a_wrong_start_corrected():
    stage = Stage()
    for step in range(60):
        stage.swapped = 30 <= step < 50
        np.testing.assert_allclose(*stage.show((100, 180, 120)), atol=0.1)
    stage = Stage()
    for step in range(20):
        stage.swapped = step == 0
        found, true = stage.show((100, 180, 120))
    np.testing.assert_allclose(found, true, atol=0.1)


def test_a_frame_that_is_not_rgb_bytes_is_refused():
    with pytest.raises(ValueError, match="uint8 RGB"):
        Stage().front_end(np.zeros((48, 64, 3)), 0.0)


def test_a_smaller_person_seen_through_anothers_trunk_is_a_phantom():
    assert len(Stage().show((300, 180, 160), (300, 150, 70))[0]) == 1
    assert len(Stage().show((300, 180, 160), (400, 150, 70))[0]) == 2


def test_the_crop_turns_with_the_joints_despite_one_that_strays(rng):
    axis, joints = np.array([[300.0, 300], [300, 150]]), rng.uniform(200, 400, (12, 2))
    turn = np.array([[np.cos(0.2), np.sin(0.2)], [-np.sin(0.2), np.cos(0.2)]])
    moved = joints @ turn + (40, -25)
    moved[3] += 80
    np.testing.assert_allclose(moved_along(axis, joints, moved), axis @ turn + (40, -25), atol=1e-6)
    np.testing.assert_allclose(moved_along(axis, joints[:1], joints[:1] + 5), axis + 5)
