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
from eigenlens.recognition.candidate_filter import CandidateFilter
from eigenlens.recognition.model import Model
from eigenlens.recognition.persistence import load_model
from eigenlens.store.buildings import label_order
from eigenlens.store.container import open_container
from eigenlens.text import counted
from eigenlens.web.serve.photo_folders import PhotoFolders, small_jpeg
from eigenlens.web.serve.thumbnails import Thumbnails

_POLL_SECONDS = 0.1
_THUMBNAIL = "api/thumbnail?digest={}"
# Bytes of patches that are read into memory. Using a mapped file that cp has emptied is fatal.
_MOST_HELD = 500_000_000


@dataclass(frozen=True)
class ServedModel:
    """One state of the model file, ready to answer. A request uses the same one throughout."""

    model: Model
    checksum: str | None
    thumbnails: Thumbnails | None

    def __post_init__(self) -> None:
        self.model.prepare()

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
        preview: bool,
        every_building: bool,
        **filters: Any,
    ) -> dict[str, Any]:
        """The object of ``identify --json``, and with ``pictures`` what a page needs to show it."""
        gallery = self.model.gallery
        [photo] = describables(self.model.features, [content])
        found = self.model.answer(photo, top, CandidateFilter(gallery, **filters), every_building)
        answer = replace(found, photo=name).as_dict()
        if pictures and found.label is not None:
            answer["stop"] = self._stop(gallery.labels.index(found.label))
        if pictures and self.thumbnails:
            for shown, candidate in zip(answer["candidates"], found.candidates, strict=True):
                shown["thumbnail"] = _THUMBNAIL.format(candidate.digest)
        if pictures and preview:
            answer["preview"] = f"data:image/jpeg;base64,{b64encode(small_jpeg(content)).decode()}"
        return answer

    def stops(self) -> list[dict[str, Any]]:
        if self.thumbnails:
            self.thumbnails.folders.search()
        labels = self.model.gallery.labels
        return [
            self._stop(row)
            for row in sorted(range(len(labels)), key=lambda row: label_order(labels[row]))
        ]

    def _stop(self, building: int) -> dict[str, Any]:
        """Details are pairs, since JavaScript would move a column named 1820 to the front."""
        gallery = self.model.gallery
        digest = self.thumbnails and self.thumbnails.of_building(building)
        return {
            "label": gallery.labels[building],
            "details": list(gallery.details[building].items()),
            "thumbnail": digest and _THUMBNAIL.format(digest),
        }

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
        thumbnails = Thumbnails(model.gallery, PhotoFolders(folders)) if folders else None
        found, wanted = thumbnails.count() if thumbnails else (0, 0)
        if found < wanted:
            warn(
                f"{', '.join(map(str, folders))}: holds {found:,} of the model's {wanted:,} "
                "photos; give --photos again for each other folder"
            )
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
            thumbnails = old.thumbnails and Thumbnails(model.gallery, old.thumbnails.folders)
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
