"""What each photo is to a model, and how details follow when that changes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenlens.errors import DataError
from eigenlens.numerics.arrays import UNLABELLED
from eigenlens.store.buildings import Building, LabelIndex
from eigenlens.store.copies import DescribedEntry
from eigenlens.store.gallery import Gallery

type Role = str | int  # a label as text, STRANGER, UNLABELLED or ABSENT
type Roles = Mapping[str, Role]  # by digest
type DescribedPhotos = Mapping[str, DescribedEntry]  # the person's photos, by digest

ABSENT = -3  # not in the model
UNDECIDED = {ABSENT, UNLABELLED}
_POSITION = {"lat", "lon"}


class Change(NamedTuple):
    digest: str
    before: Role
    after: Role


def roles_in(gallery: Gallery) -> dict[str, Role]:
    pairs = zip(gallery.photos.digest, gallery.photos.y.tolist(), strict=True)
    return {digest: str(gallery.labels[y]) if y >= 0 else y for digest, y in pairs}


def with_roles(
    gallery: Gallery,
    changed: Roles,
    described: DescribedPhotos,
    records: Sequence[Building] | None = None,
) -> Gallery:
    """New photos come from ``described``, and ``records`` replace the buildings of their names."""
    known = roles_in(gallery)
    records = _heirs(gallery, changed) if records is None else records
    if new := [described[digest] for digest in changed.keys() - known.keys()]:
        gallery = gallery.with_photos(new)
    table = [*_by_name([*gallery.buildings, *records]).values()]
    index = LabelIndex(table)
    names = {role for role in changed.values() if isinstance(role, str)}
    table += [Building(name) for name in names if index.row_of(name) is None]
    index, roles = LabelIndex(table), map((known | {**changed}).__getitem__, gallery.photos.digest)
    y = np.array([index.row_of(r) if isinstance(r, str) else r for r in roles], np.int64)
    return Gallery.ordered(replace(gallery.photos, y=y).take(np.flatnonzero(y != ABSENT)), table)


def _heirs(gallery: Gallery, changed: Roles) -> list[Building]:
    """A name whose photos all go to one other passes on the details which that one lacks."""
    table, fates = _by_name(gallery.buildings), dict[Role, set[Role]]()
    for digest, role in roles_in(gallery).items():
        fates.setdefault(role, set()).add(changed.get(digest, role))
    found: dict[Role, Building] = {}
    for name, building in table.items():
        heir, *others = fates[name]
        if isinstance(heir, str) and heir != name and not others:
            kept = found.get(heir) or table.get(heir) or Building(heir)
            found[heir] = replace(kept, details=building.details | kept.details)
    return list(found.values())


def former_buildings(changes: Sequence[Change], old: Gallery, new: Gallery) -> list[Building]:
    """What an undo needs: the buildings that the changes ended, and the one that they added to."""
    ended = {change.before for change in changes} - {*map(str, new.labels)}
    return [b for b in old.buildings if str(b.label) in {*ended, *(c.after for c in changes[:1])}]


def restored(gallery: Gallery, back: Roles, former: Sequence[Building]) -> list[Building]:
    """The records with which an undo takes photos ``back``. Details given since then are kept."""
    now, before, roles = _by_name(gallery.buildings), _by_name(former), roles_in(gallery)
    returning = [building for name, building in before.items() if name in back.values()]
    records = [replace(b, details=b.details | now.get(str(b.label), b).details) for b in returning]
    if (heir := now.get(name := roles[next(iter(back))])) is None:
        return records
    own = before[name].details if name in before else {}
    passed = {k for b in returning for k, v in b.details.items() if heir.details.get(k) == v}
    # lat and lon come or go together.
    inherited = passed - own.keys() - (set() if passed >= _POSITION else _POSITION)
    rest = {key: value for key, value in heir.details.items() if key not in inherited}
    if name in {**roles, **back}.values():
        return [*records, replace(heir, details=rest)]
    if len(returning) == 1 and str(returning[0].label) not in now:  # it was a rename
        return [replace(returning[0], details=heir.details)]
    if rest:
        raise DataError(f"“{name}” has since been given details, which would be lost")
    return records


def _by_name(buildings: Iterable[Building]) -> dict[Role, Building]:
    return {str(building.label): building for building in buildings}
