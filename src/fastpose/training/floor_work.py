"""Exercises and postures that motion capture lacks, made by posing a skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from fastpose.io.mocap.anatomy import complete
from fastpose.motion import Motion
from fastpose.skeleton import POINTS
from fastpose.training.puppet import ARM, LEG, SIDES, TRUNK, posed, turns

#: Degrees by name, zero when standing. A limb's angle serves both sides unless it starts with a side.
Angles = Mapping[str, float]

_FPS, _FRAMES = 15.0, 90
#: Metres from a point to the floor that it rests on.
_PADDING = {"pelvis": 0.1, "thorax": 0.1, "hip": 0.08, "shoulder": 0.07, "knee": 0.05, "elbow": 0.04}
_PADDING |= {"wrist": 0.03, "ankle": 0.05}


@dataclass(frozen=True)
class Exercise:
    """A movement between two poses, during which two points stay on the floor. The first stays in place.

    `pitch` says roughly how the pelvis lies: 90 is face down and -90 face up. `spin` rolls it onto a side.
    """

    supports: tuple[str, str]
    pitch: float
    start: Angles
    changes: Angles = field(default_factory=dict)
    spin: float = 0


_FLAT, _ON_TOES = ("left_heel", "left_big_toe"), ("left_big_toe", "left_wrist")
_SUPINE, _SEATED = ("pelvis", "thorax"), ("pelvis", "left_heel")
_KNEES_UP = {"hip": 55, "knee": 105, "point": 35}
_ALL_FOURS = {"hip": 82, "knee": 92, "arm": 82, "point": 55}
_CHAIR = {"hip": 88, "knee": 88, "spread": 10, "arm": 15, "elbow": 60}
_LOW_PUSH = {"arm": -15, "wing": 35, "elbow": 105}

EXERCISES = {
    "push-up": Exercise(_ON_TOES, 70, {"arm": 72, "wing": 12, "hip": 5}, _LOW_PUSH),
    "wide push-up": Exercise(_ON_TOES, 70, {"arm": 72, "wing": 20}, {"arm": 5, "wing": 65, "elbow": 95}),
    "knee push-up": Exercise(("left_knee", "left_wrist"), 60, {"arm": 65, "knee": 70, "hip": 10}, _LOW_PUSH),
    "plank": Exercise(("left_big_toe", "left_elbow"), 82, {"arm": 82, "elbow": 88, "hip": 5}, {"hip": 18}),
    "plank, leg raised": Exercise(
        ("left_big_toe", "left_elbow"), 82, {"arm": 80, "elbow": 88}, {"right_hip": -20}
    ),
    "mountain climber": Exercise(_ON_TOES, 72, {"arm": 88, "hip": 35}, {"right_hip": 125, "right_knee": 135}),
    "downward dog": Exercise(_ON_TOES, 95, {"arm": 75, "hip": 5}, {"arm": 165, "hip": 95, "point": -20}),
    "cobra": Exercise(
        ("pelvis", "left_knee"), 85, {"point": 55, **_LOW_PUSH}, {"curl": -55, "arm": 25, "elbow": 15}
    ),
    "prone": Exercise(_SUPINE, 90, {"point": 50, "arm": 165, "wing": 20}, {"right_knee": 90, "elbow": 40}),
    "side plank": Exercise(
        ("left_ankle", "left_elbow"), 75, {"left_wing": 75, "left_elbow": 90}, {"right_wing": 100}, spin=-90
    ),
    "side lying": Exercise(
        ("left_hip", "left_shoulder"),
        85,
        {"hip": 25, "knee": 30, "arm": 80, "elbow": 70},
        {"right_spread": 40},
        -90,
    ),
    "bird dog": Exercise(
        ("left_knee", "right_wrist"), 82, _ALL_FOURS, {"right_hip": -5, "right_knee": 3, "left_arm": 170}
    ),
    "child's pose": Exercise(
        ("left_knee", "left_wrist"), 90, _ALL_FOURS, {"hip": 135, "knee": 150, "arm": 160, "curl": 25}
    ),
    "kneeling": Exercise(
        ("left_knee", "left_ankle"), 0, {"knee": 90, "point": 55}, {"hip": 65, "knee": 155, "elbow": 40}
    ),
    "half kneeling": Exercise(
        ("left_knee", "right_heel"), 0, {"knee": 90, "right_hip": 85, "left_point": 50}, {"arm": 170}
    ),
    "sit-up": Exercise(
        _SEATED, -60, {**_KNEES_UP, "arm": 60, "wing": 30, "elbow": 130}, {"hip": 115, "curl": 35}
    ),
    "crunch": Exercise(_SEATED, -90, {**_KNEES_UP, "arm": 130, "wing": 40, "elbow": 130}, {"curl": 45}),
    "bridge": Exercise(
        ("left_heel", "thorax"),
        -100,
        {**_KNEES_UP, "wing": 15},
        {"hip": 0, "knee": 95, "arm": -25, "nod": 30},
    ),
    "leg raise": Exercise(_SUPINE, -90, {"wing": 15, "point": 25}, {"hip": 85}),
    "single leg raise": Exercise(
        _SUPINE, -90, {"wing": 20, "left_hip": 55, "left_knee": 105}, {"right_hip": 70}
    ),
    "dead bug": Exercise(
        _SUPINE, -90, {"hip": 90, "knee": 90, "arm": 90}, {"left_hip": 15, "left_knee": 5, "right_arm": 170}
    ),
    "supine": Exercise(
        _SUPINE, -90, {"wing": 15, "spread": 6, "turn_out": 25, "point": 25}, {"wing": 120, "elbow": 40}
    ),
    "long sitting": Exercise(
        _SEATED, -15, {"hip": 65, "arm": -30, "spread": 8}, {"hip": 100, "curl": 35, "arm": 100}
    ),
    "straddle": Exercise(_SEATED, -10, {"hip": 75, "spread": 35, "arm": 30}, {"lean": 30, "right_wing": 140}),
    "knees hugged": Exercise(
        _SEATED, -25, {"hip": 105, "knee": 110, "curl": 20, "arm": 45, "elbow": 40}, {"twist": 35}
    ),
    "cross-legged": Exercise(
        ("pelvis", "left_ankle"),
        -5,
        {
            "hip": 95,
            "spread": 45,
            "turn_out": 75,
            "knee": 135,
            "point": 30,
            "arm": 20,
            "elbow": 35,
            "curl": 12,
        },
        {"wing": 90},
    ),
    "chair": Exercise(_FLAT, 0, _CHAIR, {"curl": 25, "hip": 100, "arm": 45, "elbow": 90}),
    "chair, leaning back": Exercise(
        _FLAT, -15, {**_CHAIR, "hip": 70, "knee": 70, "point": 15}, {"right_knee": 5}
    ),
    "deep squat": Exercise(
        _FLAT,
        20,
        {"spread": 7, "turn_out": 12},
        {"hip": 115, "knee": 115, "point": -32, "spread": 20, "arm": 100},
    ),
    "loaded squat": Exercise(
        _FLAT,
        20,
        {"spread": 7, "arm": 20, "wing": 30, "elbow": 130},
        {"hip": 100, "knee": 100, "point": -30, "spread": 17},
    ),
    "forward fold": Exercise(_FLAT, 45, {"arm": 10}, {"hip": 90, "curl": 40, "arm": 120, "point": 6}),
    "reach": Exercise(_FLAT, 0, {"wing": 8, "spread": 3}, {"wing": 170}),
    "side bend": Exercise(_FLAT, 0, {"wing": 90, "spread": 22}, {"lean": 50, "right_wing": 150}),
    "tree": Exercise(
        _FLAT,
        0,
        {"right_hip": 45, "right_spread": 40, "right_turn_out": 60, "right_knee": 125, "wing": 30},
        {"wing": 170},
    ),
    "warrior": Exercise(
        ("left_heel", "right_big_toe"),
        0,
        {"left_hip": 35, "left_knee": 15, "right_hip": -25, "arm": 170},
        {"left_hip": 75, "left_knee": 75, "right_hip": -40, "right_point": -15},
    ),
}


def floor_work(takes: int = 12, seed: int = 0) -> list[Motion]:
    """That many six-second clips of each of `EXERCISES`, no two alike."""
    random = np.random.default_rng(seed)
    return [
        Motion(points.astype(np.float32), _FPS, name, name)
        for name, exercise in EXERCISES.items()
        for points in _perform(exercise, takes, random).reshape(takes, _FRAMES, len(POINTS), 3)
    ]


def _perform(exercise: Exercise, takes: int, random: np.random.Generator) -> NDArray:
    seconds = np.arange(_FRAMES) / _FPS
    phase = 2 * np.pi * (seconds / random.uniform(1.8, 6, (takes, 1)) + random.random((takes, 1)))
    progress = np.clip(0.5 - random.uniform(0.5, 0.9, (takes, 1)) * np.cos(phase), 0, 1)
    progress = progress**2 * (3 - 2 * progress) * random.uniform(0.6, 1.05, (takes, 1))

    def course(name: str, side: str, habit: NDArray) -> NDArray:
        start = exercise.start.get(f"{side}_{name}", exercise.start.get(name, 0))
        end = exercise.changes.get(f"{side}_{name}", exercise.changes.get(name, start))
        degrees = start + progress * (end - start) + habit + random.normal(0, 1.5, (takes, 1))
        return np.radians(np.abs(degrees) if name in ("knee", "elbow") else degrees).ravel()

    angles = {}
    for name in (*TRUNK, *LEG, *ARM):
        habit = random.normal(0, {"nod": 14, "arm_in": 15, "elbow": 7, "arm": 7}.get(name, 4), (takes, 1))
        for side in ("",) if name in TRUNK else SIDES:
            angles[side, name] = course(name, side, habit)
    return _rest_on_floor(complete(*posed(angles)), exercise)


def _rest_on_floor(points: NDArray, exercise: Exercise) -> NDArray:
    """Pitches the body until both supports touch the floor."""
    points = points @ Rotation.from_euler("y", -exercise.spin, degrees=True).as_matrix()
    fixed, other = (points[:, POINTS.index(name)] for name in exercise.supports)
    padding = [_PADDING.get(name.split("_", 1)[-1], 0) for name in exercise.supports]
    _, y, z = (other - fixed).T
    # The two pitches at which y cos(pitch) - z sin(pitch) is the difference of the paddings.
    swing = np.arccos(np.clip((padding[1] - padding[0]) / np.hypot(y, z), -1, 1))
    pitches = np.array([swing, -swing]) - np.arctan2(z, y)
    nearer = np.cos(pitches - np.radians(exercise.pitch)).mean(axis=1).argmax()
    return (points - fixed[:, None]) @ turns("X", pitches[nearer]).swapaxes(1, 2) + [0, padding[0], 0]
