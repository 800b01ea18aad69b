"""From evidence to the chance that the first candidate is right.

The chance is a logistic function of the signs below. Its constants stand in calibration.json,
which benchmarks/calibration.py derives. No weight is negative, so better evidence never lowers it.
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from eigenlens.recognition.levels import Levels
from eigenlens.recognition.search import Evidence

CONSTANTS_FILE = Path(__file__).with_name("calibration.json")
SURE = 0.9
_MOST_WITHOUT_RIVALS = 0.89  # one building gives no measure of how alike others may be


@dataclass(frozen=True)
class Calibration:
    intercept: float
    weights: dict[str, float]
    least_confidence: float  # under it, a photo is unknown
    least_familiarity: float  # right answers hardly ever have less

    def confidence(self, evidence: Evidence, levels: Levels) -> float:
        found = signs(evidence, levels)
        odds = self.intercept + sum(w * found.get(name, 0) for name, w in self.weights.items())
        chance = (1 + math.tanh(odds / 2)) / 2
        familiarity, stranger = evidence.first.familiarity, evidence.stranger
        # Cases that the benchmark's tasks hardly hold, so the weights cannot know them.
        is_stranger = stranger and _nearer(stranger.familiarity, familiarity) > math.log(2)
        if is_stranger or evidence.lead < 0 or familiarity < self.least_familiarity:
            return min(chance, self.least_confidence / 2)
        return chance if evidence.rivals else _MOST_WITHOUT_RIVALS * chance


def calibration_name(features: Any, with_patches: bool, coarse: bool, n_buildings: int) -> str:
    """Someone else's descriptor gets the cautious constants of the gist and the pixels."""
    family = getattr(features, "family", "plain") + " with patches" * with_patches
    return family + ", coarse" * coarse + ", one building" * (n_buildings == 1)


@cache
def calibrations() -> dict[str, Calibration]:
    stated = json.loads(CONSTANTS_FILE.read_bytes())
    return {name: Calibration(**values) for name, values in stated.items()}


def signs(evidence: Evidence, levels: Levels) -> dict[str, float]:
    """Mostly logarithms of ratios, which mean the same for faces as for buildings.

    A sign that this model cannot give is left out, and counts as 0.
    """
    first, rivals = evidence.first, evidence.rivals
    found = {
        "familiarity": math.log(max(first.familiarity, 0.05)),
        "photos": math.log(min(levels.photos_each, 25)),
    }
    if rivals:
        found["lead"] = math.log1p(max(evidence.lead, 0))
        found["familiarity lead"] = _nearer(first.familiarity, max(r.familiarity for r in rivals))
        found["consistency lead"] = _more(first.consistency, max(r.consistency for r in rivals))
    else:  # with no other building to go by, the match must speak for itself
        found["consistency"] = _more(first.consistency, 0)
    for name, level in (("own", levels.own), ("other", levels.other)):
        if level:
            found[f"cosine over {name}"] = _nearer(first.cosine, level.cosine)
            found[f"coverage over {name}"] = _nearer(first.coverage, level.coverage)
            found[f"consistency over {name}"] = _more(first.consistency, level.consistency)
    # Falling short of the building's own photos says more than surpassing them does.
    found["coverage short of own"] = min(found.get("coverage over own", 0), 0)
    if stranger := evidence.stranger:
        # Strangers only ever lower the chance: being unlike them proves nothing.
        lead = _nearer(first.familiarity, stranger.familiarity)
        lead += _more(first.consistency, stranger.consistency) / 2
        found["lead over strangers"] = min(lead - 1, 0)
    return found


def falls_short(evidence: Evidence, levels: Levels) -> bool:
    """Whether the photo is half as far again from its building as the model's own photos are."""
    own = levels.own
    return own is not None and _nearer(evidence.first.cosine, own.cosine) < -math.log(1.5)


def _nearer(cosine: float, other: float) -> float:
    return math.log((1.002 - min(other, 1)) / (1.002 - min(cosine, 1)))


def _more(share: float, other: float) -> float:
    return math.log((share + 0.001) / (other + 0.001))
