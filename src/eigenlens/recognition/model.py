"""A trained model, which names photos. It needs no scikit-learn, and so starts quickly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from eigenlens.errors import ParameterError, PhotoError, warn
from eigenlens.features.describe import Describable, Runner, for_each_photo
from eigenlens.features.extractor import Extractor, View
from eigenlens.imaging.photo import is_animated_gif
from eigenlens.imaging.positions import Position
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_count, check_number
from eigenlens.recognition.answers import Candidate, Detection, Identification
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.confidence import Calibration, calibration_name, calibrations
from eigenlens.recognition.decision import Match
from eigenlens.recognition.detection import detect
from eigenlens.recognition.diagnostics import Review, fold_numbers
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.localisation import localise
from eigenlens.recognition.matcher import Matcher
from eigenlens.recognition.references import References
from eigenlens.recognition.regions import building_box
from eigenlens.recognition.retrieval import matches_patches
from eigenlens.recognition.space import Space
from eigenlens.recognition.views import Query
from eigenlens.sources.entry import Entry, Label
from eigenlens.store.buildings import find_building
from eigenlens.store.gallery import Gallery


@dataclass(frozen=True)
class Recipe:
    """What the user asked for, which a refit repeats, and what that came to."""

    method: str
    parameters: dict[str, Any] | None  # None for a method that is not ours
    threshold: float | None
    seed: int
    fitted_method: str
    shrinkage: float | None


@dataclass(frozen=True, eq=False)
class Model:
    features: Extractor
    gallery: Gallery
    space: Space
    references: References
    recipe: Recipe
    review: Review

    def answer(
        self,
        photo: Describable,
        top: int = 3,
        candidates: CandidateFilter | None = None,
        every_building: bool = False,
    ) -> Identification:
        """From a photo to what the model says of it."""
        if every_building:
            self.check_detects()
        allowed = candidates.allowed(photo.photo) if candidates else None
        if allowed is not None and not allowed.any():
            photo.describe(self.view)  # an unreadable photo must still say so
            return Identification(buildings=() if every_building else None)
        if not every_building:
            match = self.best_match(photo, top, allowed)
            return self._identification(match, top, self.position(photo, match, allowed))
        whole, matches = detect(Query(self.matcher, photo, top, allowed))
        buildings = tuple(
            Detection(self.gallery.labels[m.building], m.confidence, building_box(m.description))
            for m in matches
        )
        surest = matches[0] if matches else whole
        position = self.position(photo, surest, allowed)
        return replace(self._identification(surest, top, position), buildings=buildings)

    def best_match(self, photo: Describable, top: int = 1, allowed: Array | None = None) -> Match:
        if self.matches_patches:
            return Query(self.matcher, photo, top, allowed).best_match()
        return self.matcher.match(photo.describe(self.view), top, allowed)

    def position(self, photo: Describable, match: Match, allowed: Array | None) -> Position | None:
        """The coarse view would do for the name, but it puts too many photos a few steps off."""
        if not self.localises or match.description.blank or match.evidence.is_stranger:
            return None
        view = photo.describe(View(None, rotation=match.description.rotation))
        return localise(view, self.gallery.photos, self.matcher.index, allowed)

    @cached_property
    def localises(self) -> bool:
        return self.gallery.photos.has_patches and bool(self.gallery.photos.placed.any())

    def prepare(self) -> None:
        """Load and build all that an answer needs, so that the first is no slower than the rest."""
        self.features.prepare()
        _ = self.matcher

    def check_detects(self) -> None:
        if not self.matches_patches:
            raise ParameterError(
                "finding every building needs a model that matches patches; train one with "
                "DINOv2 and the default method"
            )

    def identify(
        self,
        entries: Sequence[Entry],
        top: int = 3,
        runner: Runner | None = None,
        candidates: CandidateFilter | None = None,
        every_building: bool = False,
    ) -> Iterator[Identification]:
        """An answer for each entry, in order, as they become ready."""
        top = check_count("top", top)
        if every_building:
            self.check_detects()
        if candidates:
            candidates.warn_of_unplaced()
        _ = self.matcher  # built once, before the threads need it
        ask = partial(self.answer, top=top, candidates=candidates, every_building=every_building)
        results = for_each_photo(ask, self.features, entries, runner)
        for entry, result in zip(entries, results, strict=True):
            answer = Identification(error=str(result)) if isinstance(result, PhotoError) else result
            if is_animated_gif(entry.photo):
                warn(f"{entry}: only its first frame is named; for the rest use eigenlens video")
            yield replace(answer, photo=entry.path or entry.origin)

    @cached_property
    def matcher(self) -> Matcher:
        photos, threshold = self.gallery.photos, self.recipe.threshold
        coarse = calibrations()[self.calibration_name(coarse=True)]
        return Matcher(self.space, photos, self.references, self.calibration, coarse, threshold)

    @property
    def matches_patches(self) -> bool:
        return matches_patches(self.space, self.gallery.photos)

    @property
    def view(self) -> View:
        """Letterboxing is cut off, unless the model's own photos were described with theirs."""
        photos = self.gallery.photos
        return self.features.training_view if photos.has_patches or not len(photos) else View()

    @property
    def awaits_cross_validation(self) -> bool:
        """Whether an edit left the accuracy unmeasured, though it could be measured."""
        if self.review.accuracy is not None or self.review.failed_folds or not self.gallery.labels:
            return False
        photos = self.gallery.photos
        return bool((fold_numbers(photos, related_photos(photos), self.recipe.seed) >= 0).any())

    def calibration_name(self, coarse: bool = False) -> str:
        n_buildings = len(self.gallery.buildings)
        return calibration_name(self.features, self.matches_patches, n_buildings, coarse)

    @property
    def calibration(self) -> Calibration:
        return calibrations()[self.calibration_name()]

    @property
    def threshold(self) -> float:
        given = self.recipe.threshold
        return self.calibration.least_familiarity if given is None else given

    def with_threshold(self, threshold: float | None) -> Model:
        """The same model with a user's threshold; None gives it back its own."""
        if threshold == self.recipe.threshold:
            return self
        return replace(self, recipe=replace(self.recipe, threshold=check_threshold(threshold)))

    def renamed(self, old: Label, new: Label) -> Model | None:
        """The same model with one label changed. None for a merge, which needs a refit."""
        gallery = self.gallery.renamed(old, new)
        if len(gallery.buildings) < len(self.gallery.buildings):
            return None
        row = find_building(self.gallery.buildings, old)
        review = self.review.renamed(self.gallery.labels[row], gallery.labels[row])
        return replace(self, gallery=gallery, review=review)

    def _identification(self, match: Match, top: int, position: Position | None) -> Identification:
        description, evidence, confidence, (named, _) = match
        labels, photos = self.gallery.labels, self.gallery.photos
        ranked = zip(*(column[:top] for column in evidence.ranking), strict=True)
        details = self.gallery.details[match.building]
        return Identification(
            label=labels[match.building] if named else None,
            confidence=confidence,
            candidates=tuple(
                Candidate(labels[y], float(score), photos.name[row], photos.digest[row])
                for y, score, row in ranked
            ),
            familiarity=evidence.first.familiarity,
            box=building_box(description) if named and description.attention.size else None,
            details=dict(details) if named and details else None,
            rotation=description.rotation,
            position=position,
        )


def check_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else check_number("threshold", threshold, -1, 1)
