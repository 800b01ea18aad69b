"""Finding the photos of one thing in an archive."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from eigenlens import constants
from eigenlens.archive.graph import NeighbourGraph
from eigenlens.archive.index import summarised
from eigenlens.archive.summaries import distinct
from eigenlens.errors import ParameterError, PhotoError
from eigenlens.features.cache import DescriptionCache
from eigenlens.features.describe import Runner, describe
from eigenlens.features.extractor import Description, Extractor, View
from eigenlens.features.pipelines import resolve_features
from eigenlens.numerics.arrays import Array, spread_sample, unit_rows
from eigenlens.parameters import check_count
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import as_model
from eigenlens.recognition.verification import aligned_share
from eigenlens.sources.collection import listed_photos
from eigenlens.sources.entry import Entry, Label

SHORTLIST = 2000  # the graph is built on this many photos, the nearest to the examples
_MOST_EXAMPLES = 64  # of a model's photos


class FoundPhoto(NamedTuple):
    photo: str
    score: float  # up to 1; it orders one search's photos, and is no probability


def find_photos(
    photos: Any,
    like: Any = None,
    *,
    model: Any = None,
    label: Label | None = None,
    top: int | None = None,
    features: Any = "dinov2",
    runner: Runner | None = None,
) -> list[FoundPhoto]:
    """The ``top`` readable photos, or all of them, with those of the wanted thing first.

    ``like`` is one photo of it or several, from anywhere. Or give a ``model``, a ``Recognizer``
    or its file, and one ``label`` of it; its descriptor then replaces ``features``. Unless a
    ``runner`` says otherwise, the files are indexed in the cache folder for later searches.
    """
    if (like is None) == (model is None) or (model is None) != (label is None):
        raise ParameterError("give either like, or a model and a label")
    top = None if top is None else check_count("top", top)
    runner, known = runner or Runner(cache=True), as_model(model)
    extractor, preprocessing = (known.features, None) if known else resolve_features(features)
    if preprocessing is not None:
        raise ParameterError("a search fits no steps of features; fit them first, or omit them")
    view, quiet = extractor.training_view._replace(coarse=True), replace(runner, progress=None)
    examples = _photos_of(known, label) if known else _examples(extractor, like, view, quiet)
    if not (entries := listed_photos(extractor.photos_in(photos))):
        return []
    scores = _Search(extractor, entries, examples, view, runner).scores()
    order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()][:top]
    return [FoundPhoto(entries[i].path or entries[i].origin, float(scores[i])) for i in order]


def _examples(extractor: Extractor, like: Any, view: View, runner: Runner) -> list[Description]:
    if not (entries := listed_photos(extractor.photos_in(like))):
        raise ParameterError("like holds no photo; give one or more")
    examples = []
    for entry, found in zip(entries, describe(extractor, entries, runner, view), strict=True):
        if isinstance(found, PhotoError):
            raise PhotoError(f"{entry}: {found}")
        if found.blank:
            raise PhotoError(f"{entry}: the picture is blank; give another example")
        examples.append(found)
    return examples


def _photos_of(model: Model, label: Label | None) -> list[Description]:
    rows = spread_sample(model.gallery.rows_of(label, None), _MOST_EXAMPLES)
    return [model.gallery.photos.description(row) for row in rows]


class _Search:
    """Three stages, each of which adds to the scores of the best photos of the one before."""

    def __init__(
        self,
        extractor: Extractor,
        entries: Sequence[Entry],
        examples: Sequence[Description],
        view: View,
        runner: Runner,
    ) -> None:
        self._extractor, self._entries, self._view, self._runner = extractor, entries, view, runner
        self._examples = examples
        self._wanted = np.array([example.descriptor for example in examples])

    def scores(self) -> Array:
        """For each entry; minus infinity for one that cannot be read."""
        scores, places, shortlist = self._by_cosine()
        rows, original = distinct(shortlist)
        X, parts = shortlist["descriptor"][rows], shortlist["part"][rows]
        graph = NeighbourGraph(X, parts, constants.FIND_NEIGHBOURS)
        similarity = graph.similarity(graph.placed(self._wanted)).clip(0)
        refined = scores[places[rows]] + constants.FIND_GRAPH_WEIGHT * similarity
        most = 1 + constants.FIND_GRAPH_WEIGHT
        if self._examples[0].patches.size:
            most += constants.FIND_ALIGNMENT_WEIGHT
            for leader in np.argsort(-refined)[: constants.FIND_VERIFIED]:
                share = self._alignment(places[rows[leader]], shortlist["digest"][rows[leader]])
                refined[leader] += constants.FIND_ALIGNMENT_WEIGHT * share
        scores[places] = refined[original]
        return scores / most

    def _by_cosine(self) -> tuple[Array, Array, Array]:
        """Each entry's cosine to its nearest example; and the best ones' places and summaries."""
        cosines, examples = np.full(len(self._entries), -np.inf), unit_rows(self._wanted)
        kept: dict[int, Array] = {}
        least = -np.inf

        def best() -> list[int]:
            return sorted(kept, key=lambda place: (-cosines[place], place))[:SHORTLIST]

        for places, found in summarised(self._extractor, self._entries, self._view, self._runner):
            rows = unit_rows(found["descriptor"].astype(np.float32))
            cosines[places] = (rows @ examples.T).max(axis=1)
            kept |= {places[i]: found[[i]] for i in np.flatnonzero(cosines[places] >= least)}
            if len(kept) > 2 * SHORTLIST:
                kept = {place: kept[place] for place in best()}
                least = cosines[list(kept)].min()
        places = best()
        return cosines, np.array(places), np.concatenate([kept[place] for place in places])

    def _alignment(self, place: int, digest: bytes) -> float:
        """Patches are too bulky for the index. The file is read only if the cache lacks them."""
        cache = DescriptionCache(self._extractor)
        photo: Description | PhotoError | None = None
        if not (self._runner.cache and (photo := cache.get(digest.decode(), self._view))):
            quiet = replace(self._runner, progress=None)
            [photo] = describe(self._extractor, [self._entries[place]], quiet, self._view)
        if not isinstance(photo, Description):
            return 0
        return aligned_share(self._examples[(self._wanted @ photo.descriptor).argmax()], photo)
