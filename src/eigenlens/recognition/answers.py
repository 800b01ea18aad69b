"""What a model says of a photo."""

from dataclasses import dataclass, field
from typing import Any

from eigenlens.imaging.box import Box
from eigenlens.imaging.positions import Position
from eigenlens.sources.details import Details
from eigenlens.sources.entry import Label


@dataclass(frozen=True)
class Candidate:
    label: Label
    score: float
    nearest_photo: str
    digest: str  # of that photo, since names can repeat


@dataclass(frozen=True)
class Detection:
    """One of the buildings in a photo."""

    label: Label
    confidence: float
    box: Box


@dataclass(frozen=True)
class Identification:
    """The answer for one photo.

    ``label`` is None for an unknown building, and for an unreadable photo, which has an
    ``error``. ``confidence`` is the chance that the first candidate is right, allowing that the
    photo may show something else altogether. ``familiarity`` is what a threshold acts on.
    ``box`` says roughly where a named building is, if the descriptor can tell, and ``details``
    are its label's, if it has any. With no building in range there are no ``candidates``.
    ``rotation`` is the degrees by which the photo was turned clockwise to name it; boxes are in the
    photo as it was given. Only ``detect`` gives ``buildings``, the surest first.
    ``position`` is that of the training photo that verifies best, if the model keeps positions and
    one does. An unknown photo may have one too.
    """

    photo: str = ""
    label: Label | None = None
    confidence: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    familiarity: float = 0.0
    error: str | None = None
    box: Box | None = None
    details: Details | None = field(default=None, hash=False)
    rotation: int = 0
    buildings: tuple[Detection, ...] | None = None
    position: Position | None = None

    @property
    def named(self) -> tuple[Detection | Identification, ...]:
        """Each building that it names, with a ``label`` and a ``confidence``."""
        return self.buildings or ((self,) if self.label is not None else ())

    def as_dict(self) -> dict[str, Any]:
        """The object that ``identify --json`` prints."""
        if self.error is not None:
            return {"photo": self.photo, "error": self.error}
        found: dict[str, Any] = {
            "photo": self.photo,
            "label": self.label,
            "confidence": round(self.confidence, 4),
            "familiarity": round(self.familiarity, 4),
            "box": list(self.box) if self.box else None,
            "rotation": self.rotation,
            "candidates": [
                {"label": c.label, "score": round(c.score, 4), "nearest_photo": c.nearest_photo}
                for c in self.candidates
            ],
        }
        if self.position:
            found["position"] = self.position.as_dict()
        if self.buildings is not None:
            found["buildings"] = [
                {"label": b.label, "confidence": round(b.confidence, 4), "box": list(b.box)}
                for b in self.buildings
            ]
        return found | ({"details": self.details} if self.details else {})
