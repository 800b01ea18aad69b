"""What a person can see and do while naming piles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens.archive.graph import NeighbourGraph
from eigenlens.archive.labelling import suggestions
from eigenlens.archive.labelling.learner import Learner
from eigenlens.archive.labelling.roles import ABSENT, UNDECIDED, Change, DescribedPhotos, Role
from eigenlens.archive.labelling.state import LabellingState, Step
from eigenlens.archive.piles import NO_PILE, piles_in
from eigenlens.archive.summaries import summary
from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED
from eigenlens.sources.entry import clean_label
from eigenlens.store.photos import STRANGER
from eigenlens.text import counted

_UNDO_DEPTH = 100


@dataclass(frozen=True)
class Overview:
    """Photos are given by digest. Each is in one pile, under one label, or a stranger."""

    piles: list[tuple[int, list[str]]]
    labels: list[tuple[str, list[str]]]
    strangers: list[str]
    names: dict[str, str]
    suspects: list[tuple[str, str]]
    confused: list[tuple[str, str, int]]
    last_step: str | None
    model: str
    learning: bool
    problem: str | None


class Session:
    """Each action is on disk when it returns; the learner brings it into the model."""

    def __init__(self, described: DescribedPhotos, state: LabellingState, learner: Learner) -> None:
        self.described, self._state, self._learner = described, state, learner
        self._descriptors = {digest: found.descriptor for digest, (_, found) in described.items()}
        self._names = {
            digest: entry.stored_name(digest) for digest, (entry, _) in described.items()
        }
        self._pile_new_photos()

    def overview(self) -> Overview:
        learner = self._learner
        with self._state.mutex:
            roles, notes, gallery = learner.roles(), self._state.notes, learner.gallery
            learning = learner.busy
        names = dict(zip(gallery.photos.digest, gallery.photos.name, strict=True)) | self._names
        piles: dict[int, list[str]] = {}
        decided: dict[Role, list[str]] = {}
        for digest in sorted(names, key=names.__getitem__):
            if (role := roles.get(digest, ABSENT)) not in UNDECIDED:
                decided.setdefault(role, []).append(digest)
            elif digest in self.described:
                piles.setdefault(notes.piles.get(digest, NO_PILE), []).append(digest)
        strangers = decided.pop(STRANGER, [])
        return Overview(
            piles=sorted(piles.items(), key=lambda pile: (pile[0] == NO_PILE, pile[0])),
            labels=sorted((str(label), digests) for label, digests in decided.items()),
            strangers=strangers,
            names=names,
            suspects=suggestions.suspects(learner.review, gallery, roles),
            confused=suggestions.confused(learner.review, roles),
            last_step=notes.history[-1].summary if notes.history else None,
            model=learner.path.name,
            learning=learning,
            problem=learner.problem,
        )

    def suggestions(self, label: str) -> Sequence[tuple[str, float | None]]:
        """Photos with their confidences. Rather than wait for the learner, it gives none."""
        roles, model = self._learner.roles(), self._learner.model
        if model is None or label not in map(str, model.gallery.labels):
            return [
                (d, None) for d in suggestions.neighbours_of_label(self._descriptors, roles, label)
            ]
        photos = [d for _, d in self.described.values() if roles.get(d.digest, ABSENT) in UNDECIDED]
        return suggestions.for_label(model, label, photos)

    def nearest(self, digest: str, count: int = 6) -> list[str]:
        return (
            suggestions.nearest_photos(self._descriptors, digest, count)
            if digest in self.described
            else []
        )

    def name(self, digests: Sequence[str], label: str) -> None:
        label = str(clean_label(label))
        self._decide(f"Named {_photos(digests)} “{label}”", digests, label)

    def mark_strangers(self, digests: Sequence[str]) -> None:
        self._decide(f"Marked {_photos(digests)} as strangers", digests, STRANGER)

    def rename(self, old: str, new: str) -> None:
        """If ``new`` is in use, the two become one."""
        new = str(clean_label(new))
        with self._state.mutex:
            roles = self._learner.roles()
            verb = "Merged “{}” into “{}”" if new in roles.values() else "Renamed “{}” to “{}”"
            digests = [digest for digest, role in roles.items() if role == old]
            self._decide(verb.format(old, new), digests, new)

    def move(self, digests: Sequence[str], pile: int | None) -> None:
        """To a pile, or with None to a new one. A named photo loses its name."""
        with self._state.mutex:
            roles, piles = self._roles_of(digests), self._state.notes.piles
            pile = self._next_pile() if pile is None else pile
            changes = [Change(d, r, UNLABELLED) for d, r in roles.items() if r not in UNDECIDED]
            former = {digest: piles.get(digest, NO_PILE) for digest in digests}
            place = "out of the piles" if pile == NO_PILE else f"to pile {pile + 1}"
            step = Step(f"Moved {_photos(digests)} {place}", changes, former)
            self._record(step, piles | dict.fromkeys(digests, pile))

    def undo(self) -> None:
        with self._state.mutex:
            notes = self._state.notes
            if not notes.history:
                raise DataError("there is nothing to undo")
            *history, step = notes.history
            back = [Change(digest, after, before) for digest, before, after in step.changes]
            piles = notes.piles | step.former_piles
            self._state.update(piles=piles, pending=notes.pending + back, history=history)

    def _decide(self, summary: str, digests: Sequence[str], role: Role) -> None:
        with self._state.mutex:
            roles = self._roles_of(digests)
            if changes := [Change(d, old, role) for d, old in roles.items() if old != role]:
                self._record(Step(summary, changes), self._state.notes.piles)

    def _roles_of(self, digests: Sequence[str]) -> dict[str, Role]:
        roles = self._learner.roles()
        if not digests or any(d not in roles and d not in self.described for d in digests):
            raise DataError("those photos are not here; reload the page")
        return {digest: roles.get(digest, ABSENT) for digest in digests}

    def _record(self, step: Step, piles: dict[str, int]) -> None:
        notes = self._state.notes
        history = [*notes.history, step][-_UNDO_DEPTH:]
        self._state.update(piles=piles, pending=notes.pending + step.changes, history=history)

    def _next_pile(self) -> int:
        return max(self._state.notes.piles.values(), default=NO_PILE) + 1

    def _pile_new_photos(self) -> None:
        """Piles that the person has worked on stay as they are."""
        roles, piles = self._learner.roles(), self._state.notes.piles
        new = sorted(
            d for d in self.described if d not in piles and roles.get(d, ABSENT) in UNDECIDED
        )
        if new:
            records = np.concatenate([summary(self.described[digest][1]) for digest in new])
            found = piles_in(NeighbourGraph(records["descriptor"], records["part"]))
            found[found != NO_PILE] += self._next_pile()
            self._state.update(piles=piles | dict(zip(new, found.tolist(), strict=True)))


def _photos(digests: Sequence[str]) -> str:
    return counted(len(set(digests)), "photo")
