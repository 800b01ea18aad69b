"""A rendered street: synthetic photos of distinct facades, for the demo and the tests."""

import colorsys

import cv2
import numpy as np
from PIL import Image, ImageDraw

from eigenlens.numerics.arrays import Array

NAMES = (
    *("Town Hall", "Old Mill", "Library", "Station", "Theatre", "Museum"),
    *("Corn Exchange", "Post Office", "School", "Customs House", "Hotel", "Observatory"),
)
_WIDTH, _HEIGHT = 320, 240
_SHEET = 360  # the side of the square on which a facade is drawn


def render_street(
    buildings: int = 12, views: int = 16, seed: int = 0
) -> tuple[list[Array], list[str]]:
    """RGB arrays and their names. Views differ in viewpoint, light and what stands in the way."""
    photos, names = [], []
    for number in range(buildings):
        facade = _facade(number, np.random.default_rng([seed, number]))
        name = NAMES[number] if number < len(NAMES) else f"House {number + 1}"
        for view in range(views):
            photos.append(_photograph(facade, np.random.default_rng([seed, number, view + 1])))
            names.append(name)
    return photos, names


def _colour(hue: float, saturation: float, value: float) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def _facade(number: int, random: np.random.Generator) -> Array:
    sheet = Image.new("RGBA", (_SHEET, _SHEET))
    draw, middle = ImageDraw.Draw(sheet), _SHEET / 2
    hue = 0.02 + 0.382 * number if number % 3 == 2 else random.uniform(0, 0.13)
    wall = _colour(hue, random.uniform(0.15, 0.55), random.uniform(0.55, 0.9))
    trim, roof = _colour(0.12, 0.08, 0.93), _colour(random.random(), 0.25, 0.35)
    half, top = random.uniform(105, 170), random.uniform(85, 170)
    left, right = middle - half, middle + half
    match number % 4:
        case 0:
            draw.polygon([(left - 8, top), (middle, top - 65), (right + 8, top)], roof)
        case 1:
            draw.ellipse([middle - 60, top - 70, middle + 60, top + 70], roof)
        case 2:
            tower = random.uniform(left + 28, right - 28)
            draw.rectangle([tower - 26, top - 70, tower + 26, top], wall)
            draw.ellipse([tower - 16, top - 55, tower + 16, top - 23], trim, roof, 3)
    draw.rectangle([left, top, right, _SHEET], wall)
    draw.rectangle([left - 6, top - 4, right + 6, top + 7], trim)
    floors, bays = int(random.integers(2, 6)), int(random.integers(3, 9))
    storey, bay = (_SHEET - top - 20) / floors, 2 * half / bays
    wide, tall = random.uniform(0.2, 0.4) * bay, random.uniform(0.22, 0.38) * storey
    arch, banded, pillared = random.random(3) < 0.4
    for floor, column in np.ndindex(floors, bays):
        x, y = left + (column + 0.5) * bay, top + 10 + (floor + 0.5) * storey
        box = [x - wide, y - tall, x + wide, y + tall]
        draw.rounded_rectangle(box, arch * (min(wide, tall) - 2), (40, 55, 75), trim, 2)
        if banded:
            draw.line([left, y + storey / 2, right, y + storey / 2], trim, 3)
        if pillared and column:
            draw.line([x - bay / 2, top, x - bay / 2, _SHEET], trim, 5)
    draw.rectangle([middle - 17, _SHEET - 52, middle + 17, _SHEET], roof, trim, 3)
    return np.asarray(sheet)


def _photograph(facade: Array, random: np.random.Generator) -> Array:
    scale, turn = random.uniform(0.48, 0.64), random.uniform(-0.18, 0.18)
    centre, ground = _WIDTH * random.uniform(0.43, 0.57), _HEIGHT * random.uniform(0.84, 0.93)
    half, height = _SHEET * scale / 2 * (1 - abs(turn)), _SHEET * scale
    corners = [
        (centre + side * half, ground - (up * (1 + side * turn) - side * turn / 8) * height)
        for side, up in ((-1, 1), (1, 1), (1, 0), (-1, 0))
    ]
    square = np.array([(0, 0), (_SHEET, 0), (_SHEET, _SHEET), (0, _SHEET)], np.float32)
    view = cv2.getPerspectiveTransform(square, np.array(corners, np.float32))
    smooth = cv2.GaussianBlur(facade, (0, 0), 0.8)
    building = Image.fromarray(cv2.warpPerspective(smooth, view, (_WIDTH, _HEIGHT)))

    zenith = _colour(0.59, random.uniform(0.1, 0.55), random.uniform(0.75, 0.95))
    sky = np.linspace(zenith, (228, 232, 236), _HEIGHT).astype(np.uint8)
    scene = Image.fromarray(np.repeat(sky[:, None], _WIDTH, axis=1))
    draw = ImageDraw.Draw(scene)
    draw.rectangle([0, ground - 14, _WIDTH, _HEIGHT], (122, 120, 116))
    scene.paste(building, mask=building)
    for _ in range(random.integers(0, 3)):  # trees
        x, y, size = (
            random.uniform(0, _WIDTH),
            ground - random.uniform(35, 60),
            random.uniform(12, 20),
        )
        draw.line([x, y, x, ground + 10], (70, 50, 35), 5)
        for dx, dy in random.normal(0, size / 2, (7, 2)):
            leaves = _colour(random.uniform(0.24, 0.33), 0.6, random.uniform(0.3, 0.5))
            draw.ellipse([x + dx - size, y + dy - size, x + dx + size, y + dy + size], leaves)
    if random.random() < 0.5:  # a van
        x = random.uniform(0, _WIDTH - 60)
        draw.rounded_rectangle(
            [x, ground - 16, x + 60, ground + 10], 6, _colour(random.random(), 0.6, 0.7)
        )
        for wheel in (x + 7, x + 41):
            draw.ellipse([wheel, ground + 3, wheel + 12, ground + 15], (25, 25, 25))

    light = random.uniform(0.65, 1.1) * (1 + random.uniform(-0.08, 0.08) * np.array([1, 0, -1]))
    grain = 3 * random.standard_normal((_HEIGHT, _WIDTH, 1), np.float32)
    return (np.asarray(scene) * light.astype(np.float32) + grain).clip(0, 255).astype(np.uint8)
