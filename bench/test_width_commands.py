"""Each command from its start, and the C pipeline, beside the nearest job in MediaPipe."""

import subprocess
import sys
from functools import partial

import clips
import cv2
import numpy as np
import pytest
from made_up import crowd, film
from PIL import Image

import fastpose
from fastpose import front_ends, persistence
from fastpose.training.walking import walk

PHOTO = (
    "import cv2, mediapipe; mediapipe.solutions.pose.Pose(True).process(cv2.imread('photo.jpg')[..., ::-1])"
)
VIDEO = """
import cv2, sys
from mediapipe import solutions
video, pose, out = cv2.VideoCapture("clip.mp4"), solutions.pose.Pose(), None
while (frame := video.read()[1]) is not None:
    found = pose.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).pose_landmarks
    if sys.argv[1].endswith(".mp4"):
        out = out or cv2.VideoWriter(sys.argv[1], cv2.VideoWriter_fourcc(*"mp4v"), 30, frame.shape[1::-1])
        solutions.drawing_utils.draw_landmarks(frame, found, solutions.pose.POSE_CONNECTIONS)
        out.write(frame)
"""
KEYPOINTS = "predict pose.npy --layout coco17 --size 1920x1080 -o out.npz"


@pytest.fixture
def command(tmp_path):
    """Makes a call that runs Python with these arguments, on one core."""
    with clips.pinned():
        yield lambda *words: partial(
            subprocess.run, [sys.executable, *words], cwd=tmp_path, check=True, capture_output=True
        )


def save_video(path, size, count):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"mp4v"), 30, size)
    for frame in film(size, count):
        video.write(frame[..., ::-1])
    video.release()


@pytest.mark.parametrize("case", ["info", "keypoints", "evaluate", "parts", "blazepose"])
def test_a_small_command(race, command, tmp_path, case):
    """Beside MediaPipe on one photo."""
    np.save(tmp_path / "pose.npy", crowd(1, 1)[0])
    Image.fromarray(film((640, 360), 1)[0]).save(tmp_path / "photo.jpg")
    command("-m", "fastpose", *KEYPOINTS.split())()
    lines = {"info": "info", "keypoints": KEYPOINTS, "evaluate": "evaluate out.npz out.npz"}
    line = lines.get(case, f"predict photo.jpg --front-end {case} -o out.npz")
    race(command("-m", "fastpose", *line.split()), command("-c", PHOTO))


@pytest.mark.parametrize("output", ["npz", "mp4"])
@pytest.mark.parametrize("name", front_ends.NAMES)
def test_predict_on_720p(race, command, tmp_path, name, output):
    """Our MP4 is H.264 and has a 3D view; the peer's is MPEG-4 with only the overlay."""
    save_video(tmp_path / "clip.mp4", (1280, 720), 120)
    line = f"predict clip.mp4 --front-end {name} -o out.{output}"
    race(command("-m", "fastpose", *line.split()), command("-c", VIDEO, f"out.{output}"))


def test_demo(race, command, tmp_path):
    """The peer is handed a clip of the same size, which the demo first has to render."""
    save_video(tmp_path / "clip.mp4", (640, 360), 120)
    race(command("-m", "fastpose", "demo"), command("-c", VIDEO, "out.mp4"))


@pytest.mark.parametrize("size", ["small", "large"])
@pytest.mark.parametrize("kind", ["lifter", "tree", "dictionary", "parts"])
def test_train(benchmark, report, command, tmp_path, kind, size):
    """No peer trains from motion capture. The large run has ten times the samples."""
    points = walk(30, turn=20).points * [1, -1, -1] + [0, 1, 8]
    lifter = fastpose.Lifter(fastpose.skeleton.POINTS, camera := fastpose.Camera(1920, 1080))
    fastpose.io.write(tmp_path / "walk.bvh", lifter.lift(camera.project(points)))
    option, count = {
        "lifter": ("draws", 100_000),
        "tree": ("samples", 1000),
        "dictionary": ("views", 500),
        "parts": ("renders 40 --steps", 500),
    }[kind]
    line = f"train {kind} --mocap walk.bvh --{option} {count * (10 if size == 'large' else 1)} -o my.fastpose"
    benchmark.pedantic(command("-m", "fastpose", *line.split()))
    report(seconds=benchmark.stats.stats.min)


@pytest.mark.parametrize("size", ["320x180", "1920x1080"])
@pytest.mark.parametrize("name", ["silhouette", "parts"])
def test_the_c_pipeline(benchmark, report, c_examples, name, size):
    """examples/c/frames.c times its own calls."""
    width, height = map(int, size.split("x"))
    clip = clips.Clip(fastpose.Camera(width, height), film((width, height), 60), np.arange(60) / 30)
    program = [c_examples / "frames", persistence.bundled(name), str(width), str(height), "30"]
    with clips.pinned():
        printed = benchmark.pedantic(subprocess.check_output, [program], {"input": b"".join(clip.frames)})
    seconds, peer_seconds = (
        float(printed.splitlines()[-1].split()[0]) / 1000,
        clips.run_mediapipe(clip).seconds.mean(),
    )
    in_python = clips.run_ours(front_ends.create(name, clip.camera), clip).seconds.mean()
    report(
        speedup=peer_seconds / seconds, seconds=seconds, peer_seconds=peer_seconds, python_seconds=in_python
    )
