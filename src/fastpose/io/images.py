"""Photos."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastpose.io.files import FilePath, naming

EXTENSIONS = (".avif", ".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
MAX_PIXELS = 160_000_000
_STRIP_PIXELS = 1 << 16


def read_image(path: FilePath) -> NDArray[np.uint8]:
    """A photo as (height, width, 3) RGB, turned as its EXIF says. Transparency is ignored."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    with open(path, "rb") as file, naming(path), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            image = Image.open(file)
            check_pixels(*image.size)
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith(("I", "F")):
                return np.repeat(_eight_bits(np.asarray(image))[..., None], 3, axis=2)
            return _in_strips(image if image.mode == "RGB" else image.convert("RGBA").convert("RGB"))
        except UnidentifiedImageError:
            raise ValueError("not an image that Pillow can read; save it as JPEG or PNG") from None
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise ValueError(f"cannot read the image: {error}") from None


def check_pixels(width: int, height: int) -> None:
    """Refuses a picture past the limit before it is decoded."""
    if width * height > MAX_PIXELS:
        raise ValueError(f"{width} x {height} is over the limit of {MAX_PIXELS:,} pixels; scale it down")


def _in_strips(image: Any) -> NDArray[np.uint8]:
    """Converting a large picture whole would copy it three times through fresh memory."""
    width, height = image.size
    pixels, step = np.empty((height, width, 3), np.uint8), _STRIP_PIXELS // width + 1
    for top in range(0, height, step):
        pixels[top : top + step] = image.crop((0, top, width, min(top + step, height)))
    return pixels


def _eight_bits(grey: NDArray) -> NDArray[np.uint8]:
    """Pillow's own conversion clips deep grey instead of scaling it. Floats run from 0 to 1."""
    scaled = np.nan_to_num(grey) * 255 if grey.dtype.kind == "f" else grey / 257
    return np.clip(scaled + 0.5, 0, 255).astype(np.uint8)
