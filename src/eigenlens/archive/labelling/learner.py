"""Brings the labelling state's pending changes into the model file, and follows other writers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from eigenlens.archive.labelling.roles import (
    ABSENT,
    Change,
    DescribedPhotos,
    Role,
    replayed,
    roles_in,
    with_details_kept,
    with_roles,
)
from eigenlens.archive.labelling.state import LabellingState
from eigenlens.errors import EigenlensError, ModelError
from eigenlens.features.extractor import Extractor
from eigenlens.files import Stamp, file_stamp
from eigenlens.recognition.classifier import BlendedLDA
from eigenlens.recognition.diagnostics import Review
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_for_editing, save_model
from eigenlens.recognition.training import cross_validated, saved_classifier, train
from eigenlens.sources.details import Details
from eigenlens.store.gallery import Gallery
from eigenlens.store.writing import backup_path, locked

_LEARN_SECONDS = 0.05
_REVIEW_SECONDS = 3  # the model must rest this long before the slow cross-validation starts
_RETRY_SECONDS = 2


class Learner:
    """``model`` is the file as last seen, or None while nothing is named."""

    def __init__(
        self, path: Path, features: Extractor, described: DescribedPhotos, state: LabellingState
    ) -> None:
        self.path, self._features, self._described, self._state = path, features, described, state
        self.model: Model | None = None
        self.review = Review()  # the latest, which may be older than the model
        self.problem: str | None = None
        self._seen: Stamp = ()
        self._reviewed: Stamp = ()
        self._resting: Stamp = ()
        self._tried: list[Change] | None = None
        self._details: dict[str, Details] = {}
        self._follow()
        self._needs_backup = self.model is not None

    @property
    def gallery(self) -> Gallery:
        return self.model.gallery if self.model else Gallery.empty()

    @property
    def busy(self) -> bool:
        pending = self._state.notes.pending
        return bool(pending) and pending is not self._tried

    def roles(self) -> dict[str, Role]:
        """As the person has left them, learnt or not."""
        with self._state.mutex:
            return replayed(roles_in(self.gallery), self._state.notes.pending)

    @contextmanager
    def in_background(self) -> Iterator[None]:
        stop = Event()
        jobs = (self.catch_up, _LEARN_SECONDS), (self._review_at_rest, _REVIEW_SECONDS)
        threads = [Thread(target=self._repeat, args=(*job, stop), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def catch_up(self) -> None:
        if file_stamp(self.path) != self._seen:
            self._follow()
        if self.busy:
            with locked(self.path):
                self._learn()
        self.problem = None

    def add_review(self) -> None:
        """Cross-validate without the lock, and save that unless the model has moved on."""
        with self._state.mutex:
            model, stamp = self.model, self._seen
        if model is None or stamp == self._reviewed:
            return
        reviewed = cross_validated(model) if model.awaits_cross_validation else model
        self.review, self._reviewed = reviewed.review, stamp
        if reviewed is model:
            return
        with locked(self.path):
            if file_stamp(self.path) == stamp:
                save_model(reviewed, self.path)

    def _review_at_rest(self) -> None:
        if self._resting == self._seen and not self.busy:
            self.add_review()
        self._resting = self._seen

    def _repeat(self, job: Callable[[], None], seconds: float, stop: Event) -> None:
        while not stop.wait(seconds):
            try:
                job()
            except (EigenlensError, OSError) as error:
                self.problem = str(error)
                stop.wait(_RETRY_SECONDS)

    def _learn(self) -> None:
        if file_stamp(self.path) != self._seen:  # another writer had the lock
            self._follow()
        pending, old = self._state.notes.pending, roles_in(self.gallery)
        # A change to a photo from some other folder waits until that folder is given again.
        waiting = [c for c in pending if c.digest not in old and c.digest not in self._described]
        missing = {change.digest for change in waiting}
        roles = replayed(old, (change for change in pending if change.digest not in missing))
        if not any(isinstance(role, str) for role in roles.values()):
            self._withdraw(old, pending)
            return
        model = self.model if roles == old else self._save(roles)
        with self._state.mutex:
            newer = self._state.notes.pending[len(pending) :]
            self.model, self._seen = model, file_stamp(self.path)
            self._state.update(pending=waiting + newer)
            self._tried = None if newer else self._state.notes.pending

    def _save(self, roles: dict[str, Role]) -> Model:
        gallery = with_roles(self.gallery, roles, self._described)
        gallery = with_details_kept(self.gallery, gallery, self._details)
        if self.model is None:
            model = train(self._features, gallery, BlendedLDA())
        else:
            recipe = self.model.recipe
            classifier = saved_classifier(recipe)
            model = train(self._features, gallery, classifier, recipe.threshold, recipe.seed)
        save_model(model, self.path, backup=self._needs_backup)
        self._needs_backup = False
        return model

    def _withdraw(self, old: dict[str, Role], pending: list[Change]) -> None:
        """No model can be without a label, so its strangers wait in the labelling state."""
        if not old.keys() <= self._described.keys():
            raise ModelError(
                f"{self.path}: would have no name left, and holds photos from elsewhere; "
                "it stays as it is until a photo is named"
            )
        with self._state.mutex:
            unchanged = self._state.notes.pending is pending
            if self.model is not None:
                carried = [Change(digest, ABSENT, role) for digest, role in old.items()]
                self._state.update(pending=carried + self._state.notes.pending)
                if self._needs_backup:
                    self.path.resolve().replace(backup_path(self.path))
                self.path.resolve().unlink(missing_ok=True)
                self.model, self._seen, self._needs_backup = None, (), False
            self._tried = self._state.notes.pending if unchanged else None

    def _follow(self) -> None:
        stamp = file_stamp(self.path)
        model = load_for_editing(self.path) if stamp else None
        if model and model.features.settings() != self._features.settings():
            raise ModelError(f"{self.path}: now has other features; start eigenlens label again")
        with self._state.mutex:
            self.model, self._seen, self._tried = model, stamp, None
        if model and model.review.held_out:
            self.review = model.review
