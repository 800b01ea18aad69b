"""The API, on a real server on loopback."""

import asyncio
import http.client
import io
import json
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from ipaddress import ip_address

import numpy as np
import pytest
from fastapi import HTTPException, Request
from filming import write_video
from photo_sets import refused, run, wait_until
from PIL import Image
from serving import serving

from eigenlens import Recognizer
from eigenlens.cli.serve import greeting
from eigenlens.errors import ParameterError
from eigenlens.recognition.persistence import load_model
from eigenlens.store.container import open_container
from eigenlens.web import running
from eigenlens.web.running import listen
from eigenlens.web.serve.public import PublicAddress
from eigenlens.web.serve.uploads import Limits, Uploads

FRONT_END = "http://localhost:5173"


@pytest.fixture(scope="module")
def served(street, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    folder = shutil.copytree(street / "old", root / "photos")
    Recognizer("gist").fit(folder).save(root / "model")
    shutil.copy(street / "more/Museum/0.jpg", folder / "Library/private.jpg")
    (folder / "Library/1.jpg").rename(root / "outside.jpg")
    (folder / "Library/1.jpg").symlink_to(root / "outside.jpg")
    (folder / "Library/2.jpg").rename(folder / "renamed.jpg")
    words = "--photos", folder, "--allow-origin", f"{FRONT_END.upper()}/"
    with serving(root / "model", *words) as (client, _):
        yield client, root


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
        ({"headers": {"Origin": f"{FRONT_END}0"}}, 403, "other web sites"),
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


def test_unknown_routes_and_methods_answer_with_an_error(client):
    assert client.get("/nowhere").json() == {"error": "not found"}
    assert client.get("/api/identify").json() == {"error": "method not allowed"}
    assert client.get("/api/thumbnail").status_code == 422


def test_an_allowed_origin_may_call_the_api(client, trained):
    asking = {"Origin": FRONT_END, "Access-Control-Request-Method": "POST"}
    for response in (
        client.options("/api/identify", headers=asking),
        client.post("/api/identify", headers={"Origin": FRONT_END}),
    ):
        assert response.headers["access-control-allow-origin"] == FRONT_END
    assert "is not an origin" in refused("serve", trained, "--allow-origin", "*")


def identify(client, photo, **params):
    return client.post("/api/identify", params=params, content=photo.read_bytes()).json()


def test_the_changed_model_is_taken_up_and_an_unreadable_one_is_not(model, photos, street):
    def health():
        return client.get("/api/health").json()

    def save(recognizer):
        recognizer.save(model)
        with open_container(model) as file:
            wait_until(lambda: health()["checksum"] == file.header["checksum"])

    def thumbnail_status():
        return client.get("/api/thumbnail", params={"photo": "Museum/0.jpg"}).status_code

    museum = street / "more/Museum/9.jpg"
    with serving(model, "--photos", photos) as (client, process):
        assert (health()["model"], thumbnail_status()) == ("town.eigenlens", 404)
        shutil.copytree(street / "more/Museum", photos / "Museum")
        save(Recognizer("gist").fit(photos))
        assert (identify(client, museum)["label"], thumbnail_status()) == ("Museum", 200)
        assert "now serving 5 labels from 43 photos" in process.stdout.readline()
        model.write_bytes(b"")
        assert "still serving the earlier model" in process.stderr.readline()
        wait_until(lambda: not health()["up_to_date"])
        assert identify(client, museum)["label"] == "Museum"
        save(Recognizer("gist").fit(street / "old"))
        assert (health()["labels"], health()["up_to_date"], thumbnail_status()) == (4, True, 404)


def test_photos_with_one_name_in_two_folders_get_their_own_thumbnails(street, model, tmp_path):
    twins = tmp_path / "a/IMG_0001.jpg", tmp_path / "b/IMG_0001.jpg"
    for twin, source in zip(twins, ("0.jpg", "5.jpg"), strict=True):
        twin.parent.mkdir()
        shutil.copy(street / "more/Museum" / source, twin)
    Recognizer("gist").fit(
        [*twins, *sorted(street.glob("old/Station/*"))], ["Museum"] * 2 + ["Station"] * 8
    ).save(model)
    assert list(load_model(model).gallery.photos.name).count("IMG_0001.jpg") == 2
    with serving(model, "--photos", twins[0].parent, "--photos", twins[1].parent) as (client, _):
        for twin in twins:
            best = identify(client, twin, pictures=True)["candidates"][0]
            shown = Image.open(io.BytesIO(client.get(best["thumbnail"]).content))
            errors = [
                np.abs(np.int16(shown) - Image.open(t).resize(shown.size)).mean() for t in twins
            ]
            assert (best["nearest_photo"], twins[np.argmin(errors)]) == ("IMG_0001.jpg", twin)
        assert client.get("/api/thumbnail?photo=IMG_0001.jpg&label=Museum").status_code == 200


def test_slow_uploads_stop_neither_others_nor_ctrl_c(trained, street):
    head = b"POST /api/identify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\nabc"
    with serving(trained) as (client, process), ExitStack() as stack:
        address = "127.0.0.1", client.base_url.port
        slow = [stack.enter_context(socket.create_connection(address)) for _ in range(100)]
        for connection in slow:
            connection.sendall(head)
        assert identify(client, street / "new/Station/9.jpg")["label"] == "Station"
        with pytest.raises(BlockingIOError):  # the first is still waiting
            slow[0].recv(1, socket.MSG_DONTWAIT)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, "")


