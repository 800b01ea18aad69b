"""The label command and its page, on a real server on loopback."""

import re
from contextlib import contextmanager

import httpx
import pytest
from photo_sets import run, started, wait_until
from playwright.sync_api import expect

from eigenlens import Recognizer

HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@contextmanager
def labelling(model, *photos):
    with started("label", model, *photos, "--features", "gist") as process:
        url = re.search(r"http://127\.0\.0\.1:\d+/\S+/", process.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client
        process.kill()
        assert "Traceback" not in process.stderr.read()


@contextmanager
def visiting(browser, client, **options):
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(str(client.base_url))
        yield page
        assert errors == []


def overview(client):
    return client.get("api/overview").json()


def learnt(client, model):
    wait_until(lambda: not overview(client)["learning"])
    return Recognizer.load(model).model.gallery


def gather(client):
    """Put every photo into the first pile."""
    client.post("api/move", json={"photos": list(overview(client)["names"]), "pile": 0})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new.eigenlens"


def test_work_survives_a_kill_and_an_add_and_needs_the_token(path, photos, street):
    files = {file: file.read_bytes() for file in photos.rglob("*.jpg")}
    with labelling(path, photos) as client:
        names = overview(client)["names"]
        library = [digest for digest, name in names.items() if name.startswith("Library")]
        naming = {"photos": library, "label": "Library"}
        for route in ("", "static/page.js", "api/overview", f"photo/{library[0]}"):
            assert client.get(route).status_code == 200
            for prefix in ("/", "/wrong/"):
                assert client.get(client.base_url.join(prefix + route)).status_code == 403
        assert client.post(client.base_url.join("/api/name"), json=naming).status_code == 403
        foreign = {"Origin": "http://localhost:1"}
        assert client.post("api/name", json=naming, headers=foreign).status_code == 403
        assert client.post("api/name", json=naming | {"label": " "}).status_code == 400
        assert client.post("api/name", json=naming | {"photos": ["x"]}).status_code == 400
        assert overview(client)["labels"] == []
        assert client.post("api/name", json=naming).status_code == 200
    with labelling(path, photos) as client:
        assert learnt(client, path).sizes == {"Library": 8}
        run("add", path, street / "more")
        wait_until(lambda: len(overview(client)["labels"]) == 3)
        client.post("api/undo")
        sizes = learnt(client, path).sizes
        assert ("Library" in sizes, list(sizes.values())) == (False, [11, 11])
    assert {file: file.read_bytes() for file in photos.rglob("*.*")} == files


def test_keyboard_names_merges_and_undoes(browser, path, photos):
    with labelling(path, photos) as client:
        gather(client)
        with visiting(browser, client, viewport={"width": 1400, "height": 1200}) as page:
            expect(page.locator("#confirm")).to_have_text("Name 32 photos")
            for key in ("ArrowRight", "Space", "ArrowRight", "Space", "Enter"):
                page.keyboard.press(key)
            expect(page.locator("#pair img")).to_have_count(2)
            page.keyboard.press("Escape")
            page.keyboard.press("m")
            page.get_by_role("button", name="A new pile").press("Enter")
            expect(page.locator(".pick")).to_have_count(30)
            page.keyboard.press("]")
            expect(page.locator("#confirm")).to_have_text("Name 2 photos")
            page.keyboard.press("n")
            page.keyboard.type(f"{HOSTILE}\n")
            expect(page.locator("nav b").last).to_have_text(HOSTILE)
            assert learnt(client, path).sizes == {HOSTILE: 2}
            page.reload()
            expect(page.locator("#last-step")).to_contain_text(HOSTILE)
            page.keyboard.press("z")
            expect(page.locator(".pick")).to_have_count(2)
            page.keyboard.press("m")
            page.locator("#chooser").get_by_role("button", name="Pile 1").press("Enter")
            expect(page.locator(".pick")).to_have_count(32)
            wait_until(lambda: not path.exists())


def test_a_phone_names_only_what_it_has_shown(browser, path, photos):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    with labelling(path, photos) as client:
        gather(client)
        with visiting(browser, client, **phone) as page:
            expect(page.locator(".pick")).to_have_count(32)
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            fold = page.locator("#actions").bounding_box()["y"]
            boxes = {
                p.get_attribute("title"): p.bounding_box() for p in page.locator(".pick").all()
            }
            shown = [name for name, box in boxes.items() if box["y"] + 0.6 * box["height"] <= fold]
            assert 6 <= len(shown) <= 15
            expect(page.locator("#confirm")).to_have_text(f"Name {len(shown)} photos")
            page.fill("#name", "Hall")
            page.tap("#confirm")
            expect(page.locator("#advice")).to_contain_text("Are these “Hall” too?")
            assert sorted(learnt(client, path).photos.name) == shown
            page.locator(".pick").first.tap()
            page.tap("#strangers")
            expect(page.locator("#progress")).to_contain_text(f"{31 - len(shown)} photos")
            assert learnt(client, path).n_strangers == 1


def test_a_suspect_is_fixed_and_suggestions_are_confirmed(browser, path, photos, street):
    (photos / "Library/4.jpg").rename(photos / "Station/wrong.jpg")
    Recognizer("gist").fit(photos).save(path)
    with labelling(path, photos, street / "new") as client, visiting(browser, client) as page:
        page.locator("nav").get_by_text("Library or Station?").click()
        page.get_by_role("button", name="Both are “Station”").click()
        expect(page.locator("#progress")).to_contain_text("3 names")
        page.click("#undo")
        page.locator("nav").get_by_text("Suspect photos").click()
        expect(page.locator(".pick")).to_have_attribute("title", "Station/wrong.jpg")
        page.get_by_role("button", name="Change to “Library”").click()
        expect(page.locator("nav")).not_to_contain_text("Suspect")
        assert set(learnt(client, path).sizes.values()) == {8}
        page.locator("nav").get_by_text("Library", exact=True).click()
        page.get_by_role("button", name="Find more").click()
        expect(page.locator("#advice")).to_contain_text("doubtful")
        expect(page.locator("#confirm")).to_be_disabled()
        page.locator(".pick").last.click()
        page.get_by_role("button", name="Confirm 1 photo").click()
        expect(page.locator("#last-step")).to_contain_text("Named 1 photo")
        expect(page.locator("#progress")).to_contain_text("11 photos")
        assert learnt(client, path).sizes["Library"] == 9
