"""Counting a photo once, however many smaller or recompressed copies of it are given."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.errors import warn
from eigenlens.features.extractor import Description
from eigenlens.imaging.fingerprint import originals
from eigenlens.sources.entry import Entry, Label, label_key
from eigenlens.store.gallery import Gallery

DescribedEntry = tuple[Entry, Description]


def as_originals(
    described: Sequence[DescribedEntry], gallery: Gallery, relabel: bool = False
) -> list[DescribedEntry]:
    """Each copy takes the name and description of the gallery's photo, or of the largest given.

    Two under different labels may be look-alikes, so both stay, unless that is a ``relabel``.
    """
    known, n = gallery.photos, len(gallery.photos)
    order = sorted(
        range(len(described)),
        key=lambda i: (*np.negative(described[i][1].source_size), described[i][1].digest),
    )
    marks = [*known.fingerprint, *(described[i][1].fingerprint for i in order)]
    firsts = originals(np.array(marks))[n:].tolist() if order else []
    result, held = list(described), set(known.digest)
    for place, first in zip(order, firsts, strict=True):
        entry, found = described[place]
        if first < n:
            original = Entry(known.name[first], None if relabel else gallery.label_of(first))
            name, description = str(known.name[first]), known.description(first)
        else:
            original, description = described[order[first - n]]
            name = original.stored_name(description.digest)
        if found.digest in held or found.digest == description.digest:
            continue
        if _differ(entry.label, original.label):
            warn(
                f"conflict: {entry} ({entry.label}) looks like a copy of {original} "
                f"({original.label}); both are used, so remove one if it is"
            )
        else:
            result[place] = replace(entry, name=name), description
    return result


def _differ(first: Label | None, second: Label | None) -> bool:
    return first is not None and second is not None and label_key(first) != label_key(second)
