"""The descriptor cache, and a real Dask cluster on loopback."""

import json
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from subprocess import DEVNULL

import distributed
import pytest
from photo_sets import refused, refusing_port, run, started, wait_until

from eigenlens import Pixels, Recognizer
from eigenlens import cores as cores_module
from eigenlens.cores import cores
from eigenlens.errors import DataWarning, SetupError
from eigenlens.features import cache
from eigenlens.features import cluster as cluster_module
from eigenlens.features.cluster import on_cluster
from eigenlens.features.describe import Runner
from eigenlens.imaging import snapshot


@pytest.fixture
def decoded(monkeypatch, tmp_path):
    """The photos decoded so far, with an empty cache."""
    monkeypatch.setenv("EIGENLENS_CACHE", str(tmp_path / "cache"))
    seen, real = [], snapshot.read_photo
    monkeypatch.setattr(
        snapshot, "read_photo", lambda photo, fit: seen.append(photo) or real(photo, fit)
    )
    return seen


def test_an_interrupted_run_does_not_start_over(decoded, photos, trained, tmp_path):
    def interrupt(done, total):
        if done == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Recognizer("gist").fit(photos, runner=Runner(cache=True, progress=interrupt))
    moved = photos.rename(tmp_path / "moved")
    Recognizer("gist").fit(moved, runner=Runner(cache=True)).save(tmp_path / "model")
    assert 32 <= len(decoded) <= 32 + cores()  # those under way may be done twice
    assert (tmp_path / "model").read_bytes() == trained.read_bytes()


def test_the_cache_knows_content_and_settings(decoded, photos, street):
    for size, expected in [(8, 32), (8, 32), (9, 64)]:
        Recognizer(Pixels(size)).fit(photos, runner=Runner(cache=True))
        assert len(decoded) == expected
    (photos / "Library/0.jpg").write_bytes((street / "new/Library/9.jpg").read_bytes())
    Recognizer(Pixels(9)).fit(photos, runner=Runner(cache=True))
    assert len(decoded) == 65


def test_a_damaged_or_swapped_cache_entry_is_rebuilt(decoded, photos, trained, tmp_path):
    Recognizer("gist").fit(photos, runner=Runner(cache=True))
    first, second, third, *_ = (tmp_path / "cache/descriptions").glob("*/*")
    first.write_bytes(first.read_bytes()[:-9] + bytes(range(9)))
    second.write_bytes(third.read_bytes())
    third.write_bytes(b"")
    for _ in range(2):
        Recognizer("gist").fit(photos, runner=Runner(cache=True)).save(tmp_path / "model")
        assert (len(decoded), (tmp_path / "model").read_bytes()) == (35, trained.read_bytes())


