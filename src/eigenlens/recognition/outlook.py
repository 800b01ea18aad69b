"""How well a model can tell strangers from its own buildings, and what would help."""

from typing import NamedTuple

from eigenlens.recognition.model import Model
from eigenlens.recognition.review import ENOUGH_PHOTOS
from eigenlens.recognition.search import matches_patches

_ENOUGH_BUILDINGS = 5


class Outlook(NamedTuple):
    grade: str  # "poor", "fair" or "good"
    remedies: list[str]


def stranger_outlook(model: Model) -> Outlook:
    levels, gallery = model.levels, model.gallery
    weak = getattr(model.features, "family", "plain") == "plain"
    grave = {
        "This descriptor is weak at it, so confidences stay low; --features dinov2 is far "
        "better.": weak,
        "It has not seen how a building changes between photos; add other views and days.": (
            levels.own is None
        ),
        "Its buildings are as like each other as like themselves; add photos, or merge labels "
        "that show one thing.": bool(
            levels.own and levels.other and levels.own.cosine < levels.other.cosine - 0.05
        ),
    }
    lesser = {
        "It matches no patches; train again from the photos, with the default method.": (
            not weak and not matches_patches(model.space, gallery.photos)
        ),
        f"Give each building {ENOUGH_PHOTOS} or more varied photos.": (
            levels.own is not None and levels.photos_each < ENOUGH_PHOTOS
        ),
        "It knows few things, so look-alikes may get their names; give photos of what stands "
        "nearby as --strangers.": (
            len(gallery.buildings) < _ENOUGH_BUILDINGS and not gallery.n_strangers
        ),
    }
    grade = "poor" if any(grave.values()) else "fair" if any(lesser.values()) else "good"
    return Outlook(grade, [remedy for remedy, applies in (grave | lesser).items() if applies])
