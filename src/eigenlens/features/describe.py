"""The one loop that describes photos, on any ``concurrent.futures`` executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from eigenlens.errors import EigenlensError, MissingPhotoError, PhotoError, SetupError, warn
from eigenlens.features.extractor import Extractor
from eigenlens.numerics.arrays import Array
from eigenlens.sources.entry import Entry
from eigenlens.sources.photo import NO_MOMENT, photo_digest, read_photo


class Description(NamedTuple):
    digest: str
    views: Array  # the whole picture, then its parts
    moment: int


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


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def describe_photo(extractor: Extractor, photo: Any, digest: str = "") -> Description | Exception:
    """A user's error is returned, not raised, so that one bad photo cancels no other."""
    try:
        pixels, moment = read_photo(photo, extractor.fit_size)
        return Description(digest or photo_digest(photo), extractor(pixels), moment)
    except EigenlensError as error:
        return error


def describe(
    features: Any, entries: Sequence[Entry], runner: Runner | None = None
) -> Iterator[Description | PhotoError]:
    """Results in the entries' order. Only a few photos are ever in memory."""
    runner = runner or Runner()
    if not isinstance(features, Extractor):
        yield from _foreign(features, entries)
        return
    with ExitStack() as stack:
        workers, executor = runner.workers or cores(), runner.executor
        if executor is None:
            executor = ThreadPoolExecutor(workers)
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)
            features.prepare()
        cache = None
        if runner.cache:
            from eigenlens.features.cache import DescriptorCache

            cache = DescriptorCache(features)
            stack.callback(cache.close)

        def start(entry: Entry) -> "Description | Future[Description | Exception]":
            photo, digest = entry.photo, ""
            if entry.path is not None:
                photo = os.path.abspath(entry.path)  # a worker has its own current folder
            with suppress(Exception):  # the worker meets the same fault, and explains it
                if isinstance(photo, Image.Image):
                    photo.load()  # lazy loading is not safe from two threads
                if cache and (found := cache.get(digest := photo_digest(photo))):
                    return Description(digest, *found)
            return executor.submit(describe_photo, features, photo, digest)

        for done, job in enumerate(_ahead(map(start, entries), 8 * workers), 1):
            result = job if isinstance(job, Description) else _awaited(job, runner)
            if isinstance(result, Exception) and not isinstance(result, PhotoError):
                raise result
            if isinstance(result, MissingPhotoError) and os.path.isfile(entries[done - 1].photo):
                raise SetupError(
                    f"{entries[done - 1]}: a worker cannot see it; give all the same paths"
                )
            if cache and result is not job and isinstance(result, Description):
                cache.put(*result)
            if runner.progress:
                runner.progress(done, len(entries))
            yield result


def describe_readable(
    features: Any, entries: Sequence[Entry], runner: Runner | None = None
) -> Iterator[tuple[Entry, Description]]:
    """``describe``, with each unreadable photo named in a warning and left out."""
    for entry, result in zip(entries, describe(features, entries, runner), strict=True):
        if isinstance(result, PhotoError):
            warn(f"{entry}: skipped: {result}")
        else:
            yield entry, result


def _awaited(job: "Future[Description | Exception]", runner: Runner) -> Description | Exception:
    while runner.alive and not wait([job], timeout=1).done:
        if not runner.alive():
            raise ConnectionError("the executor is lost")
    return job.result()


def _ahead(jobs: Iterable[Any], window: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for job in jobs:
            pending.append(job)
            if len(pending) >= window:
                yield pending.popleft()
        while pending:
            yield pending.popleft()
    finally:
        for job in pending:
            if isinstance(job, Future):
                job.cancel()


def _foreign(transformer: Any, entries: Sequence[Entry]) -> Iterator[Description]:
    """Someone else's transformer gets the photos as they came, and its rows are their identity."""
    if not entries:
        return
    rows = np.asarray(transformer.transform([entry.photo for entry in entries]), np.float32)
    if rows.ndim != 2 or len(rows) != len(entries) or not np.isfinite(rows).all():
        raise PhotoError("features.transform must return one row of finite numbers for each photo")
    for row in rows:
        yield Description(photo_digest(row), row[None], NO_MOMENT)
