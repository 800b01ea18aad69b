"""From answers for single frames to the stretches of time in which each building is in view."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from eigenlens.sources.entry import Label

# In logarithms of odds. One frame can tip the balance by less than a change of label costs, so
# it neither makes a segment nor breaks one.
_MOST_FOR, _MOST_AGAINST, _CHANGE = 1.4, 0.8, 2.3
_EVEN = 0.9  # times the least confidence for a photo: a frame that speaks neither for nor against
_LAG = 10  # frames that a decision may wait for


@dataclass(frozen=True)
class Segment:
    """Seconds in which ``label`` is in view, or nothing known. ``confidence`` is that it is so."""

    start: float
    end: float
    label: Label | None
    confidence: float

    def as_dict(self) -> dict[str, Any]:
        """The object that ``video --json`` prints."""
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        return times | {"label": self.label, "confidence": round(self.confidence, 4)}


class Glimpse(NamedTuple):
    """One frame's first candidate. The last of a film has none, and only marks its end."""

    time: float
    guess: Label | None = None
    confidence: float = 0.0


def segments(glimpses: Iterable[Glimpse], least_confidence: float) -> Iterator[Segment]:
    """Each segment soon after it has closed. Memory does not grow with the film."""
    unknown: Segment | None = None  # held back, since a run too weak to be named extends it
    for run in _runs(_likeliest_labels(glimpses, _EVEN * least_confidence)):
        if run.label is not None and run.confidence >= least_confidence:
            yield from filter(None, [unknown, run])
            unknown = None
        else:
            chance = min(1 - run.confidence, unknown.confidence if unknown else 1)
            unknown = Segment((unknown or run).start, run.end, None, chance)
    if unknown:
        yield unknown


def _runs(labelled: Iterable[tuple[Glimpse, Label | None]]) -> Iterator[Segment]:
    """Runs of one label. Without a label, the confidence is that some building is in view."""
    start, current, chances = 0.0, None, Counter[float]()
    for glimpse, label in labelled:
        if chances and (label != current or glimpse.guess is None):
            yield Segment(start, glimpse.time, current, _pooled(chances))
            chances.clear()
        if not chances:
            start, current = glimpse.time, label
        chances[round(glimpse.confidence, 2) if label in (None, glimpse.guess) else 0.0] += 1


def _pooled(chances: Counter[float]) -> float:
    """The median confidence, which at least two frames must reach.

    Frames of one pass err together, so their evidence must not be multiplied.
    """
    wanted = max(2, chances.total() / 2)
    for chance in sorted(chances, reverse=True):
        if (wanted := wanted - chances[chance]) <= 0:
            break
    return min(chance, 0.99)


def _likeliest_labels(
    glimpses: Iterable[Glimpse], even: float
) -> Iterator[tuple[Glimpse, Label | None]]:
    """Viterbi's algorithm, which commits to a frame's label ``_LAG`` frames later."""
    waiting: deque[Glimpse] = deque()
    paths: dict[Label | None, tuple[float, list[Label | None]]] = {}
    best: tuple[float, list[Label | None]] = (0.0, [])
    for number, glimpse in enumerate(glimpses):
        if glimpse.guess is None:
            yield from zip([*waiting, glimpse], [*best[1], None], strict=True)
            continue
        support = _log_odds(glimpse.confidence) - _log_odds(even)
        gains = {None: 0.0, glimpse.guess: min(max(support, -_MOST_AGAINST), _MOST_FOR)}
        paths = {label: path for label, path in paths.items() if path[0] > best[0] - _CHANGE}
        for label in [each for each in gains if each not in paths]:
            paths[label] = best[0] - _CHANGE, best[1]
            # At the start, it may instead have been in view all along.
            if number == len(waiting) and -_MOST_AGAINST * number > paths[label][0]:
                paths[label] = -_MOST_AGAINST * number, [label] * number
        paths = {
            label: (score + gains.get(label, -_MOST_AGAINST), [*labels, label])
            for label, (score, labels) in paths.items()
        }
        best = max(paths.values(), key=lambda path: path[0])
        waiting.append(glimpse)
        if len(waiting) > _LAG:
            yield waiting.popleft(), best[1][0]
            for _, labels in paths.values():
                del labels[0]


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))
