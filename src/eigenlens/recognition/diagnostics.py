"""What a model knows of its own accuracy, and what its owner could fix."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from eigenlens import constants
from eigenlens.features.extractor import Extractor
from eigenlens.numerics.arrays import Array, spread_sample, unit_rows
from eigenlens.numerics.nearest_neighbour import NearestNeighbour
from eigenlens.numerics.splits import deal_folds
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.references import References, independent_photos
from eigenlens.recognition.retrieval import Index
from eigenlens.recognition.space import Space
from eigenlens.sources.entry import Label
from eigenlens.store.buildings import label_order
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import Photos

_FOLDS = 5
_ENOUGH_HELD_OUT = 500  # for the accuracy to within about two points
_SHOWN = 5
_MOST_EXAMINED = 200


@dataclass(frozen=True)
class Review:
    """The accuracies are None where no photo was held out."""

    held_out: int = 0
    accuracy: float | None = None
    baseline_accuracy: float | None = None
    few_photos: list[tuple[Label, int]] = field(default_factory=list)  # independent ones
    confused: list[tuple[Label, Label, int]] = field(default_factory=list)
    suspects: list[tuple[str, Label, Label]] = field(default_factory=list)  # photo, is, looks like
    failed_folds: list[str] = field(default_factory=list)  # why each could not be fitted

    def __post_init__(self) -> None:
        """Put labels in order, so that a rename leaves what training afresh would."""
        self.few_photos.sort(key=lambda few: label_order(few[0]))
        for place, (first, second, count) in enumerate(self.confused):
            if label_order(second) < label_order(first):
                self.confused[place] = second, first, count

    def renamed(self, old: Label, new: Label) -> Review:
        def now(label: Label) -> Label:
            return new if str(label) == str(old) else label

        return replace(
            self,
            few_photos=[(now(label), count) for label, count in self.few_photos],
            confused=[(now(first), now(second), count) for first, second, count in self.confused],
            suspects=[(name, now(label), now(guess)) for name, label, guess in self.suspects],
        )


@dataclass
class HeldOut:
    """What happened to each held-out photo."""

    rows: list[int] = field(default_factory=list)
    guesses: list[int] = field(default_factory=list)
    baseline_guesses: list[int] = field(default_factory=list)  # with no projection
    failures: list[str] = field(default_factory=list)  # of the folds that could not be fitted


def fold_numbers(photos: Photos, groups: Array, seed: int) -> Array:
    """The fold in which each photo is held out, or -1."""
    y, labelled, folds = photos.y, photos.y >= 0, np.full(len(photos), -1)
    if y.max() > 0:  # one building is always right
        lots = np.array([xxh32_intdigest(f"{seed} {d}".encode()) for d in photos.digest[labelled]])
        folds[labelled] = deal_folds(y[labelled], groups[labelled], lots, _FOLDS)
    return folds


def cross_validate(
    photos: Photos,
    groups: Array,
    learn: Callable[[Array], Space],
    seed: int,
    before_each: Callable[[], None],
) -> HeldOut:
    """Learn afresh without each fold, and retrieve and match its photos by the full pass."""
    X, y, result = photos.descriptor, photos.y, HeldOut()
    folds = fold_numbers(photos, groups, seed)
    for fold in range(_FOLDS):
        held, kept = np.flatnonzero(folds == fold)[:_ENOUGH_HELD_OUT], np.flatnonzero(folds != fold)
        if not len(held):
            continue
        try:
            index = Index(learn(kept), photos, kept)
        except ValueError as error:  # the settings need more photos than this fold has left
            result.failures.append(" ".join(str(error).split()))
            continue
        for row, ranking in zip(held.tolist(), index.retrieve(X[held]), strict=True):
            before_each()
            result.rows.append(row)
            result.guesses.append(index.match(photos.description(row), ranking).ranking.classes[0])
        del index  # before the next search is built
        known = kept[y[kept] >= 0]
        result.baseline_guesses += [
            *y[known[NearestNeighbour(X[known], y[known]).nearest_rows(X[held])]]
        ]
        if len(result.rows) >= _ENOUGH_HELD_OUT:
            break
    return result


def review(gallery: Gallery, groups: Array, held: HeldOut) -> Review:
    labels, photos = gallery.labels, gallery.photos
    counts = independent_photos(photos.y, groups).tolist()
    few = [pair for pair in zip(labels, counts, strict=True) if pair[1] < constants.ENOUGH_PHOTOS]
    if not held.rows:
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
    clear = [
        mistake for mistake, strength in strengths.items() if strength > constants.SUSPECT_FROM
    ]
    return sorted(clear, key=lambda mistake: -strengths[mistake])[: 2 * _SHOWN]


def _misplacement(photos: Photos, groups: Array, row: int, guess: int) -> float:
    """0 for a photo as near to its own building as to the guess, 1 for a usual photo of the guess.

    Only these two buildings' descriptors count, so other photos and the folds cannot sway it.
    """
    from eigenlens.numerics.scatter import within_whitening  # naming a photo must not load SciPy

    own, other = (
        spread_sample(np.flatnonzero((photos.y == building) & (groups != groups[row])), 60)
        for building in (photos.y[row], guess)
    )
    if len(np.unique(groups[other])) < 2 or not len(own):
        return 0.0
    asked = np.append(row, other)
    X = photos.descriptor
    both = np.append(own, other)
    whitening = within_whitening(
        X[both], (photos.y[both] == guess).astype(int), constants.SUSPECT_SHRINKAGE
    )
    queries, own_rows, other_rows = (unit_rows(whitening(X[rows])) for rows in (asked, own, other))
    to_other = np.where(groups[asked, None] == groups[other], -1, queries @ other_rows.T)
    leads = _nearest_few(to_other) - _nearest_few(queries @ own_rows.T)
    if np.quantile(leads[1:], 0.1) <= 0:
        return 0.0  # the descriptor hardly tells these two apart
    return float(leads[0] / np.median(leads[1:]))


def _nearest_few(similarity: Array) -> Array:
    return np.sort(similarity, axis=1)[:, -2:].mean(axis=1)


def needing_photos(photos: Photos, references: References, buildings: Iterable[int]) -> list[int]:
    """Those with fewer photos than most, which differ more than two buildings' photos do."""
    groups, found = related_photos(photos), []
    counts = independent_photos(photos.y, groups)
    for building in buildings:
        # The review already lists those with too few.
        if (
            references.other
            and constants.ENOUGH_PHOTOS <= counts[building] < references.photos_each
        ):
            rows = np.flatnonzero(photos.y == building)
            X = unit_rows(photos.descriptor[rows])
            nearest = np.where(groups[rows, None] == groups[rows], -1, X @ X.T).max(axis=1)
            if np.median(nearest) < references.other.cosine:
                found.append(building)
    return found


