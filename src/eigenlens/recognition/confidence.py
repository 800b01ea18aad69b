"""From evidence to the chance that the first candidate is right.

There are two routes, and the likelier counts. Appearance asks whether a photo looks as much like
the building as the building's own photos do. At night none does, but geometry still shows that the
same things stand in the same places. Each is a logistic model, fitted in
benchmarks/accuracy/calibration.py. No weight is negative, so better evidence never lowers a chance.
"""

import math
from dataclasses import dataclass
from functools import cache

import msgspec

from eigenlens import constants
from eigenlens.features.extractor import Extractor
from eigenlens.recognition.references import References
from eigenlens.recognition.retrieval import Evidence, log_nearer


@dataclass(frozen=True)
class GeometryRoute:
    """Its log-odds are ``weight`` times the alignment lead's excess over ``least_lead``."""

    least_lead: float
    weight: float


@dataclass(frozen=True)
class Calibration:
    intercept: float
    weights: dict[str, float]
    least_confidence: float  # under it, a photo is unknown
    least_familiarity: float  # the 0.5th percentile among right answers
    geometry: GeometryRoute | None = None

    def confidence(
        self, evidence: Evidence, references: References, alignment_lead: float = -math.inf
    ) -> float:
        found = logistic_features(evidence, references)
        odds = self.intercept + sum(w * found.get(name, 0) for name, w in self.weights.items())
        # The cases that are capped are too rare in the benchmark for weights to have learnt them.
        chance, refused = _logistic(odds), self.least_confidence / 2
        if evidence.first.familiarity < self.least_familiarity:
            chance = min(chance, refused)
        if self.geometry and (excess := alignment_lead - self.geometry.least_lead) >= 0:
            chance = max(chance, _logistic(self.geometry.weight * excess))
        if evidence.is_stranger or evidence.lead < 0:
            return min(chance, refused)
        return chance if evidence.rivals else constants.MOST_WITHOUT_RIVALS * chance


def calibration_name(
    extractor: Extractor, with_patches: bool, n_buildings: int, coarse: bool = False
) -> str:
    """Someone else's descriptor gets the cautious constants of the gist and the pixels."""
    family = extractor.family + " with patches" * with_patches
    if n_buildings == 1:
        return family + ", one building"
    return family + ", coarse" * (coarse and with_patches)


@cache
def calibrations() -> dict[str, Calibration]:
    return msgspec.json.decode(constants.CALIBRATION_FILE.read_bytes(), type=dict[str, Calibration])


def logistic_features(evidence: Evidence, references: References) -> dict[str, float]:
    """Mostly logarithms of ratios, which mean the same for faces as for buildings.

    A feature that this model cannot give is left out, and counts as 0.
    """
    first, rivals, own, other = evidence.first, evidence.rivals, references.own, references.other
    familiarity = math.log(max(first.familiarity, 0.05))
    found = {
        "familiarity": familiarity,
        # A hinge: past it, a high familiarity tells faces from buildings, not right from wrong.
        "low familiarity": min(familiarity - math.log(constants.FAMILIAR_FROM), 0),
        "photos": math.log(min(references.photos_each, 25)),
    }
    if rivals:
        found["lead"] = math.log1p(max(evidence.lead, 0))
        found["familiarity lead"] = log_nearer(
            first.familiarity, max(r.familiarity for r in rivals)
        )
    if own:
        found["cosine over own"] = log_nearer(first.cosine, own.cosine)
        found["coverage short of own"] = min(log_nearer(first.coverage, own.coverage), 0)
        found["consistency over own"] = _log_ratio(first.consistency, own.consistency)
    if other:
        found["cosine over other"] = log_nearer(first.cosine, other.cosine)
        found["coverage over other"] = log_nearer(first.coverage, other.coverage)
    if stranger := evidence.stranger:
        # Strangers only ever lower the chance: being unlike them proves nothing.
        lead = log_nearer(first.familiarity, stranger.familiarity)
        lead += _log_ratio(first.consistency, stranger.consistency) / 2
        found["lead over strangers"] = min(lead - 1, 0)
    return found


def _log_ratio(share: float, other: float) -> float:
    return math.log((share + 0.001) / (other + 0.001))


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
