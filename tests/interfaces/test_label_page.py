"""The label command and its page, on a real server on loopback."""

import re
from contextlib import contextmanager

import httpx
import pytest
from photo_sets import KNOWN, OTHERS, run, started, write_copies
from playwright.sync_api import expect

from eigenlens import Recognizer
from eigenlens.recognition.persistence import load_for_editing
from eigenlens.store.writing import locked

HOSTILE = "<img src=x onerror=alert(1)>"
DESKTOP = {"viewport": {"width": 1400, "height": 1200}}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


@contextmanager
def labelling(model, *photos):
    """It ends with a kill."""
    with started("label", model, *photos, "--features", "gist") as process:
        url = re.search(r"http://127\.0\.0\.1:\d+/\S+/", process.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client
        process.kill()
        assert "Traceback" not in process.stderr.read()


@contextmanager
def visiting(browser, client, options=DESKTOP):
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(str(client.base_url))
        yield page
        assert errors == []


def overview(client):
    return client.get("api/overview").json()


def put(client, start, home, **shown):
    """As another tab would, for the photos whose names start so."""
    now = overview(client)
    photos = {d: now["homes"][d] for d, name in now["names"].items() if name.startswith(start)}
    photos = {digest: where for digest, where in photos.items() if where != home}
    client.post("api/act", json={"photos": photos, "home": home, **shown}).raise_for_status()


def pile_by_building(client):
    for pile, name in enumerate(KNOWN, 100):
        put(client, name, pile)


def saved(page, path, status):
    """The model's file, at the moment when the page says that."""
    expect(page.locator("#last-step")).to_have_text(status)
    return load_for_editing(path).gallery


def ready(page, text):
    expect(page.locator("#confirm")).to_have_text(text)


def choose(page, title):
    page.locator("nav").get_by_text(title, exact=True).click()


def press(page, text):
    page.get_by_role("button", name=text, exact=True).click()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new.eigenlens"


@pytest.fixture
def client(path, photos):
    """Piles 101 to 104 hold one building each."""
    with labelling(path, photos) as client:
        pile_by_building(client)
        yield client


@pytest.fixture
def page(browser, client):
    with visiting(browser, client) as page:
        ready(page, "Name 8 photos")
        yield page


def test_work_survives_a_kill_and_an_add_and_needs_the_token(path, photos, street):
    write_copies(photos)
    files = {file: file.read_bytes() for file in photos.rglob("*.jpg")}
    with labelling(path, photos) as client:
        [(digest, home), *others] = overview(client)["homes"].items()
        assert len(others) == 31
        naming = {"photos": {digest: home}, "home": "Library"}
        for route in ("", "static/page.js", "api/overview", f"photo/{digest}"):
            assert client.get(route).status_code == 200
            for prefix in ("/", "/wrong/"):
                assert client.get(client.base_url.join(prefix + route)).status_code == 403
        assert client.post(client.base_url.join("/api/act"), json=naming).status_code == 403
        foreign = {"Origin": "http://localhost:1"}
        assert client.post("api/act", json=naming, headers=foreign).status_code == 403
        for wrong in ({"home": " "}, {"home": -3}, {"photos": {"x": 0}}, {"photos": {}}):
            assert client.post("api/act", json=naming | wrong).status_code == 400
        assert not path.exists()
        put(client, "Library", "Library")
    assert Recognizer.load(path).model.gallery.sizes == {"Library": 8}
    with labelling(path, photos) as client:
        run("add", path, street / "more")
        client.post("api/undo", json={"homes": overview(client)["undo"]})
    assert Recognizer.load(path).model.gallery.sizes == dict.fromkeys(OTHERS, 11)
    assert {file: file.read_bytes() for file in photos.rglob("*.*")} == files


def test_typing_is_never_a_shortcut_and_undo_says_what_it_undid(page, path):
    expect(page.locator("#name")).to_be_focused()
    page.click("#title")
    page.keyboard.type("Physics Building\n")
    gallery = saved(page, path, "Saved: Named 8 photos “Physics Building”")
    assert (gallery.sizes, gallery.n_strangers) == ({"Physics Building": 8}, 0)
    expect(page.locator("#name")).to_be_focused()
    page.keyboard.press("Control+Shift+Z")
    expect(page.locator("#progress")).to_contain_text("1 name")
    assert page.locator("#last-step").text_content().startswith("Saved")
    page.keyboard.press("Control+z")
    assert saved(page, path, "Undid: Named 8 photos “Physics Building”").sizes == {}
    expect(page.locator("#title")).to_have_text("Pile 101")
    expect(page.locator("#name")).to_be_focused()


def test_the_keyboard_selects_enlarges_and_moves(page, path):
    for key in ("Escape", "Space", "ArrowRight", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#pair img")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("Alt+m")
    page.get_by_role("button", name="A new pile").press("Enter")
    expect(page.locator(".pick")).to_have_count(6)
    page.keyboard.press("Alt+ArrowUp")
    ready(page, "Name 2 photos")
    page.keyboard.type(f"{HOSTILE}\n")
    assert saved(page, path, f"Saved: Named 2 photos “{HOSTILE}”").sizes == {HOSTILE: 2}
    expect(page.locator("nav b").last).to_have_text(HOSTILE)


def test_the_result_shows_first_and_saved_waits_for_the_model(page, path):
    with locked(path):
        page.click("#strangers")
        expect(page.locator("#title")).to_have_text("Pile 102")
        ready(page, "Name 8 photos")
        page.keyboard.type("Mill\n")
        expect(page.locator("#progress")).to_have_text("1 name · 16 photos to go")
        assert (page.locator("#last-step").text_content(), path.exists()) == ("Saving…", False)
    gallery = saved(page, path, "Saved: Named 8 photos “Mill”")
    assert (gallery.sizes, gallery.n_strangers) == ({"Mill": 8}, 8)


def test_the_group_never_changes_while_a_name_is_typed(page, client, path):
    page.keyboard.type("Mill")
    put(client, "Library", "Hall")
    expect(page.locator("#outdated")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("Pile 101")
    expect(page.locator("#name")).to_have_value("Mill")
    press(page, "Show how things stand")
    expect(page.locator("#title")).to_have_text("Pile 102")
    expect(page.locator("#name")).not_to_have_value("Mill")
    assert saved(page, path, "Saved: Named 8 photos “Hall”").sizes == {"Hall": 8}


def test_stale_suggestions_are_refused_and_the_error_stays(page, client, path):
    put(client, ("Library/0", "Library/1", "Library/2"), "Hall")
    choose(page, "Hall")
    press(page, "Find more")
    expect(page.locator("#title")).to_have_text("More of “Hall”?")
    page.locator(".pick").first.click()
    stale = overview(client)
    page.route("**/api/overview", lambda route: route.fulfill(json=stale))  # it has yet to hear
    put(client, page.locator(".pick").first.get_attribute("title"), "Depot")
    press(page, "Confirm 1 photo")
    expect(page.locator("#problem")).to_contain_text("Not saved as “Hall”")
    page.unroute("**/api/overview")
    assert saved(page, path, "Saved: Named 1 photo “Depot”").sizes == {"Depot": 1, "Hall": 3}
    expect(page.locator("#problem")).to_be_visible()
    press(page, "Dismiss")
    expect(page.locator("#problem")).to_be_hidden()


def test_rejected_suggestions_are_remembered(page, client, path):
    put(client, ("Library/0", "Library/1", "Library/2"), "Hall")
    choose(page, "Hall")
    press(page, "Find more")
    expect(page.locator("#title")).to_have_text("More of “Hall”?")
    expect(page.locator("#scope")).to_have_text("Nothing selected.")
    offered = {pick.get_attribute("data-photo") for pick in page.locator(".pick").all()}
    press(page, "None of these")
    assert saved(page, path, re.compile("as not “Hall”")).sizes == {"Hall": 3}
    assert {*overview(client)["rejected"]["Hall"]} == offered
    page.reload()
    choose(page, "Hall")
    press(page, "Find more")
    expect(page.locator("#title")).to_have_text("More of “Hall”?")
    assert offered.isdisjoint(p.get_attribute("data-photo") for p in page.locator(".pick").all())


def test_a_merge_is_asked_about_and_a_twin_is_pointed_out(page, client, path):
    put(client, "Station", "Rice Hall")
    expect(page.locator("#progress")).to_contain_text("1 name")
    page.keyboard.type("rice hall\n")
    press(page, "Keep “rice hall” apart")
    saved(page, path, "Saved: Named 8 photos “rice hall”")
    choose(page, "rice hall")
    for answer in ("Cancel", "Merge"):
        assert len(load_for_editing(path).gallery.sizes) == 2
        page.fill("#name", "Rice Hall")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Cancel")).to_be_focused()
        press(page, answer)
    gallery = saved(page, path, "Saved: Merged “rice hall” into “Rice Hall”")
    assert gallery.sizes == {"Rice Hall": 16}


@pytest.mark.parametrize("gap", [0, 0.25])
def test_a_double_click_acts_once(gap, page, path):
    page.hover("#strangers")
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(1000 * gap)
    expect(page.locator("#title")).to_have_text("Pile 102")
    assert saved(page, path, "Saved: Marked 8 photos as strangers").n_strangers == 8


def test_a_pile_with_a_missing_file_can_be_finished(browser, client, path, photos):
    (photos / "Library/3.jpg").unlink()
    with visiting(browser, client) as page:
        expect(page.locator("#photos")).to_contain_text("Library/3.jpg: its file is gone")
        ready(page, "Name 7 photos")
        page.keyboard.type("Hall\n")
        assert saved(page, path, "Saved: Named 7 photos “Hall”").sizes == {"Hall": 7}
        expect(page.locator("nav")).not_to_contain_text("Pile 101")
        expect(page.locator("nav")).to_contain_text("Files not found")


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_long_names_are_shown_whole(screen, browser, client):
    for start, end in (("Station", "North"), ("Old Mill", "South")):
        put(client, start, f"Department of Mechanical and Aerospace Engineering, {end}")
    with visiting(browser, client, screen) as page:
        ready(page, re.compile(r"Name \d"))
        page.click("#move")
        expect(names := page.locator("b", has_text="Department")).to_have_count(4)
        for name in names.all():
            assert name.evaluate(
                "b => b.scrollWidth <= b.clientWidth && b.clientWidth < innerWidth"
            )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_phone_names_only_what_it_has_shown(browser, client, path):
    put(client, "", 0)
    with visiting(browser, client, PHONE) as page:
        expect(page.locator(".pick")).to_have_count(32)
        fold = page.locator("#actions").bounding_box()["y"]
        boxes = {p.get_attribute("title"): p.bounding_box() for p in page.locator(".pick").all()}
        shown = [name for name, box in boxes.items() if box["y"] + 0.6 * box["height"] <= fold]
        assert 6 <= len(shown) <= 15
        ready(page, f"Name {len(shown)} photos")
        page.fill("#name", "Hall")
        page.tap("#confirm")
        expect(page.locator("#advice")).to_contain_text("Are these “Hall” too?")
        assert sorted(saved(page, path, re.compile("Named")).photos.name) == shown


def test_suspects_are_fixed_or_kept_and_a_known_pile_has_its_name(browser, path, photos, street):
    (photos / "Library/4.jpg").rename(photos / "Station/wrong.jpg")
    (photos / "Town Hall/4.jpg").rename(photos / "Library/wrong too.jpg")
    Recognizer("gist").fit(photos).save(path)
    with labelling(path, photos, street / "new") as client:
        put(client, ("Station/8", "Station/9", "Station/10"), 100)
        with visiting(browser, client) as page:
            choose(page, "Suspect photos")
            expect(page.locator(".pick")).to_have_count(2)
            page.get_by_role("button", name="Change to").first.dblclick(delay=60)
            saved(page, path, re.compile("Saved: Named 1 photo"))
            expect(page.locator(".pick")).to_have_count(1)
            expect(page.locator(".fix:focus")).to_have_count(1)
            before = path.read_bytes()
            page.get_by_role("button", name="This is right").press("Enter")
            saved(page, path, re.compile("Marked 1 photo as not"))
            assert path.read_bytes() == before
            page.reload()
            choose(page, "Pile 101")
            expect(page.locator("nav")).not_to_contain_text("Suspect")
            expect(page.locator("#name")).to_have_value("Station")
