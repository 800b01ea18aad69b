"""The photos and buildings that a model knows, and every edit of them."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from eigenlens.errors import DataError, warn
from eigenlens.features.extractor import Description
from eigenlens.imaging.positions import median_position
from eigenlens.numerics.arrays import UNLABELLED, Array, class_members
from eigenlens.sources.details import Details, DetailsRow
from eigenlens.sources.entry import (
    Entry,
    Label,
    clean_label,
    composed,
    distinct_photos,
    split_frame_name,
)
from eigenlens.store.buildings import (
    Building,
    LabelIndex,
    detailed,
    find_building,
    label_order,
    with_labels,
)
from eigenlens.store.photos import NOWHERE, STRANGER, Photos


@dataclass(frozen=True, eq=False)
class Gallery:
    """Each photo once, in order of digest, and the buildings in order of their first photos.

    So the same photos make the same gallery however they arrived, and nothing that is learnt
    from it depends on how a label is spelt. An edit that changes nothing returns ``self``.
    """

    photos: Photos
    buildings: tuple[Building, ...]

    @classmethod
    def empty(cls) -> Gallery:
        return cls(Photos.from_rows([]), ())

    @classmethod
    def ordered(cls, photos: Photos, buildings: Iterable[Building]) -> Gallery:
        """Put the buildings in order, and drop those that have no photo."""
        table, labelled = list(buildings), photos.y >= 0
        used, first, which = np.unique(photos.y[labelled], return_index=True, return_inverse=True)
        order, y = np.argsort(first), photos.y.copy()
        y[labelled] = np.argsort(order)[which]
        return cls(replace(photos, y=y), tuple(table[row] for row in used[order]))

    def check_named(self) -> None:
        if not self.buildings:
            raise DataError("no labelled photo could be used; check the paths and the warnings")

    @cached_property
    def labels(self) -> list[Label]:
        """The label for each value of ``photos.y``."""
        return [building.label for building in self.buildings]

    @property
    def sizes(self) -> dict[Label, int]:
        """How many photos each label has, in the labels' sorted order."""
        counts = np.bincount(self.photos.y[self.photos.y >= 0]).tolist()
        pairs = zip(self.labels, counts, strict=True)
        return dict(sorted(pairs, key=lambda pair: label_order(pair[0])))

    @property
    def n_strangers(self) -> int:
        return int((self.photos.y == STRANGER).sum())

    @cached_property
    def details(self) -> list[Details]:
        """Each building's. One that was given no position takes it from its photos."""
        found = [building.details for building in self.buildings]
        rows = np.flatnonzero(self.photos.placed & (self.photos.y >= 0))
        for members in class_members(self.photos.y[rows]) if len(rows) else ():
            if "lat" not in found[y := self.photos.y[rows[members[0]]]]:
                centre = median_position(*self.photos.position[rows[members]].T)
                found[y] = {**found[y], **centre.as_dict()}
        return found

    def label_of(self, row: int) -> Label | None:
        return self.labels[y] if (y := self.photos.y[row]) >= 0 else None

    def with_photos(
        self, described: Iterable[tuple[Entry, Description]], relabel: bool = False
    ) -> Gallery:
        """A known photo takes a given group or position; a label if it had none, or ``relabel``."""
        given = list(described)
        descriptions = {description.digest: description for _, description in given}
        distinct = distinct_photos((e, d.digest) for e, d in given)
        labels = [entry.label for entry in distinct.values() if entry.label is not None]
        index = LabelIndex(buildings := with_labels(self.buildings, labels))
        known = {digest: row for row, digest in enumerate(self.photos.digest)}
        y, name, group = self.photos.y.copy(), self.photos.name.copy(), self.photos.group.copy()
        position = self.photos.position.copy()
        new: list[dict[str, Any]] = []
        for digest, entry in distinct.items():
            place = astuple(entry.position) if entry.position else NOWHERE
            building = None if entry.label is None else index.row_of(entry.label)
            if building is None:
                building = STRANGER if entry.stranger else UNLABELLED
            if (row := known.get(digest)) is None:
                facts = {"y": building, "name": entry.stored_name(digest), "group": entry.group}
                facts |= {"clip": entry.clip, "position": place}
                new.append(vars(descriptions[digest]) | facts)
                continue
            if entry.position:
                position[row] = place
            group[row] = entry.group or group[row]
            if building in (UNLABELLED, y[row]):
                continue
            if y[row] == UNLABELLED or relabel:
                y[row], name[row] = building, entry.stored_name(digest)
            else:
                warn(
                    f"{entry}: conflict: given as {_role(entry.label)}, but the model has it as "
                    f"{_role(self.label_of(row))}; it stays so unless you relabel (--relabel)"
                )
        same = (y == self.photos.y).all() and (group == self.photos.group).all()
        same &= np.array_equal(position, self.photos.position, equal_nan=True)
        if known and same and not new:
            return self
        new.sort(key=lambda row: row["digest"])
        photos = replace(self.photos, y=y, name=name, group=group, position=position)
        return self.ordered(photos.merged(Photos.from_rows(new)), buildings)

    def with_details(self, rows: Iterable[DetailsRow]) -> Gallery:
        buildings = detailed(self.buildings, rows)
        pairs = zip(buildings, self.buildings, strict=True)
        same = all(new.has_details(old.details) for new, old in pairs)
        return self if same else replace(self, buildings=buildings)

    def rows_of(self, label: Label | None, photo: str | None) -> Array:
        """A label's photos, one photo, or a clip's frames, named as the model names them."""
        if label is None and photo is None:
            raise DataError("give a label, a photo's name, or both")
        names, digests, rows = self.photos.name, self.photos.digest, np.arange(len(self.photos))
        if label is not None:
            rows = rows[self.photos.y == find_building(self.buildings, label)]
        if photo is None:
            return rows
        name = composed(photo).replace("\\", "/")
        found = [row for row in rows if name in (names[row], digests[row][:12])] or [
            row for row in rows if PurePosixPath(names[row]).name == name
        ]
        if not found and (frames := self._frames_of(name, rows)):
            return np.array(frames)
        if not found:
            raise DataError(f"the model has no photo {photo!r}; info --photos lists them")
        if len(found) > 1:
            choices = ", ".join(f"{digests[row][:12]} ({names[row]})" for row in found[:5])
            raise DataError(f"several photos are named {photo!r}; give one of {choices}")
        return np.array(found)

    def _frames_of(self, name: str, rows: Array) -> list[int]:
        clips: dict[tuple[str, str, Label | None], list[int]] = {}
        for row in rows:
            clip, time = split_frame_name(self.photos.name[row])
            digest = self.photos.clip[row][:12]
            if time and name in (clip, PurePosixPath(clip).name, digest or clip):
                clips.setdefault((clip, digest, self.label_of(row)), []).append(row)
        found = [key for key in clips if key[0] == name] or list(clips)
        if len(found) > 1:
            choices = ", ".join(
                f"{digest} ({clip}, {label})".strip() for clip, digest, label in found[:5]
            )
            raise DataError(f"several clips are named {name!r}; give one of {choices}")
        frames = clips[found[0]] if found else []
        # Before format 3 a clip had no digest, and only frames of one name show that there are two.
        if len(set(self.photos.name[frames])) < len(frames):
            raise DataError(f"several clips are named {name!r}; remove their frames one by one")
        return frames

    def without(self, rows: Array, as_strangers: bool = False) -> Gallery:
        y = self.photos.y.copy()
        y[rows] = STRANGER
        if (y < 0).all():
            raise DataError("that would leave the model empty; delete its file instead")
        rest = np.delete(np.arange(len(y)), [] if as_strangers else rows)
        return self.ordered(replace(self.photos, y=y).take(rest), self.buildings)

    def renamed(self, old: Label, new: Label) -> Gallery:
        """Give a label another name; if that name is in use, the two become one.

        The label that stays keeps its details, and gains those of the other that it lacks.
        """
        row, new = find_building(self.buildings, old), clean_label(new)
        buildings = list(self.buildings)
        if (other := LabelIndex(self.buildings).row_of(new)) is not None and other != row:
            y = np.where(self.photos.y == row, other, self.photos.y)
            details = buildings[row].details | buildings[other].details
            buildings[other] = replace(buildings[other], details=details)
            return self.ordered(replace(self.photos, y=y), buildings)
        buildings[row] = replace(buildings[row], label=new)
        return replace(self, buildings=tuple(buildings))


def _role(label: Label | None) -> str:
    return "a stranger" if label is None else repr(label)
