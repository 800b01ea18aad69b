"""The one table of methods, which feeds the command line, the comparison, docs and tests."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

AUTO = "auto"  # the recogniser's default, which is a classifier and so has no row here
NO_PROJECTION = "none"
KERNEL_PREFIX = "kernel-"


@dataclass(frozen=True)
class Method:
    class_name: str
    module: str  # by name, so that --help loads no numerical library
    labels: str
    numerator: str
    denominator: str
    source: str = "standard"

    @property
    def name(self) -> str:
        return self.class_name.lower()

    @property
    def kind(self) -> Any:
        return method_class(self.module, self.class_name)

    @property
    def reconstruction(self) -> bool:
        return self.source == "reconstruction"


METHODS = {
    method.name: method
    for method in [
        Method("PCA", "pca", "no", "St", ""),
        Method("MDS", "mds", "no", "St, or double-centred distances", ""),
        Method("LDA", "lda", "yes", "Sb", "Sw"),
        Method("MMC", "mmc", "yes", "Sb - Sw", ""),
        Method("LPP", "lpp", "no", "X'DX", "S(neighbours)"),
        Method("SLPP", "slpp", "yes", "X'DX", "S(nearest classmates)"),
        Method("OLPP", "olpp", "no", "X'DX", "S(neighbours), with orthogonal directions"),
        Method("NPE", "npe", "no", "St", "R(LLE weights)"),
        Method("IsoProjection", "isoprojection", "no", "X'TX, from geodesics", "St"),
        Method("SDA", "sda", "some", "Sb", "Sw + a S(neighbours)"),
        Method("DNE", "dne", "yes", "S(nearest others) - S(nearest classmates)", ""),
        Method("LFDA", "lfda", "yes", "local Sb", "local Sw"),
        Method("MFA", "mfa", "yes", "S(each class's closest others)", "S(nearest classmates)"),
        Method("SPP", "sparse.spp", "no", "St", "R(l1 codes)"),
        Method(
            "DLSP", "sparse.dlsp", "yes", "St", "R(classmate l1 codes) + a Sw", "reconstruction"
        ),
        Method("DSNPE", "sparse.dsnpe", "yes", "w (Sb - Sw) - R(classmate l1 codes)", "St"),
        Method(
            "DSPP",
            "sparse.dspp",
            "yes",
            "S(intruders) + Sb",
            "S(classmate l1 codes) + a Sw",
            "reconstruction",
        ),
        Method(
            "ISFT",
            "isft",
            "yes",
            "S(other classes' circles) + a Sr",
            "S(classmates' circles)",
            "reconstruction",
        ),
    ]
}


def method_class(module: str, name: str) -> Any:
    return getattr(import_module(f"eigenlens.subspace.{module}"), name)


def named_row(name: str) -> Method | None:
    """The row for a name such as "lda" or "kernel-lda"."""
    return METHODS.get(name.removeprefix(KERNEL_PREFIX))


def declared_labels(estimator: Any) -> str:
    """Whether it takes labels: "no", "some" or "yes". One that does not say needs them all."""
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
