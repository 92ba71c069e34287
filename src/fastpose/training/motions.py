"""Motion capture made fit to learn from: its rigs' faults are corrected, and its sources are balanced."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d
from scipy.spatial.transform import Rotation

from fastpose.io.mocap.anatomy import stature, unit
from fastpose.motion import Motion
from fastpose.skeleton import FEET, LIMB_JOINTS, POINTS, indices

#: The clips of one lab or rig.
Source = Sequence[Motion]

_SIDES = ("left", "right")
_FEET, _LIMBS = indices(FEET), indices(LIMB_JOINTS)
_PELVIS, _THORAX, _NECK = indices(["pelvis", "thorax", "neck"])
_SKULL = indices(["neck", "head", "nose", "left_eye", "right_eye", "left_ear", "right_ear"])
_LEAST_FRAMES = 100  # Fewer say too little about a rig.
_NECK_SHARE = 0.08  # Of the stature, from the shoulders to the base of the skull.


def read_sources(folders: Iterable[Path], **options: Any) -> list[list[Motion]]:
    """`read_motions` of each file or folder."""
    from fastpose.io import read_motions

    return [read_motions(folder, **options) for folder in folders]


def corrected(source: Source) -> list[Motion]:
    """The clips, without the faults that each subject's rig has throughout.

    Fitted skeletons often never straighten a knee or an elbow, stand on tilted feet, or start the head too
    high. Each is measured over all of a subject's clips.
    """
    clips = list(source)
    for members in _subjects(source):
        points = np.concatenate([source[i].points for i in members]).astype(float)
        whole = np.isfinite(points).all(axis=(1, 2))
        if whole.sum() < _LEAST_FRAMES:
            continue
        planted = np.concatenate([_speeds(source[i].points, source[i].fps) < 0.15 for i in members])
        points[whole] = _without_faults(points[whole], planted[whole])
        ends = np.cumsum([len(source[i].points) for i in members])
        for i, part in zip(members, np.split(points.astype(np.float32), ends[:-1]), strict=True):
            clips[i] = replace(source[i], points=part)
    return clips


def frame_weights(sources: Sequence[Source]) -> list[NDArray]:
    """How much each frame of each clip should count, in the order of the sources; the sum is one.

    Frames that move, or that are far from standing, count for more, and lost ones for nothing. A source,
    and a subject within it, gets a share that grows as the square root of what it holds.
    """
    weights = []
    for source in sources:
        own = [_interest(clip) for clip in source]
        held = sum(clip.sum() for clip in own)
        for members in _subjects(source):
            total = sum(own[i].sum() for i in members)
            for i in members:
                own[i] = own[i] / np.sqrt(max(total, 1e-9))
        scale = np.sqrt(held) / max(sum(clip.sum() for clip in own), 1e-9)
        weights += [scale * clip for clip in own]
    total = max(sum(clip.sum() for clip in weights), 1e-9)
    return [clip / total for clip in weights]


def contacts(points: NDArray, fps: float) -> NDArray:
    """(frames, 4) from 0 to 1: a heel or toe is planted if it is slow, and as low as the body gets."""
    lowest = minimum_filter1d(points[..., 1].min(axis=1), max(round(fps), 1))
    heights = points[:, _FEET, 1] - lowest[:, None]
    return np.interp(_speeds(points, fps)[:, _FEET], [0.2, 0.45], [1, 0]) * np.interp(
        heights, [0.06, 0.11], [1, 0]
    )


def _subjects(source: Source) -> list[list[int]]:
    members: dict[str, list[int]] = {}
    for i, clip in enumerate(source):
        members.setdefault(clip.subject, []).append(i)
    return list(members.values())


def _speeds(points: NDArray, fps: float) -> NDArray:
    if len(points) < 2:
        return np.zeros(points.shape[:2])
    return fps * np.linalg.norm(np.gradient(points, axis=0), axis=-1)


def _interest(clip: Motion) -> NDArray:
    body = clip.points[:, _LIMBS] - clip.points[:, :1]
    moving = np.minimum(np.nan_to_num(_speeds(body, clip.fps).mean(axis=1)) / 0.3, 1)
    # A standing adult's limb joints lie at these heights above the hips, in metres.
    standing = np.repeat([0.5, 0.22, 0.0, 0.0, -0.4, -0.8], 2)
    unusual = np.abs(body[..., 1] - standing).mean(axis=1) / 0.12
    weights = (0.4 + moving) * (1 + np.minimum(unusual, 2.5)) / clip.fps
    return np.where(np.isfinite(clip.points).all(axis=(1, 2)), weights, 0)


def _without_faults(points: NDArray, planted: NDArray) -> NDArray:
    upright = unit(points[:, _THORAX] - points[:, _PELVIS])[:, 1] > 0.9
    for side in _SIDES:
        leg = indices([f"{side}_{name}" for name in ("hip", "knee", "ankle", "heel", "big_toe")])
        arm = indices([f"{side}_{name}" for name in ("shoulder", "elbow", "wrist")])
        _straighten(points, leg, percentile=15, usual=11, most=18)
        _straighten(points, arm, percentile=3, usual=6, most=12)
        _level_foot(points, leg[2:], upright & planted[:, leg[3:]].all(axis=1))
    neck = points[:, _NECK] - points[:, _THORAX]
    wanted = _NECK_SHARE * stature(dict(zip(POINTS, points.swapaxes(0, 1), strict=True)))
    points[:, _SKULL] += (min(wanted / max(np.median(np.linalg.norm(neck, axis=1)), 1e-9), 1) - 1) * neck[
        :, None
    ]
    return points


def _straighten(points: NDArray, limb: list[int], percentile: float, usual: float, most: float) -> None:
    """Opens a hinge until that percentile of its angle is `usual` degrees, by at most `most`.

    The correction fades towards a deep bend. The upper bone takes a quarter of it.
    """
    upper, lower = (points[:, limb[i + 1]] - points[:, limb[i]] for i in range(2))
    axis = np.cross(upper, lower)
    angle = np.degrees(np.arctan2(np.linalg.norm(axis, axis=1), np.sum(upper * lower, axis=1)))
    low = np.percentile(angle, percentile)
    if not usual < low < 60:
        return
    opening = np.radians(np.interp(angle, [0, low, 120], [0, min(low - usual, most), 0]))[:, None] * unit(
        axis
    )
    middle = points[:, limb[0]] + Rotation.from_rotvec(0.25 * opening).apply(upper)
    end = middle + Rotation.from_rotvec(-0.75 * opening).apply(lower)
    points[:, limb[2:]] += (end - points[:, limb[2]])[:, None]
    points[:, limb[1]] = middle


def _level_foot(points: NDArray, foot: list[int], standing: NDArray) -> None:
    """Turns a foot about its ankle so that its sole is level when it is stood on."""
    if standing.sum() < _LEAST_FRAMES / 5:
        return
    ankle, heel, toe = points[:, foot].swapaxes(0, 1)
    pitch = np.median(np.arcsin(unit(toe - heel)[standing, 1]))
    turn = Rotation.from_rotvec(-pitch * unit(np.cross(toe - heel, ankle - heel)))
    for point in foot[1:]:
        points[:, point] = ankle + turn.apply(points[:, point] - ankle)
