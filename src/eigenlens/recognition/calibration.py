"""How scores become a confidence, and where "unknown" begins."""

from dataclasses import dataclass

import numpy as np

from eigenlens.features.extractor import Priors
from eigenlens.numerics.arrays import Array

RIVALS = 10
# With few independent photos of a building, its next photo may look far less like them than
# they look like each other, so the model is strict only as the evidence grows.
_FEW_TO_MANY = (5, 12)
_LOOKALIKES_REFUSED = (0.3, 0.98)
_OWN_PHOTOS_REFUSED = (0.04, 0.1)


@dataclass(frozen=True)
class Calibration:
    threshold: float  # a photo whose familiarity is lower is "unknown"
    temperature: float


def confidence(scores: Array, temperature: float) -> Array:
    """The chance that the first of each row's ranked classes is right: a softmax of the scores."""
    return 1 / np.exp((scores[:, :RIVALS] - scores[:, :1]) / temperature).sum(axis=1)


def fit_temperature(scores: Array, right: Array, usual: float) -> float:
    """The likeliest temperature on held-out photos, drawn towards the usual one if they are few."""
    candidates = usual * 2.0 ** np.linspace(-7, 5, 97)

    def cost(temperature: float) -> float:
        # The bounds keep one mislabelled photo from deciding the result.
        chance = confidence(scores, temperature).clip(0.003, 0.997)
        surprise = -np.log(np.where(right, chance, 1 - chance)).sum()
        return surprise + 2 * np.log(temperature / usual) ** 2

    return float(min(candidates, key=cost))


def usual_stranger_level(priors: Priors, n_classes: int) -> float:
    if n_classes == 1:
        return priors.lone_level
    # The centre of two or three buildings takes away much of each, so all cosines are lower.
    return priors.stranger_level * float(np.interp(n_classes, [2, 4], [0.84, 1]))


def fit_threshold(
    familiarity: Array, impostor: Array | None, groups_per_class: float, stranger_level: float
) -> float:
    """Above most look-alikes, but never so high that many held-out photos would be refused."""
    floor = stranger_level
    if len(familiarity) >= 10:
        floor = min(floor, float(np.quantile(familiarity, 0.1)))
    if impostor is None:
        return floor
    wanted = min(
        np.quantile(impostor, np.interp(groups_per_class, _FEW_TO_MANY, _LOOKALIKES_REFUSED)),
        np.quantile(familiarity, np.interp(groups_per_class, _FEW_TO_MANY, _OWN_PHOTOS_REFUSED)),
    )
    return max(floor, float(wanted))
