"""What the person might look at next. Nothing here changes a label."""

from collections.abc import Collection, Sequence

import numpy as np

from eigenlens import constants
from eigenlens.archive.graph import NeighbourGraph
from eigenlens.archive.labelling.roles import DescribedPhotos
from eigenlens.archive.piles import guess_of, pooled_labels
from eigenlens.archive.summaries import summary
from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array, spread_sample
from eigenlens.recognition.model import Model
from eigenlens.store.photos import Photos

_MOST_SUGGESTED, _NEAREST, _ASKED_OF_A_PILE = 48, 6, 9


class Neighbours:
    """The graph of the person's photos and the model's. Photos are given by digest."""

    def __init__(self, described: DescribedPhotos, known: Photos) -> None:
        records = {d: summary(known.description(row)) for row, d in enumerate(known.digest)}
        records |= {digest: summary(photo) for digest, (_, photo) in described.items()}
        self.digests = sorted(records)
        self._row = {digest: row for row, digest in enumerate(self.digests)}
        X, parts = ([records[d][name] for d in self.digests] for name in ("descriptor", "part"))
        self.graph = NeighbourGraph(np.vstack(X), np.vstack(parts))

    def rows(self, photos: Collection[str]) -> Array:
        return np.array([self._row[photo] for photo in photos if photo in self._row], int)

    def more_of(self, own: Collection[str], others: Collection[str]) -> list[str]:
        """The remaining photos that are more like ``own`` than like ``others``, best first."""
        ours, theirs = self._likeness(own), self._likeness(others)
        ours[self.rows([*own, *others])] = -1
        offered = np.flatnonzero(ours > theirs.clip(constants.SUGGESTED_FROM))
        return [self.digests[row] for row in offered[np.argsort(-ours[offered])][:_MOST_SUGGESTED]]

    def nearest(self, photo: str) -> list[str]:
        order = np.argsort(-self._likeness([photo]))[: _NEAREST + 1]
        return [self.digests[row] for row in order if self.digests[row] != photo][:_NEAREST]

    def _likeness(self, photos: Collection[str]) -> Array:
        return self.graph.similarity(self.graph.rows[self.rows(photos)])


def proposed_name(model: Model, pile: Sequence[Description]) -> str | None:
    """The name that sort would give to most of the pile, if there is one."""
    if not pile or not model.gallery.buildings:
        return None
    asked = spread_sample(np.arange(len(pile)), _ASKED_OF_A_PILE)
    guesses = np.array([guess_of(model.matcher.match(pile[row])) for row in asked])
    labels = pooled_labels(model, guesses, np.zeros(len(asked), int))
    best = max(labels, key=labels.count)
    return str(best) if best is not None and labels.count(best) > len(labels) / 2 else None


def suspects(model: Model) -> list[tuple[str, str, str]]:
    """Each one's digest, its label, and what it looks like."""
    photos = model.gallery.photos
    return [
        (digest, str(label), str(guess))
        for name, label, guess in model.review.suspects
        for digest in photos.digest[photos.name == name]
    ]
