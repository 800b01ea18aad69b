"""A method written as text, such as "isft:n_components=30", to and from its estimator."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from eigenlens.errors import ParameterError
from eigenlens.subspace.catalogue import (
    KERNEL_PREFIX,
    METHODS,
    NO_PROJECTION,
    method_class,
    named_row,
)

_KERNEL = {"kernel", "n_landmarks", "gamma", "degree", "coef0"}  # not the inner method's
_OR = "/"  # between the values of a parameter that is to be tuned


@dataclass(frozen=True)
class MethodSpec:
    """``name`` is in lower case, as "kernel-lda" is, unless it is a user's "module:Class"."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        name, *settings = (part.strip() for part in text.split(":"))
        is_class = settings and settings[0].isidentifier() and not named_row(name.lower())
        name = f"{name}:{settings.pop(0)}" if is_class else name.lower()
        parameters = {}
        for setting in settings:
            key, equals, value = (part.strip() for part in setting.partition("="))
            if not equals:
                raise ParameterError(f"{text}: write a parameter as in lda:shrinkage=0.5")
            parameters[key] = _value(value)
        return cls(name, parameters)

    @property
    def grid(self) -> dict[str, list[Any]]:
        """The parameters that list values to tune, as "lda:shrinkage=0.1/0.5" does."""
        return {
            key: [_value(each.strip()) for each in value.split(_OR)]
            for key, value in self.parameters.items()
            if isinstance(value, str) and _OR in value
        }

    def with_grid(self, grid: Mapping[str, list[Any]]) -> Self:
        listed = {key: _OR.join(map(str, values)) for key, values in grid.items()}
        return replace(self, parameters={**self.parameters, **listed})

    def build(self, others: Mapping[str, Any] | None = None) -> Any:
        """The estimator; None for "none". ``others`` has estimators for names outside the table."""
        if self.name == NO_PROJECTION and not self.parameters:
            return None
        if row := named_row(self.name):
            estimator = row.kind()
        elif (estimator := (others or {}).get(self.name)) is None:
            raise ParameterError(
                f"no method {self.name!r}{' with parameters' if self.parameters else ''}; choose "
                f"from {', '.join(METHODS)}, each also as kernel-NAME, auto, or none"
            )
        known = {*estimator.get_params(deep=False), *getattr(estimator, "_conventions", ())}
        if self._has_kernel:
            estimator, known = method_class("kernelized", "Kernelized")(estimator), known | _KERNEL
        if unknown := [key for key in self.parameters if key not in known]:
            raise ParameterError(
                f"{self.name} has no parameter {unknown[0]!r}; it has {', '.join(sorted(known))}"
            )
        return estimator.set_params(**self.located(self.parameters))

    def located(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The same values under their names in ``set_params``, which reach inside a kernel."""
        inside = values.keys() - _KERNEL if self._has_kernel else ()
        return {"method__" * (key in inside) + key: value for key, value in values.items()}

    @property
    def _has_kernel(self) -> bool:
        return self.name.startswith(KERNEL_PREFIX)


def describe_method(estimator: Any) -> MethodSpec | None:
    """The spec that rebuilds one of our methods; None for any other."""
    if estimator is None:
        return MethodSpec(NO_PROJECTION)
    parameters = estimator.get_params(deep=False)
    if type(estimator) is method_class("kernelized", "Kernelized"):
        if callable(estimator.kernel):
            return None
        inner = describe_method(parameters.pop("method") or METHODS["pca"].kind())
        return inner and MethodSpec(KERNEL_PREFIX + inner.name, {**inner.parameters, **parameters})
    name = type(estimator).__name__.lower()
    is_ours = name in METHODS and type(estimator) is METHODS[name].kind
    return MethodSpec(name, parameters) if is_ours else None


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower().replace("none", "null"))
    except ValueError:
        return text
