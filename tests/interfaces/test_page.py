"""The page of serve, in Chromium, on a desktop and on a phone."""

import io
import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image
from pillow_heif import from_pillow
from playwright.sync_api import expect
from serving import serving

from eigenlens import Recognizer

HOSTILE = "<img src=x onerror=alert(1)>"
FAILED = "No answer for this file"
IDENTIFY = "**/api/identify?*"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def url(street, tmp_path_factory):
    root = tmp_path_factory.mktemp("page")
    folder = shutil.copytree(street / "old", root / "photos")
    (folder / "Station").rename(folder / HOSTILE)
    Recognizer("gist").fit(folder).save(root / "model")
    with serving(root / "model", "--photos", folder) as (client, _):
        yield str(client.base_url)


@pytest.fixture
def width():
    return 390


@pytest.fixture
def page(browser, url, width):
    page, requests, faults = browser.new_page(viewport={"width": width, "height": 740}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("filechooser", lambda _: None)  # starts to intercept well before any key is pressed
    page.clock.install()
    page.goto(url)
    yield page
    assert all(request.startswith((url, "data:", f"blob:{url}")) for request in requests)
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()


@pytest.fixture
def mill(street):
    return street / "new/Old Mill/9.jpg"


def choose(page, *files):
    page.locator("#choose-input").set_input_files(files)


def drop(page, *paths):
    """As from a file manager, which a script's own event cannot imitate."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        if kind == "drop":
            expect(page.locator("#veil")).to_be_in_viewport(ratio=1)
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})


def expect_verdicts(page, *titles):
    expect(page.locator(".card h3")).to_have_text(list(titles))


def alter_answers(page, **fields):
    def alter(route):
        route.fulfill(json=route.fetch(post_data=route.request.post_data_buffer).json() | fields)

    page.route(IDENTIFY, alter)


def choose_bytes(page, content):
    choose(page, {"name": "photo", "mimeType": "application/octet-stream", "buffer": content})


def test_choosing_by_keyboard(page, street, tmp_path):
    (tmp_path / "bad.jpg").write_bytes(b"bad")
    Image.effect_noise((64, 64), 90).save(tmp_path / "noise.png")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Take a photo"
    page.keyboard.press("Tab")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Enter")
    chooser.value.set_files(
        [street / "new/Station/9.jpg", tmp_path / "bad.jpg", tmp_path / "noise.png"]
    )
    expect_verdicts(page, HOSTILE, FAILED, "Unknown")
    first = page.locator(".card").first
    first.locator(".nearest img").wait_for()
    assert "% confidence" in first.inner_text()
    assert first.locator("tbody tr").count() == 3


def test_pasting(page, mill):
    script = """bytes => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "photo.jpg"));
        document.dispatchEvent(new ClipboardEvent("paste", {clipboardData: data}));
    }"""
    page.evaluate(script, list(mill.read_bytes()))
    expect_verdicts(page, "Old Mill")


@pytest.mark.parametrize("width", [390, 1280])
def test_dropping_folders_and_on_a_scrolled_page(page, mill, tmp_path):
    (tmp_path / "notes.txt").write_text("not a photo")
    drop(page, tmp_path)
    expect(page.locator("#notice")).to_have_text("There were no photos in that.")
    for number in range(4):
        (tmp_path / str(number)).mkdir()
        shutil.copy(mill, tmp_path / str(number))
    drop(page, tmp_path)
    expect_verdicts(page, *["Old Mill"] * 4)
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.locator("#drop")).not_to_be_in_viewport()
    drop(page, tmp_path / "notes.txt")
    expect(page.get_by_text(FAILED)).to_be_in_viewport()


@pytest.mark.parametrize("kind", ["heic", "tiff", "webp"])
def test_the_photo_is_shown_upright_whatever_its_format(page, tmp_path, kind):
    upright, path = Image.new("RGB", (120, 200), "blue"), tmp_path / f"photo.{kind}"
    upright.paste("red", (0, 0, 120, 100))
    if kind == "heic":
        from_pillow(upright).save(path)
    else:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        upright.rotate(90, expand=True).save(path, exif=exif)
    choose(page, path)
    shown = Image.open(io.BytesIO(page.locator(".query img").screenshot())).convert("RGB")
    assert shown.size == pytest.approx((120, 200), abs=1)
    assert shown.getpixel((60, 30)) == pytest.approx((255, 0, 0), abs=20)
    assert shown.getpixel((60, 170)) == pytest.approx((0, 0, 255), abs=20)


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("size", [(600, 900), (900, 600), (900, 150), (60, 80)])
def test_the_box_lies_on_its_share_of_the_photo(page, mill, size):
    shares, content = [0.1, 0.2, 0.6, 0.9], io.BytesIO()
    Image.open(mill).resize(size).save(content, "JPEG")
    alter_answers(page, box=shares)
    choose_bytes(page, content.getvalue())
    page.locator(".nearest img").wait_for()
    photo, box = (page.locator(part).bounding_box() for part in (".query img", ".box"))
    assert photo["height"] == pytest.approx(photo["width"] * size[1] / size[0], abs=1)
    corners = np.add([box["x"], box["y"]], [[0, 0], [box["width"], box["height"]]])
    found = (corners - [photo["x"], photo["y"]]) / [photo["width"], photo["height"]]
    assert found.ravel() == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize(
    ("label", "confidence", "words"),
    [
        ("Mill", 1, "Mill 99% confidence"),
        ("Mill", 0.75, "Probably Mill 75% confidence"),
        ("Mill", 0.25, "Perhaps Mill 25% confidence"),
        (None, 0.1, "Unknown Not enough like anything"),
    ],
)
def test_doubt_is_put_in_words(page, mill, label, confidence, words):
    alter_answers(page, label=label, confidence=confidence)
    choose_bytes(page, mill.read_bytes())
    page.locator("table").wait_for()
    assert " ".join(page.locator(".verdict").inner_text().split()).startswith(words)


def test_a_damaged_photo_is_explained_plainly(page, mill):
    choose_bytes(page, mill.read_bytes()[:1500])
    expect(page.locator(".detail")).to_have_text(
        "The photo is damaged or incomplete; copy it again."
    )
    expect(page.locator(".retry")).to_be_hidden()


def test_a_failed_health_request_is_made_again(page, mill):
    page.route("**/api/health", lambda route: route.abort())
    page.reload()
    expect(page.locator("#about")).to_have_text("Waiting for the server…")
    choose(page, mill)
    expect_verdicts(page, "Old Mill")
    page.unroute("**/api/health")
    page.clock.fast_forward(3_000)
    expect(page.locator("#about")).to_have_text("Knows 4 names from 32 photos")


def test_a_stuck_upload_blocks_no_other_and_can_be_tried_again(page, mill, street):
    page.route("**/api/identify?name=8.jpg*", lambda _: None)
    with page.expect_request(IDENTIFY):
        choose(page, street / "new/Library/8.jpg")
    choose(page, mill)
    expect_verdicts(page, "Old Mill", "Looking…")
    page.clock.fast_forward(30_000)
    expect_verdicts(page, "Old Mill", FAILED)
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_role("button", name="Try again").click()
    expect_verdicts(page, "Old Mill", "Library")
