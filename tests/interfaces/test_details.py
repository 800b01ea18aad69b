"""Details and narrowing on the command line, in the API and on the page."""

import json
import shutil

import pytest
from photo_sets import refused, run
from playwright.sync_api import expect
from serving import serving

DETAILS = """label,lat,lon,about,link,trap
Old Mill,-33.5,-70.25,<b>Flour</b>,https://example.org/mill,javascript:alert(1)
Library,-33.49,-70.25
Nowhere,1,2
"""


@pytest.fixture(scope="module")
def guide(street, tmp_path_factory):
    root = tmp_path_factory.mktemp("guide")
    (root / "d.csv").write_text(DETAILS)
    words = "--features", "gist", "--details", root / "d.csv"
    done = run("train", street / "old", "-o", root / "model", *words)
    assert "row 4: skipped: the model has no label 'Nowhere'" in done.stderr
    return root / "model"


@pytest.fixture(scope="module")
def client(guide):
    with serving(guide) as (client, _):
        yield client


@pytest.fixture
def mill(street):
    return street / "new/Old Mill/9.jpg"


def test_details_alone(model, mill, tmp_path):
    (tmp_path / "d.csv").write_text("label,built\nOld Mill,1820\n")
    done = run("add", model, "--details", tmp_path / "d.csv")
    assert done.stdout.startswith("Changed the details of 1 label.")
    answer = json.loads(run("identify", model, mill, "--json", "--only", "Old Mill").stdout)
    assert answer["details"] == {"built": "1820"}


def test_within(guide, mill):
    far = "--within", 100, "--at", "-10.5,20"
    assert run("identify", guide, mill, *far).stdout.endswith("no building is in range\n")
    assert run("identify", guide, mill, *far, "--csv").stdout.endswith("9.jpg" + "," * 12 + "\n")
    assert "no GPS position" in refused("identify", guide, mill, *far[:2], "--only", "Library")


def test_the_api(client, mill):
    def ask(**query):
        response = client.post("/api/identify", params=query, content=mill.read_bytes())
        return response.status_code, response.json()

    _, near = ask(within=100, at="-33.5001,-70.25")
    assert (near["label"], len(near["candidates"])) == ("Old Mill", 1)
    assert near["details"]["lat"] == -33.5
    assert "33.5001" not in str(near)
    _, others = ask(only=["Library", "Station"])
    assert (others["label"], len(others["candidates"])) == (None, 2)
    assert "details" not in others
    assert ask(within=100)[0] == 400
    assert ask(only="Nowhere")[0] == ask(within="nan")[0] == 422
    status, refusal = ask(within=100, at="12.345,999")
    assert status == 422
    assert "12.345" not in str(refusal)


def test_the_page_shows_details_as_text(browser, client, mill):
    with browser.new_page() as page:
        page.goto(str(client.base_url))
        page.locator("#choose-input").set_input_files(mill)
        link = "https://example.org/mill"
        shown = ["<b>Flour</b>", link, "javascript:alert(1)", "Show on a map"]
        expect(page.locator(".card dd")).to_have_text(shown, timeout=30_000)
        expect(page.locator(".card a").first).to_have_attribute("href", link)


@pytest.mark.parametrize("words", [["Old Mill"], ["Old Mill", "--as-strangers"]])
def test_remove_says_that_details_go_too(guide, words, tmp_path):
    model = shutil.copy(guide, tmp_path / "model")
    assert "The details" not in run("remove", model, "--photo", "Old Mill/0.jpg").stdout
    assert "The details of Old Mill are removed too" in run("remove", model, *words).stdout
