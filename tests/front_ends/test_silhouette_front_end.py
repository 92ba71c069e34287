import numpy as np
import pytest
from PIL import Image

import fastpose
from fastpose import front_ends
from fastpose.regression import RelevanceVectorRegressor
from fastpose.silhouette_features import SilhouetteFeatures
from fastpose.training.impostors import impostors
from fastpose.training.render import silhouettes
from fastpose.training.silhouettes import fit_tree, silhouette_samples
from fastpose.training.studio import Studio
from fastpose.training.walking import walk

STUDIO = Studio(fastpose.Camera(320, 180))
FPS = 15


def path(start=(-1.8, 0, 0), heading=90, seconds=3, seed=0):
    return walk(seconds, FPS, seed, speed=1.2, heading=heading, turn=0, gestures=0, height=1.7).points + start


def run(frames, model=None, camera=STUDIO.camera, prime=True):
    front_end = front_ends.create("silhouette", camera, model)
    if prime:
        front_end.prime(frames)
    return [front_end(frame, i / FPS) for i, frame in enumerate(frames)]


def errors(found, points, studio=STUDIO):
    """The mean 3D error in metres, and that of the pixels over the person's height in them."""
    views = studio.view(points)
    joints, pixels = views.points[:, :17] - views.points[:, :1], views.pixels[:, :17]
    assert [len(people.keypoints) for people in found] == [1] * len(points)
    in_space = np.linalg.norm([people.joints[0] for people in found] - joints, axis=-1)
    in_image = np.linalg.norm([people.keypoints[0, :, :2] for people in found] - pixels, axis=-1)
    return in_space.mean(), in_image.mean() / np.ptp(pixels[..., 1], axis=1).mean()


@pytest.fixture(scope="module")
def crossing():
    return list(STUDIO.film([path()]))


@pytest.fixture(scope="module")
def room():
    return next(STUDIO.film([path((50, 0, 0))]))


@pytest.mark.kernel
def test_a_walker_is_posed_from_the_first_frame(crossing):
    in_space, in_image = errors(run(crossing), path())
    assert in_space < 0.13
    assert in_image < 0.06


@pytest.mark.parametrize(("start", "heading"), [((-1, 0, -2.5), 25), ((1, 0, 0.8), 205)])
def test_travel_tells_front_from_back(start, heading):
    points = path(start, heading)
    joints = np.array([people.joints[0] for people in run(list(STUDIO.film([points], 1)))[FPS:]])
    left_is_on_the_right = joints[:, 11, 0] > joints[:, 14, 0]
    assert np.mean(left_is_on_the_right == (heading < 90)) > 0.9


def test_without_priming_they_are_found_once_clear_and_leave_no_ghost(crossing):
    assert errors(run(crossing, prime=False)[FPS:], path()[FPS:])[1] < 0.06


def test_standing_for_minutes_does_not_lose_them(crossing, room):
    front_end = front_ends.create("silhouette", STUDIO.camera)
    frames = [room, *[crossing[20]] * 600, room]
    assert [len(front_end(frame, i / 5).keypoints) for i, frame in enumerate(frames)] == [0, *[1] * 600, 0]


@pytest.mark.kernel
@pytest.mark.parametrize("grey", [False, True])
def test_large_frames_give_the_same_people(crossing, grey):
    studio = Studio(fastpose.Camera(1600, 900))
    frames = [
        np.asarray(Image.fromarray(frame).convert("L" if grey else "RGB").resize((1600, 900), 0))
        for frame in crossing[::3]
    ]
    assert errors(run(frames, camera=studio.camera), path()[::3], studio)[1] < 0.08


def test_two_people_keep_their_ids_through_the_public_path(tmp_path):
    people = [path((-2.4, 0, 0), seconds=2), path((0.2, 0, -2), seconds=2, seed=1)]
    for i, frame in enumerate(STUDIO.film(people, 3)):
        Image.fromarray(frame).save(tmp_path / f"{i}.bmp")
    poses = list(fastpose.estimate(tmp_path, "silhouette", camera=STUDIO.camera, fps=FPS))
    assert len({tuple(frame.ids[np.argsort(frame.root[:, 0])]) for frame in poses}) == 1
    roots = np.array([frame.root[np.argsort(frame.root[:, 0])] for frame in poses])
    truth = np.stack([STUDIO.view(points).points[:, 0] for points in people], axis=1)
    assert np.linalg.norm(roots - truth, axis=-1).mean() < 0.5


