"""From answers for single frames to the stretches of time in which each building is in view."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from eigenlens import constants
from eigenlens.recognition.decision import Decision
from eigenlens.sources.entry import Label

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


class FramePrediction(NamedTuple):
    """One frame's first candidate. The last of a film has none, and only marks its end."""

    time: float
    guess: Label | None = None
    confidence: float = 0.0
    decision: Decision = Decision(named=False)

    def support(self, label: Label | None, neutral: float) -> float:
        """The log-likelihood ratio that it adds to ``label`` being in view."""
        most_for, most_against = constants.FRAME_MOST_FOR, constants.FRAME_MOST_AGAINST
        named, final = self.decision
        if label is None:
            return -most_against if named and final else 0.0
        if label != self.guess:
            return -most_against
        if final:
            return most_for if named else -most_against
        return min(max(_log_odds(self.confidence) - _log_odds(neutral), -most_against), most_for)


def segments(frames: Iterable[FramePrediction], least_confidence: float) -> Iterator[Segment]:
    """Each segment soon after it has closed. Memory does not grow with the film."""
    unknown: Segment | None = None  # held back, since a run too weak to be named extends it
    labelled = _likeliest_labels(frames, least_confidence)
    for run, votes in _runs(labelled):
        if run.label is not None and votes >= least_confidence:
            yield from filter(None, [unknown, run])
            unknown = None
        else:
            chance = min(1 - run.confidence, unknown.confidence if unknown else 1)
            unknown = Segment((unknown or run).start, run.end, None, chance)
    if unknown:
        yield unknown


def _runs(
    labelled: Iterable[tuple[FramePrediction, Label | None]],
) -> Iterator[tuple[Segment, float]]:
    """Runs of one label, each with its frames' pooled vote: a confidence, or 0 or 1 if final.

    Without a label, the confidence is that some building is in view.
    """
    start, current, chances, votes = 0.0, None, Counter[float](), Counter[float]()
    for frame, label in labelled:
        if chances and (label != current or frame.guess is None):
            yield Segment(start, frame.time, current, _pooled(chances)), _pooled(votes)
            chances, votes = Counter(), Counter()
        if not chances:
            start, current = frame.time, label
        named, final = frame.decision
        counts = label in (None, frame.guess) and (named or not final)
        chances[chance := round(frame.confidence, 2) * counts] += 1
        votes[float(named) if final else chance] += 1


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
    frames: Iterable[FramePrediction], neutral: float
) -> Iterator[tuple[FramePrediction, Label | None]]:
    """Viterbi's algorithm, which commits to a frame's label ``_LAG`` frames later."""
    waiting: deque[FramePrediction] = deque()
    paths: dict[Label | None, tuple[float, list[Label | None]]] = {}
    best: tuple[float, list[Label | None]] = (0.0, [])
    for number, frame in enumerate(frames):
        if frame.guess is None:
            yield from zip([*waiting, frame], [*best[1], None], strict=True)
            continue
        paths = {
            label: path
            for label, path in paths.items()
            if path[0] > best[0] - constants.CHANGE_COST
        }
        for label in [each for each in (None, frame.guess) if each not in paths]:
            paths[label] = best[0] - constants.CHANGE_COST, best[1]
            # At the start, it may instead have been in view all along.
            if number == len(waiting) and -constants.FRAME_MOST_AGAINST * number > paths[label][0]:
                paths[label] = -constants.FRAME_MOST_AGAINST * number, [label] * number
        paths = {
            label: (score + frame.support(label, neutral), [*labels, label])
            for label, (score, labels) in paths.items()
        }
        best = max(paths.values(), key=lambda path: path[0])
        waiting.append(frame)
        if len(waiting) > _LAG:
            yield waiting.popleft(), best[1][0]
            for _, labels in paths.values():
                del labels[0]


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))
