"""The readers, the writers and the scoring, each beside the library that a user would otherwise call."""

import json
from functools import partial

import bvhio
import clips
import ezc3d
import numpy as np
import pandas as pd
import pytest
from made_up import CAMERA, crowd, film
from PIL import Image
from scipy.spatial import procrustes

import fastpose
from fastpose import evaluation, io
from fastpose.skeleton import JOINTS, LAYOUTS

FRAMES = 5000


def lifted(frames):
    return fastpose.Lifter("coco17", CAMERA).lift(crowd(1, frames))


@pytest.mark.parametrize("kind", ["json", "openpose", "csv"])
def test_reading_keypoints(race, tmp_path, kind):
    """Beside the standard library's JSON and pandas, to an array for each frame."""
    rows = np.dstack([crowd(1, FRAMES)[:, 0], np.ones((FRAMES, 17))]).reshape(FRAMES, -1)
    path = tmp_path / f"clip.{kind}"
    if kind == "json":
        path.write_text(
            json.dumps([{"image_id": i, "keypoints": row} for i, row in enumerate(rows.tolist())])
        )
    elif kind == "csv":
        names = [f"{joint}_{axis}" for joint in LAYOUTS["coco17"] for axis in ("x", "y", "confidence")]
        pd.DataFrame(rows, columns=names).to_csv(path, index=False)
    else:
        path.mkdir()
        unused = {
            f"{part}_keypoints_{n}d": []
            for part in ("pose", "face", "hand_left", "hand_right")
            for n in (2, 3)
        }
        for i, row in enumerate(rows.round(3).tolist()):
            people = [{"person_id": [-1], **unused, "pose_keypoints_2d": row}]
            (path / f"{i:012}_keypoints.json").write_text(json.dumps({"version": 1.3, "people": people}))
    peer = {
        "json": lambda: [np.reshape(row["keypoints"], (1, 17, 3)) for row in json.loads(path.read_text())],
        "openpose": lambda: [
            np.reshape(
                [person["pose_keypoints_2d"] for person in json.loads(file.read_text())["people"]],
                (-1, 17, 3),
            )
            for file in sorted(path.iterdir())
        ],
        "csv": lambda: list(pd.read_csv(path).to_numpy().reshape(-1, 1, 17, 3)),
    }
    race(lambda: list(io.read_keypoints(path, "coco17")), peer[kind])


@pytest.mark.parametrize("kind", ["bvh", "c3d", "trc"])
def test_reading_motion(race, tmp_path, kind):
    """Beside bvhio, ezc3d and pandas."""
    io.write(path := str(tmp_path / f"clip.{kind}"), lifted(FRAMES))
    peer = {
        "bvh": bvhio.readAsBvh,
        "c3d": ezc3d.c3d,
        "trc": partial(pd.read_csv, sep="\t", skiprows=5, header=None),
    }
    race(partial(io.read_motion if kind == "bvh" else io.read_markers, path), partial(peer[kind], path))


@pytest.mark.parametrize("kind", ["mp4", "jpg"])
def test_reading_pictures(race, tmp_path, kind):
    """Beside OpenCV."""
    import cv2

    path = str(tmp_path / f"clip.{kind}")

    def frames():
        capture = cv2.VideoCapture(path)
        while (frame := capture.read()[1]) is not None:
            cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)

    with clips.pinned():
        if kind == "mp4":
            io.write(path, lifted(40))
            return race(lambda: sum(1 for _ in io.read_frames(path)), frames)
        Image.fromarray(film((4000, 3000), 1)[0]).save(path, quality=92)
        race(partial(io.read_image, path), lambda: cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB))


@pytest.mark.parametrize("kind", ["json", "csv", "trc", "c3d", "bvh"])
def test_writing(race, tmp_path, kind):
    """Beside libraries that are handed the finished numbers, read back from our file."""
    poses, path, copy = lifted(FRAMES), str(tmp_path / f"ours.{kind}"), str(tmp_path / f"peer.{kind}")
    io.write(path, poses)
    if kind == "json":
        contents = json.loads((tmp_path / "ours.json").read_text())
        peer = lambda: (tmp_path / "peer.json").write_text(json.dumps(contents))  # noqa: E731
    elif kind == "c3d":
        peer = partial(ezc3d.c3d(path).write, copy)
    elif kind == "bvh":
        peer = partial(bvhio.writeBvh, copy, bvhio.readAsBvh(path))
    else:
        table = pd.read_csv(path) if kind == "csv" else pd.read_csv(path, sep="\t", skiprows=5, header=None)
        peer = partial(table.to_csv, copy)
    race(partial(io.write, path, poses), peer)


@pytest.mark.parametrize("count", [10, 20_000])
def test_scoring(race, rng, count):
    """All of our measures, beside SciPy's Procrustes fit alone."""
    truth = rng.normal(size=(count, 17, 3))
    found = truth + rng.normal(0, 0.05, truth.shape)
    race(
        partial(evaluation.score, [evaluation.Trial(found, truth, fps=30)], JOINTS),
        lambda: list(map(procrustes, truth, found)),
    )
