"""Where the training photos were taken, and so where the camera is."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from photo_sets import run, stripes, tagged
from PIL import Image
from safetensors import safe_open

from eigenlens import Recognizer
from eigenlens.archive.labelling.roles import with_roles
from eigenlens.errors import DataError, ModelError
from eigenlens.imaging.positions import Position, median_position
from eigenlens.sources.street import render_street

FIXTURE = Path(__file__).parents[1] / "data/format-3/positions.eigenlens"
STEP = 0.0001  # degrees between the photos of a route


def write_manifest(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("path", "label", "Latitude", "lng"), *rows])
    return path


def positions_of(recognizer):
    photos = recognizer.model.gallery.photos
    return {photos.name[row]: tuple(photos.position[row]) for row in np.flatnonzero(photos.placed)}


@pytest.fixture
def placed(photos):
    """A manifest, and each photo's position by its name."""
    names = sorted(path.relative_to(photos).as_posix() for path in photos.rglob("*.jpg"))
    places = {name: (-33 + number * STEP, 70.0) for number, name in enumerate(names)}
    rows = [(name, name.partition("/")[0], *place) for name, place in places.items()]
    return write_manifest(photos / "all.csv", rows), places


@pytest.fixture(scope="module")
def route(weights, tmp_path_factory):
    """A model of a walk along a synthetic street, and what is seen from any point of that."""
    fronts = render_street(12, 1)[0]
    street, width = np.hstack(fronts[:9]), fronts[0].shape[1]
    folder = tmp_path_factory.mktemp("route")

    def view(step):
        return street[:, round(step * width / 2) :][:, :width]

    for step in range(16):
        Image.fromarray(view(step)).save(folder / f"{step}.png")
    rows = [(f"{step}.png", f"place {step // 4}", step * STEP, 5) for step in range(16)]
    model = Recognizer().fit(write_manifest(folder / "day.csv", rows), positions=True)
    return model, view, folder


def test_nothing_is_kept_unless_asked(placed, photos, tmp_path):
    (photos / "Library/0.jpg").write_bytes(
        tagged(photos / "Library/0.jpg", {1: "S", 2: (33, 30, 0), 3: "W", 4: (70, 15, 0)})
    )
    assert (
        "give --positions"
        in run("train", placed[0], "--features", "gist", "-o", tmp_path / "a").stderr
    )
    with safe_open(tmp_path / "a", "np") as file:
        assert "photos.position" not in list(file.keys())
    assert "position" not in run("info", tmp_path / "a").stdout
    done = run("add", tmp_path / "a", photos, "--positions")
    assert "placed 1." in done.stdout
    assert "no position for 31 photos" in done.stderr
    assert positions_of(Recognizer.load(tmp_path / "a")) == {"Library/0.jpg": (-33.5, -70.25)}
    run("add", tmp_path / "a", placed[0], "--positions")  # a manifest's word counts over the GPS
    assert positions_of(Recognizer.load(tmp_path / "a")) == placed[1]
    assert "holds the positions of 32 photos" in run("info", tmp_path / "a").stdout
    assert json.loads(run("info", tmp_path / "a", "--json").stdout)["positions"] == 32


@pytest.mark.parametrize(
    ("cells", "cause"), [((91, 0), "lat must be"), ((1, ""), "half a position")]
)
def test_a_bad_position_names_its_row(photos, cells, cause):
    manifest = write_manifest(
        photos / "a.csv", [("Library/0.jpg", "a", 1, 1), ("Library/1.jpg", "a", *cells)]
    )
    with pytest.raises(DataError, match=f"row 3: {cause}"):
        Recognizer("gist").fit(manifest, positions=True)


def test_positions_follow_their_photos_through_every_edit(placed, street, tmp_path):
    manifest, places = placed
    town = Recognizer("gist").fit(manifest, positions=True)
    town.add(street / "more").add(manifest.parent).rename("Library", "Station")
    town.remove("Old Mill", as_strangers=True).remove(photo="Town Hall/3.jpg").save(tmp_path / "a")
    del places["Town Hall/3.jpg"]
    town = Recognizer.load(tmp_path / "a")
    assert positions_of(town) == places
    assert positions_of(town.add(manifest.parent / "Old Mill", "Mill", relabel=True)).keys() >= {
        "0.jpg"
    }
    assert sorted(positions_of(town).values()) == sorted(places.values())
    gallery = town.model.gallery
    labelled = with_roles(gallery, dict.fromkeys(gallery.photos.digest[::2], "Other"), {})
    np.testing.assert_array_equal(labelled.photos.position, gallery.photos.position)


