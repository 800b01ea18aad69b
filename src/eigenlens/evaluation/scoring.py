"""How well a model names labelled photos that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenlens.errors import DataError
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.model import Model
from eigenlens.sources.entry import Entry


def evaluate(
    model: Model, entries: Sequence[Entry], runner: Runner | None = None
) -> dict[str, Any]:
    """The object that ``evaluate --json`` prints; docs/command-line.md explains its keys."""
    given = Gallery.empty().with_photos(describe_readable(model.features, entries, runner))
    trained_on = {record.digest for record in model.gallery.records}
    fresh = [row for row, record in enumerate(given.records) if record.digest not in trained_on]
    if not fresh:
        raise DataError(
            f"the model was trained on all {len(given.records)} of these photos, so all were left "
            "out; give photos that it has not seen"
        )
    records = [given.records[row] for row in fresh]
    answers = model.answer([record.name for record in records], given.descriptors[fresh], 1)
    labels = {str(label) for label in model.gallery.classes}
    pairs = [(str(record.label), answer) for record, answer in zip(records, answers, strict=True)]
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
        "trained_on": len(given.records) - len(fresh),
        "skipped": len(entries) - len(given.records),
        "per_label": {
            label: {"photos": count, "accuracy": outcomes[label, label] / count}
            for label, count in sorted(totals.items())
        },
        "confusions": [
            {"label": truth, "taken_for": guess, "photos": count}
            for (truth, guess), count in sorted(outcomes.items(), key=lambda c: (-c[1], c[0]))
            if truth != guess
        ],
    }


def _share(flags: list[bool]) -> float | None:
    return float(np.mean(flags)) if flags else None
