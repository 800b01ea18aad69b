"""A model file is never trusted, and never lost."""

import json
import os
import pickle
import resource
import signal
import struct
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matrices import EVERY_NAME
from photo_sets import KNOWN, OTHERS, answers, refused, run, started, stripes, wait_until
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn import decomposition

from eigenlens import LDA, Gist, Pixels, Recognizer, files
from eigenlens.cli.rename import rename
from eigenlens.errors import ModelError
from eigenlens.recognition.persistence import save_model
from eigenlens.store import container
from eigenlens.store.container import write_container

DATA = Path(__file__).parent.parent / "data"


# The label and confidence of three new pictures. Up to format 2 the labels are release 0.2.0's, but
# for DINOv2's "upright", which only spatial verification names. A refit moves the confidences.
RELEASED = {
    (1, "gist"): [("upright", 0.98), ("level", 0.99), ("slanted", 0.95)],
    (1, "pixels"): [(None, 0.01), ("slanted", 0.93), ("slanted", 1.0)],
    (1, "dinov2"): [(None, 0.15), (None, 0.18), (None, 0.26)],
    (2, "gist"): [("upright", 0.97), ("level", 0.99), ("slanted", 0.98)],
    (2, "pixels"): [(None, 0.07), ("slanted", 0.89), ("slanted", 1.0)],
    (2, "dinov2"): [("upright", 0.77), (None, 0.12), ("slanted", 0.76)],
    (3, "gist"): [("upright", 0.93), ("level", 0.99), ("slanted", 0.96)],
    (3, "pixels"): [(None, 0.07), ("slanted", 0.89), ("slanted", 1.0)],
    (3, "dinov2"): [("upright", 0.77), (None, 0.14), ("slanted", 0.77)],
}
# On a processor without VNNI that verification falls just short, and the first answer is this.
UNVERIFIED = {(2, "dinov2"): (None, 0.15), (3, "dinov2"): (None, 0.18)}


@pytest.mark.parametrize(("version", "name"), RELEASED)
def test_old_files_open_give_the_same_answers_and_take_edits(version, name, request, tmp_path):
    """These files were written once. If this fails, migrate the format; never write them anew."""
    if name == "dinov2":
        request.getfixturevalue("weights")
    folder = DATA / f"format-{version}"
    model = Recognizer.load(folder / f"{name}.eigenlens")
    expected = json.loads((folder / "answers.json").read_text())[name]
    tolerance = 0.05 if name == "dinov2" else 0.005  # 8-bit results vary with the processor
    found = model.identify([stripes(k, 9) for k in range(3)])
    first, *rest = RELEASED[version, name]
    if found[0].label is None:
        first = UNVERIFIED.get((version, name), first)
    labels, confidences = zip(first, *rest, strict=True)
    assert tuple(answer.label for answer in found) == labels
    assert [answer.confidence for answer in found] == pytest.approx(confidences, abs=3 * tolerance)
    assert [answer.label for answer in model.identify([stripes(0, 0), stripes(1, 0)])] == [
        "upright",
        "level",
    ]
    for answer, (label, scores) in zip(found, expected, strict=True):
        assert answer.candidates[0].label == (label or answer.candidates[0].label)
        assert [c.score for c in answer.candidates] == pytest.approx(scores, abs=tolerance)
    assert model.add([stripes(3, 0)], ["new"]).predict([stripes(3, 0)]) == "new"
    model.rename("level", "flat").remove("slanted").save(tmp_path / "model")
    assert rb"\"format\":3" in (tmp_path / "model").read_bytes()[:100]
    assert Recognizer.load(tmp_path / "model").classes_.tolist() == ["flat", "new", "upright"]


@pytest.mark.parametrize("method", [*EVERY_NAME, "auto", "none"])
def test_every_method_survives_a_save(method, street, tmp_path):
    fitted = Recognizer(Pixels(12), method).fit(street / "old")
    fitted.save(tmp_path / "model")
    loaded = Recognizer.load(tmp_path / "model")
    assert answers(loaded, street / "new") == answers(fitted, street / "new")
    assert loaded.review_ == fitted.review_
    assert answers(loaded.remove("Library"), street / "new") == answers(
        fitted.remove("Library"), street / "new"
    )


def test_strided_arrays_are_not_scrambled(model, street):
    original = Recognizer.load(model)
    state = original.model
    sliced = np.repeat(state.space.projection.components, 2, axis=1)[:, ::2]
    space = replace(state.space, projection=replace(state.space.projection, components=sliced))
    photos = state.gallery.photos
    photos = replace(photos, descriptor=np.asfortranarray(photos.descriptor))
    gallery = replace(state.gallery, photos=photos)
    save_model(replace(state, space=space, gallery=gallery), model)
    assert answers(Recognizer.load(model), street / "new") == answers(original, street / "new")


class OwnLDA(LDA):
    pass


class OwnGist(Gist):
    pass


