"""Synthetic changes to a photo, one kind at a time."""

import io

import cv2
import numpy as np
from PIL import Image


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
