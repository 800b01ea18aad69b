"""How well a model names labelled photos that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import DataError, PhotoError, warn
from eigenlens.features.describe import Describable, Runner, for_each_photo, readable
from eigenlens.features.extractor import Description
from eigenlens.imaging.photo import photo_digest
from eigenlens.recognition.model import Model
from eigenlens.sources.entry import Entry, distinct_photos
from eigenlens.store.buildings import LabelIndex, near_twins
from eigenlens.store.copies import as_originals


class _Outcome(NamedTuple):
    photo: str
    guess: str
    confidence: float
    named: bool


def evaluate(
    model: Model, entries: Sequence[Entry], runner: Runner | None = None
) -> dict[str, Any]:
    """The object that ``evaluate --json`` prints; docs/command-line.md explains its keys."""
    unseen, trained_on = _unseen(model, entries, runner)
    if not unseen:
        raise DataError(
            f"the model was trained on all {trained_on} of these photos, or on copies of them, so "
            "all were left out; give photos that it has not seen"
        )
    labels = {str(label) for label in model.gallery.labels}
    index = LabelIndex(model.gallery.buildings)

    def as_the_model_spells(label: Any) -> str:
        return str(label if (row := index.row_of(label)) is None else model.gallery.labels[row])

    pairs = [(as_the_model_spells(e.label), answer) for e, answer in unseen]
    others = sorted({truth for truth, _ in pairs} - labels)
    for label, twin in near_twins(model.gallery.buildings, others):
        warn(
            f"the label {label!r} is nearly the same as {twin!r}, and counts as a stranger; "
            "if they are one, spell them alike"
        )
    known = [(truth, answer) for truth, answer in pairs if truth in labels]
    strangers = [answer for truth, answer in pairs if truth not in labels]
    outcomes = Counter((truth, answer.guess) for truth, answer in known)
    totals = Counter(truth for truth, _ in known)
    accuracy = _share([truth == guess for truth, guess in outcomes.elements()])
    return {
        "photos": len(known),
        "accuracy": accuracy,
        "error": None if accuracy is None else 1 - accuracy,
        "kept": sum(answer.named for _, answer in known),
        "strangers": len(strangers),
        "rejected": sum(not answer.named for answer in strangers),
        "threshold": model.threshold,
        "trained_on": trained_on,
        "skipped": len(entries) - trained_on - len(pairs),
        "per_label": {
            label: {"photos": count, "accuracy": outcomes[label, label] / count}
            for label, count in sorted(totals.items())
        },
        "confusions": [
            {"label": truth, "taken_for": guess, "photos": count}
            for (truth, guess), count in sorted(outcomes.items(), key=lambda c: (-c[1], c[0]))
            if truth != guess
        ],
        "mistakes": [
            {
                "photo": answer.photo,
                "label": truth,
                "taken_for": answer.guess,
                "confidence": round(answer.confidence, 4),
            }
            for truth, answer in sorted(pairs, key=lambda pair: -pair[1].confidence)
            if truth != answer.guess and (truth in labels or answer.named)
        ],
    }


def _unseen(
    model: Model, entries: Sequence[Entry], runner: Runner | None
) -> tuple[list[tuple[Entry, _Outcome]], int]:
    """The answer for each photo that is new to the model, and how many were not. Copies are one."""
    given = distinct_photos(readable(entries, map(_digest, entries)))
    held, _ = set(model.gallery.photos.digest), model.matcher  # built before the threads need it
    fresh = [entry for digest, entry in given.items() if digest not in held]

    def ask(photo: Describable) -> tuple[Description, tuple[str, float, bool]]:
        match = model.best_match(photo)
        guess = str(model.gallery.labels[match.building])
        return match.description.identity(), (guess, match.confidence, bool(match.decision.named))

    asked = list(readable(fresh, for_each_photo(ask, model.features, fresh, runner)))
    outcomes = {d.digest: _Outcome(e.path or e.origin, *answer) for e, (d, answer) in asked}
    once = as_originals([(entry, found) for entry, (found, _) in asked], model.gallery)
    distinct = distinct_photos((entry, found.digest) for entry, found in once)
    unseen = [(entry, outcomes[digest]) for digest, entry in distinct.items() if digest not in held]
    return unseen, len(held & {*given, *distinct})


def _digest(entry: Entry) -> str | PhotoError:
    try:
        return photo_digest(entry.photo)
    except PhotoError as error:
        return error


def _share(flags: list[bool]) -> float | None:
    return float(np.mean(flags)) if flags else None
