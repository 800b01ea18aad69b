"""The file beside a model that holds the piles, the undo history and what is not yet learnt.

Learning takes seconds and may have to wait for another writer. This file is small, so each
action is on disk before it is acknowledged.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from eigenlens.archive.labelling.roles import Change
from eigenlens.errors import ModelError
from eigenlens.files import replacing, sweep_partials


@dataclass(frozen=True)
class Step:
    """One action, with what it takes to undo it."""

    summary: str
    changes: list[Change] = field(default_factory=list)
    former_piles: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Notes:
    piles: dict[str, int] = field(default_factory=dict)  # by digest
    pending: list[Change] = field(default_factory=list)  # confirmed, and not yet in the model
    history: list[Step] = field(default_factory=list)


class LabellingState:
    def __init__(self, path: Path) -> None:
        self.path, self.notes = path, Notes()
        self.mutex = RLock()  # held from reading the notes to updating them
        if path.exists():
            try:
                self.notes = msgspec.json.decode(path.read_bytes(), type=Notes)
            except msgspec.DecodeError as error:
                raise ModelError(
                    f"{path}: damaged ({error}); delete it, and the model keeps its labels"
                ) from None

    def update(self, **fields: Any) -> None:
        notes = replace(self.notes, **fields)
        try:
            with replacing(self.path) as new:
                new.write_bytes(msgspec.json.encode(notes))
        except OSError as error:
            raise ModelError(
                f"{self.path}: could not be written ({error.strerror}); nothing was changed"
            ) from None
        self.notes = notes


@contextmanager
def open_state(model: Path) -> Iterator[LabellingState]:
    """One process at a time has a model's labelling state."""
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
        yield LabellingState(path)