def upload_all(limits, *clients):
    """Each client is a number of 100-byte chunks, and whether it then stalls."""
    uploads, held = Uploads(limits), []

    async def upload(chunks, stalls):
        left = list(range(chunks))

        async def receive():
            held.append(uploads.held_bytes)
            await asyncio.sleep(0 if left else 60)
            left.pop()
            return {"type": "http.request", "body": bytes(100), "more_body": stalls or bool(left)}

        await asyncio.sleep(0 if stalls else 0.1)
        try:
            async with uploads.receive(Request({"type": "http", "headers": []}, receive)) as body:
                return len(body)
        except HTTPException as error:
            return error.status_code

    async def together():
        return await asyncio.gather(*(upload(*client) for client in clients))

    with ThreadPoolExecutor(
        1
    ) as other:  # the browser's driver may be running a loop on this thread
        results = other.submit(asyncio.run, together()).result()
    assert uploads.held_bytes == 0
    return results, max(held)


def test_uploads_past_the_budget_wait_their_turn():
    results, most_held = upload_all(Limits(held_bytes=1000), *[(20, False)] * 5)
    assert results == [2000] * 5
    assert most_held <= 1000 + 2000 + 5 * 100


@pytest.mark.parametrize("room", [{"held_bytes": 1000}, {"uploads": 1}])
def test_a_slow_upload_gives_way_when_room_runs_out(room):
    assert upload_all(Limits(slow_seconds=0.01, **room), (10, True), (3, False))[0] == [503, 300]


def test_uploads_that_jam_the_queue_give_way_together():
    limits = Limits(held_bytes=1000, slow_seconds=0.05, silence_seconds=1)
    results, _ = upload_all(limits, *[(2, True)] * 10, (3, False))
    assert results[-1] == 300
    assert results[:5] == [503] * 5


def test_a_silent_upload_is_given_up():
    assert upload_all(Limits(silence_seconds=0.01), (1, True))[0] == [408]


def test_connections_send_without_delay():
    with (
        listen("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_address_for_a_phone_is_printed(monkeypatch):
    assert not any(ip_address(own).is_loopback for own in running.network_addresses().values())
    monkeypatch.setattr(running, "network_addresses", lambda: {"wlan0": "192.168.1.7"})
    assert greeting("town", "0.0.0.0", 80)[1:] == [
        "On a phone, open http://192.168.1.7:80/ (wlan0)"
    ]
    assert len(greeting("town", "127.0.0.1", 80)) == 1


def test_thumbnails_of_clips_and_of_a_photo_that_arrives_while_serving(photos, views, tmp_path):
    def picture(label):
        [stop] = [each for each in client.get("/api/stops").json() if each["label"] == label]
        return stop["thumbnail"] and client.get(stop["thumbnail"])

    shutil.rmtree(photos / "Library")
    (photos / "Library").mkdir()
    clip = write_video(photos / "Library/walk.mp4", views["Library"], rate=2)
    town = Recognizer("gist").fit(photos)
    town.save(tmp_path / "model")
    town.model.gallery.photos.clip[:] = ""  # as in format 2
    town.save(tmp_path / "older")
    (photos / "Station").rename(tmp_path / "away")
    with serving(tmp_path / "older", "--photos", photos) as (client, _):
        assert picture("Library").status_code == 200
        clip.rename(photos / "moved.mp4")
        write_video(clip, views["Station"], rate=2)
        assert picture("Library").status_code == 404  # the name alone is not believed
    with serving(tmp_path / "model", "--photos", photos) as (client, process):
        assert "holds 24 of the model's 32 photos" in process.stderr.readline()
        reply = client.get("/api/thumbnail", params={"photo": "Library/walk.mp4@1.5s"})
        shown = np.int16(Image.open(io.BytesIO(reply.content)))
        assert np.argmin([np.abs(shown - view).mean() for view in views["Library"]]) == 3
        late = {"photo": "Station/5.jpg"}
        assert client.get("/api/thumbnail", params=late).status_code == 404
        assert picture("Station") is None
        shutil.copy(tmp_path / "away/5.jpg", photos)
        wait_until(lambda: client.get("/api/thumbnail", params=late).status_code == 200)
        assert picture("Station").status_code == 200


@pytest.fixture(scope="module")
def public(trained):
    with serving(trained, "--public", "https://Tour.example:443/old town/") as (client, _):
        yield client


@pytest.mark.parametrize("path", ["", "/old town"])
@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("tour.example", "https://tour.example", 200),
        ("127.0.0.1:8000", "https://tour.example", 200),
        ("localhost:8000", "http://localhost:8000", 200),
        ("tour.example", "http://tour.example", 403),
        ("tour.example:8443", "https://tour.example:8443", 403),
        ("tour.example", "https://tour.example.other.example", 403),
        ("tour.example", "null", 403),
        ("tour.example", "", 403),
        ("www.tour.example", "https://tour.example", 400),
        ("other.example", "https://other.example", 400),
    ],
)
def test_the_public_address_is_accepted_and_no_other(public, path, host, origin, status):
    for route in ("/", "/static/page.js", "/api/stops"):
        assert (
            public.get(path + route, headers={"Host": host, "Origin": origin}).status_code == status
        )


def test_the_public_address_is_checked_and_advised(public, client):
    assert public.get("/old town").headers["location"] == "/old%20town/"
    advice = client.get("/", headers={"Host": "tour.example"}).json()["error"]
    assert ("--public" in advice, "--host" in advice) == (True, False)
    for wrong in ("tour.example", "https://*.example", "https://tour.example/?a=1", "ftp://a"):
        with pytest.raises(ParameterError, match="is not an address"):
            PublicAddress.parse(wrong)
    assert PublicAddress.parse("https://poznań.example:8443") == (
        "https://xn--pozna-07a.example:8443",
        "",
    )