def test_a_building_takes_its_position_from_its_photos(placed, street):
    town, photo = Recognizer("gist").fit(placed[0], positions=True), street / "old/Library/0.jpg"
    [answer] = town.identify(photo, within=50, at=(-33, 70))
    assert answer.details == pytest.approx({"lat": -33 + 3.5 * STEP, "lon": 70}, abs=1e-7)
    assert (answer.label, answer.position) == ("Library", None)  # the gist cannot verify
    assert town.identify(photo, within=50, at=(-33 + 28 * STEP, 70))[0].label is None
    town.remove(photo="Library/7.jpg")
    assert town.identify(photo)[0].details["lat"] == pytest.approx(-33 + 3 * STEP, abs=1e-7)
    assert town.add(details={"Library": {"lat": 1, "lon": 2}}).identify(photo)[0].details == {
        "lat": 1,
        "lon": 2,
    }


def test_answers_that_are_fed_back_do_not_move_their_photos(placed, photos, tmp_path):
    Recognizer("gist").fit(placed[0], positions=True).save(model := tmp_path / "a")
    for number, asked in enumerate([photos, placed[0], tmp_path / "0.csv"]):
        run("identify", model, asked, "-o", names := tmp_path / f"{number}.csv")
        run("add", model, names, "--positions")
        assert positions_of(Recognizer.load(model)) == placed[1]


def test_neither_a_stray_fix_nor_the_date_line_moves_a_building():
    found = median_position(
        np.array([-17, -17, -17, -17, 50]), np.array([179.9999, -179.9999] * 2 + [8])
    )
    assert found.metres_to(-17, 180) < 20


def test_a_photo_is_placed_at_the_training_photo_that_it_shows(route):
    model, view, _ = route
    dusk = [(view(step + 0.15) * 0.6).astype(np.uint8) for step in range(15)]
    found = [answer.position for answer in model.identify(dusk)]
    assert found == [Position(step * STEP, 5) for step in range(15)]
    assert model.detect(dusk[3])[0].position == found[3]
    assert model.identify(np.rot90(view(3)))[0].position == found[3]
    elsewhere = [
        view(0) * 0,
        stripes(1, 1),
        np.random.default_rng(0).integers(0, 256, view(0).shape, np.uint8),
    ]
    assert not any("position" in answer.as_dict() for answer in model.identify(elsewhere))


def test_the_position_needs_no_name_but_obeys_a_filter(route):
    model, view, _ = route
    try:
        [answer] = model.set_params(threshold=1).identify(view(5.1))
    finally:
        model.set_params(threshold=None)
    assert (answer.label, answer.position) == (None, Position(5 * STEP, 5))
    [answer] = model.identify(view(5.1), only="place 3")
    assert answer.position is None or answer.position.lat >= 12 * STEP


def test_every_output_has_the_position(route, tmp_path):
    model, view, folder = route
    model.save(path := tmp_path / "route.eigenlens")
    words = "identify", path, folder / "2.png"
    assert json.loads(run(*words, "--json").stdout)["position"] == {"lat": 2 * STEP, "lon": 5}
    assert run(*words).stdout.endswith("at: 0.000200,5.000000\n")
    [row] = csv.DictReader(run(*words, "--csv").stdout.splitlines())
    assert (row["position_lat"], row["position_lon"]) == ("0.0002", "5.0")
    [now] = Recognizer.load(path).track([(0, view(2))])
    assert now.as_dict()["position"] == {"lat": 2 * STEP, "lon": 5}


def test_the_saved_fixture_keeps_its_positions(weights):
    """It was written once. If this fails, migrate the format; never write it anew."""
    model = Recognizer.load(FIXTURE)
    assert sorted(positions_of(model).values()) == [(-27.5, 153 + n / 1000) for n in range(4)]
    assert model.identify(stripes(1, 0))[0].position == Position(-27.5, 153.002)
    assert len(set(model.model.gallery.photos.clip)) == 2


@pytest.mark.parametrize("wrong", [(91, 0), (np.nan, 0), (np.inf, np.inf)])
def test_a_file_with_an_impossible_position_is_refused(wrong, tmp_path):
    model = Recognizer.load(FIXTURE)
    model.model.gallery.photos.position[0] = wrong
    model.save(tmp_path / "a")
    with pytest.raises(ModelError, match="not on the Earth"):
        Recognizer.load(tmp_path / "a")
