"""How well a model names labelled photos that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenlens.errors import DataError, PhotoError, warn
from eigenlens.features.describe import Runner, readable
from eigenlens.imaging.photo import photo_digest
from eigenlens.recognition.model import Model
from eigenlens.sources.entry import Entry, distinct_photos
from eigenlens.store.buildings import LabelIndex, near_twins


def evaluate(
    model: Model, entries: Sequence[Entry], runner: Runner | None = None
) -> dict[str, Any]:
    """The object that ``evaluate --json`` prints; docs/command-line.md explains its keys."""
    given = distinct_photos(readable(entries, map(_digest, entries)))
    trained_on = given.keys() & set(model.gallery.photos.digest)
    fresh = [entry for digest, entry in given.items() if digest not in trained_on]
    if not fresh:
        raise DataError(
            f"the model was trained on all {len(given)} of these photos, so all were left "
            "out; give photos that it has not seen"
        )
    answers = (PhotoError(a.error) if a.error else a for a in model.identify(fresh, 1, runner))
    labels = {str(label) for label in model.gallery.labels}
    index = LabelIndex(model.gallery.buildings)

    def as_the_model_spells(label: Any) -> str:
        return str(label if (row := index.row_of(label)) is None else model.gallery.labels[row])

    pairs = [(as_the_model_spells(e.label), answer) for e, answer in readable(fresh, answers)]
    others = sorted({truth for truth, _ in pairs} - labels)
    for label, twin in near_twins(model.gallery.buildings, others):
        warn(
            f"the label {label!r} is nearly the same as {twin!r}, and counts as a stranger; "
            "if they are one, spell them alike"
        )
    known = [(truth, answer) for truth, answer in pairs if truth in labels]
    strangers = [answer for truth, answer in pairs if truth not in labels]
    outcomes = Counter((truth, str(answer.candidates[0].label)) for truth, answer in known)
    totals = Counter(truth for truth, _ in known)
    accuracy = _share([truth == guess for truth, guess in outcomes.elements()])
    return {
        "photos": len(known),
        "accuracy": accuracy,
        "error": None if accuracy is None else 1 - accuracy,
        "kept": sum(answer.label is not None for _, answer in known),
        "strangers": len(strangers),
        "rejected": sum(answer.label is None for answer in strangers),
        "threshold": model.threshold,
        "trained_on": len(trained_on),
        "skipped": len(entries) - len(trained_on) - len(pairs),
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
                "taken_for": str(answer.candidates[0].label),
                "confidence": round(answer.confidence, 4),
            }
            for truth, answer in sorted(pairs, key=lambda pair: -pair[1].confidence)
            if truth != str(answer.candidates[0].label)
            and (truth in labels or answer.label is not None)
        ],
    }


def _digest(entry: Entry) -> str | PhotoError:
    try:
        return photo_digest(entry.photo)
    except PhotoError as error:
        return error


def _share(flags: list[bool]) -> float | None:
    return float(np.mean(flags)) if flags else None
