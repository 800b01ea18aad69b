"""The one rule by which a photo is named or called unknown."""

from typing import NamedTuple

from eigenlens.features.extractor import Description
from eigenlens.recognition.retrieval import Evidence


class Decision(NamedTuple):
    """Sorting and video pool the confidences of related photos, but keep a ``final`` decision."""

    named: bool
    final: bool = False


class Match(NamedTuple):
    """What one view of a photo came to."""

    description: Description
    evidence: Evidence
    confidence: float
    decision: Decision

    @property
    def building(self) -> int:
        """The first candidate's row among the gallery's buildings."""
        return self.evidence.ranking.classes[0]


def decide(
    photo: Description,
    evidence: Evidence,
    confidence: float,
    least_confidence: float,
    threshold: float | None,
) -> Decision:
    """``threshold`` is the user's, on the familiarity, and takes the confidence's place."""
    if photo.blank or evidence.is_stranger:  # a blank photo's noise can resemble anything
        return Decision(named=False, final=True)
    if threshold is not None:
        return Decision(evidence.first.familiarity >= threshold, final=True)
    return Decision(confidence >= least_confidence)
