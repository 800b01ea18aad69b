"""From the cross-validation to a review: accuracy, confused pairs and suspect photos."""

from collections import Counter

import numpy as np

from eigenlens.numerics.arrays import Array, spread_sample, unit_rows
from eigenlens.numerics.scatter import within_whitening
from eigenlens.recognition.levels import independent_photos
from eigenlens.recognition.review import ENOUGH_PHOTOS, Review
from eigenlens.recognition.validation import HeldOut
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import Photos

_SHOWN = 5
_MOST_EXAMINED = 200
_CLEARLY_MISPLACED = 0.5
_SHRINKAGE = 0.7


def review(gallery: Gallery, groups: Array, held: HeldOut) -> Review:
    labels, photos = gallery.labels, gallery.photos
    counts = independent_photos(photos.y, groups).tolist()
    few = [pair for pair in zip(labels, counts, strict=True) if pair[1] < ENOUGH_PHOTOS]
    if not held.rows or len(labels) < 2:
        return Review(few_photos=few, failed_folds=held.failures)
    rows, guesses = np.array(held.rows), np.array(held.guesses)
    truth = photos.y[rows]
    wrong = truth != guesses
    pairs = Counter(map(tuple, np.sort([truth, guesses], axis=0).T[wrong].tolist()))
    confused = sorted(pairs.items(), key=lambda item: (-item[1], item[0]))[:_SHOWN]
    return Review(
        held_out=len(rows),
        accuracy=float(np.mean(~wrong)),
        baseline_accuracy=float(np.mean(held.baseline_guesses == truth)),
        few_photos=few,
        confused=[(labels[first], labels[second], count) for (first, second), count in confused],
        suspects=[
            (photos.name[row], labels[photos.y[row]], labels[guess])
            for row, guess in _likely_mislabelled(photos, groups, rows[wrong], guesses[wrong])
        ],
        failed_folds=held.failures,
    )


def _likely_mislabelled(
    photos: Photos, groups: Array, rows: Array, guesses: Array
) -> list[tuple[int, int]]:
    """Of the photos that were named wrongly, those that belong with the guess, clearest first."""
    mistakes = list(zip(rows.tolist(), guesses.tolist(), strict=True))[:_MOST_EXAMINED]
    strengths = {mistake: _misplacement(photos, groups, *mistake) for mistake in mistakes}
    clear = [mistake for mistake, strength in strengths.items() if strength > _CLEARLY_MISPLACED]
    return sorted(clear, key=lambda mistake: -strengths[mistake])[: 2 * _SHOWN]


def _misplacement(photos: Photos, groups: Array, row: int, guess: int) -> float:
    """0 for a photo as near to its own building as to the guess, 1 for a usual photo of the guess.

    Only these two buildings' descriptors count, so other photos and the folds cannot sway it.
    """
    own, other = (
        spread_sample(np.flatnonzero((photos.y == building) & (groups != groups[row])), 60)
        for building in (photos.y[row], guess)
    )
    if len(np.unique(groups[other])) < 2 or not len(own):
        return 0.0
    asked = np.append(row, other)
    X = photos.descriptor
    both = np.append(own, other)
    whitening = within_whitening(X[both], (photos.y[both] == guess).astype(int), _SHRINKAGE)
    queries, own_rows, other_rows = (unit_rows(whitening(X[rows])) for rows in (asked, own, other))
    to_other = np.where(groups[asked, None] == groups[other], -1, queries @ other_rows.T)
    leads = _nearest_few(to_other) - _nearest_few(queries @ own_rows.T)
    if np.quantile(leads[1:], 0.1) <= 0:
        return 0.0  # the descriptor hardly tells these two apart
    return float(leads[0] / np.median(leads[1:]))


def _nearest_few(similarity: Array) -> Array:
    return np.sort(similarity, axis=1)[:, -2:].mean(axis=1)
