"""From sightings to the stretches of time in which each building is in view."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise
from typing import Any

from eigenlens.sources.entry import Label
from eigenlens.tracking.filter import LabelFilter, Step
from eigenlens.tracking.sightings import Sighting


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


def segments(
    sightings: Iterable[tuple[float, Sighting | None]], least_confidence: float
) -> Iterator[Segment]:
    """Each segment soon after it has closed. Memory does not grow with the film.

    A sighting counts until the next. None begins a time in which nothing is seen, as at the end.
    """
    steps = (
        Step(start, end, sighting) if sighting else None
        for (start, sighting), (end, _) in pairwise(sightings)
        if end > start or not sighting
    )
    for is_seen, take in groupby(steps, bool):
        if is_seen:
            yield from _of_take(filter(None, take), least_confidence)


def _of_take(steps: Iterable[Step], least_confidence: float) -> Iterator[Segment]:
    unknown: Segment | None = None  # held back, since a run too weak to be named extends it
    for _, run in groupby(_smoothed(steps, least_confidence), lambda step: step.label):
        found = pooled(run, least_confidence)
        if unknown and found.end - found.start < 1:  # a last glimpse, which nothing follows up
            unknown = replace(unknown, end=found.end)
        elif found.label is not None:
            yield from filter(None, [unknown, found])
            unknown = None
        elif unknown:
            unknown = Segment(
                unknown.start, found.end, None, min(unknown.confidence, found.confidence)
            )
        else:
            unknown = found
    if unknown:
        yield unknown


def _smoothed(steps: Iterable[Step], least_confidence: float) -> Iterator[Step]:
    labels = LabelFilter(least_confidence)
    for step in steps:
        yield from labels.update(step)
    yield from labels.unsettled()


def pooled(run: Iterator[Step], least_confidence: float) -> Segment:
    """Steps in a row with one label, which is named only if most of their time names it."""
    chances, votes = Counter[float](), Counter[float]()  # in milliseconds
    first = next(run)
    for start, end, sighting, label in chain([first], run):
        named, final = sighting.decision
        counts = label in (None, sighting.guess) and (named or not final)
        chance, milliseconds = round(sighting.confidence, 2) * counts, round(1000 * (end - start))
        chances[chance] += milliseconds
        votes[float(named) if final else chance] += milliseconds
    if label is not None and _median(votes) >= least_confidence:
        return Segment(first.start, end, label, _median(chances))
    return Segment(first.start, end, None, 1 - _median(chances))


def _median(milliseconds: Counter[float]) -> float:
    """The confidence that half the time reaches, and at least a second.

    Frames of one pass err together, so their evidence must not be multiplied.
    """
    wanted = max(1000, milliseconds.total() / 2)
    for chance in sorted(milliseconds, reverse=True):
        if (wanted := wanted - milliseconds[chance]) <= 0:
            break
    return min(chance, 0.99)
