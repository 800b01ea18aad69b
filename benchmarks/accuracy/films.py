"""Labelling a film of real drives and strangers, beside naming each frame alone."""

from itertools import groupby, pairwise

import numpy as np

from benchmarks.common import table
from eigenlens import Recognizer
from eigenlens.features.describe import Runner
from eigenlens.imaging.video.file import Video
from eigenlens.imaging.video.sampling import SAMPLE_SECONDS
from eigenlens.tracking.live import steadied
from eigenlens.tracking.segments import segments
from eigenlens.tracking.sightings import Sighting

RUNNER = Runner(cache=True)


def frames_of(clip):
    with Video(clip) as video:
        return [frame.photo for frame in video.samples() if frame.photo is not None]


def trials(data, next_door):
    """Each half of every building's clips teaches in turn, and the other half makes the film.

    Ten photos of another city follow every second clip. With ``next_door``, each building is in
    turn left out of the model, so that its clips are strangers too.
    """
    clips = {each.name: sorted(each.iterdir()) for each in sorted(data.glob("buildings/drives/*"))}
    far = sorted(data.glob("buildings/strangers/*.jpg"))
    for half in (0, 1):
        for missing in clips if next_door else [None]:
            taught = [c for name, all_ in clips.items() if name != missing for c in all_[half::2]]
            model = Recognizer().fit(taught, [clip.parent.name for clip in taught], runner=RUNNER)
            asked = [clip for each in clips.values() for clip in each[1 - half :: 2]]
            film = []
            for place, clip in enumerate(np.random.default_rng(half).permutation(asked)):
                label = None if clip.parent.name == missing else clip.parent.name
                film += [(frame, label) for frame in frames_of(clip)]
                film += [(photo, None) for photo in far[5 * place :][: 10 * (place % 2)]]
            photos, truth = zip(*film, strict=True)
            yield model, model.identify(photos, 1, runner=RUNNER), truth


def tally(labels, truth):
    """Seconds right, segments, and those past the one that each true stretch should have."""
    runs = [
        (label, [place for place, _ in run])
        for label, run in groupby(enumerate(labels), lambda pair: pair[1])
    ]
    stretch = np.cumsum([0, *(a != b for a, b in pairwise(truth))])
    found = {stretch[middle] for label, run in runs if truth[middle := run[len(run) // 2]] == label}
    right = sum(label == true for label, true in zip(labels, truth, strict=True))
    return np.array([right, len(truth), len(runs), len(runs) - len(found), stretch[-1] + 1])


def in_time(films):
    """How many of the true changes the live label follows within two seconds."""
    followed = []
    for model, answers, truth in films:
        live = [
            now.label
            for now in steadied(sightings(answers), model.model.calibration.least_confidence)
        ]
        changes = [place for place in range(1, len(truth)) if truth[place] != truth[place - 1]]
        followed += [truth[at] in live[at : at + 1 + round(2 / SAMPLE_SECONDS)] for at in changes]
    return f"{sum(followed)} of {len(followed)} changes within 2 s"


def sightings(answers):
    return [
        (SAMPLE_SECONDS * place, Sighting(answer.candidates[0].label, answer.confidence))
        for place, answer in enumerate(answers)
    ]


def film_figures(films):
    """Each way's tally; and each named segment's confidence, with whether it is right."""
    totals, chances = {"`video`": 0, "`video --live`": 0, "`identify` on each frame": 0}, []
    for model, answers, truth in films:
        seen = sightings(answers)
        pooled, least = [], model.model.calibration.least_confidence
        for each in segments([*seen, (SAMPLE_SECONDS * len(seen), None)], least):
            length = round((each.end - each.start) / SAMPLE_SECONDS)
            if each.label is not None:
                chances.append((each.confidence, truth[len(pooled) + length // 2] == each.label))
            pooled += [each.label] * length
        live, alone = ([a.label for a in each] for each in (steadied(seen, least), answers))
        for way, labels in zip(totals, (pooled, live, alone), strict=True):
            totals[way] += tally(labels, truth)
    return totals, chances


def films(data):
    rows = []
    for title, next_door in (("Another city", False), ("Also the building next door", True)):
        totals, chances = film_figures(made := list(trials(data, next_door)))
        sure = "Named with {:.0f}% confidence, and {:.0f}% right".format(
            *100 * np.mean(chances, axis=0)
        )
        for (way, (right, n, *counts)), note in zip(
            totals.items(), (sure, in_time(made), ""), strict=True
        ):
            rows.append([title, way, f"{100 * right / n:.1f}", *counts, note])
    header = ["Strangers", "Way", "Seconds right, %", "Segments", "Spurious", "True segments"]
    return table([*header, ""], rows)


PARTS = [films]
