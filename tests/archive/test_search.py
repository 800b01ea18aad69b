"""Finding photos, and the index that spares reading them again."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from matrices import blobs
from photo_sets import KNOWN, refused, run, write_copies
from sklearn.preprocessing import FunctionTransformer

from eigenlens import find_photos
from eigenlens.archive import index, search
from eigenlens.errors import DataError, DataWarning, ParameterError, PhotoError
from eigenlens.features.describe import Runner
from eigenlens.imaging import snapshot

ROWS = FunctionTransformer()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLENS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def reads(monkeypatch):
    read, plain = [], snapshot.photo_bytes
    monkeypatch.setattr(snapshot, "photo_bytes", lambda p, n: read.append(Path(p)) or plain(p, n))
    return read


@pytest.fixture
def find(photos, street):
    """The example is in memory, so every file that is read is the archive's."""
    example = (street / "new/Library/8.jpg").read_bytes()
    return lambda features="gist", **given: find_photos(photos, example, features=features, **given)


def folders(found):
    return [Path(photo).parent.name for photo, _ in found]


def test_a_chain_of_views_is_followed_to_its_far_end():
    """Each view shares features with the next, and the two ends of a chain share none."""
    random = np.random.default_rng(0)
    features = random.normal(size=(20, 17, 200))
    views = [features[:, start : start + 6].sum(axis=1) for start in range(12)]
    X = np.stack(views, axis=1).reshape(240, 200)
    found = [int(photo.split()[1]) for photo, _ in find_photos(X, X[:1], features=ROWS)]
    assert sorted(found[:12]) == list(range(12))
    assert (np.argsort(-X @ X[0])[:12] < 12).sum() < 9


def test_photos_past_the_shortlist_follow_in_order(monkeypatch):
    X, y = blobs(n=600, d=60, classes=20, spread=2)
    monkeypatch.setattr(search, "SHORTLIST", 100)
    monkeypatch.setattr(index, "_BATCH", 70)
    photos, scores = zip(*find_photos(X, X[:2], features=ROWS), strict=True)
    order = [int(photo.split()[1]) for photo in photos]
    assert sorted(order) == list(range(600))
    assert set(y[order[:60]]) == {0, 1}
    assert 1 >= scores[0] > scores[-1]


def test_only_new_and_changed_files_are_read_and_none_that_is_gone_shows(find, photos, reads):
    first = find()
    assert (len(first), len(reads), folders(first[:3])) == (32, 32, ["Library"] * 3)
    reads.clear()
    assert (find(), reads) == (first, [])
    (photos / "Library/0.jpg").unlink()
    (photos / "Library/1.jpg").rename(moved := photos / "moved.jpg")
    times = (changed := photos / "Station/2.jpg").stat()
    shutil.copy(photos / "Library/2.jpg", changed)
    os.utime(changed, ns=(times.st_atime_ns, times.st_mtime_ns))
    later = dict(find())
    assert sorted(reads) == [changed, moved]
    assert later[str(changed)] == later[str(photos / "Library/2.jpg")]
    assert later == pytest.approx(dict(find(runner=Runner())))


def test_an_interrupted_first_search_goes_on(find, reads, monkeypatch):
    def interrupt(done, _):
        if done == 21:
            raise KeyboardInterrupt

    monkeypatch.setattr(index, "_BATCH", 10)
    with pytest.raises(KeyboardInterrupt):
        find(runner=Runner(cache=True, progress=interrupt))
    totals = set()
    assert len(find(runner=Runner(cache=True, progress=lambda _, total: totals.add(total)))) == 32
    assert totals == {12}


def test_the_index_holds_no_name_and_damage_is_mended(find, cache, reads):
    first, path = find(), cache / "index.sqlite"
    assert not any(word.encode() in path.read_bytes() for word in ("Library", "photos/", ".jpg"))
    with closing(sqlite3.connect(path)) as database:
        [[record]] = database.execute("SELECT record FROM photos LIMIT 1")
    for damaged, again in (
        (path.read_bytes().replace(record[-40:], bytes(40)), 1),
        (b"?" * 999, 32),
    ):
        path.write_bytes(damaged)
        for expected in (again, 0):
            reads.clear()
            assert dict(find()) == pytest.approx(dict(first))
            assert len(reads) == expected


def test_a_search_goes_on_without_its_cache_and_its_bad_photos(find, cache, photos):
    cache.write_text("in the way")
    (photos / "empty.jpg").touch()
    with pytest.warns(DataWarning) as caught:
        assert len(find()) == 32
    said = " ".join(str(each.message) for each in caught)
    assert "without the index" in said
    assert "empty.jpg" in said


def test_copies_share_a_score_and_change_no_other(find, photos):
    before = dict(find())
    write_copies(photos)
    after = dict(find())
    assert after == pytest.approx({photo: before[photo.replace("!sent-", "")] for photo in after})


@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_smallest_archives(street, count):
    few = [street / "old/Library/0.jpg", street / "old/Station/0.jpg"][:count]
    found = find_photos(few, street / "old/Library/0.jpg", features="gist")
    assert [Path(photo) for photo, _ in found] == few


def test_dinov2_verifies_its_leaders_without_reading_them_again(weights, find, reads):
    first = find("dinov2")
    reads.clear()
    assert (find("dinov2"), reads) == (first, [])
    assert folders(first[:8]) == ["Library"] * 8


def test_what_is_asked_wrongly(street, trained):
    photo = street / "old/Library/0.jpg"
    for given in ({}, {"like": photo, "model": trained}, {"model": trained}, {"like": []}):
        with pytest.raises(ParameterError, match="give"):
            find_photos(street / "new", **given)
    with pytest.raises(PhotoError, match=r"gone\.jpg: no such file"):
        find_photos(street / "new", [photo, "gone.jpg"], features="gist")
    with pytest.raises(DataError, match="did you mean 'Library'"):
        find_photos(street / "new", model=trained, label="Libary")
    run("find", street / "new", status=2)
    assert "gone.jpg" in refused("find", street / "new", "--like", "gone.jpg", "--features", "gist")


def test_the_command_finds_a_models_building(street, trained, tmp_path):
    for name in KNOWN[:2]:
        words = "--model", trained, "--label", name, "--top", 10, "--into", tmp_path / "found"
        found = list(map(json.loads, run("find", street, *words, "--json").stdout.splitlines()))
        assert [list(each) for each in found] == [["photo", "score"]] * 10
        filed = {str(link.resolve()) for link in (tmp_path / "found" / name).iterdir()}
        assert filed == {each["photo"] for each in found} < {*map(str, street.glob(f"*/{name}/*"))}
