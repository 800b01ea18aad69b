"""What each photo is to a model, and changes to that."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from eigenlens.features.extractor import Description
from eigenlens.numerics.arrays import UNLABELLED
from eigenlens.sources.details import Details
from eigenlens.sources.entry import Entry
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import STRANGER

Role: TypeAlias = str | int  # a label as text, STRANGER, UNLABELLED or ABSENT
DescribedPhotos: TypeAlias = Mapping[
    str, tuple[Entry, Description]
]  # the person's photos, by digest

ABSENT = -3  # not in the model
UNDECIDED = (ABSENT, UNLABELLED)


class Change(NamedTuple):
    digest: str
    before: Role
    after: Role


def roles_in(gallery: Gallery) -> dict[str, Role]:
    pairs = zip(gallery.photos.digest, gallery.photos.y.tolist(), strict=True)
    return {digest: str(gallery.labels[y]) if y >= 0 else y for digest, y in pairs}


def replayed(roles: Mapping[str, Role], changes: Iterable[Change]) -> dict[str, Role]:
    """A change counts only if the photo is still as the person saw it.

    So another writer's edit is never overwritten, and a replay after a crash does no harm.
    """
    result = dict(roles)
    for digest, before, after in changes:
        now = result.get(digest, ABSENT)
        if now == before or (now in UNDECIDED and before in UNDECIDED):
            result[digest] = after
    return {digest: role for digest, role in result.items() if role != ABSENT}


def with_roles(gallery: Gallery, roles: Mapping[str, Role], described: DescribedPhotos) -> Gallery:
    """The gallery in which each photo has its role. New photos come from ``described``."""
    old, photos = roles_in(gallery), gallery.photos
    rows = {digest: row for row, digest in enumerate(photos.digest)}
    changed = []
    for digest, role in roles.items():
        if old.get(digest) != role:
            if (row := rows.get(digest)) is None:
                entry, description = described[digest]
            else:  # it keeps its name, and needs no file
                entry = Entry(photos.name[row], name=photos.name[row])
                description = photos.description(row)
            label = role if isinstance(role, str) else None
            changed.append((replace(entry, label=label, stranger=role == STRANGER), description))
    gallery = gallery.with_photos(changed, relabel=True)
    wanted = [roles.get(digest, ABSENT) for digest in gallery.photos.digest]
    gallery = gallery.unlabelled(np.flatnonzero([role == UNLABELLED for role in wanted]))
    return gallery.without(np.flatnonzero([role == ABSENT for role in wanted]))


def with_details_kept(old: Gallery, new: Gallery, seen: dict[str, Details]) -> Gallery:
    """Names change photo by photo here, so details must follow a rename, and return with an undo.

    ``seen`` holds the details of every name so far, and is kept up to date.
    """
    seen |= {str(building.label): building.details for building in old.buildings}
    kept = {str(label): seen.get(str(label), {}) for label in new.labels}
    before, after = roles_in(old), roles_in(new)
    for gone in set(map(str, old.labels)) - kept.keys():
        heir, *others = {after.get(digest) for digest, role in before.items() if role == gone}
        if isinstance(heir, str) and not others:
            kept[heir] = seen[gone] | kept[heir]
    return replace(
        new, buildings=tuple(replace(b, details=kept[str(b.label)]) for b in new.buildings)
    )
