"""Which views of a photo are described: no more than it takes to name it."""

import math
from dataclasses import dataclass

from eigenlens import constants
from eigenlens.features.describe import Describable
from eigenlens.features.extractor import Description, View
from eigenlens.imaging.box import Box
from eigenlens.numerics.arrays import Array
from eigenlens.recognition.decision import Match
from eigenlens.recognition.matcher import Matcher
from eigenlens.recognition.regions import likeliest_region
from eigenlens.recognition.retrieval import log_nearer


@dataclass
class Query:
    """One photo that is put to one model. ``allowed`` marks the buildings that may be named."""

    matcher: Matcher
    photo: Describable
    top: int = 1
    allowed: Array | None = None

    def best_match(self) -> Match:
        """The match of the whole photo; or if that is unknown, of a crop that can be named."""
        whole, _ = self.whole()
        if whole.decision.named or whole.evidence.is_stranger:
            return whole
        region = likeliest_region(whole.description)
        return (region and self.named_crop(region)) or whole

    def whole(self) -> tuple[Match, int]:
        """The whole photo's match, and the rotation at which it looks upright.

        A turn counts only if it names the photo, and never takes another name from it.
        """
        coarse = self.photo.describe(View(None, coarse=True))
        given = self._coarse_to_fine(coarse)
        if given.evidence.is_stranger or not (upright := self._turned_upright(coarse)):
            return given, 0
        turned = self._coarse_to_fine(upright, constants.GIVES_UP_UNDER)
        confirms = turned.building == given.building and turned.confidence > given.confidence
        counts = turned.decision.named and (confirms or not given.decision.named)
        return turned if counts else given, upright.rotation

    def named_crop(self, box: Box, rotation: int = 0) -> Match | None:
        """A patch is coloured by the whole picture, so a region is cut out and described afresh."""
        coarse = self.photo.describe(View(box, coarse=True, rotation=rotation))
        match = self._coarse_to_fine(coarse, constants.GIVES_UP_UNDER, box)
        sure_enough = match.decision.named and match.confidence >= constants.CROP_NAMES_AT
        return match if sure_enough else None

    def _turned_upright(self, coarse: Description) -> Description | None:
        """For a photo that does not look upright, the coarse view of the first turn that does."""
        turns = self.matcher.orientation.plausible_turns
        for rotation in [] if coarse.blank else turns(coarse.parts):
            turned = self.photo.describe(View(None, coarse=True, rotation=rotation))
            if not turns(turned.parts):
                return turned
        return None

    def _coarse_to_fine(
        self, coarse: Description, give_up_under: float = 0, box: Box | None = None
    ) -> Match:
        match = self._match(coarse, coarse=True)
        if self._settles(match) or match.confidence < give_up_under:
            return match
        return self._match(self.photo.describe(View(box, rotation=coarse.rotation)))

    def _match(self, description: Description, coarse: bool = False) -> Match:
        return self.matcher.match(description, self.top, self.allowed, coarse)

    def _settles(self, coarse: Match) -> bool:
        """A look-alike can lead all the rest by far, and only the full pass tells it apart."""
        first, stranger = coarse.evidence.first, coarse.evidence.stranger
        if stranger and first.familiarity - stranger.familiarity < constants.COARSE_STRANGER_MARGIN:
            return False
        own = self.matcher.references.own
        if own and log_nearer(own.cosine, first.cosine) > math.log(constants.COARSE_MOST_DISTANCE):
            return False
        return coarse.decision.named and coarse.confidence >= constants.COARSE_SETTLES_AT
