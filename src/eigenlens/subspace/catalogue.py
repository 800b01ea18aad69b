"""The one table of methods, which feeds the command line, the comparison, docs and tests."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from eigenlens.errors import ParameterError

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
        return _class(self.module, self.class_name)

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


def _class(module: str, name: str) -> Any:
    return getattr(import_module(f"eigenlens.subspace.{module}"), name)


def named_row(name: str) -> Method | None:
    """The row for a name such as "lda" or "kernel-lda"."""
    return METHODS.get(name.removeprefix(KERNEL_PREFIX))


def parse_method(text: str) -> tuple[str, dict[str, Any]]:
    """Split "isft:n_components=30:distance=euclidean" into a name and its parameters."""
    name, *settings = text.split(":")
    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise ParameterError(f"{text}: write a parameter as in lda:shrinkage=0.5")
        try:
            parameters[key] = json.loads(value.lower().replace("none", "null"))
        except ValueError:
            parameters[key] = value
    return name.strip().lower(), parameters


def build_method(name: str, parameters: Mapping[str, Any] | None = None) -> Any:
    """The estimator for a name such as "lda" or "kernel-lda"; None for "none"."""
    parameters = dict(parameters or {})
    if name == NO_PROJECTION and not parameters:
        return None
    if (row := named_row(name)) is None:
        raise ParameterError(
            f"no method {name!r}{' with parameters' if parameters else ''}; choose from "
            f"{', '.join(METHODS)}, each also as kernel-NAME, auto, or none"
        )
    method = row.kind()
    if name.startswith(KERNEL_PREFIX):
        kernel = {own: parameters.pop(own) for own in ("gamma", "n_landmarks") if own in parameters}
        return _class("kernelized", "Kernelized")(configured(method, name, parameters), **kernel)
    return configured(method, name, parameters)


def configured(estimator: Any, name: str, parameters: Mapping[str, Any]) -> Any:
    known = [*estimator.get_params(deep=False), *getattr(estimator, "_conventions", ())]
    if unknown := [key for key in parameters if key not in known]:
        raise ParameterError(f"{name} has no parameter {unknown[0]!r}; it has {', '.join(known)}")
    return estimator.set_params(**parameters)


def describe_method(estimator: Any) -> tuple[str, dict[str, Any]] | None:
    """The arguments with which ``build_method`` rebuilds one of ours; None for any other."""
    if estimator is None:
        return NO_PROJECTION, {}
    parameters = estimator.get_params(deep=False)
    if type(estimator) is _class("kernelized", "Kernelized"):
        inner = describe_method(parameters.pop("method") or METHODS["pca"].kind())
        return inner and (KERNEL_PREFIX + inner[0], inner[1] | parameters)
    name = type(estimator).__name__.lower()
    if name in METHODS and type(estimator) is METHODS[name].kind:
        return name, parameters
    return None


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
