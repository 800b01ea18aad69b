"""The model that is being labelled, which other programs may change at any time."""

import time
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from threading import Thread

from eigenlens.errors import ModelError
from eigenlens.files import Stamp, file_stamp
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_for_editing, save_model
from eigenlens.recognition.training import cross_validated, refitted
from eigenlens.store.gallery import Gallery
from eigenlens.store.writing import locked

_REST_SECONDS = 3  # before the cross-validation starts, as it would slow the next action


class ModelFile:
    def __init__(self, path: Path, model: Model) -> None:
        """``model`` gives the descriptor, and the settings for as long as there is no file."""
        self.path, self.model = path, model
        self._stamp: Stamp | None = None
        self._needs_backup, self._changed_at = True, 0.0
        self.reviewed = model  # the latest that has its review
        self._checker = Thread()

    def follow(self) -> Gallery:
        if (stamp := file_stamp(self.path)) != self._stamp:
            old = self.model
            new = load_for_editing(self.path) if stamp else refitted(old, Gallery.empty())
            if (new.features.settings(), new.view) != (old.features.settings(), old.view):
                raise ModelError(f"{self.path}: now has other features; start label again")
            self.model, self._stamp = new, stamp
        return self.model.gallery

    def save(self, gallery: Gallery) -> None:
        """Only for the holder of the file's lock. The first save keeps MODEL.bak."""
        self._changed_at = time.monotonic()
        model = refitted(self.model, gallery)
        save_model(model, self.path, self._needs_backup)
        self.model, self._stamp, self._needs_backup = model, file_stamp(self.path), False

    def review_at_rest(self) -> None:
        """In the background, where it writes nothing."""
        if time.monotonic() > self._changed_at + _REST_SECONDS and not self._checker.is_alive():
            self._checker = Thread(target=self._review, args=[self.model], daemon=True)
            self._checker.start()

    def save_review(self) -> Model:
        if self._checker.is_alive():
            self._checker.join()
        with locked(self.path):
            self.follow()
            self._review(self.model)
            if self.reviewed is not self.model:
                save_model(self.reviewed, self.path)
        return self.reviewed

    def _review(self, model: Model) -> None:
        def give_way() -> None:
            if self._changed_at > started:
                raise CancelledError

        started = time.monotonic()
        if model.gallery is not self.reviewed.gallery:
            with suppress(CancelledError):
                awaits = model.awaits_cross_validation
                self.reviewed = cross_validated(model, None, give_way) if awaits else model