def test_someone_whose_clothes_match_the_background_is_kept_whole(room):
    """From the first frame, with a trunk that differs from the wall by 9 grey levels a channel."""
    points = np.concatenate([np.repeat(path()[:1], 30, axis=0), path()])
    views, frames = STUDIO.view(points), []
    for mask, pixels in zip(silhouettes(views) > 0, views.pixels, strict=True):
        frames.append(np.where(mask[..., None], np.uint8([150, 60, 20]), room))
        trunk = slice(int(pixels[8, 1]), int(pixels[2, 1]))
        frames[-1][trunk] = np.where(mask[trunk, :, None], room[trunk] - 9, room[trunk])
    assert errors(run(frames)[:30], points[:30])[1] < 0.1


@pytest.mark.parametrize("trouble", ["nothing", "shake", "light", "spotlight", "noise", "box"])
def test_trouble_in_an_empty_room_gives_nobody(room, rng, trouble):
    def box(i, paint):
        frame = room.copy()
        frame[60:140, 4 * i : 4 * i + 70] = paint(frame[60:140, 4 * i : 4 * i + 70])
        return frame

    make = {
        "nothing": lambda i: room,
        "shake": lambda i: np.roll(room, rng.integers(-9, 10, 2), (0, 1)),
        "light": lambda i: room * np.linspace(0.3, 1, 320)[:, None] ** (i // 10),
        "spotlight": lambda i: box(i, lambda area: area * 1.17),
        "noise": lambda i: np.clip(room + rng.normal(0, 15, room.shape), 0, 255),
        "box": lambda i: box(i, lambda area: (150, 60, 20)),
    }[trouble]
    assert not any(len(people.keypoints) for people in run([room, *map(make, range(40))], prime=False))


def file_poses(frames, **options):
    return list(fastpose.estimate(frames, "silhouette", camera=STUDIO.camera, fps=FPS, **options))


def test_a_file_knows_the_facing_from_a_walk_that_comes_later(room):
    """Someone stands with their back to the camera, then walks away."""
    walking = path((0, 0, 1), heading=180, seconds=2)
    points = np.concatenate([np.repeat(walking[:1], 2 * FPS, axis=0), walking])
    poses = file_poses([room] * 70 + list(STUDIO.film([points])))[70:]
    joints, truth = np.array([frame.joints[0] for frame in poses]), STUDIO.view(points).points
    assert (joints[:, 11, 0] < joints[:, 14, 0]).all()
    misses = np.linalg.norm(joints - (truth[:, :17] - truth[:, :1]), axis=-1)[:, 1:]
    sigma = np.array([frame.sigma[0, 1:] for frame in poses])
    assert np.mean(misses < sigma) > 0.8 > np.mean(misses < sigma / 3)


def tilts(joints):
    """Degrees by which bodies lean away from the camera."""
    length = joints[:, 8] - joints[:, [3, 6]].mean(axis=1)
    return np.degrees(np.arctan2(length[:, 2], -length[:, 1]))


def tilt_errors(studio, points, **options):
    frames = list(studio.film([points]))
    poses = fastpose.estimate(frames, "silhouette", camera=studio.camera, fps=FPS, **options)
    return tilts(np.array([frame.joints[0] for frame in poses])) - tilts(studio.view(points).points)


@pytest.mark.parametrize(("height", "aim"), [(1.0, 1.0), (1.7, 0.9), (4.0, 0.9)])
def test_a_walk_in_depth_tells_how_far_the_camera_looks_down(height, aim):
    studio = Studio(STUDIO.camera, eye=(0, height, 5), target=(0, aim, 0))
    assert abs(tilt_errors(studio, path((-1.2, 0, -2), heading=35)).mean()) < 5


def test_a_camera_that_is_aimed_anew_gets_a_new_horizon():
    steep, level = (Studio(STUDIO.camera, eye=(0, height, 5), target=(0, 1, 0)) for height in (4, 1))
    points, frames = path((-1.2, 0, -2), heading=35), []
    for studio in (steep, level):
        frames += [next(studio.film([path((50, 0, 0))]))] * 20 + list(studio.film([points]))
    found = np.array([people.joints[0] for people in run(frames, prime=False)[-20:]])
    assert abs(np.mean(tilts(found) - tilts(level.view(points).points[-20:]))) < 7


def test_jumps_are_not_taken_for_a_steep_camera():
    studio, points = Studio(STUDIO.camera, eye=(0, 1.2, 7), target=(0, 1.2, 0)), path((-2.4, 0, 0), seconds=4)
    points[..., 1] += 0.6 * np.maximum(np.sin(np.linspace(-np.pi, 7 * np.pi, len(points))), 0)[:, None]
    assert abs(tilt_errors(studio, points).mean()) < 6


def test_a_given_vertical_tilts_the_silhouettes_poses():
    studio = Studio(STUDIO.camera, eye=(0, 1, 5), target=(0, 1, 0))
    level, pitched = (tilt_errors(studio, path(), up=up).mean() for up in ((0, -1, 0), (0, -0.94, -0.34)))
    assert abs(level) < 4 and pitched - level == pytest.approx(-20, abs=6)


@pytest.mark.parametrize("seed", range(3))
def test_a_walkers_legs_take_turns_from_the_side(seed):
    """At a level camera's height, one leg's silhouette is just like the other's."""
    studio = Studio(STUDIO.camera, eye=(0, 0.3, 6), target=(0, 0.9, 0))
    points = path((-2.4, 0, 0), seconds=4, seed=seed)
    frames = fastpose.estimate(list(studio.film([points], seed)), "silhouette", camera=studio.camera, fps=FPS)
    leads = [frame.joints[0, 6, 0] - frame.joints[0, 3, 0] for frame in frames]
    assert abs(np.corrcoef(leads, points[:, 6, 0] - points[:, 3, 0])[0, 1]) > 0.9


def test_a_long_file_comes_out_whole_and_in_order():
    points = walk(16, FPS, speed=1.2, heading=90, turn=60, gestures=0, height=1.7).points
    points = points - points[:, 0].mean(axis=0) * (1, 0, 1)
    poses, truth = file_poses(list(STUDIO.film([points]))), STUDIO.view(points).points
    assert [(frame.frame, frame.ids.tolist()) for frame in poses] == [(i, [0]) for i in range(len(points))]
    misses = np.linalg.norm([frame.joints[0] for frame in poses] - (truth[:, :17] - truth[:, :1]), axis=-1)
    assert misses.mean() < 0.1


def test_something_passing_at_their_feet_does_not_bring_them_nearer(crossing):
    frames, views = [frame.copy() for frame in crossing], STUDIO.view(path())
    for frame, (x, y) in zip(frames[20:23], views.pixels[20:, [3, 6]].mean(axis=1).astype(int), strict=False):
        frame[y : y + 18, x - 6 : x + 6] = (150, 60, 20)
    distances = np.array([frame.root[0, 2] for frame in file_poses(frames)]) / views.points[:, 0, 2]
    assert np.ptp(distances[15:28]) < 0.04


def test_limbs_and_logos_are_nobody(room):
    shapes = impostors(60, np.random.default_rng(5))
    front_end, found = front_ends.create("silhouette", STUDIO.camera), 0
    front_end.prime([room])
    for i, shape in enumerate(shapes):
        frame = room.copy()
        frame[40:136, 100:196][shape] = (150, 60, 20)
        found += len(front_end(frame, 2.0 * i).keypoints)
    assert found <= 1


def test_the_bundled_model_warns_of_a_shape_that_it_cannot_pose(room, crossing, caplog):
    """The walker lifts a plank onto their shoulders."""
    frames = [frame.copy() for frame in crossing]
    for frame, (x, y) in zip(frames[25:], STUDIO.view(path()).pixels[25:, 8].astype(int), strict=True):
        frame[y - 16 : y, x - 30 : x + 30] = (150, 60, 20)
    confidence = [people.keypoints[0, 0, 2] for people in run([room, *frames], prime=False)[1:35]]
    assert min(confidence[:25]) > 0.5
    assert min(confidence[25:]) == pytest.approx(0.15)
    assert caplog.text.count("unlike anything") == 1


def test_any_regressor_of_the_joints_alone_runs(crossing, tmp_path):
    views, features = STUDIO.view(path()), SilhouetteFeatures(levels=2, signed=True, grid=8)
    joints = features.targets(silhouettes(views), views.points, views.pixels)[:, :51]
    rvm = RelevanceVectorRegressor().fit(features.transform(silhouettes(views)), joints)
    rvm.save(tmp_path / "own.fastpose", transformer=features)
    assert errors(run(crossing, tmp_path / "own.fastpose"), path())[1] < 0.1
    assert fastpose.load(tmp_path / "own.fastpose").transformer_.get_params() == features.get_params()


@pytest.mark.parametrize(("features", "targets", "message"), [(9, 51, "9 features"), (1022, 4, "gives 4")])
def test_a_model_of_the_wrong_shape_is_refused(rng, features, targets, message):
    rvm = RelevanceVectorRegressor().fit(rng.normal(size=(5, features)), rng.normal(size=(5, targets)))
    with pytest.raises(ValueError, match="transformer"):
        fastpose.Pipeline(front_end="silhouette", model=rvm).update(np.zeros((9, 9), np.uint8))
    rvm.transformer_ = SilhouetteFeatures()
    with pytest.raises(ValueError, match=message):
        front_ends.create("silhouette", STUDIO.camera, rvm)


def test_the_recipe_learns_from_motion(crossing):
    tree = fit_tree(*silhouette_samples([walk(seed=seed, gestures=0) for seed in range(1, 4)], 4000))
    assert errors(run(crossing, tree), path())[0] < 0.15
