"""One thing that the person does: some photos go to one home."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from eigenlens.archive.labelling.notes import Rejections
from eigenlens.archive.piles import NO_PILE
from eigenlens.errors import DataError
from eigenlens.sources.entry import clean_label
from eigenlens.store.buildings import Building, LabelIndex, near_twins
from eigenlens.store.photos import STRANGER
from eigenlens.text import counted

type Home = str | int  # where the page shows a photo: a name, a pile, NO_PILE or STRANGER
OUTDATED = "those photos or names have changed elsewhere; look at them again"


@dataclass(frozen=True)
class Action:
    """It says what the page showed, and is refused if that no longer holds."""

    home: Home
    photos: dict[str, Home]  # by digest, each with its present home
    joins: bool = False  # whether ``home`` is a name in use
    ends: list[str] = field(default_factory=list)  # the names that lose their last photo
    rejected: Rejections = field(default_factory=dict)

    def check(self, homes: dict[str, Home]) -> None:
        home = self.home
        staying = _names(where for digest, where in homes.items() if digest not in self.photos)
        if (
            not self.photos.items() <= homes.items()
            or _names(self.photos.values()) - staying != {*self.ends}
            or not self.rejected.keys() <= staying
            or (isinstance(home, str) and self.joins != (home in staying))
            or (isinstance(home, str) and spelling(home, staying)[0] != home)
        ):
            raise DataError(OUTDATED)
        if not self.photos and not self.rejected:
            raise DataError("no photo was given")
        if home in self.photos.values() or (isinstance(home, int) and not STRANGER <= home < 2**31):
            raise DataError("the photos cannot be moved there")

    def rejections(self, known: Rejections) -> Rejections:
        """The lists that it changes. They follow a name that is renamed or merged."""
        added = {**self.rejected}
        if isinstance(self.home, str):
            inherited = [digest for name in self.ends for digest in known.get(name, [])]
            added[self.home] = added.get(self.home, []) + inherited
        changed = {name: [*known.get(name, []), *new] for name, new in added.items() if new}
        return changed | {name: [] for name in self.ends}

    @property
    def summary(self) -> str:
        home, photos = self.home, counted(len(self.photos), "photo")
        if not self.photos:
            pairs = self.rejected.items()
            return ", ".join(f"Marked {counted(len(p), 'photo')} as not “{n}”" for n, p in pairs)
        if isinstance(home, int):
            return {
                STRANGER: f"Marked {photos} as strangers",
                NO_PILE: f"Moved {photos} out of the piles",
            }.get(home, f"Moved {photos} to pile {home + 1}")
        if len(self.ends) == 1 and {*self.photos.values()} == {*self.ends}:
            verb = "Merged “{}” into “{}”" if self.joins else "Renamed “{}” to “{}”"
            return verb.format(*self.ends, home)
        return f"Named {photos} “{home}”"


def spelling(typed: str, names: Collection[str]) -> tuple[str, str | None]:
    """The name as a model with these ``names`` would have it, and any that reads the same."""
    name, buildings = str(clean_label(typed)), [*map(Building, sorted(names))]
    if (row := LabelIndex(buildings).row_of(name)) is not None:
        return str(buildings[row].label), None
    return name, next((str(twin) for _, twin in near_twins(buildings, [name])), None)


def _names(homes: Iterable[Home]) -> set[str]:
    return {home for home in homes if isinstance(home, str)}
