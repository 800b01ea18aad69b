"""What a model makes of one frame."""

import math
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from eigenlens import constants
from eigenlens.errors import ParameterError, PhotoError, VideoError, warn
from eigenlens.features.describe import describables
from eigenlens.imaging.positions import Position
from eigenlens.imaging.video.picture import Picture
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.decision import Decision
from eigenlens.recognition.model import Model
from eigenlens.sources.collection import plain_photo
from eigenlens.sources.entry import Label

LONGEST_GAP = 10  # seconds between a camera's frames; in a longer one, nothing was seen


class Sighting(NamedTuple):
    """One frame's first candidate. With no building in range, there is none."""

    guess: Label | None
    confidence: float = 0.0
    decision: Decision = Decision(named=False)
    position: Position | None = None

    def support(self, label: Label | None, least_confidence: float) -> float:
        """The log-likelihood ratio that half a second of it adds to ``label`` being in view."""
        most, (named, final) = constants.FRAME_MOST_SUPPORT, self.decision
        if label is None:
            return -most if named and final else 0.0
        if final:
            return most if named and label == self.guess else -most
        neutral = constants.FRAME_NEUTRAL * least_confidence
        odds = min(max(_log_odds(self.confidence) - _log_odds(neutral), -most), most)
        # A frame that is torn between two neighbours says little against either.
        return odds if label == self.guess else -abs(odds)


class Observer:
    """Any number of threads may ask it at once. It warns of the first bad frame only."""

    def __init__(
        self, model: Model, within: float | None = None, at: Any = None, only: Any = None
    ) -> None:
        if within is not None and at is None:
            raise ParameterError("within needs at, since a frame has no GPS position")
        candidates = CandidateFilter(model.gallery, within, at, only)
        candidates.warn_of_unplaced()
        self._model, self._allowed, self._warned = model, candidates.allowed(b""), False
        self.least_confidence = model.calibration.least_confidence
        self.prepare = model.prepare

    def look(self, time: float, frame: Any, with_position: bool = False) -> Sighting | None:
        """None for a frame that cannot be read."""
        model, allowed = self._model, self._allowed
        if allowed is not None and not allowed.any():
            return Sighting(None)
        try:
            given = frame.pixels() if isinstance(frame, Picture) else frame
            [photo] = describables(model.features, [given])
            match = model.best_match(photo, 1, allowed)
            position = model.position(photo, match, allowed) if with_position else None
        except (PhotoError, VideoError) as error:
            if not self._warned:
                self._warned = True
                warn(f"passed over the frame at {time:.1f} s, as any more like it will be: {error}")
            return None
        label = model.gallery.labels[match.building]
        return Sighting(label, match.confidence, match.decision, position)


def own_copy(frame: Any) -> Any:
    """A camera may write its next frame into the same memory."""
    try:
        plain = plain_photo(frame, "a frame")
        return plain.copy() if isinstance(plain, np.ndarray | Image.Image) else plain
    except OSError, ValueError:  # what is wrong with it shows if it is looked at
        return frame


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-6) / (1 - chance + 1e-6))
