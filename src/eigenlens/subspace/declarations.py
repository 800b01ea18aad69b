"""What an estimator declares of itself, so that a user's subclass is treated as its parent is."""

from collections.abc import Iterator
from typing import Any

from eigenlens.subspace.catalogue import METHODS


def declared_labels(estimator: Any) -> str:
    """ "no", "some" or "yes". One that does not say is taken to need them all."""
    declared = {getattr(part, "labels", None) for part in _parts(estimator)}
    return next((kind for kind in ("yes", "some", "no") if kind in declared), "yes")


def is_reconstruction(estimator: Any) -> bool:
    kinds = tuple(row.kind for row in METHODS.values() if row.reconstruction)
    return any(isinstance(part, kinds) for part in _parts(estimator))


def _parts(estimator: Any) -> Iterator[Any]:
    """The estimator, and those inside it: a pipeline's steps, or a kernel's method."""
    yield estimator
    if hasattr(estimator, "get_params"):
        yield from (part for part in estimator.get_params().values() if hasattr(part, "fit"))
