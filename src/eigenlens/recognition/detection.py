"""Every known building in a photo: sliding windows propose boxes, and crops confirm them."""

from collections.abc import Iterator

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import View
from eigenlens.features.windows import sliding_windows
from eigenlens.imaging.box import Box
from eigenlens.recognition.decision import Match
from eigenlens.recognition.views import Query


def detect(query: Query) -> tuple[Match, list[Match]]:
    """The whole photo's match, and one match for each building that is found, the surest first."""
    whole, upright = query.whole()
    if whole.evidence.is_stranger or whole.description.blank:
        return whole, []
    if whole.decision.named:
        matches = [whole, *_confirmed(query, whole.description.rotation)]
    else:
        matches = [*_confirmed(query, 0)]
        if upright and not matches:
            matches = [*_confirmed(query, upright)]
    views: dict[int, list[Match]] = {}
    for match in sorted(matches, key=lambda match: -match.confidence):
        views.setdefault(match.building, []).append(match)
    return whole, list(map(_merged, views.values()))


def _merged(views: list[Match]) -> Match:
    """The view that is most like a building's photos frames it best; the surest says how sure."""
    framing = max(views, key=lambda view: view.evidence.first.familiarity)
    return framing._replace(confidence=max(view.confidence for view in views))


def _confirmed(query: Query, rotation: int) -> Iterator[Match]:
    misses = 0
    for building, box in _proposals(query, rotation):
        if match := query.named_crop(box, rotation):
            yield match
        misses += not match or match.building != building
        if misses == constants.MOST_MISSES:
            return


def _proposals(query: Query, rotation: int) -> Iterator[tuple[int, Box]]:
    """Each building with the mean of its best windows, in the order of their scores."""
    scanned = query.photo.describe(View(None, rotation=rotation, windows=True))
    scores = query.matcher.index.scores(scanned.parts.astype(np.float32))
    # A building that is somewhat like the whole scene would hide one that stands out in a part.
    scores -= constants.WINDOW_BACKGROUND * np.median(scores, axis=0)
    best = scores.max(axis=0)
    ranked = np.argsort(-best)
    if query.allowed is not None:
        ranked = ranked[query.allowed[ranked]]
    for building in ranked:
        weights = np.exp((scores[:, building] - best[building]) / constants.WINDOW_TEMPERATURE)
        box = Box(*np.average(sliding_windows(*scanned.grid), axis=0, weights=weights))
        yield building, box.turned_back(rotation).within(Box(*scanned.frame))
