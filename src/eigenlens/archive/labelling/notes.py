"""MODEL.sorting, which holds what is no part of a model: piles, rejections and the undo history."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from eigenlens.archive.labelling.roles import Change
from eigenlens.archive.piles import NO_PILE
from eigenlens.errors import ModelError
from eigenlens.files import replacing, sweep_partials
from eigenlens.store.buildings import Building
from eigenlens.store.writing import explained

Rejections = dict[str, list[str]]  # for each name, the photos that the person says are not of it
_UNDO_DEPTH = 100


class Step(Struct, frozen=True):
    """One action, with what it takes to undo it. All its changes lead to one role."""

    summary: str
    changes: list[Change] = []
    former_piles: dict[str, int] = {}
    former_rejected: Rejections = {}
    former_buildings: list[Building] = []


class Notes(Struct, frozen=True):
    piles: dict[str, int] = {}  # by digest
    rejected: Rejections = {}
    history: list[Step] = []
    pending: list[Change] = []  # what release 0.2.0 had yet to put into the model

    @property
    def new_pile(self) -> int:
        return max(self.piles.values(), default=NO_PILE) + 1

    def after(self, step: Step, piles: dict[str, int], rejected: Rejections) -> Notes:
        history = [*self.history, step][-_UNDO_DEPTH:]
        return Notes(self.piles | piles, self.rejected | rejected, history, self.pending)

    def undone(self) -> Notes:
        *history, step = self.history
        piles, rejected = self.piles | step.former_piles, self.rejected | step.former_rejected
        return Notes(piles, rejected, history, [c for c in self.pending if c not in step.changes])


class NotesFile:
    def __init__(self, path: Path, model: Path) -> None:
        self._path, self._model = path, model
        try:
            self.notes = msgspec.json.decode(
                path.read_bytes() if path.exists() else "{}", type=Notes
            )
        except msgspec.DecodeError as error:
            raise ModelError(
                f"{path}: damaged ({error}); delete it, and the model keeps its labels"
            ) from None

    def save(self, notes: Notes) -> None:
        # It holds names and details, so it is as private as the model.
        with explained(self._path), replacing(self._path, like=self._model) as new:
            new.write_bytes(msgspec.json.encode(notes))
        self.notes = notes


@contextmanager
def open_notes(model: Path) -> Iterator[NotesFile]:
    """One process at a time has a model's notes."""
    real = model.resolve()
    path = real.with_name(f"{real.name}.sorting")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0))
        except Timeout:
            raise ModelError(
                f"{model}: already open in another eigenlens label; use its page, or stop it"
            ) from None
        sweep_partials(path)
        yield NotesFile(path, real)
