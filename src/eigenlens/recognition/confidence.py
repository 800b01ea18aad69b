"""From evidence to the chance that the first candidate is right.

The chance is a logistic model of the features below, whose weights are fitted in
benchmarks/accuracy/calibration.py. None is negative, so better evidence never lowers the chance.
"""

import json
import math
from dataclasses import dataclass
from functools import cache

from eigenlens import constants
from eigenlens.features.extractor import Extractor
from eigenlens.recognition.references import References
from eigenlens.recognition.retrieval import Evidence, log_nearer


@dataclass(frozen=True)
class Calibration:
    intercept: float
    weights: dict[str, float]
    least_confidence: float  # under it, a photo is unknown
    least_familiarity: float  # the 0.5th percentile among right answers

    def confidence(self, evidence: Evidence, references: References) -> float:
        found = logistic_features(evidence, references)
        odds = self.intercept + sum(w * found.get(name, 0) for name, w in self.weights.items())
        chance = (1 + math.tanh(odds / 2)) / 2
        # These cases are too rare in the benchmark for the weights to have learnt them.
        unfamiliar = evidence.first.familiarity < self.least_familiarity
        if evidence.is_stranger or evidence.lead < 0 or unfamiliar:
            return min(chance, self.least_confidence / 2)
        return chance if evidence.rivals else constants.MOST_WITHOUT_RIVALS * chance


def calibration_name(
    extractor: Extractor, with_patches: bool, coarse: bool, n_buildings: int
) -> str:
    """Someone else's descriptor gets the cautious constants of the gist and the pixels."""
    family = extractor.family + " with patches" * with_patches
    return family + ", coarse" * coarse + ", one building" * (n_buildings == 1)


@cache
def calibrations() -> dict[str, Calibration]:
    stated = json.loads(constants.CALIBRATION_FILE.read_bytes())
    return {name: Calibration(**values) for name, values in stated.items()}


def logistic_features(evidence: Evidence, references: References) -> dict[str, float]:
    """Mostly logarithms of ratios, which mean the same for faces as for buildings.

    A feature that this model cannot give is left out, and counts as 0.
    """
    first, rivals = evidence.first, evidence.rivals
    found = {
        "familiarity": math.log(max(first.familiarity, 0.05)),
        "photos": math.log(min(references.photos_each, 25)),
    }
    if rivals:
        found["lead"] = math.log1p(max(evidence.lead, 0))
        found["familiarity lead"] = log_nearer(
            first.familiarity, max(r.familiarity for r in rivals)
        )
        found["consistency lead"] = _log_ratio(
            first.consistency, max(r.consistency for r in rivals)
        )
    else:  # with no rival to compare with, use the absolute value
        found["consistency"] = _log_ratio(first.consistency, 0)
    for name, reference in (("own", references.own), ("other", references.other)):
        if reference:
            found[f"cosine over {name}"] = log_nearer(first.cosine, reference.cosine)
            found[f"coverage over {name}"] = log_nearer(first.coverage, reference.coverage)
            found[f"consistency over {name}"] = _log_ratio(first.consistency, reference.consistency)
    # A hinge, since coverage under the reference matters more than coverage over it.
    found["coverage short of own"] = min(found.get("coverage over own", 0), 0)
    if stranger := evidence.stranger:
        # Strangers only ever lower the chance: being unlike them proves nothing.
        lead = log_nearer(first.familiarity, stranger.familiarity)
        lead += _log_ratio(first.consistency, stranger.consistency) / 2
        found["lead over strangers"] = min(lead - 1, 0)
    return found


def _log_ratio(share: float, other: float) -> float:
    return math.log((share + 0.001) / (other + 0.001))
