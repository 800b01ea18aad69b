"""From a camera roll to piles, some of which a model may already know."""

import os
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenlens.features.describe import Described, Runner, describe_readable
from eigenlens.features.extractor import Description, Look, first_look
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import UNLABELLED, Array, class_members
from eigenlens.recognition.calibration import SURE
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_model
from eigenlens.recognition.piles import NO_PILE, by_size, check_pile_count, find_piles
from eigenlens.sources.collection import listed_photos
from eigenlens.sources.entry import Label
from eigenlens.store.photos import Photos


class SortedPhoto(NamedTuple):
    photo: str
    label: Label | None  # "pile-1", the model's name for it, or None if it fits no pile


def sort_photos(
    photos: Any, model: Any = None, *, features: Any = "dinov2", runner: Runner | None = None
) -> list[SortedPhoto]:
    """A label for each readable photo, in the order given. No file is moved.

    Piles are "pile-1", "pile-2" and so on, from the largest. With ``model``, a ``Recognizer`` or
    its file, known buildings get their names, and its descriptor replaces ``features``.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(Path(model))
    known: Model | None = getattr(model, "model", model)
    describer = known.features if known else resolve_features(features).describer
    look = Look(known.framing) if known else first_look(describer)
    entries = listed_photos(photos)
    check_pile_count(len(entries))
    described = list(describe_readable(describer, entries, runner, look))
    # In order of digest, so that neither copies nor the order of the files changes a pile.
    distinct = dict(sorted({found.digest: found for _, found in described}.items()))
    facts = {"name": "", "group": "", "y": UNLABELLED}
    piles = find_piles(Photos.from_rows([vars(each) | facts for each in distinct.values()]))
    labels: list[Label | None] = [None] * len(piles)
    if known:
        labels = _known_labels(known, list(distinct.values()), piles)
        piles = by_size(np.where([label is None for label in labels], piles, NO_PILE))
    taken = set(map(str, known.gallery.labels if known else ()))
    for rows, name in zip(_members(piles), _pile_names(taken), strict=False):
        for row in rows:
            labels[row] = name
    label_of = dict(zip(distinct, labels, strict=True))
    return [SortedPhoto(e.path or e.origin, label_of[found.digest]) for e, found in described]


def _known_labels(model: Model, photos: Sequence[Description], piles: Array) -> list[Label | None]:
    """A doubtful photo goes with its pile, whose photos together say more than one does."""
    guesses, chances = np.empty(len(photos), int), np.empty(len(photos))
    for row, photo in enumerate(photos):
        sighting = model.look(Described(photo), Look())
        guesses[row], chances[row] = sighting.evidence.ranking.classes[0], sighting.confidence
    least = model.calibration().least_confidence
    named = chances >= np.where(piles == NO_PILE, least, SURE)
    for rows in _members(piles):
        support = np.bincount(guesses[rows], chances[rows]) / len(rows)
        if support.max() >= least:
            named[rows] |= (guesses[rows] == support.argmax()) | (chances[rows] >= least)
    return [model.gallery.labels[y] if ok else None for y, ok in zip(guesses, named, strict=True)]


def _members(piles: Array) -> list[Array]:
    return [rows for rows in class_members(piles) if len(rows) and piles[rows[0]] != NO_PILE]


def _pile_names(taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"pile-{number}") not in taken)
