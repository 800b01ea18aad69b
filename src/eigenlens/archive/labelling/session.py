"""What a person can see and do while naming piles."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

from msgspec.structs import replace

from eigenlens.archive.labelling import roles
from eigenlens.archive.labelling.actions import OUTDATED, Action, Home
from eigenlens.archive.labelling.model_file import ModelFile
from eigenlens.archive.labelling.notes import Notes, NotesFile, Step
from eigenlens.archive.labelling.roles import ABSENT, UNDECIDED, Change, DescribedPhotos, Roles
from eigenlens.archive.labelling.suggestions import Neighbours, suspects
from eigenlens.archive.piles import NO_PILE, piles_in
from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import STRANGER
from eigenlens.store.writing import locked
from eigenlens.text import counted


class Session:
    """An action is in the model when it returns. ``described`` must hold no copies."""

    def __init__(self, described: DescribedPhotos, notes: NotesFile, model: ModelFile) -> None:
        self.described, self._notes, self.file = described, notes, model
        self._names = {d: entry.stored_name(d) for d, (entry, _) in described.items()}
        self._mutex = RLock()  # keeps the model and the notes in step
        self._neighbours = Neighbours(described, model.follow().photos)
        with self._editing():
            self._forget_unfinished_step()
            self._pile_new_photos()
        self._status = "".join(f"Saved: {step.summary}" for step in notes.notes.history[-1:])

    @property
    def neighbours(self) -> Neighbours:
        photos = self.file.model.gallery.photos
        if {*self._neighbours.digests} != {*self.described, *photos.digest}:
            self._neighbours = Neighbours(self.described, photos)
        return self._neighbours

    def overview(self) -> dict[str, Any]:
        with self._mutex:
            photos, notes = self.file.follow().photos, self._notes.notes
            homes, undo = self._homes(), self._undo_preview()
            self.file.review_at_rest()
        names = dict(zip(photos.digest, photos.name, strict=True)) | self._names
        reviewed = self.file.reviewed
        return {
            "model": self.file.path.name,
            "status": self._status,
            "homes": homes,
            "names": {digest: names[digest] for digest in sorted(homes, key=names.__getitem__)},
            "new_pile": notes.new_pile,
            "rejected": notes.rejected,
            "suspects": suspects(reviewed),
            "confused": [(str(a), str(b), count) for a, b, count in reviewed.review.confused],
            "undo": undo,
        }

    def act(self, action: Action) -> None:
        home, photos = action.home, action.photos
        with self._editing() as old:
            action.check(self._homes())
            notes, held = self._notes.notes, roles.roles_in(old)
            to_pile = isinstance(home, int) and home != STRANGER
            changed = {
                digest: UNLABELLED if to_pile else home
                for digest in photos
                if not (to_pile and held.get(digest, ABSENT) in UNDECIDED)
            }
            new = roles.with_roles(old, changed, self.described) if changed else old
            changes = [Change(d, held.get(d, ABSENT), role) for d, role in changed.items()]
            piles = dict.fromkeys(photos, int(home)) if to_pile else {}
            rejected = action.rejections(notes.rejected)
            step = Step(
                action.summary,
                changes,
                {digest: notes.piles.get(digest, NO_PILE) for digest in piles},
                {name: notes.rejected.get(name, []) for name in rejected},
                roles.former_buildings(changes, old, new),
            )
            # The step comes first, so that no change is ever in the model without its undo.
            self._notes.save(notes.after(step, piles, rejected))
            try:
                if changed:
                    self.file.save(new)
            except Exception:
                self._notes.save(notes)
                raise
            self._status = f"Saved: {step.summary}"

    def undo(self, shown: dict[str, Home]) -> None:
        """``shown`` is where the page says that photos will go back to."""
        with self._editing() as gallery:
            if shown != self._undo_preview():
                raise DataError(OUTDATED)
            notes, back = self._notes.notes, self._way_back()
            step = notes.history[-1]
            try:
                records = roles.restored(gallery, back, step.former_buildings) if back else []
            except DataError:  # it never can be undone, and must not bar the earlier steps
                self._notes.save(replace(notes, history=notes.history[:-1]))
                raise
            if back:
                self.file.save(roles.with_roles(gallery, back, self.described, records))
            self._notes.save(notes.undone())
            left = len(step.changes) - len(back)
            rest = f", except for {counted(left, 'photo')} changed elsewhere" if left else ""
            self._status = f"Undid: {step.summary}{rest}"

    @contextmanager
    def _editing(self) -> Iterator[Gallery]:
        with locked(self.file.path), self._mutex:
            yield self.file.follow()

    def _homes(self, back: Roles | None = None, notes: Notes | None = None) -> dict[str, Home]:
        held = dict.fromkeys(self.described, ABSENT) | roles.roles_in(self.file.model.gallery)
        piles = (notes or self._notes.notes).piles
        return {
            digest: piles.get(digest, NO_PILE) if role in UNDECIDED else role
            for digest, role in (held | {**(back or {})}).items()
            if role not in UNDECIDED or digest in self.described or digest in piles
        }

    def _way_back(self) -> Roles:
        """The last step's photos that no other program has changed since, with their old roles."""
        held, step = roles.roles_in(self.file.model.gallery), self._notes.notes.history[-1]
        return {d: before for d, before, after in step.changes if held.get(d) == after}

    def _undo_preview(self) -> dict[str, Home] | None:
        if not self._notes.notes.history:
            return None
        now, then = self._homes(), self._homes(self._way_back(), self._notes.notes.undone())
        return {digest: home for digest, home in then.items() if now.get(digest) != home}

    def _forget_unfinished_step(self) -> None:
        """A kill between the two writes leaves a last step that the model does not show."""
        notes, held = self._notes.notes, roles.roles_in(self.file.model.gallery)
        changes = notes.history[-1].changes if notes.history else []
        if changes and all(
            held.get(c.digest, ABSENT) == c.before and c not in notes.pending for c in changes
        ):
            self._notes.save(notes.undone())

    def _pile_new_photos(self) -> None:
        """Piles that the person has worked on stay as they are."""
        notes, neighbours = self._notes.notes, self.neighbours
        if new := [d for d, at in self._homes().items() if at == NO_PILE and d not in notes.piles]:
            found = piles_in(neighbours.graph, neighbours.rows(new))
            found[found != NO_PILE] += notes.new_pile
            piles = notes.piles | dict(zip(new, found.tolist(), strict=True))
            self._notes.save(replace(notes, piles=piles))
