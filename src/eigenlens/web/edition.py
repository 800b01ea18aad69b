"""One state of the model file, ready to answer. A request uses one edition throughout."""

from base64 import b64encode
from dataclasses import replace
from typing import Any

from eigenlens.features.describe import Subject
from eigenlens.recognition.model import Model
from eigenlens.recognition.narrowing import Narrowing
from eigenlens.sources.photo import thumbnail_jpeg
from eigenlens.web.thumbnails import Thumbnails

_PREVIEW_SIDE = 640


class Edition:
    def __init__(self, model: Model, checksum: str | None, thumbnails: Thumbnails | None) -> None:
        gallery, photos = model.gallery, model.gallery.photos
        self.checksum, self.thumbnails, self.features = checksum, thumbnails, model.features
        self.n_labels, self.n_photos = len(gallery.buildings), sum(gallery.sizes.values())
        # Photos can share a name, so this model calls them by digest, and answers are translated.
        self._names = dict(zip(photos.digest, photos.name, strict=True))
        by_digest = replace(gallery, photos=replace(photos, name=photos.digest))
        self._model = replace(model, gallery=by_digest)
        self.features.prepare()
        _ = self._model.index  # built before any request

    def answer(
        self, content: bytes, name: str, top: int, pictures: bool, **narrow_by: Any
    ) -> dict[str, Any]:
        """The object of ``identify --json``, and with ``pictures`` what a page needs to show it."""
        narrowing = Narrowing(self._model.gallery.buildings, **narrow_by)
        found = self._model.answer(Subject(self.features, content), top, narrowing)
        answer = replace(found, photo=name).as_dict()
        for candidate in answer["candidates"]:
            digest = candidate["nearest_photo"]
            candidate["nearest_photo"] = self._names[digest]
            if pictures and self.thumbnails:
                candidate["thumbnail"] = f"api/thumbnail?digest={digest}"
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
