"""From one described view to a decision: retrieval, verification and the confidence."""

from functools import cached_property

import numpy as np

from eigenlens import constants
from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import Array
from eigenlens.recognition.confidence import Calibration
from eigenlens.recognition.decision import Match, decide
from eigenlens.recognition.groups import related_photos
from eigenlens.recognition.orientation import Orientation
from eigenlens.recognition.references import References, building_references
from eigenlens.recognition.retrieval import Evidence, Index
from eigenlens.recognition.space import Space
from eigenlens.recognition.verification import alignment_lead
from eigenlens.store.photos import Photos


class Matcher:
    """All that a model works out in order to answer. None of it is in the model's file."""

    def __init__(
        self,
        space: Space,
        photos: Photos,
        references: References,
        calibration: Calibration,
        coarse_calibration: Calibration,
        threshold: float | None,
    ) -> None:
        self.index, self.references = Index(space, photos, np.arange(len(photos))), references
        self._photos, self._threshold = photos, threshold
        self._calibration, self._coarse_calibration = calibration, coarse_calibration
        self._adapted: dict[int, References] = {}
        if self.index.with_patches:  # now, while BLAS's threads are awake and the cores are free
            self.orientation = Orientation(photos, np.flatnonzero(photos.y >= 0))

    def match(
        self, view: Description, top: int = 1, allowed: Array | None = None, coarse: bool = False
    ) -> Match:
        """A ``coarse`` view is judged quickly, since a doubtful one gets a full view next."""
        depth = top if allowed is None else len(allowed)  # the allowed ones may rank last
        [ranking] = self.index.retrieve(view.descriptor[None], depth)
        calibration = self._calibration
        if coarse:
            evidence = self.index.match(view, ranking, allowed, calibration.least_familiarity)
            confidence = self._coarse_calibration.confidence(evidence, self.references)
        else:
            evidence = self.index.match(view, ranking, allowed)
            confidence = self._confidence(view, evidence)
        decision = decide(view, evidence, confidence, calibration.least_confidence, self._threshold)
        return Match(view, evidence, confidence, decision)

    def references_for(self, building: int) -> References:
        """What a photo of this building is judged by, measured when first needed."""
        if not self.index.with_patches:
            return self.references
        if building not in self._adapted:
            its = building_references(self._photos, self._groups, self.index, building)
            self._adapted[building] = self.references.adapted_to(its)
        return self._adapted[building]

    @cached_property
    def _groups(self) -> Array:
        return related_photos(self._photos)

    def _confidence(self, view: Description, evidence: Evidence) -> float:
        calibration = self._calibration
        references = self.references_for(evidence.ranking.classes[0])
        by_appearance = calibration.confidence(evidence, references)
        if not calibration.geometry or by_appearance >= constants.SURE:
            return by_appearance
        lead = alignment_lead(view, self._photos, evidence.matched, calibration.geometry.least_lead)
        return calibration.confidence(evidence, references, lead)
