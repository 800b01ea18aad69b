"""Following a model file as other commands change it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread

from eigenlens.errors import warn
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_model
from eigenlens.store.container import open_container
from eigenlens.store.photos import COLUMNS
from eigenlens.text import counted
from eigenlens.web.edition import Edition
from eigenlens.web.stamps import file_stamp
from eigenlens.web.thumbnails import Thumbnails

_POLL_SECONDS = 0.1
_LARGEST_COPIED = 500_000_000  # bytes


class WatchedModel:
    """``edition`` is the last state of the file that could be read."""

    def __init__(
        self,
        path: Path,
        folders: Sequence[Path] = (),
        weights: Path | None = None,
        threshold: float | None = None,
    ) -> None:
        self.path, self._weights, self._threshold = path, weights, threshold
        self.up_to_date = True
        model, checksum = self._read()
        thumbnails = Thumbnails(model.gallery, *folders) if folders else None
        self.edition = Edition(model, checksum, thumbnails)

    @contextmanager
    def following(self, tell: Callable[[str], None]) -> Iterator[None]:
        stopped = Event()

        def follow() -> None:
            while not stopped.wait(_POLL_SECONDS):
                if file_stamp(self.path) != self._stamp and self._take_up():
                    labels = counted(self.edition.n_labels, "label")
                    photos = counted(self.edition.n_photos, "photo")
                    tell(f"{self.path} changed: now serving {labels} from {photos}")

        Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _take_up(self) -> bool:
        old = self.edition
        try:
            model, checksum = self._read()
            if model.features.settings() == old.features.settings():
                model = replace(model, features=old.features)  # its network is already loaded
            thumbnails = old.thumbnails.of(model.gallery) if old.thumbnails else None
            self.edition, self.up_to_date = Edition(model, checksum, thumbnails), True
        except Exception as error:  # whatever is wrong with the new model, the old one still works
            if self.up_to_date:
                warn(f"still serving the earlier model: {error}")
            self.up_to_date = False
        return self.up_to_date

    def _read(self) -> tuple[Model, str | None]:
        self._stamp = file_stamp(self.path)  # first, so that a change meanwhile is read again
        with open_container(self.path) as file:
            checksum = file.header.get("checksum")
        return _off_the_file(load_model(self.path, self._weights, self._threshold)), checksum


def _off_the_file(model: Model) -> Model:
    """Large columns are mapped, and reading one after ``cp`` has emptied its file is fatal."""
    photos = model.gallery.photos
    bulky = {each.name: getattr(photos, each.name) for each in COLUMNS if each.metadata["bulky"]}
    if sum(column.nbytes for column in bulky.values()) > _LARGEST_COPIED:
        return model
    held = replace(photos, **{name: column.copy() for name, column in bulky.items()})
    return replace(model, gallery=replace(model.gallery, photos=held))
