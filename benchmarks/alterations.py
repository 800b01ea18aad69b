"""Synthetic changes to a photo, one kind at a time."""

import io
from itertools import pairwise

import cv2
import numpy as np
from PIL import Image, ImageOps

_FRAME = 960, 720


def warped(pixels, scale=1.0, degrees=0.0, shift=(0, 0)):
    """What falls outside the photo is filled with its mirror image."""
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, scale)
    matrix[:, 2] += np.multiply(shift, (width, height))
    return cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def lit(pixels, gain=1.0, haze=0.0):
    light = pixels / 255 * gain * (1 - haze) + 0.75 * haze
    return (255 * light).clip(0, 255).astype(np.uint8)


def occluded(pixels, share, random):
    height, width = (round(side * share**0.5) for side in pixels.shape[:2])
    top, left = random.integers(0, np.subtract(pixels.shape[:2], (height, width)) + 1)
    pixels = pixels.copy()
    pixels[top : top + height, left : left + width] = 128
    return pixels


def burst(pixels, count, random):
    """Near-identical shots, as from a hand that moves a little."""
    return [
        lit(
            warped(
                pixels,
                random.uniform(1.03, 1.1),
                random.uniform(-2, 2),
                random.uniform(-0.03, 0.03, 2),
            ),
            random.uniform(0.92, 1.08),
        )
        for _ in range(count)
    ]


def bad_weather(pixels):
    grey = pixels.mean(axis=2, keepdims=True)
    dull = lit((pixels + grey) / 2, np.array([0.62, 0.66, 0.74]), haze=0.25)
    Image.fromarray(cv2.GaussianBlur(dull, (0, 0), 0.7)).save(file := io.BytesIO(), "JPEG")
    return np.asarray(Image.open(file))


def pasted(pixels, ground, blur, random):
    """At a third of the width of a 960 x 720 frame. Returns its place too, in shares."""
    frame = cv2.resize(ground, _FRAME, interpolation=cv2.INTER_CUBIC)
    frame = cv2.GaussianBlur(frame, (0, 0), blur) if blur else frame
    width = _FRAME[0] // 3
    height = round(width * pixels.shape[0] / pixels.shape[1])
    left, top = random.integers(0, np.subtract(_FRAME, (width, height)) + 1)
    small = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    frame[top : top + height, left : left + width] = small
    return frame, np.divide((left, top, left + width, top + height), _FRAME * 2)


def side_by_side(pictures, random):
    """Each is cropped to an uneven width, and keeps its shape. Returns their places too."""
    widths = (420 * random.uniform(0.6, 1.4, len(pictures))).astype(int)
    cut = [
        ImageOps.fit(Image.fromarray(pixels), (width, 360))
        for pixels, width in zip(pictures, widths, strict=True)
    ]
    edges = np.append(0, widths.cumsum()) / widths.sum()
    return np.hstack(cut), [(left, 0, right, 1) for left, right in pairwise(edges)]


def between_bars(pixels, grey, axis):
    """Bars on two opposite sides, each half as thick as the photo."""
    margins = [(0, 0)] * 3
    margins[axis] = (pixels.shape[axis] // 2,) * 2
    return np.pad(pixels, margins, constant_values=grey)


def twelve_megapixels(photos, folder):
    """Large files: real photos scaled up, with grain to give them a phone's size."""
    grain = np.random.default_rng(0).normal(0, 5, (3000, 4000, 1)).round().astype(np.int8)
    grain, paths = grain.repeat(3, axis=2), [folder / f"{n}.jpg" for n in range(len(photos))]
    for photo, path in zip(photos, paths, strict=True):
        large = cv2.resize(cv2.imread(str(photo)), (4000, 3000), interpolation=cv2.INTER_CUBIC)
        grainy = cv2.add(large, grain, dtype=cv2.CV_8U)
        cv2.imwrite(str(path), grainy, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return paths


ALTERATIONS = {
    "None": lambda pixels, _: pixels,
    "Scale x 0.7": lambda pixels, _: warped(pixels, 0.7),
    "Scale x 1.4": lambda pixels, _: warped(pixels, 1.4),
    "Scale x 2": lambda pixels, _: warped(pixels, 2),
    "Rotation 10°": lambda pixels, random: warped(pixels, degrees=random.choice([-10, 10])),
    "Rotation 30°": lambda pixels, random: warped(pixels, degrees=random.choice([-30, 30])),
    "Light x 0.5": lambda pixels, _: lit(pixels, 0.5),
    "Light x 1.5": lambda pixels, _: lit(pixels, 1.5),
    "Warm light": lambda pixels, _: lit(pixels, np.array([1.15, 1, 0.75])),
    "Dull, hazy light": lambda pixels, _: bad_weather(pixels),
    "Occlusion 10%": lambda pixels, random: occluded(pixels, 0.1, random),
    "Occlusion 30%": lambda pixels, random: occluded(pixels, 0.3, random),
}
