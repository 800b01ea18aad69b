"""Time training and naming beside transformers, which gets its best use of the cores."""

import sys
import tempfile
from pathlib import Path

from benchmarks.alterations import twelve_megapixels
from benchmarks.building_tasks import fit, named, strangers, tasks
from benchmarks.common import Headlined, machine, processor, table
from benchmarks.speed import recognition_workloads as workloads
from benchmarks.speed.measuring import (
    EIGENLENS,
    SIDE_BY_SIDE,
    command,
    fastest,
    in_fresh_process,
    isolated,
    side_by_side,
)
from eigenlens.cores import cores
from eigenlens.recognition.persistence import save_model

_FULL, _FIVE = "full campus model", "five photos a building"
_WHOLE_PROCESS = "`identify`, one photo, whole process"
_HEADLINES = {
    f"`identify`, small photos, {_FULL}": f"A small photo, {_FULL}",
    f"`identify`, small photos, {_FIVE}": f"A small photo, {_FIVE}",
    f"`identify`, small strangers, {_FULL}": f"A small photo of a stranger, {_FULL}",
    _WHOLE_PROCESS: _WHOLE_PROCESS,
}


class Bench:
    """Saved models of both sides, and the rows that time them: work, cells, share named."""

    def __init__(self, data, folder):
        every = tasks(data)
        self.folder = folder
        self.taught = {
            _FULL: every["campus"][0].taught,
            _FIVE: every["campus, five-shot"][0].taught,
        }

    def our_model(self, title, features="dinov2"):
        if not (path := self.folder / f"{features} {title}").exists():
            save_model(fit(self.taught[title], features=features), path)
        return path

    def peer_model(self, features="dinov2"):
        """Its time is the same whatever it was taught from, so one photo a building will do."""
        if not (path := self.folder / f"{features} peer").exists():
            photos, labels = self.taught[_FIVE]
            one_each = dict(zip(labels, photos, strict=True))
            taught = list(one_each.values()), list(one_each)
            in_fresh_process(workloads.save_peer_classifier, path, *taught, features)
        return path

    def enlarged(self, photos):
        return twelve_megapixels(photos, Path(tempfile.mkdtemp(dir=self.folder)))

    def naming(self, kind, photos, models, features="dinov2"):
        peer = _best_peer(workloads.peer_naming, self.peer_model(features), photos, features)
        for title in models:
            ours = isolated(workloads.our_naming, self.our_model(title, features), photos)
            cells = side_by_side(ours, peer, len(photos))
            yield (
                f"`identify`, {kind}, {title}",
                *cells,
                f"{named(ours.result):.0%} of {len(photos)}",
            )

    def training(self, kind, photos, labels):
        ours = isolated(workloads.our_training, photos, labels)
        peer = _best_peer(workloads.peer_training, photos, labels)
        yield f"`train`, {len(photos)} {kind}", *side_by_side(ours, peer, len(photos)), ""

    def whole_process(self, photo):
        ours = command(
            *EIGENLENS, "identify", self.our_model(_FIVE), photo, "--no-cache", "--top", 1
        )
        script = sys.executable, Path(__file__).parents[1] / "usual_recipe.py", self.peer_model()
        peer = fastest(command(*script, photo, threads) for threads in (cores(), 1))
        yield _WHOLE_PROCESS, *side_by_side(ours, peer), ""


def _best_peer(workload, *arguments):
    return fastest(isolated(workload, each, *arguments) for each in workloads.PEER_THREADINGS)


def _rows(data, bench):
    own, far = tasks(data)["campus"][0].test[0], strangers(data)
    photos, labels = bench.taught[_FIVE]
    yield from bench.naming("small photos", own[::2], [_FULL, _FIVE])
    yield from bench.naming("small strangers", far[::3], [_FULL])
    yield from bench.naming("12 MP photos", bench.enlarged(own[::4]), [_FULL, _FIVE])
    yield from bench.naming("12 MP strangers", bench.enlarged(far[::5]), [_FULL])
    yield from bench.naming("dinov2-base, small photos", own[::6], [_FIVE], "dinov2-base")
    yield from bench.training("small photos", photos, labels)
    yield from bench.training("photos of 12 MP", bench.enlarged(photos[::2]), labels[::2])
    yield from bench.whole_process(own[0])


def recognition(data):
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for row in _rows(data, Bench(data, Path(scratch))):
            print(*row, sep=" | ", file=sys.stderr, flush=True)
            rows.append(row)
    text = table(["Time a photo", *SIDE_BY_SIDE, "Named"], rows)
    headline = [
        [_HEADLINES[work], ours, peer] for work, ours, peer, *_ in rows if work in _HEADLINES
    ]
    return Headlined(
        f"{text}\n\n{machine('onnxruntime', 'torch', 'transformers')}",
        table([f"Time on {processor()}", "eigenlens", "The usual way"], headline),
    )
