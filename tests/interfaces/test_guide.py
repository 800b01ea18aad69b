"""The page with --title, on a phone: every state, at both widths, light and dark."""

import io
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from photo_sets import refusing_port, started, wait_until
from PIL import ExifTags, Image, ImageOps
from pillow_heif import from_pillow
from playwright.sync_api import expect
from serving import serving

from eigenlens import Recognizer

TITLE = "A walk round the <b>Old Town</b> & its Donaudampfschifffahrtsgesellschaft"
ARABIC = "المكتبة العامة (المبنى القديم)"
LINK = (
    "https://example.org/visit/old_town/the_mill/opening_hours_and_tickets?season=2027&from=guide"
)
DETAILS = {
    "Old Mill": {
        "description": "The wheel turned for a hundred and forty years, until the river was moved. "
        * 6
        + "\nToday the millstones, the hoist and the miller's rooms are a museum.",
        "opening_hours": "Tuesday to Sunday, 10:00 to 17:00",
        "1820": "<i>Built</i>",
        "link": LINK,
        "lat": 52.41,
        "lon": 16.93,
    },
    ARABIC: {"الوصف": "بُنيت المكتبة عام 1902، وهي مفتوحة كل يوم!", "lat": 52.4, "lon": 16.93},
    "Town Hall": {"lat": 52.43, "lon": 16.93},
}
IDENTIFY = "**/api/identify?*"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def guide(street, tmp_path_factory):
    """The words that serve it."""
    root = tmp_path_factory.mktemp("tour")
    folder = shutil.copytree(street / "old", root / "photos")
    (folder / "Library").rename(folder / ARABIC)
    Recognizer("gist").fit(folder, details=DETAILS).save(root / "model")
    return root / "model", "--photos", folder, "--title", TITLE


@pytest.fixture(scope="module")
def url(guide):
    with serving(*guide) as (client, _):
        yield str(client.base_url)


@pytest.fixture
def phone():
    return {}


@pytest.fixture
def page(browser, url, phone):
    settings = {"viewport": {"width": 390, "height": 660}, "has_touch": True} | phone
    with browser.new_context(**settings) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        yield page
        assert not faults


@pytest.fixture
def mill(street):
    return street / "new/Old Mill/9.jpg"


@pytest.fixture(scope="module")
def large(street):
    """As a phone saves it: 12 megapixels of noise, stored sideways, with its GPS."""
    scene = np.int16(Image.open(street / "new/Old Mill/9.jpg").resize((4032, 3024)))
    noisy = scene + np.random.default_rng(0).integers(-14, 14, scene.shape, np.int16)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (52, 24, 0), 3: "E", 4: (16, 55, 0)}
    Image.fromarray(np.rot90(noisy.clip(0, 255).astype(np.uint8))).save(
        content := io.BytesIO(), "JPEG", exif=exif, quality=85
    )
    return content.getvalue()


def take(page, *photos):
    contents = (photo if isinstance(photo, bytes) else photo.read_bytes() for photo in photos)
    files = [
        {"name": "photo", "mimeType": "application/octet-stream", "buffer": each}
        for each in contents
    ]
    page.locator("#choose-input" if files[1:] else "#camera-input").set_input_files(files)


def expect_verdicts(page, *titles):
    expect(page.locator(".card h3")).to_have_text(list(titles))


def stop_lines(page):
    return [" ".join(text.split()) for text in page.locator("summary").all_inner_texts()]


# What runs off the screen or is too small to tap, and text with too little contrast.
FLAWS = """() => {
    const shown = [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility());
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => (c / 255) ** 2.2)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = (node) => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour.endsWith(", 0)") ? behind(node.parentElement) : colour;
    };
    const contrast = (node) => {
        const ratio = light(getComputedStyle(node).color) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
    };
    return shown.filter((node) => {
        const box = node.getBoundingClientRect();
        const edge = (node.closest(".card, details") ?? document.body).getBoundingClientRect();
        return box.right > Math.min(edge.right, innerWidth) + 1
            || (box.width && box.left < edge.left - 1)
            || (node.matches("button, summary") && box.height < 44)
            || (node.innerText && contrast(node) < 4.5);
    }).map((node) => node.outerHTML.slice(0, 80));
}"""


