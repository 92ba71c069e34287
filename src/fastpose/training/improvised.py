"""Random movement on one foot or two, within the joints' ranges and roughly in balance.

Captured motion holds few of the poses that people can strike. A lifter that has seen only those takes any
other for the nearest that it knows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fastpose.io.mocap.anatomy import axes_from, complete, middle, unit
from fastpose.motion import Motion
from fastpose.skeleton import POINTS, indices
from fastpose.training.puppet import ARM, LEG, SIDES, TRUNK, Joints, posed

_FPS, _FRAMES, _KEYS = 12.0, 48, 4
#: Roughly each joint's share of the body's mass, with each segment's split between its ends.
_MASS = {"hip": 0.175, "knee": 0.07, "ankle": 0.035, "shoulder": 0.19, "elbow": 0.02, "wrist": 0.01}
_STEEPEST_SHANK = np.radians(48)

#: The least and the most degrees.
_RANGES = {"curl": (-25, 55), "twist": (-50, 50), "lean": (-35, 35), "nod": (-40, 40)}
_RANGES |= {"hip": (-25, 120), "spread": (-12, 50), "turn_out": (-15, 40), "knee": (0, 135)}
_RANGES |= {"point": (-15, 50), "arm": (-50, 175), "wing": (-15, 165), "arm_in": (-85, 80), "elbow": (0, 145)}

#: Degrees by name, for each of some poses.
Draws = dict[str, NDArray]


@dataclass(frozen=True)
class _Stance:
    feet: tuple[str, ...]  # Those on the floor.
    legs: Callable[[int, Generator], tuple[Draws, Draws]]


def _draw(names: tuple[str, ...], count: int, random: Generator, mildness: float = 1) -> Draws:
    """Angles within their ranges, and the more often near zero the milder."""
    boldness = random.random(count) ** (mildness / 2)
    return {
        name: random.uniform(*_RANGES[name], count) * boldness * random.random(count) ** (mildness / 4)
        for name in names
    }


def _alike(draws: Draws, random: Generator, degrees: float) -> Draws:
    return {name: angle + random.normal(0, degrees, len(angle)) for name, angle in draws.items()}


def _side_by_side(count: int, random: Generator) -> tuple[Draws, Draws]:
    leg = _draw(LEG, count, random)
    leg["knee"] *= random.choice([0.15, 1.2], count)
    leg["hip"] = 0.7 * leg["knee"] + 0.7 * leg["hip"]
    leg["spread"] = 0.6 * np.abs(leg["spread"])
    return leg, _alike(leg, random, 4)


def _apart(count: int, random: Generator) -> tuple[Draws, Draws]:
    return _draw(LEG, count, random), _draw(LEG, count, random)


def _one_raised(count: int, random: Generator) -> tuple[Draws, Draws]:
    standing = _draw(LEG, count, random, 0.6)
    standing["knee"] *= 0.6
    return standing, _draw(LEG, count, random, 0.3)


_STANCES = (_Stance(SIDES, _side_by_side), _Stance(SIDES, _apart), _Stance(SIDES[:1], _one_raised))


def improvised(takes: int = 3000, seed: int = 0) -> list[Motion]:
    """About that many four-second clips, each of which passes through a few random poses."""
    random = np.random.default_rng(seed)
    clips = [clip for stance in _STANCES for clip in _perform(stance, takes // len(_STANCES), random)]
    return [Motion(points.astype(np.float32), _FPS, "improvised", "improvised") for points in clips]


def _perform(stance: _Stance, takes: int, random: Generator) -> NDArray:
    candidates = _poses(stance, 3 * takes * _KEYS, random)
    points = _stand(candidates, stance)
    keys = np.flatnonzero(_is_possible(points, stance))[: takes * _KEYS]
    if len(stance.feet) == 2:  # Poses with the feet alike follow each other, so that those hardly slide.
        left, right = points[keys][:, indices(["left_ankle", "right_ankle"])].swapaxes(0, 1)
        keys = keys[np.lexsort([(left - right)[:, 2], np.round((left - right)[:, 0], 1)])]
    by_take = keys[: len(keys) // _KEYS * _KEYS].reshape(-1, _KEYS)
    angles = {}
    for side, names in (("", TRUNK), *((side, ARM) for side in SIDES), (None, LEG)):
        blend = _blend(len(by_take), random)
        for joint in candidates:
            if joint[1] in names and side in (joint[0], None):
                angles[joint] = np.einsum("tfk,tk->tf", blend, candidates[joint][by_take]).ravel()
    return _stand(angles, stance).reshape(len(by_take), _FRAMES, len(POINTS), 3)


def _poses(stance: _Stance, count: int, random: Generator) -> Joints:
    left, right = _arm(count, random), _arm(count, random)
    together, mirrored = random.random(count) < 0.4, _alike(left, random, 7)
    right = {name: np.where(together, mirrored[name], right[name]) for name in ARM}
    legs = stance.legs(count, random)
    parts = {"": _draw(TRUNK, count, random, 0.6), "left": left | legs[0], "right": right | legs[1]}
    return {
        (side, name): np.radians(np.abs(degrees) if name in ("knee", "elbow") else degrees)
        for side, part in parts.items()
        for name, degrees in part.items()
    }


def _arm(count: int, random: Generator) -> Draws:
    """It is raised to the front or to the side, and seldom far both ways."""
    arm, sideways = _draw(ARM, count, random, 0.5), random.random(count) < 0.5
    arm["arm"] *= np.where(sideways, 0.35, 1.1)
    arm["wing"] *= np.where(sideways, 1.1, 0.35)
    arm["elbow"] = random.uniform(*_RANGES["elbow"], count) * random.choice([0.2, 1, 1], count)
    return arm


def _blend(takes: int, random: Generator) -> NDArray:
    """(takes, frames, keys) weights that rest at each key, and ease on to the next at a pace of their own."""
    gap = _FRAMES / (_KEYS - 1)
    middles = gap * (np.arange(_KEYS - 1) + random.uniform(0.3, 0.7, (takes, 1, _KEYS - 1)))
    spans = gap * random.uniform(0.4, 1.2, middles.shape)
    done = np.clip(0.5 + (np.arange(_FRAMES)[:, None] - middles) / spans, 0, 1)
    return -np.diff(done**2 * (3 - 2 * done), prepend=1, append=0)


def _stand(angles: Joints, stance: _Stance) -> NDArray:
    """(frames, 26, 3) with y up: the stance's soles lie on the floor, in line with the centre of mass."""
    points, axes = posed(angles)
    base = np.mean([points[f"{side}_ankle"] for side in stance.feet], axis=0)
    leftwards = unit(np.sum([axes[f"{side}_foot"][..., 0] for side in stance.feet], axis=0))
    up = sum(2 * share * middle(points, joint) for joint, share in _MASS.items()) - base
    if len(stance.feet) == 2:
        line = unit(points["left_ankle"] - points["right_ankle"])
        up -= line * np.sum(up * line, axis=1, keepdims=True)
    up = unit(up) - 0.04 * np.cross(leftwards, unit(up))  # The weight is over the middle of the foot.
    for side in stance.feet:
        axes[f"{side}_foot"] = axes_from(axes[f"{side}_foot"][..., 0], up)
    return (complete(points, axes) - base[:, None]) @ axes_from(leftwards, up)


def _is_possible(points: NDArray, stance: _Stance) -> NDArray:
    """Whether the ankles bend that far, and no limb is in the floor, the trunk or the other leg."""
    body = dict(zip(POINTS, points.swapaxes(0, 1), strict=True))
    possible = points[..., 1].min(axis=1) > -0.08
    for side in stance.feet:
        possible &= unit(body[f"{side}_knee"] - body[f"{side}_ankle"])[:, 1] > np.cos(_STEEPEST_SHANK)
    apart = [(f"left_{joint}", f"right_{joint}", 0.1) for joint in ("knee", "ankle")]
    apart += [(f"{side}_{joint}", "spine", 0.17) for side in SIDES for joint in ("elbow", "wrist")]
    apart += [(f"{side}_wrist", joint, 0.14) for side in SIDES for joint in ("pelvis", "thorax", "head")]
    for first, second, metres in apart:
        possible &= np.linalg.norm(body[first] - body[second], axis=1) > metres
    return possible
