"""--into, which never replaces anything and never leaves its folder."""

import os

import pytest
from photo_sets import KNOWN, refused, run

from eigenlens.archive.filing import Filing

NAMES = "../x", "A/B", "A%2FB", "A\\B", "..", ".", "/etc", "C:", "con", "St.", "ż" * 200, "ż" * 201


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("refusing", [[], ["symlink"], ["symlink", "link"]])
def test_namesakes_arrive_once_under_any_label(photos, tmp_path, monkeypatch, refusing):
    def refuse(*_):
        raise PermissionError

    for name in refusing:
        monkeypatch.setattr(os, name, refuse)
    namesakes, filing = sorted(photos.glob("*/1.jpg")), Filing(into := tmp_path / "a/b")
    for order in (namesakes, namesakes[::-1]):
        for name in NAMES:
            for photo in order:
                filing.add(name, str(photo))
        assert filing.added == len(list(tmp_path.glob("a/**/*.jpg"))) == 4 * len(NAMES)
    folders = list(into.glob("[!.]*"))
    assert len(folders) == len(NAMES)
    for folder in folders:
        assert {p.read_bytes() for p in folder.iterdir()} == {p.read_bytes() for p in namesakes}


def test_a_second_run_adds_nothing_though_the_folder_is_among_the_photos(trained, photos):
    words = "identify", trained, photos, "--into", photos / "named", "--xmp"
    first = run(*words)
    assert {name: len(os.listdir(photos / "named" / name)) for name in KNOWN} == dict.fromkeys(
        KNOWN, 8
    )
    before, second = listing(photos), run(*words)
    assert (second.stdout, listing(photos)) == (first.stdout, before)
    assert "holds all the photos" in refused("identify", trained, photos, "--into", photos)
    assert "not a folder" in refused("identify", trained, photos, "--into", trained / "x")


def test_two_sortings_never_share_a_pile(photos, street, tmp_path):
    words = "--features", "gist", "--into", (into := tmp_path / "piles")
    run("sort", photos, *words)
    before = listing(into)
    assert len(list(into.glob("pile-*/*.jpg"))) > 24
    assert "Filed 0 new photos" in run("sort", photos, *words).stderr
    assert "another sorting" in refused("sort", street / "more", *words)
    assert listing(into) == before