@pytest.mark.parametrize(
    "phone",
    [
        {"viewport": {"width": width, "height": 660}, "color_scheme": scheme}
        for width in (320, 390)
        for scheme in ("light", "dark")
    ],
    ids=lambda phone: f"{phone['viewport']['width']}-{phone['color_scheme']}",
)
def test_every_state_fits_and_speaks_to_a_visitor(page, phone, mill, street):
    def look(state):
        if folder := os.environ.get("SCREENSHOTS"):
            name = f"{phone['viewport']['width']}-{phone['color_scheme']}-{state}.png"
            page.screenshot(path=Path(folder, name), full_page=True)
        assert page.evaluate(FLAWS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= phone["viewport"]["width"]
        assert not re.search(
            r"%|API|andidate|eigenlens|model|--\w|running", page.inner_text("body")
        )

    expect(page.locator("summary")).to_have_count(4)
    assert page.title() == page.inner_text("h1") == TITLE
    look("start")
    held = []
    page.route(IDENTIFY, lambda route: held.append(route))
    take(page, mill)
    expect(page.locator("progress")).to_be_in_viewport()
    expect(page.locator(".query img")).to_be_in_viewport()
    look("sending")
    wait_until(lambda: page.title() and held)
    held[0].abort()
    expect_verdicts(page, "No answer yet")
    look("offline")
    page.unroute(IDENTIFY)
    page.get_by_role("button", name="Try again").click()
    expect_verdicts(page, "Old Mill")
    expect(page.locator(".card .stop img")).to_be_in_viewport()
    tops = [page.locator(f".card {part}").bounding_box()["y"] for part in ("h3", ".stop img", "dl")]
    assert tops == sorted(tops)
    look("named")
    page.route(
        IDENTIFY,
        lambda route: route.fulfill(
            json=route.fetch(post_data=route.request.post_data_buffer).json() | {"confidence": 0.6}
        ),
        times=1,
    )
    take(page, street / "new/Library/9.jpg")
    expect_verdicts(page, ARABIC)
    expect(page.locator(".doubt")).to_have_text("Probably")
    look("unsure")
    take(page, b"no photo")
    expect_verdicts(page, "That photo could not be read")
    look("unreadable")
    Image.effect_noise((300, 400), 90).save(noise := io.BytesIO(), "PNG")
    take(page, noise.getvalue())
    expect_verdicts(page, "Not recognised")
    look("unknown")
    page.get_by_role("link", name="choose from the stops").click()
    page.locator("#locate").click()
    expect(page.locator("#located")).to_contain_text("may not use your position")
    look("no-position")
    page.context.grant_permissions(["geolocation"])
    page.context.set_geolocation({"latitude": 52.401, "longitude": 16.93})
    page.locator("#locate").click()
    expect(page.locator("#located")).to_contain_text("Nearest first")
    page.locator("summary", has_text="Old Mill").click()
    expect(page.locator("#stops img")).to_be_visible()
    look("stops")


@pytest.mark.parametrize(
    ("phone", "address"),
    [
        ({"user_agent": "Mozilla/5.0 (Linux; Android 16)"}, "geo:52.41,16.93?"),
        ({"user_agent": "Mozilla/5.0 (iPhone)"}, "https://maps.apple.com/?ll=52.41,16.93"),
        (
            {"user_agent": "Mozilla/5.0 (X11)"},
            "https://www.openstreetmap.org/?mlat=52.41&mlon=16.93",
        ),
    ],
)
def test_details_read_well(page, address, mill, street):
    take(page, mill)
    expect(page.locator(".card dt")).to_have_text(
        ["Description", "Opening hours", "1820", "Link", "Position"]
    )
    assert page.locator(".card dd").nth(2).inner_text() == "<i>Built</i>"
    link, place = (each.get_attribute("href") for each in page.locator(".card dd a").all())
    assert (link, place[: len(address)]) == (LINK, address)
    take(page, street / "new/Library/9.jpg")
    expect_verdicts(page, ARABIC)
    for part in ("h3", "dt", "dd"):
        expect(page.locator(f".card {part}").first).to_have_css("direction", "rtl")
    expect(page.locator(".card dd").last).to_have_css("direction", "ltr")


@pytest.mark.parametrize(
    "phone",
    [{"permissions": ["geolocation"], "geolocation": {"latitude": 52.4291, "longitude": 16.93}}],
)
def test_the_nearest_stop_comes_first_and_the_position_is_never_sent(page):
    expect(page.locator("summary")).to_have_count(4)
    assert stop_lines(page) == ["Old Mill", "Station", "Town Hall", ARABIC]
    requests = []
    page.on("request", lambda request: requests.append(request))
    page.locator("#locate").click()
    expect(page.locator("#located")).to_contain_text("Nearest first")
    assert stop_lines(page) == ["Town Hall 100 m", "Old Mill 2.1 km", f"{ARABIC} 3.2 km", "Station"]
    assert requests == []


def traffic(page, photo):
    """The body that goes up for a photo, and the bytes that come down."""
    expect(page.locator("summary")).to_have_count(4)
    page.evaluate(
        """() => {
        const send = XMLHttpRequest.prototype.send;
        XMLHttpRequest.prototype.send = function (body) { send.call(this, (window.sent = body)); };
        performance.clearResourceTimings();
    }"""
    )
    take(page, photo)
    expect_verdicts(page, "Old Mill")
    expect(page.locator(".card .stop img")).to_have_js_property("complete", True)
    down = page.evaluate(
        "performance.getEntriesByType('resource').map((each) => each.transferSize)"
    )
    return bytes(page.evaluate("async () => [...await sent.bytes()]")), sum(down)


def test_a_large_photo_goes_small_upright_and_without_its_position(page, large):
    sent, down = traffic(page, large)
    assert (len(large) > 2_000_000, len(sent) <= 200_000, 0 < down <= 60_000) == (True,) * 3
    copy = Image.open(io.BytesIO(sent))
    assert (copy.size, dict(copy.getexif())) == ((1281, 961), {})


def test_what_the_browser_cannot_decode_goes_as_it_is(page, large):
    from_pillow(ImageOps.exif_transpose(Image.open(io.BytesIO(large))).reduce(3)).save(
        heic := io.BytesIO(), quality=95
    )
    sent, down = traffic(page, heic.getvalue())
    assert (sent == heic.getvalue(), len(sent) > 200_000, down <= 60_000) == (True,) * 3


def test_a_webp_that_is_stored_sideways_is_named(page, large):
    photo = Image.open(io.BytesIO(large))
    photo.reduce(3).save(webp := io.BytesIO(), "WEBP", exif=photo.getexif(), quality=98)
    assert len(traffic(page, webp.getvalue())[0]) == webp.tell() > 200_000


def test_one_button_sends_every_failed_photo_again_and_keeps_the_focus(page, mill, street):
    page.route(IDENTIFY, lambda route: route.fulfill(status=502, body="Bad Gateway"))
    take(page, mill, street / "new/Station/9.jpg")
    expect_verdicts(page, *["No answer yet"] * 2)
    button = page.get_by_role("button", name="Try again")
    with page.expect_response(IDENTIFY):
        button.press("Enter")
    expect_verdicts(page, *["No answer yet"] * 2)
    expect(button).to_be_focused()
    page.unroute(IDENTIFY)
    page.keyboard.press("Enter")
    expect_verdicts(page, "Old Mill", "Station")
    expect(button).to_be_hidden()
    expect(page.locator(".card").first).to_be_focused()


@pytest.mark.parametrize("passing", ["handle", "handle_path"])  # the second takes the path off
def test_the_documented_recipe_through_caddy(browser, caddy, guide, large, passing, tmp_path):
    with refusing_port() as port:
        site = f"https://tour.localhost:{port}"
    manual = (Path(__file__).parents[2] / "docs/guide.md").read_text("utf-8")
    recipe = re.search(r"```caddyfile\n(.*?)```", manual, re.DOTALL)[1]
    settings = {
        "viewport": {"width": 390, "height": 660},
        "ignore_https_errors": True,
        "permissions": ["geolocation"],
        "geolocation": {"latitude": 52.43, "longitude": 16.93},
    }
    with (
        serving(*guide, "--public", f"{site}/tour/") as (client, _),
        browser.new_context(**settings) as context,
    ):
        recipe = recipe.replace("town.example {", f"{site} {{\nbind 127.0.0.1\ntls internal")
        recipe = recipe.replace(":8000", f":{client.base_url.port}").replace(
            "handle ", f"{passing} "
        )
        quiet = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n}\n"
        (tmp_path / "Caddyfile").write_text(quiet + recipe)
        home = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        with started("run", command=[caddy], cwd=tmp_path, env=home) as proxy:
            assert any("certificate obtained successfully" in line for line in proxy.stderr)
            page = context.new_page()
            page.goto(f"{site}/tour")
            take(page, large)
            expect_verdicts(page, "Old Mill")
            expect(page.locator(".card .stop img")).to_have_js_property("naturalWidth", 320)
            page.locator("#locate").click()
            expect(page.locator(".distance").first).to_have_text("10 m")
