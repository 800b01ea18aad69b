"""What cross-validation says about a model, and what its owner could fix."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from eigenlens.numerics.arrays import Array
from eigenlens.recognition.rule import confidence
from eigenlens.sources.entry import Label

ENOUGH_PHOTOS = 5
_SHOWN = 5


@dataclass(frozen=True)
class Review:
    """The accuracies are None where no photo could be held out."""

    held_out: int = 0
    accuracy: float | None = None
    baseline_accuracy: float | None = None
    few_photos: list[tuple[Label, int]] = field(default_factory=list)  # independent ones
    confused: list[tuple[Label, Label, int]] = field(default_factory=list)
    suspects: list[tuple[str, Label, Label]] = field(default_factory=list)  # photo, is, looks like


def confused_pairs(
    classes: list[Label], truth: Array, guesses: Array
) -> list[tuple[Label, Label, int]]:
    """The pairs most often taken for each other, in either direction."""
    pairs = Counter(map(tuple, np.sort([truth, guesses], axis=0).T[truth != guesses].tolist()))
    ranked = sorted(pairs.items(), key=lambda item: (-item[1], item[0]))[:_SHOWN]
    return [(classes[first], classes[second], count) for (first, second), count in ranked]


def likely_mislabelled(truth: Array, guesses: Array, scores: Array, temperature: float) -> Array:
    """Confident wrong answers that won about as clearly as right ones do, clearest first."""
    margins, right = scores[:, 0] - scores[:, 1], truth == guesses
    if not right.any():
        return np.empty(0, int)
    sure = confidence(scores, temperature) > 0.8
    clear = np.flatnonzero(~right & sure & (margins > np.median(margins[right]) / 2))
    return clear[np.argsort(-margins[clear], kind="stable")][: 2 * _SHOWN]
