"""The model that answers requests, and following its file as other commands change it."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Thread
from typing import Any

from eigenlens.errors import warn
from eigenlens.features.describe import describables
from eigenlens.files import file_stamp
from eigenlens.imaging.photo import thumbnail_jpeg
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_model
from eigenlens.store.container import open_container
from eigenlens.text import counted
from eigenlens.web.serve.thumbnails import Thumbnails

_POLL_SECONDS = 0.1
_PREVIEW_SIDE = 640
# Bytes of patches that are read into memory. Using a mapped file that cp has emptied is fatal.
_MOST_HELD = 500_000_000


@dataclass(frozen=True)
class ServedModel:
    """One state of the model file, ready to answer. A request uses the same one throughout."""

    model: Model
    checksum: str | None
    thumbnails: Thumbnails | None

    def __post_init__(self) -> None:
        self.model.features.prepare()
        _ = self.model.matcher  # built before any request

    @property
    def n_labels(self) -> int:
        return len(self.model.gallery.buildings)

    @property
    def n_photos(self) -> int:
        return sum(self.model.gallery.sizes.values())

    def answer(
        self,
        content: bytes,
        name: str,
        top: int,
        pictures: bool,
        every_building: bool,
        **filters: Any,
    ) -> dict[str, Any]:
        """The object of ``identify --json``, and with ``pictures`` what a page needs to show it."""
        allowed = CandidateFilter(self.model.gallery, **filters)
        [photo] = describables(self.model.features, [content])
        found = self.model.answer(photo, top, allowed, every_building)
        answer = replace(found, photo=name).as_dict()
        if pictures and self.thumbnails:
            for shown, candidate in zip(answer["candidates"], found.candidates, strict=True):
                shown["thumbnail"] = f"api/thumbnail?digest={candidate.digest}"
        if pictures:
            jpeg = thumbnail_jpeg(content, _PREVIEW_SIDE)
            answer["preview"] = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
        return answer

    def thumbnail(self, name: str | None, label: str | None, digest: str | None) -> bytes | None:
        if not self.thumbnails:
            return None
        if digest is not None:
            return self.thumbnails.jpeg_of(digest)
        return self.thumbnails.jpeg(label, name or "")


class WatchedModel:
    """``served`` is the last state of the file that could be read."""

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
        self.served = ServedModel(model, checksum, thumbnails)

    @contextmanager
    def following(self, tell: Callable[[str], None]) -> Iterator[None]:
        stopped = Event()

        def follow() -> None:
            while not stopped.wait(_POLL_SECONDS):
                if file_stamp(self.path) != self._stamp and self._take_up():
                    labels = counted(self.served.n_labels, "label")
                    photos = counted(self.served.n_photos, "photo")
                    tell(f"{self.path} changed: now serving {labels} from {photos}")

        Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _take_up(self) -> bool:
        old = self.served
        try:
            model, checksum = self._read()
            if model.features.settings() == old.model.features.settings():
                model = replace(model, features=old.model.features)  # its network is already loaded
            thumbnails = old.thumbnails.of(model.gallery) if old.thumbnails else None
            self.served, self.up_to_date = ServedModel(model, checksum, thumbnails), True
        except Exception as error:  # whatever is wrong with the new model, the old one still works
            if self.up_to_date:
                warn(f"still serving the earlier model: {error}")
            self.up_to_date = False
        return self.up_to_date

    def _read(self) -> tuple[Model, str | None]:
        self._stamp = file_stamp(self.path)  # first, so that a change meanwhile is read again
        with open_container(self.path) as file:
            checksum = file.header.get("checksum")
        return load_model(self.path, self._weights, self._threshold, _MOST_HELD), checksum
