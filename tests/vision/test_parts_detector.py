"""The bundled parts detector, on photos and in video."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from parts_scenes import error, filmed, staged, wall
from PIL import Image

import fastpose
from fastpose import Camera, front_ends, persistence
from fastpose.vision import PartsDetector
from fastpose.vision.parts.examples import JOINTS, OTHER_SIDE

CLOSE = 0.08


def photo(size=(200, 240), height=170, **options):
    frames, joints = filmed(staged(size, height, **options))
    return frames[0], joints[0]


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("size", "height", "at"),
    [((101, 177), 150, (0.5, 0.5)), ((1920, 1080), 240, (0.8, 0.3)), ((1500, 2400), 2100, (0.5, 0.5))],
)
def test_a_person_is_found_at_any_scale(size, height, at):
    image, truth = photo(size, height, at=at)
    people = PartsDetector().detect(image)
    assert len(people.scores) == 1
    assert error(people.keypoints, truth) < CLOSE


def turned(images, joints, degrees):
    """Square images and their joints, turned about the middle."""
    angle, middle = np.radians(degrees), (images[0].shape[0] - 1) / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    pictures = [
        Image.fromarray(image).rotate(degrees, Image.BILINEAR, fillcolor=(180,) * 3) for image in images
    ]
    return list(map(np.array, pictures)), (joints - middle) @ turn + middle


@pytest.mark.parametrize("degrees", [-90, -50, 45, 85])
def test_someone_who_leans_or_lies_is_found(degrees):
    (image,), (truth,) = turned(*filmed(staged((260, 260), 190), 180), degrees)
    people = PartsDetector().detect(image)
    assert len(people.scores) == 1
    assert error(people.keypoints, truth) < CLOSE
    assert (people.keypoints[0, :, 2] > 0.3).all()


def test_someone_who_appears_lying_is_found_and_followed():
    frames, truth = turned(*filmed(staged((260, 260), 190, frames=25), 180), 90)
    front_end = front_ends.create("parts", Camera(260, 260))
    front_end(np.full_like(frames[0], 180), 0.0)
    found = [front_end(frame, (i + 1) / 10).keypoints for i, frame in enumerate(frames)]
    assert max(map(error, found[-10:], truth[-10:])) < CLOSE


def test_several_people_are_found_best_first():
    image, truths = wall((640, 360)), []
    for person, (x, height) in enumerate([(0.2, 150), (0.5, 280), (0.8, 200)]):
        (image,), (truth,) = filmed(staged((640, 360), height, (x, 0.5), person=person), image)
        truths.append(truth)
    people = PartsDetector().detect(image)
    assert len(people.scores) == 3
    assert list(people.scores) == sorted(people.scores, reverse=True)
    assert max(error(people.keypoints, truth) for truth in truths) < CLOSE
    assert len(PartsDetector(max_people=2).detect(image).scores) == 2
    assert len(PartsDetector(threshold=people.scores[0] + 0.01).detect(image).scores) == 0


def test_left_is_the_persons_left():
    right = 0
    for person in range(6):
        for heading in (0, 180):
            image, truth = photo(heading=heading, person=person)
            found = PartsDetector(-1, max_people=1).detect(image).keypoints[0, :, :2]
            right += abs(found - truth).sum() < abs(found[OTHER_SIDE] - truth).sum()
    assert right >= 9


def test_legs_out_of_view_have_no_confidence():
    image, truth = photo((300, 300), 400, at=(0.5, 0.8))
    (found,) = PartsDetector(-1, max_people=1).detect(image).keypoints
    upper = [JOINTS.index(name) for name in ("head", "neck")]
    assert np.linalg.norm(found[upper, :2] - truth[upper], axis=1).max() < 30
    assert found[upper, 2].min() > 0.3
    assert found[[JOINTS.index("left_ankle"), JOINTS.index("right_ankle")], 2].max() == 0


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 17, 3), (16, 16, 3), (480, 640, 3)])
def test_nobody_is_found_in_noise_of_any_shape(rng, shape):
    assert PartsDetector().detect(rng.integers(256, size=shape, dtype=np.uint8)).keypoints.shape == (0, 14, 3)


def test_every_kind_of_array_gives_the_same_person():
    image, truth = photo()
    expected = PartsDetector().detect(image).keypoints
    for form in (
        np.asfortranarray(image),
        np.dstack([image, image[..., 0]]),
        image.astype(np.uint16) * 257,
        image / 255,
    ):
        np.testing.assert_array_equal(PartsDetector().detect(form).keypoints, expected)
    assert (
        error(PartsDetector().detect(np.array(Image.fromarray(image).convert("L"))).keypoints, truth) < CLOSE
    )


def test_threads_and_earlier_photos_change_nothing():
    images = [photo((150 + 40 * i, 240), person=i)[0] for i in range(4)] * 2
    detector = pickle.loads(pickle.dumps(PartsDetector()))
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(detector.detect, images))
    for image, people in zip(images[::-1], together[::-1], strict=True):
        np.testing.assert_array_equal(detector.detect(image).keypoints, people.keypoints)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": np.nan}, "threshold"),
        ({"min_height": 5}, "at least 32"),
        ({"min_height": 35}, "fiftieth"),
        ({"max_people": 0}, "max_people"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        PartsDetector(**options).detect(np.zeros((100, 2000), np.uint8))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("body/parents", 25),
        ("body/anchors", 17),
        ("scout/joints", 12),
        ("body/filters", 1e9),
        ("body/height", 0),
    ],
)
def test_a_damaged_model_is_refused(name, value):
    arrays = persistence.read(persistence.bundled("parts")).arrays()
    with pytest.raises(ValueError, match=r"parts model|" + name.split("/")[1]):
        persistence.restore(persistence.pack(arrays | {name: np.full_like(arrays[name], value)}))


def follow(frames, model=None):
    front_end = front_ends.create("parts", Camera(*frames[0].shape[1::-1]), model)
    return [front_end(frame, i / 30).keypoints for i, frame in enumerate(frames)]


def test_a_walker_is_followed_from_entering_to_leaving():
    frames, truth = filmed(staged((480, 270), 180, (0.3, 0.5), frames=25, speed=1.5))
    empty = [wall((480, 270)).astype(np.uint8)] * 4
    found = follow([*empty, *frames, *empty])
    assert [len(people) for people in found] == [0] * 4 + [1] * 25 + [0] * 4
    assert max(map(error, found[4:-4], truth)) < CLOSE


def test_nobody_turns_round_while_their_shoulders_stay_wide():
    front, back = (filmed(staged((240, 270), 200, heading=heading, person=9))[0][0] for heading in (0, 180))

    def faces_the_camera(keypoints):
        return (
            keypoints[0, JOINTS.index("left_shoulder"), 0] > keypoints[0, JOINTS.index("right_shoulder"), 0]
        )

    assert not faces_the_camera(follow([back] * 5)[-1])
    assert all(map(faces_the_camera, follow([front] * 90 + [back] * 30)))


def test_the_foreground_reveals_someone_too_faint_for_a_photo():
    image, truth = photo((480, 270))
    strict = PartsDetector(PartsDetector().detect(image).scores[0] + 0.1)
    assert len(follow([image], strict)[0]) == 0
    assert error(follow([wall((480, 270)).astype(np.uint8)] * 3 + [image], strict)[-1], truth) < CLOSE


def test_a_frame_of_another_size_is_refused():
    with pytest.raises(ValueError, match="the frame is 20 x 10"):
        front_ends.create("parts", Camera(64, 48))(np.zeros((10, 20, 3), np.uint8), 0.0)


@pytest.mark.parametrize(("model", "metres"), [(None, 0.13), ("dictionary", 0.3)])
def test_a_photo_gives_a_3d_pose(tmp_path, model, metres):
    views = staged((240, 320), 240)
    Image.fromarray(filmed(views)[0][0]).save(tmp_path / "photo.png")
    (poses,) = fastpose.estimate(tmp_path / "photo.png", "parts", focal=views.cameras[0, 2], model=model)
    truth = views.points[:, :17] - views.points[:, :1]
    assert poses.joints.shape == truth.shape
    assert np.linalg.norm(poses.joints - truth, axis=2).mean() < metres
