"""What the person might look at next. Nothing here changes a label."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenlens import constants
from eigenlens.archive.labelling.roles import ABSENT, UNDECIDED, Role
from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array, unit_rows
from eigenlens.recognition.diagnostics import Review
from eigenlens.recognition.model import Model
from eigenlens.store.buildings import rows_by_label
from eigenlens.store.gallery import Gallery

_MOST_SUGGESTED = 48


def for_label(model: Model, label: str, photos: Sequence[Description]) -> list[tuple[str, float]]:
    """The digests of the photos that may show ``label``, with confidences, doubtful first."""
    building = rows_by_label(model.gallery.buildings)[label]
    if not photos:
        return []
    rankings = model.matcher.index.retrieve(np.array([photo.descriptor for photo in photos]))
    scores = np.array([r.scores[0] if r.classes[0] == building else -np.inf for r in rankings])
    found = []
    for row in np.argsort(-scores)[: min(_MOST_SUGGESTED, np.isfinite(scores).sum())]:
        match = model.matcher.match(photos[row])
        named, final = match.decision
        doubtful = not final and match.confidence >= constants.SUGGESTED_FROM
        if match.building == building and (named or doubtful):
            found.append((photos[row].digest, float(match.confidence)))
    return sorted(found, key=lambda pair: pair[1])


def neighbours_of_label(
    descriptors: Mapping[str, Array], roles: Mapping[str, Role], label: str
) -> list[str]:
    """Suggestions for a label that is not learnt yet, doubtful first.

    These are the undecided photos whose first decided neighbour has the label.
    """
    digests, rows = list(descriptors), unit_rows(np.array(list(descriptors.values())))
    own = np.array([roles.get(digest) == label for digest in digests])
    undecided = np.array([roles.get(digest, ABSENT) in UNDECIDED for digest in digests])
    if not own.any():
        return []
    candidates = np.flatnonzero(undecided)
    cosines = (rows[candidates] @ rows[own].T).max(axis=1)
    candidates = candidates[np.argsort(-cosines)[:_MOST_SUGGESTED]][::-1]
    around = np.argsort(-(rows[candidates] @ rows.T), axis=1)[:, : 1 + constants.PILE_NEIGHBOURS]
    return [
        digests[row]
        for row, near in zip(candidates, around, strict=True)
        if own[near[~undecided[near]][:1]].any()
    ]


def nearest_photos(descriptors: Mapping[str, Array], digest: str, count: int) -> list[str]:
    digests, rows = list(descriptors), unit_rows(np.array(list(descriptors.values())))
    order = np.argsort(-(rows @ rows[digests.index(digest)]))[: count + 1]
    return [digests[row] for row in order if digests[row] != digest][:count]


def suspects(review: Review, gallery: Gallery, roles: Mapping[str, Role]) -> list[tuple[str, str]]:
    """The digest of each suspect photo that is not yet put right, and what it looks like."""
    photos, labels = gallery.photos, set(roles.values())
    return [
        (digest, str(guess))
        for name, label, guess in review.suspects
        for digest in photos.digest[photos.name == name]
        if roles.get(digest) == str(label) and str(guess) in labels
    ]


def confused(review: Review, roles: Mapping[str, Role]) -> list[tuple[str, str, int]]:
    labels = set(roles.values())
    pairs = [(str(first), str(second), count) for first, second, count in review.confused]
    return [pair for pair in pairs if labels.issuperset(pair[:2])]