@pytest.mark.parametrize(
    ("features", "method", "name"),
    [
        ("gist", decomposition.PCA(5), "PCA"),
        ("gist", OwnLDA(), "OwnLDA"),
        (OwnGist(), "auto", "OwnGist"),
    ],
)
def test_a_foreign_class_works_but_is_not_saved(features, method, name, street, tmp_path):
    fitted = Recognizer(features, method).fit(street / "old")
    assert fitted.predict(street / "old/Library/0.jpg") == "Library"
    with pytest.raises(ModelError, match=f"uses {name}: a model file holds no code"):
        fitted.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def parts_of(path):
    with safe_open(path, "np") as file:
        header = json.loads(file.metadata()["eigenlens"])
    return load_file(path), {k: v for k, v in header.items() if k not in ("format", "checksum")}


def assert_refused(path, message, arrays=None, header=None):
    if arrays is not None:
        write_container(path, header, arrays)
    with pytest.raises(ModelError, match=message) as caught:
        Recognizer.load(path)
    assert "\n" not in str(caught.value)


def test_other_files_are_told_apart(model, street, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    whole, (arrays, header) = model.read_bytes(), parts_of(model)
    for content, message in [
        *((whole[:size], "truncated") for size in (0, 5, 100, len(whole) - 1)),
        (pickle.dumps(Trap()), "not an eigenlens model"),
        ((street / "old/Library/0.jpg").read_bytes(), "not an eigenlens model"),
    ]:
        model.write_bytes(content)
        assert_refused(model, message)
    assert not (tmp_path / "ran").exists()
    save_file(arrays, model)
    assert_refused(model, "not an eigenlens model")
    assert_refused(model, "newer eigenlens", arrays, {"format": 4})
    features = header["features"] | {"version": 2}
    assert_refused(model, "computed in a way", arrays, header | {"features": features})
    assert_refused(tmp_path / "missing", "No such file")


def test_every_missing_or_misshapen_part_is_refused(model):
    arrays, header = parts_of(model)
    for name, array in arrays.items():
        assert_refused(
            model, f"lacks {name}", {k: v for k, v in arrays.items() if k != name}, header
        )
        wider = np.zeros((*array.shape[:-1], array.shape[-1] + 1), array.dtype)
        for wrong in (wider, array[None], array.astype(np.int32)):
            assert_refused(model, f"{name} has the wrong shape", arrays | {name: wrong}, header)
    assert_refused(model, "not finite", arrays | {"mean": arrays["mean"] * np.nan}, header)
    for section, content in header.items():
        assert_refused(model, "damaged", arrays, {k: v for k, v in header.items() if k != section})
        for key in content if isinstance(content, dict) else ():
            for wrong in ([None], float("nan")):
                assert_refused(
                    model,
                    "damaged|computed in a way",
                    arrays,
                    header | {section: content | {key: wrong}},
                )
    recipe = header["recipe"] | {"method": "os.system"}
    assert_refused(model, "damaged", arrays, header | {"recipe": recipe})


def test_permissions_and_links_are_kept(model, street, tmp_path):
    (link := tmp_path / "link").symlink_to(model)
    for mode, words in [
        (0o664, ["add", link, street / "more"]),
        (0o600, ["remove", model, "Library"]),
    ]:
        model.chmod(mode)
        run(*words)
        assert model.stat().st_mode & 0o777 == mode
    assert (tmp_path / "town.eigenlens.bak").stat().st_mode & 0o777 == 0o600
    assert link.is_symlink()
    assert len(Recognizer.load(model).classes_) == 5
    Recognizer.load(model).save(tmp_path / "new")
    (tmp_path / "plain").touch()
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_additions_at_once_are_all_kept(model, street, tmp_path):
    for name in OTHERS:
        (tmp_path / name).mkdir()
        (tmp_path / name / name).symlink_to(street / "more" / name)
    first, second = (tmp_path / name for name in OTHERS)
    with (
        started("add", model, first) as a,
        started("add", model, second) as b,
        started("add", model, street / "new") as c,
    ):
        assert [process.wait(120) for process in (a, b, c)] == [0, 0, 0]
    assert [*Recognizer.load(model).model.gallery.sizes.values()] == [11] * 6


@pytest.mark.parametrize("command", ["train", "add"])
def test_a_kill_at_any_moment_leaves_a_model(command, model, street, tmp_path):
    old = model.read_bytes()
    words = ["add", model, street / "more"]
    if command == "train":
        words = ["train", street / "more", "-o", model, "--force", "--features", "gist"]
    run(*words)
    new = model.read_bytes()

    def kill_while_saving(delay):
        earlier = set(tmp_path.glob(".*.partial"))
        with started(*words) as process:
            wait_until(lambda: {*tmp_path.glob(".*.partial")} - earlier or process.poll() == 0)
            time.sleep(delay)

    for delay in (0, 0.0005, 0.001, 0.002, 0.005, 0.05):
        model.write_bytes(old)
        kill_while_saving(delay)
        assert model.read_bytes() in (old, new)
    model.write_bytes(old)
    run(*words)
    assert {path.name for path in tmp_path.iterdir()} <= {model.name, model.name + ".bak"}


def test_a_write_that_runs_out_of_room_changes_nothing(model, street, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    for words in (["add", model, street / "more", "--no-cache"], ["remove", model, "Library"]):
        assert "nothing was changed" in refused(*words, preexec_fn=small_disk)
        assert Recognizer.load(model).classes_.tolist() == KNOWN
        assert list(tmp_path.iterdir()) == [model]


def test_ctrl_c_stops_quietly(model, street, tmp_path):
    old = model.read_bytes()
    (tmp_path / "many.csv").write_text("path,label\n" + f"{street}/new/Library/9.jpg,A\n" * 50_000)
    words = "add", model, tmp_path / "many.csv", "--no-cache"
    with started(*words) as process:
        wait_until(lambda: list(tmp_path.glob(".*.lock")))
        time.sleep(2)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20) == ("", "")
    assert process.returncode == 130
    assert model.read_bytes() == old


def test_any_changed_byte_is_noticed(model):
    whole = model.read_bytes()
    for place in [*range(0, 400, 3), *np.linspace(400, len(whole) - 1, 150).astype(int)]:
        model.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert_refused(model, "model|newer")
    model.write_bytes(whole.replace(rb"\"format\":3", rb"\"format\":1"))
    assert_refused(model, "checksum")


def test_a_header_too_long_to_read_back_never_replaces_the_model(model):
    old = model.read_bytes()
    with pytest.raises(ModelError, match=r"over 100 MB.*nothing was changed"):
        Recognizer.load(model).rename("Library", "x" * 10**8).save(model)
    assert model.read_bytes() == old


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux")
def test_bulky_columns_stay_in_the_file_until_it_is_replaced(
    weights, street, tmp_path, monkeypatch
):
    """Windows refuses to replace a file that is mapped."""

    def is_mapped():
        return str(path) in Path("/proc/self/maps").read_text()

    def replace_unless_mapped(new, old):
        assert not is_mapped()
        os.replace(new, old)

    Recognizer().fit(street / "new").save(path := tmp_path / "model")
    expected = answers(Recognizer.load(path).remove("Library"), street / "old")
    monkeypatch.setattr(container, "_LARGEST_HELD", 0)
    monkeypatch.setattr(Path, "replace", replace_unless_mapped)
    loaded = Recognizer.load(path).rename("Library", "Zoo")
    loaded.identify(street / "old/Library/0.jpg")
    assert is_mapped()
    loaded.save(path)
    rename(path, "Zoo", "Depot")
    with Recognizer.editing(path) as model:
        model.remove("Depot")
    assert answers(Recognizer.load(path), street / "old") == expected


@pytest.mark.parametrize("windows", [False, True])
def test_a_save_is_private_meanwhile_except_where_the_file_would_inherit_that(
    windows, tmp_path, monkeypatch
):
    monkeypatch.setattr(files, "_WINDOWS", windows)
    (tmp_path / "usual").mkdir()
    with files.replacing(tmp_path / "model") as new:
        mode = new.parent.stat().st_mode
    assert mode == (tmp_path / "usual").stat().st_mode if windows else mode & 0o777 == 0o700


def test_an_access_list_is_kept(model):
    # Linux's form: the owner, one more user who may read, the group, the mask, and others.
    entries = [(1, 6, -1), (2, 4, 4242), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(model, "system.posix_acl_access", listed)
    except OSError, AttributeError:
        pytest.skip("this file system has no access lists")
    run("remove", model, "Library")
    for path in (model, f"{model}.bak"):
        assert os.getxattr(path, "system.posix_acl_access") == listed


def test_what_is_replaced_is_kept_and_only_a_model_is_replaced(model, street, tmp_path):
    (tmp_path / "fix.csv").write_text(f"path,label\n{street}/old/Library/0.jpg,Station\n")
    train = "train", street / "more", "--features", "gist", "--force", "-o"
    for words in (["add", model, tmp_path / "fix.csv", "--relabel"], [*train, model]):
        old = model.read_bytes()
        assert "The previous model is" in run(*words).stdout
        assert Path(f"{model}.bak").read_bytes() == old != model.read_bytes()
    assert "is no model" in refused(*train, tmp_path / "fix.csv")
    assert (tmp_path / "fix.csv").read_text().startswith("path")


def test_adding_only_missing_photos_fails_and_says_where_they_were_sought(model, tmp_path):
    (tmp_path / "rows.csv").write_text("path,label\na.jpg,A\nb.jpg,B\n")
    last = run("add", model, "rows.csv", status=1, cwd=tmp_path).stderr.splitlines()[-1]
    assert f"looked for at {tmp_path / 'a.jpg'}" in last
