"""The API and the page, on a real server on loopback."""

import http.client
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from photo_sets import refused, run, started

from eigenlens import Recognizer

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def served(street, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    folder = shutil.copytree(street / "old", root / "photos")
    (folder / "Station").rename(folder / HOSTILE)
    Recognizer("gist").fit(folder).save(root / "model")
    shutil.copy(street / "more/Museum/0.jpg", folder / "Library/private.jpg")
    (folder / "Library/1.jpg").rename(root / "outside.jpg")
    (folder / "Library/1.jpg").symlink_to(root / "outside.jpg")
    (folder / "Library/2.jpg").rename(folder / "renamed.jpg")
    with started("serve", root / "model", "--photos", folder, "--port", 0) as process:
        url = re.search(r"http://127.0.0.1:\d+", process.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client, root
        process.kill()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture
def client(served):
    return served[0]


def test_concurrent_clients_get_what_identify_prints(served, street):
    client, root = served
    printed = [
        json.loads(line)
        for line in run("identify", root / "model", street / "new", "--json").stdout.splitlines()
    ]

    def ask(expected):
        with open(expected["photo"], "rb") as photo:
            answer = client.post(
                "/api/identify", params={"name": expected["photo"]}, content=photo.read()
            ).json()
        assert answer.keys() == expected.keys()
        assert (answer["photo"], answer["label"]) == (expected["photo"], expected["label"])
        assert answer["confidence"] == pytest.approx(expected["confidence"], abs=2e-4)
        assert answer["candidates"] == [pytest.approx(c, abs=2e-4) for c in expected["candidates"]]

    assert len(list(ThreadPoolExecutor(32).map(ask, printed * 16))) == 192


def test_schema_and_health(client):
    assert client.get("/api/health").json()["labels"] == 4
    assert "requestBody" in client.get("/openapi.json").json()["paths"]["/api/identify"]["post"]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b""}, 400, "empty"),
        ({"content": b"text"}, 400, "not a picture"),
        ({"files": {"photo": b"x"}}, 415, "as the body"),
        ({"params": {"top": 0}}, 422, "top"),
        ({"headers": {"Host": "other.example"}}, 400, "Host"),
        ({"headers": {"Host": "localhost.other.example"}}, 400, "Host"),
        ({"headers": {"Origin": "https://other.example"}}, 403, "other web sites"),
    ],
)
def test_bad_requests_are_told_why(client, request_, status, cause):
    response = client.post("/api/identify", **request_)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_an_upload_past_the_limit_is_refused_unread(client):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=10)
    connection.request("POST", "/api/identify", headers={"Content-Length": "50000001"})
    response = connection.getresponse()
    assert (response.status, b"50 MB" in response.read()) == (413, True)
    undeclared = (bytes(1_000_000) for _ in range(51))
    assert client.post("/api/identify", content=undeclared).status_code == 413


def test_only_the_gallerys_own_photos_inside_the_folder_are_served(served):
    client, root = served

    def status(name):
        return client.get("/api/thumbnail", params={"photo": name}).status_code

    assert [status(f"Library/{number}.jpg") for number in (0, 2, 3)] == [200] * 3
    shutil.copy(root / "photos/Library/private.jpg", root / "photos/Library/3.jpg")
    for name in (
        "Library/1.jpg",
        "Library/3.jpg",
        "Library/private.jpg",
        "../outside.jpg",
        str(root / "model"),
    ):
        assert status(name) == 404
    assert client.get("/app.py").status_code == 404


def test_a_busy_port_and_a_missing_extra_are_explained(client, trained):
    assert "try another --port" in refused("serve", trained, "--port", client.base_url.port)
    code = "import sys; sys.modules['uvicorn'] = None; from eigenlens.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "serve", trained], capture_output=True, text=True
    )
    assert done.stderr.endswith("pip install '.[web]'\n")


@pytest.fixture
def page(browser, client):
    page, requests, faults = browser.new_page(viewport={"width": 360, "height": 740}), [], []
    page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("filechooser", lambda _: None)  # starts to intercept well before any key is pressed
    page.goto(str(client.base_url))
    yield page
    assert all(url.startswith(str(client.base_url)) for url in requests)
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def verdicts(page, count):
    page.locator(".card:not([aria-busy])").nth(count - 1).wait_for()
    return page.locator(".card h3").all_inner_texts()


def test_choosing_by_keyboard(page, street, tmp_path):
    from PIL import Image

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
    assert verdicts(page, 3) == [HOSTILE, "No answer for this file", "Unknown"]
    first = page.locator(".card").first
    first.locator(".nearest img").wait_for()
    assert "% confidence" in first.inner_text()
    assert first.locator("tbody tr").count() == 3


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', {dataTransfer: data})",
        "new ClipboardEvent('paste', {clipboardData: data})",
    ],
)
def test_dropping_and_pasting(page, street, event):
    script = f"""bytes => {{
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "photo.jpg"));
        document.dispatchEvent({event});
    }}"""
    page.evaluate(script, list((street / "new/Old Mill/9.jpg").read_bytes()))
    assert verdicts(page, 1) == ["Old Mill"]
