"""The one loop over photos, which describes them here or on any ``concurrent.futures`` executor."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, cast

import numpy as np
from PIL import Image

from eigenlens.cores import cores
from eigenlens.errors import (
    DataError,
    EigenlensError,
    MissingPhotoError,
    OutOfMemoryError,
    PhotoError,
    SetupError,
    warn,
)
from eigenlens.features.cache import DescriptionCache
from eigenlens.features.extractor import Description, Extractor, ImageExtractor, View
from eigenlens.features.foreign import ForeignExtractor
from eigenlens.imaging.appearance import resized
from eigenlens.imaging.blank import is_blank
from eigenlens.imaging.box import WHOLE, Box
from eigenlens.imaging.fingerprint import fingerprint
from eigenlens.imaging.letterboxing import inside_letterboxing
from eigenlens.imaging.snapshot import Snapshot
from eigenlens.numerics.arrays import Array
from eigenlens.sources.entry import Entry


@dataclass(frozen=True)
class Runner:
    """Where and how photos are described; by default on one thread a core, with no cache.

    ``executor`` replaces the threads, and ``workers`` says how many tasks it runs at once.
    ``progress`` is called with the photos done and the total. ``alive`` is asked now and then,
    for an executor whose tasks would wait for ever once it is lost.
    """

    executor: Executor | None = None
    workers: int | None = None
    cache: bool = False
    progress: Callable[[int, int], None] | None = None
    alive: Callable[[], bool] | None = None


class Describable(Protocol):
    """A photo that is described when asked."""

    photo: Any

    def describe(self, view: View = View()) -> Description: ...


@dataclass
class Described:
    """A photo whose description is already there."""

    description: Description
    photo: Any = None

    def describe(self, view: View = View()) -> Description:
        return self.description


@dataclass
class Subject:
    """A photo that is described from the cache, on the runner's executor, or on this thread."""

    extractor: ImageExtractor
    photo: Any
    runner: Runner = Runner()
    cache: DescriptionCache | None = None
    _crops: dict[tuple[Box | None, bool], tuple[Array, int, Box]] = field(default_factory=dict)
    _views: dict[View, Description] = field(default_factory=dict)

    def describe(self, view: View = View()) -> Description:
        if view not in self._views:
            self._views[view] = self._cached(view)
        return self._views[view]

    def _cached(self, view: View) -> Description:
        if self.cache and (found := self.cache.get(self._snapshot.digest, view)):
            return found
        executor = self.runner.executor
        description = self._remotely(executor, view) if executor else self._here(view)
        if self.cache:
            self.cache.put(description, view)  # under the digest of the bytes that were decoded
        return description

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.photo)

    def _here(self, view: View) -> Description:
        extractor = self.extractor
        pixels, slot, box = self._crop(view.box, view.windows)
        blank, mark = is_blank(pixels), fingerprint(self._crop(WHOLE)[0])
        if view.coarse:
            pixels = resized(pixels, extractor.coarse_size(*pixels.shape[1::-1]))
        pixels = np.ascontiguousarray(np.rot90(pixels, -view.rotation // 90))
        return replace(
            extractor.describe_windows(pixels) if view.windows else extractor(pixels),
            digest=self._snapshot.digest,
            capture_slot=slot,
            fingerprint=mark,
            source_size=(self._snapshot.n_pixels, self._snapshot.n_bytes),
            frame=box,
            rotation=view.rotation,
            blank=blank,
        )

    def _crop(self, box: Box | None, windows: bool = False) -> tuple[Array, int, Box]:
        """Pixels, the capture slot, and the box that they show. Each is decoded once."""
        if (box, windows) not in self._crops:
            fit = self.extractor.windows_size if windows else self.extractor.fit_size
            if box is None:
                found = self._crop(inside_letterboxing(self._crop(WHOLE)[0]), windows)
            elif box == WHOLE:
                found = *self._snapshot.read(fit), box
            else:
                found = *self._snapshot.read_box(box, fit), box
            self._crops[box, windows] = found
        return self._crops[box, windows]

    def _remotely(self, executor: Executor, view: View) -> Description:
        photo = self.photo
        if isinstance(photo, str | os.PathLike):
            photo = os.path.abspath(photo)  # a worker has its own current folder
        job = executor.submit(_describe_on_worker, self.extractor, photo, view)
        while self.runner.alive and not wait([job], timeout=1).done:
            if not self.runner.alive():
                raise ConnectionError("the executor is lost")
        result = job.result()
        if isinstance(result, MissingPhotoError) and os.path.isfile(photo):
            raise SetupError(f"{self.photo}: a worker cannot see it; give all the same paths")
        if isinstance(result, Exception):
            raise result
        return result


def _describe_on_worker(
    extractor: ImageExtractor, photo: Any, view: View
) -> Description | Exception:
    """A user's error is returned, not raised, so that the worker logs no traceback."""
    try:
        return Subject(extractor, photo).describe(view)
    except EigenlensError as error:
        return error


def describables(
    extractor: Extractor,
    photos: Sequence[Any],
    runner: Runner = Runner(),
    cache: DescriptionCache | None = None,
) -> Iterator[Describable]:
    """Our extractors describe a photo when asked; a user's transformer takes all in one call."""
    if isinstance(extractor, ForeignExtractor):
        return map(Described, extractor.describe(photos), photos, strict=True)
    return (Subject(cast(ImageExtractor, extractor), _loaded(p), runner, cache) for p in photos)


def for_each_photo[Result](
    task: Callable[[Describable], Result],
    extractor: Extractor,
    entries: Sequence[Entry],
    runner: Runner | None = None,
) -> Iterator[Result | PhotoError]:
    """Run ``task`` on each photo in parallel, and yield in order. Few are ever in memory."""
    runner = runner or Runner()
    cache = DescriptionCache(extractor) if runner.cache else None
    # With an executor these threads only wait, and twice as many keep its queue filled.
    threads = (runner.workers or cores()) * (2 if runner.executor else 1)
    with ExitStack() as stack:
        if cache:
            stack.callback(cache.close)
        if not runner.executor:
            extractor.prepare()
        pool = ThreadPoolExecutor(threads)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)

        def run(pair: tuple[Entry, Describable]) -> Result | PhotoError:
            entry, photo = pair
            try:
                return task(photo)
            except PhotoError as error:  # one bad photo cancels no other
                return error.with_traceback(None)
            except OutOfMemoryError as error:
                raise OutOfMemoryError(f"{entry}: {error}") from None

        photos = describables(extractor, [entry.photo for entry in entries], runner, cache)
        results = pool.map(run, zip(entries, photos, strict=True), buffersize=8 * threads - 1)
        for done, result in enumerate(results, 1):
            if runner.progress:
                runner.progress(done, len(entries))
            yield result


def describe(
    extractor: Extractor,
    entries: Sequence[Entry],
    runner: Runner | None = None,
    view: View = View(),
) -> Iterator[Description | PhotoError]:
    return for_each_photo(lambda photo: photo.describe(view), extractor, entries, runner)


def readable[Result](
    entries: Sequence[Entry], results: Iterable[Result | PhotoError], may_all_fail: bool = False
) -> Iterator[tuple[Entry, Result]]:
    """Each entry with its result, less the unreadable ones, which are named in warnings."""
    failures = []
    for entry, result in zip(entries, results, strict=True):
        if isinstance(result, PhotoError):
            warn(f"{entry}: skipped: {result}")
            failures.append(result)
        else:
            yield entry, result
    if entries and len(failures) == len(entries) and not may_all_fail:
        advice = "see the warnings"
        if isinstance(failures[0], MissingPhotoError):
            advice = f"the first was looked for at {os.path.abspath(entries[0].photo)}"
            advice += " (a CSV's paths start from its own folder)" * bool(entries[0].origin)
        raise DataError(f"no photo could be read; {advice}")


def describe_readable(
    extractor: Extractor,
    entries: Sequence[Entry],
    runner: Runner | None = None,
    view: View = View(),
    may_all_fail: bool = False,
) -> Iterator[tuple[Entry, Description]]:
    """The photos that can be learnt from. A blank one would give its label to every other."""
    results = for_each_photo(lambda p: not_blank(p.describe(view)), extractor, entries, runner)
    return readable(entries, results, may_all_fail)


def not_blank(description: Description) -> Description:
    if description.blank:
        raise PhotoError("the picture is blank; remove it")
    return description


def _loaded(photo: Any) -> Any:
    if isinstance(photo, Image.Image):
        with suppress(Exception):  # its task meets the same fault, and explains it
            photo.load()  # lazy loading is not safe from two threads
    return photo
