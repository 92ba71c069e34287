"""An average adult's skeleton, posed by the angles of its joints."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

SIDES = ("left", "right")
TRUNK = ("curl", "twist", "lean", "nod")
LEG = ("hip", "spread", "turn_out", "knee", "point")
ARM = ("arm", "wing", "arm_in", "elbow")

#: Radians in each frame, by side and name; the trunk's side is "". All are zero when standing.
Joints = Mapping[tuple[str, str], NDArray]


def turns(axes: str, *radians: NDArray) -> NDArray:
    """(frames, 3, 3) rotations from Euler angles."""
    return Rotation.from_euler(axes, np.stack(radians, axis=1)).as_matrix()


def posed(angles: Joints) -> tuple[dict[str, NDArray], dict[str, NDArray]]:
    """The points and axes that `anatomy.complete` takes, in the pelvis's frame: x left, y up, z forwards."""
    bends = [angles["", name] for name in ("curl", "lean", "twist")]
    waist, chest = (turns("XZY", *(share * bend for bend in bends)) for share in (0.5, 1))
    points = {"spine": waist @ [0, 0.25, -0.01]}
    thorax = points["spine"] + chest @ [0, 0.25, 0.01]
    axes = {"head": chest @ turns("X", angles["", "nod"])}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        own = {name: angles[side, name] for name in (*LEG, *ARM)}
        thigh = turns("XZY", -own["hip"], sign * own["spread"], sign * own["turn_out"])
        shank = thigh @ turns("X", own["knee"])
        arm = chest @ turns("XZY", -own["arm"], sign * own["wing"], -sign * own["arm_in"])
        axes[f"{side}_foot"] = shank @ turns("X", own["point"])
        points[f"{side}_hip"] = np.broadcast_to([0.095 * sign, 0, 0], thorax.shape)
        points[f"{side}_knee"] = points[f"{side}_hip"] + thigh @ [0, -0.41, 0]
        points[f"{side}_ankle"] = points[f"{side}_knee"] + shank @ [0, -0.41, 0]
        points[f"{side}_shoulder"] = thorax + chest @ [0.175 * sign, 0, 0]
        points[f"{side}_elbow"] = points[f"{side}_shoulder"] + arm @ [0, -0.29, 0]
        points[f"{side}_wrist"] = points[f"{side}_elbow"] + arm @ turns("X", -own["elbow"]) @ [0, -0.25, 0]
    return points, axes
