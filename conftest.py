import os
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import settings
from photo_sets import write_street
from PIL import Image

settings.register_profile("seeded", derandomize=True, max_examples=8, deadline=None, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """CI has everything, so there a missing piece is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["EIGENLENS_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def _examples_write_to_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


@pytest.fixture(scope="session")
def street(tmp_path_factory):
    """Synthetic photos: old/ and new/ hold four buildings, and more/ holds two others."""
    return write_street(tmp_path_factory.mktemp("street"))


@pytest.fixture(scope="session")
def trained(street):
    from eigenlens import Recognizer

    Recognizer("gist").fit(street / "old").save(street / "street.eigenlens")
    return street / "street.eigenlens"


@pytest.fixture
def model(trained, tmp_path):
    """A copy that the test may change."""
    return shutil.copy(trained, tmp_path / "town.eigenlens")


@pytest.fixture
def photos(street, tmp_path):
    return shutil.copytree(street / "old", tmp_path / "photos")


@pytest.fixture(scope="session")
def weights():
    from eigenlens.errors import SetupError
    from eigenlens.features.dinov2.backbones import BACKBONES
    from eigenlens.features.dinov2.weights import download_weights

    try:
        return download_weights(BACKBONES["dinov2"]).parent
    except SetupError:
        unavailable("DINOv2's weights are not cached, and there is no network")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        unavailable("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])


@pytest.fixture(scope="session")
def ffmpeg():
    found = shutil.which("ffmpeg") or unavailable("FFmpeg is not on the PATH")
    return lambda *words: (
        subprocess.run(
            [found, "-v", "error", *map(str, words)], check=True, capture_output=True
        ).stdout
    )


@pytest.fixture(scope="session")
def caddy():
    return shutil.which("caddy") or unavailable("Caddy is not on the PATH")


@pytest.fixture(scope="session")
def exiftool():
    return shutil.which("exiftool") or unavailable("ExifTool is not on the PATH")


@pytest.fixture(scope="session")
def views(street):
    def of(name):
        return [np.asarray(Image.open(path)) for path in sorted((street / "old" / name).iterdir())]

    return {name: of(name) for name in ("Library", "Station")}


@pytest.fixture(scope="session")
def tour(views):
    """At ten frames a second: the library, noise from 4.3 s, the station from 8 s to 12 s."""
    noise = np.random.default_rng(0).integers(0, 256, views["Library"][0].shape, np.uint8)
    return [views["Library"][2]] * 43 + [noise] * 37 + [views["Station"][2]] * 40
