"""Cross-validation on the training photos, from which a model learns how far to trust itself."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from eigenlens.errors import EigenlensError
from eigenlens.numerics.arrays import Array
from eigenlens.numerics.splits import deal_folds, merge_groups, near_duplicates
from eigenlens.recognition.gallery import Gallery
from eigenlens.recognition.learning import learn_space
from eigenlens.recognition.rule import RIVALS
from eigenlens.recognition.space import Index, Space

_FOLDS = 5
_ENOUGH_HELD_OUT = 3000


class HeldOut(NamedTuple):
    """What happened to each held-out photo."""

    rows: Array
    guesses: Array
    baseline_guesses: Array  # with no projection
    scores: Array  # (n, RIVALS), padded with -inf
    familiarity: Array  # with the class guessed
    impostor: Array  # with the best wrong class, as if its own were not in the model


def related_photos(gallery: Gallery) -> Array:
    """Group numbers that join the user's groups, near-duplicates and photos of one moment."""
    numbers = gallery.numbers
    named = np.array([record.group for record in gallery.records])
    moments = np.array([record.moment for record in gallery.records])
    given = np.where(named == "", -1, np.unique(named, return_inverse=True)[1])
    timed = (named == "") & (moments >= 0) & (numbers >= 0)
    same_moment = np.where(timed, moments * len(numbers) + numbers, -1)
    return merge_groups([given, same_moment], near_duplicates(gallery.descriptors, numbers))


def cross_validate(
    gallery: Gallery, usable: Array, groups: Array, method: Any, stranger_level: float, seed: int
) -> HeldOut | None:
    """Learn afresh without each fold. None if no photo can be held out."""
    results = list(_fold_results(gallery, usable, groups, method, stranger_level, seed))
    return HeldOut(*map(np.concatenate, zip(*results, strict=True))) if results else None


def _fold_results(
    gallery: Gallery, usable: Array, groups: Array, method: Any, stranger_level: float, seed: int
) -> Iterator[HeldOut]:
    X, numbers = gallery.descriptors, gallery.numbers
    labelled, folds = numbers >= 0, np.full(len(numbers), -1)
    folds[labelled] = deal_folds(numbers[labelled], groups[labelled], _FOLDS, seed)
    room = _ENOUGH_HELD_OUT
    for fold in range(_FOLDS):
        held, kept = np.flatnonzero(folds == fold)[:room], np.flatnonzero(usable & (folds != fold))
        if not len(held):
            continue
        try:
            space, _ = learn_space(gallery, kept, method, stranger_level)
        except EigenlensError:  # the settings need more photos than this fold has left
            continue
        room -= len(held)
        known = kept[labelled[kept]]
        plain = Index(Space(None, space.whitening), X, numbers, known).rank(X[held], 1)
        index = Index(space, X, numbers, known)
        ranking = index.rank(X[held], RIVALS)
        guesses = ranking.classes[:, 0]
        missing = RIVALS - ranking.scores.shape[1]
        scores = np.pad(ranking.scores, ((0, 0), (0, missing)), constant_values=-np.inf)
        first_wrong = (ranking.classes != numbers[held, None]).argmax(axis=1)
        wrong = ranking.classes[np.arange(len(held)), first_wrong]
        familiarity = [index.familiarity(X[held], classes) for classes in (guesses, wrong)]
        del index  # before the next fold builds its own
        yield HeldOut(held, guesses, plain.classes[:, 0], scores, *familiarity)