class OpenSetGrade(NamedTuple):
    """How well a model can tell strangers from its own buildings, and what would help."""

    grade: str  # "poor", "fair" or "good"
    remedies: list[str]


def open_set_grade(
    extractor: Extractor, gallery: Gallery, references: References, with_patches: bool
) -> OpenSetGrade:
    weak = extractor.family == "plain"
    grave = {
        "This descriptor is weak at it, so confidences stay low; --features dinov2 is far "
        "better.": weak,
        "It has not seen how a building changes between photos; add other views and days.": (
            references.own is None
        ),
        "Its buildings are as like each other as like themselves; add photos, or merge labels "
        "that show one thing.": bool(
            references.own
            and references.other
            and references.own.cosine < references.other.cosine - 0.05
        ),
    }
    lesser = {
        "It matches no patches; train again from the photos, with the default method.": (
            not weak and not with_patches
        ),
        f"Give each building {constants.ENOUGH_PHOTOS} or more varied photos.": (
            references.own is not None and references.photos_each < constants.ENOUGH_PHOTOS
        ),
        "It knows few things, so look-alikes may get their names; give photos of what stands "
        "nearby as --strangers.": (
            len(gallery.buildings) < constants.ENOUGH_BUILDINGS and not gallery.n_strangers
        ),
    }
    grade = "poor" if any(grave.values()) else "fair" if any(lesser.values()) else "good"
    return OpenSetGrade(grade, [remedy for remedy, applies in (grave | lesser).items() if applies])
