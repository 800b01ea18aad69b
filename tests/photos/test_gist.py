import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from eigenlens import LDA, Gist, Pixels
from eigenlens.errors import PhotoError
from eigenlens.features.gist import gist_maps
from eigenlens.sources.street import render_street


def literal_maps(pixels):
    """The definition in float64, with full 9 x 9 kernels and no OpenCV."""
    r, g, b = pixels.transpose(2, 0, 1) / 255
    m = np.max([r, g, b], axis=0)
    colours = [np.where(m < 0.1, 0, c / np.maximum(m, 0.1)) for c in (r - g, b - np.minimum(r, g))]
    blur = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256
    maps, pyramids = [], []
    for channel in ((r + g + b) / 3, *colours):
        levels = [channel]
        for _ in range(8):
            levels.append(ndimage.correlate(levels[-1], blur, mode="mirror")[::2, ::2])
        pyramids.append(levels)
        for c, s in ((2, 5), (2, 6), (3, 6), (3, 7), (4, 7), (4, 8)):
            surround = ndimage.zoom(
                levels[s], 2 ** (s - c), order=1, mode="nearest", grid_mode=True
            )
            maps.append(abs(levels[c] - surround))
    y, x = np.mgrid[-4:5, -4:5]
    envelope = np.exp(-(x**2 + y**2) / (2 * (7 / 3) ** 2))
    envelope *= np.sqrt(2 / (envelope**2).sum())
    for level in pyramids[0][:4]:
        for angle in np.radians([0, 45, 90, 135]):
            kernel = envelope * np.exp(2j * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / 7)
            kernel -= envelope * kernel.sum() / envelope.sum()
            maps.append(abs(ndimage.correlate(level, kernel, mode="mirror")))
    return maps


def cells(pixels):
    return Gist().transform([pixels]).reshape(34, 4, 4)


def test_agrees_with_the_literal_definition():
    pixels = np.array(Image.fromarray(render_street(1, 1)[0][0]).resize((256, 256)))
    pixels[:40, :40] //= 12  # too dark to have a hue
    expected = literal_maps(pixels)
    for ours, literal in zip(gist_maps(pixels), expected, strict=True):
        np.testing.assert_allclose(ours, literal, atol=1e-5)
    means = [each.reshape(4, len(each) // 4, 4, -1).mean(axis=(1, 3)) for each in expected]
    np.testing.assert_allclose(cells(pixels), means, atol=1e-5)


@pytest.mark.parametrize("level", range(3))
@pytest.mark.parametrize("turn", range(4))
def test_a_grating_excites_its_own_orientation_and_scale(turn, level):
    (y, x), angle = np.indices((256, 256)), np.radians(45 * turn)
    wave = np.cos(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / (7 * 2**level))
    strength = cells((128 + 100 * wave).astype(np.uint8))[18:].mean(axis=(1, 2))
    assert strength.argmax() == 4 * level + turn


@pytest.mark.parametrize(("colour", "channel"), [((200, 100, 100), 1), ((100, 100, 200), 2)])
def test_a_colour_patch_excites_its_own_channel_and_cell(colour, channel):
    pixels = np.full((256, 256, 3), 133, np.uint8)
    pixels[80:112, 144:176] = colour
    strength = cells(pixels)[:18].reshape(3, 6, 4, 4).sum(axis=1)
    assert np.unravel_index(strength.argmax(), strength.shape) == (channel, 1, 2)
    assert strength[3 - channel].max() == 0


def test_a_flat_grey_picture_excites_nothing():
    assert cells(np.full((90, 70), 180, np.uint8)).max() < 1e-5


@pytest.mark.parametrize("features", [Gist(), Pixels(16)])
def test_paths_images_and_arrays_agree(features, tmp_path):
    pixels = render_street(1, 1)[0][0]
    Image.fromarray(pixels).save(path := tmp_path / "a.png")
    with Image.open(path) as image:
        rows = features.transform([path, str(path), image, pixels, np.asfortranarray(pixels)])
    assert rows.dtype == np.float32
    assert rows.shape == (5, len(features.get_feature_names_out()))
    assert (rows == rows[0]).all()
    with pytest.raises(PhotoError, match=r"photo 1: .*uint8"):
        features.transform([pixels, pixels / 255])


def test_pixels_is_a_grey_thumbnail():
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[:32, 32:] = 255
    assert Pixels(2).transform([pixels]).tolist() == [[0, 1, 0, 0]]


@pytest.mark.parametrize("shape", [(1, 1, 3), (48, 64, 3), (100, 2000, 3), (3000, 1, 3)])
def test_odd_pictures_give_finite_descriptors(shape):
    for features in (Gist(), Pixels()):
        pictures = [np.full(shape, value, np.uint8) for value in (0, 200)]
        assert np.isfinite(features.transform(pictures)).all()


def test_works_in_a_pipeline():
    photos, names = render_street(3, 12)
    pipeline = make_pipeline(Gist(), LDA(), KNeighborsClassifier(1)).fit(photos[::2], names[::2])
    assert pipeline.score(photos[1::2], names[1::2]) > 0.9


def test_memory_does_not_grow_with_the_photos(street):
    def peak(count):
        tracemalloc.start()
        Gist().transform([street / "old/Library/0.jpg"] * count)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(1000) - peak(200) < 800 * 20_000  # one decoded photo takes 200,000 bytes
