"""The one filter over time. Live answers read its newest end, and segments its oldest."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from eigenlens import constants
from eigenlens.imaging.video.sampling import SAMPLE_SECONDS
from eigenlens.sources.entry import Label
from eigenlens.tracking.sightings import Sighting

_LAG = 5  # seconds after which a frame's label is settled


class Step(NamedTuple):
    """A sighting that counts from ``start`` to ``end``, and what was then in view."""

    start: float
    end: float
    sighting: Sighting
    label: Label | None = None


class _Path(NamedTuple):
    score: float
    labels: tuple[Label | None, ...]  # one for each step that is not settled


class LabelFilter:
    """Viterbi's algorithm with a fixed lag, in which a sighting weighs as long as it lasts."""

    def __init__(self, least_confidence: float) -> None:
        self._least_confidence, self._open = least_confidence, deque[Step]()
        # The best to each label. At the start, a building is likelier in view than not.
        self._paths: dict[Label | None, _Path] = {None: _Path(-constants.ENTERING_COST, ())}
        self._has_settled = False

    def update(self, step: Step) -> list[Step]:
        """Take in the next step, and give those whose labels no later one can change."""
        weight, paths = (step.end - step.start) / SAMPLE_SECONDS, {}
        for label, (score, labels) in self._ways_to(step.sighting.guess).items():
            support = step.sighting.support(label, self._least_confidence)
            paths[label] = _Path(score + weight * support, (*labels, label))
        self._open.append(step)
        count = sum(each.end <= step.end - _LAG for each in self._open)
        self._has_settled |= count > 0
        self._paths = {label: _Path(p.score, p.labels[count:]) for label, p in paths.items()}
        settled = _best(paths.values()).labels[:count]
        return [self._open.popleft()._replace(label=label) for label in settled]

    def unsettled(self) -> list[Step]:
        """The latest steps, with the labels that are likeliest so far."""
        pairs = zip(self._open, _best(self._paths.values()).labels, strict=True)
        return [step._replace(label=label) for step, label in pairs]

    def _ways_to(self, guess: Label | None) -> dict[Label | None, _Path]:
        """The best path to each label that is still in the running.

        From one building to another it leads through None, and so pays both costs.
        """
        best = _best(self._paths.values())
        left = _best([self._paths[None], _Path(best.score - constants.LEAVING_COST, best.labels)])
        entered = _Path(left.score - constants.ENTERING_COST, left.labels)
        ways = {label: path for label, path in self._paths.items() if path.score > entered.score}
        if guess not in ways:
            ways[guess] = entered
            if not self._has_settled:  # it may instead have been in view from the start
                ticks = sum(step.end - step.start for step in self._open) / SAMPLE_SECONDS
                unnoticed = _Path(-constants.FRAME_MOST_SUPPORT * ticks, (guess,) * len(self._open))
                ways[guess] = _best([entered, unnoticed])
        return {**ways, None: left}


def _best(paths: Iterable[_Path]) -> _Path:
    return max(paths, key=lambda path: path.score)
