"""Inputs that need no data folder."""

import numpy as np
from PIL import Image

import fastpose
from fastpose.skeleton import LAYOUTS, indices
from fastpose.training.render import fixed_view
from fastpose.training.studio import Studio
from fastpose.training.walking import walk

CAMERA = fastpose.Camera(1920, 1080)


def film(size, count):
    """A walker in a room, enlarged."""
    points = walk(count / 30, speed=1.3, heading=80, turn=0).points
    return [
        np.array(Image.fromarray(frame).resize(size, Image.BILINEAR)) for frame in Studio().film([points])
    ]


def crowd(people, frames):
    """(frames, people, 17, 2) float64, strided."""
    points = fixed_view(walk(frames / 30).points, CAMERA, (0, 1.5, 25), (0, 1, 0)).pixels
    shifts = np.c_[90 * np.arange(people) - 45 * people, np.zeros(people)]
    return np.asfortranarray(points[:, None, indices(LAYOUTS["coco17"])] + shifts[:, None])