def test_a_cache_that_cannot_be_written_does_not_stop_the_work(decoded, photos, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.warns(DataWarning, match="without the descriptor cache"):
        assert len(Recognizer("gist").fit(photos, runner=Runner(cache=True)).classes_) == 4


def test_the_cache_drops_its_oldest_entries_past_its_limit(decoded, photos, tmp_path, monkeypatch):
    def fit(name):
        Recognizer("gist").fit(photos / name, name, runner=Runner(cache=True))
        return set((tmp_path / "cache/descriptions").glob("*/*"))

    monkeypatch.setattr(cache, "_SHELVES", 1)
    older = fit("Library")
    for entry in older:
        os.utime(entry, (0, 0))
    monkeypatch.setattr(cache, "SIZE_LIMIT", 11.5 * max(entry.stat().st_size for entry in older))
    kept = fit("Station")
    assert (len(older), len(kept - older), len(kept & older)) == (8, 8, 3)
    fit("Station")
    assert len(decoded) == 16


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
@pytest.mark.parametrize("most_held", [0, 10**6])
def test_a_photo_overwritten_during_a_run_poisons_nothing(
    executor, most_held, decoded, trained, street, tmp_path, monkeypatch
):
    library, station = street / "new/Library/9.jpg", street / "new/Station/9.jpg"
    (busy := tmp_path / "busy.jpg").write_bytes(library.read_bytes())
    model, digest = Recognizer.load(trained), snapshot.photo_digest

    def then_overwritten(photo):
        result = digest(photo)
        busy.write_bytes(station.read_bytes())
        return result

    monkeypatch.setattr(snapshot, "photo_digest", then_overwritten)
    monkeypatch.setattr(snapshot, "_MOST_HELD", most_held)
    model.identify(busy, runner=Runner(executor, cache=True))
    later = model.identify([library, station], runner=Runner(cache=True))
    assert [answer.candidates[0].label for answer in later] == ["Library", "Station"]


def test_no_cache_writes_nothing(trained, street, tmp_path):
    words, env = ("identify", trained, street / "new"), {"EIGENLENS_CACHE": str(tmp_path)}
    uncached = run(*words, "--no-cache", env=env).stdout
    assert not list(tmp_path.iterdir())
    assert run(*words, env=env).stdout == run(*words, env=env).stdout == uncached
    assert list(tmp_path.iterdir())


@pytest.fixture
def cluster(tmp_path):
    dask, note = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    options = {"command": dask, "stdout": DEVNULL, "stderr": DEVNULL, "cwd": tmp_path}
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            started("scheduler", *local, "--port", 0, "--scheduler-file", note, **options)
        )
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        words = "worker", address, *local, "--nthreads", 1, "--no-nanny"
        workers = [stack.enter_context(started(*words, **options)) for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, [*workers, scheduler]


def test_a_cluster_gives_the_same_results_even_if_a_worker_dies(
    cluster, photos, trained, street, tmp_path
):
    address, workers = cluster
    remote = "--scheduler", address, "--no-cache"
    (photos / "Library/bad.jpg").write_bytes(b"bad")
    done = run("train", ".", "-o", tmp_path / "a", "--features", "gist", *remote, cwd=photos)
    assert "bad.jpg: skipped" in done.stderr
    assert (tmp_path / "a").read_bytes() == trained.read_bytes()
    for words in (
        ("identify", trained, street / "new"),
        ("find", street / "new", "--model", trained, "--label", "Library"),
        ("sort", street / "old", "--features", "gist"),
        ("compare", street / "old", "--features", "gist", "--methods", "none"),
    ):
        assert run(*words, *remote).stdout == run(*words).stdout
    assert "Added 22" in run("add", tmp_path / "a", street / "more", *remote).stdout

    def kill_one(done, total):
        if done == 5:
            workers[0].kill()

    with on_cluster(address, Runner(progress=kill_one)) as runner:
        Recognizer("gist").fit(street / "old", runner=runner).save(tmp_path / "b")
    assert workers[0].wait() < 0
    assert (tmp_path / "b").read_bytes() == trained.read_bytes()


def test_a_worker_that_joins_late_gets_the_set_up(cluster, street, tmp_path):
    address, (*workers, _) = cluster
    words = "worker", address, "--host", "127.0.0.1", "--no-dashboard", "--no-nanny"
    options = {"command": [sys.executable, "-m", "dask"], "stdout": DEVNULL, "stderr": DEVNULL}

    def setup():
        with open(tmp_path / "log", "a") as log:
            print(os.getpid(), file=log)

    with on_cluster(address, setup=setup) as runner:
        for worker in workers:
            worker.kill()
        with (
            started(*words, cwd=tmp_path, **options) as late,
            warnings.catch_warnings(action="ignore"),
        ):
            Recognizer("gist").fit(street / "new", runner=runner)
    pids = sorted(map(int, (tmp_path / "log").read_text().split()))
    assert pids == sorted(each.pid for each in (*workers, late))


def test_with_no_worker_left_the_run_says_so_and_ends(cluster, street, monkeypatch):
    address, (*workers, _) = cluster
    monkeypatch.setattr(cluster_module, "_NEW_WORKER_SECONDS", 1)
    with on_cluster(address) as runner:
        for worker in workers:
            worker.kill()
        with (
            pytest.warns(DataWarning, match="no worker is left"),
            pytest.raises(SetupError, match="came back"),
        ):
            Recognizer("gist").fit(street / "new", runner=runner)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_threads_keep_to_a_containers_quota(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores_module, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert cores() == expected


def test_the_command_line_sets_the_threads(trained, street):
    code = (
        "import atexit, threadpoolctl as t, eigenlens.cli.main as m, eigenlens.cores as c;"
        "atexit.register(lambda: print(c.cores(), "
        "{p['num_threads'] for p in t.threadpool_info()})); m.main()"
    )
    words = "-c", code, "identify", trained, street / "new/Library", "--threads", 1
    with started(*words, command=[sys.executable]) as process:
        assert process.stdout.read().endswith("1 {1}\n")


def test_a_scheduler_that_dies_gets_one_line(cluster, trained, street):
    address, (*_, scheduler) = cluster
    words = "identify", trained, *[street / "old"] * 500, "--scheduler", address, "--no-cache"
    with started(*words) as process:
        process.stdout.readline()
        scheduler.kill()
        [line] = process.communicate(timeout=60)[1].splitlines()
    assert "the cluster failed" in line


def test_workers_run_dinov2_with_telemetry_off(weights, cluster, street, tmp_path):
    address, _ = cluster
    run("train", street / "new", "-o", tmp_path / "a", "--scheduler", address, "--no-cache")
    Recognizer().fit(street / "new").save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()

    def state():
        from eigenlens.features.dinov2.network import _network

        return _network.cache_info().misses, os.environ.get("ORT_DISABLE_TELEMETRY")

    with distributed.Client(address) as client:
        assert list(client.run(state).values()) == [(1, "1")] * 2


def test_a_worker_that_cannot_see_the_photos_stops_the_run(street):
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, task, features, photo, look):
            return super().submit(task, features, photo.replace("Library", "unmounted"), look)

    with pytest.raises(SetupError, match="a worker cannot see it"):
        Recognizer("gist").fit(street / "old", runner=Runner(Elsewhere()))


def test_an_unreachable_scheduler(trained, street):
    with refusing_port() as port:
        words = "identify", trained, street / "new", "--scheduler", f"tcp://127.0.0.1:{port}"
        assert "no Dask scheduler answers" in refused(*words)
