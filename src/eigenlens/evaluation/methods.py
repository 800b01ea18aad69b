"""The methods of a comparison: ours, scikit-learn's Isomap and LLE, or a user's own."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np
from sklearn.base import clone

from eigenlens.errors import ParameterError
from eigenlens.numerics.arrays import Array
from eigenlens.recognition.classifier import BlendedLDA, named_method
from eigenlens.subspace.catalogue import (
    AUTO,
    KERNEL_PREFIX,
    METHODS,
    NO_PROJECTION,
    build_method,
    configured,
    describe_method,
    named_row,
    parse_method,
)

_MANIFOLDS = {"isomap": "Isomap", "lle": "LLE"}
_OR = "/"  # between the values of a parameter that is to be tuned


@dataclass(frozen=True)
class ComparedMethod:
    name: str
    title: str
    estimator: Any = None
    grid: Mapping[str, list[Any]] = field(default_factory=dict)
    sized_by_data: bool = False
    by_name: bool = True  # whether its name rebuilds it

    def fit(self, X: Array, y: Array, settings: Mapping[str, Any]) -> Any:
        estimator = clone(self.estimator)
        if self.sized_by_data:
            n_rows, n_classes = X.shape[0], len(np.unique(y[y >= 0]))
            estimator.n_components = min(max(2, n_classes - 1), X.shape[1], n_rows - 2)
            estimator.n_neighbors = min(estimator.n_neighbors, n_rows - 1)
        return (estimator.set_params(**settings) if settings else estimator).fit(X, y)


def compared_methods(methods: Any, textbook: bool) -> list[ComparedMethod]:
    """The baseline, then each method asked for, under names and titles that are all different."""
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    pairs: Iterable[tuple[str | None, Any]]
    if isinstance(methods, Mapping):
        pairs = methods.items()
    else:
        asked = list(METHODS if methods is None else methods)
        if "all" in asked:
            asked = [*METHODS, *_MANIFOLDS, *(each for each in asked if each != "all")]
        pairs = [(None, method) for method in asked]
    found = {NO_PROJECTION: ComparedMethod(NO_PROJECTION, "No projection")}
    for name, method in pairs:
        compared = _compared(method, textbook)
        if name is not None:
            compared = replace(compared, name=str(name), title=str(name), by_name=False)
        if isinstance(method, str) and compared.name in found and name in (None, method):
            continue  # the same name asked for twice
        titles = {each.title for each in found.values()}
        marks = ("" if number == 1 else f" #{number}" for number in count(1))
        mark = next(
            m for m in marks if compared.name + m not in found and compared.title + m not in titles
        )
        found[compared.name + mark] = replace(
            compared, name=compared.name + mark, title=compared.title + mark
        )
    return list(found.values())


def _compared(method: Any, textbook: bool) -> ComparedMethod:
    """``method`` is a name with parameters, an estimator, or (estimator, {parameter: values})."""
    if isinstance(method, str):
        compared, given = _from_name(method)
    else:
        estimator, grid = method if isinstance(method, tuple) else (method, {})
        compared, given = _from_estimator(estimator, grid), _changed_parameters(estimator)
    if textbook and hasattr(compared.estimator, "textbook"):
        return replace(compared, estimator=compared.estimator.textbook().set_params(**given))
    return compared


def _from_name(text: str) -> tuple[ComparedMethod, dict[str, Any]]:
    """The method, and the parameters that the text fixes, by their names in the estimator."""
    module, _, rest = text.partition(":")
    class_name = rest.partition(":")[0].strip()
    is_class = class_name.isidentifier() and not named_row(module.strip().lower())
    key, stated = parse_method(rest if is_class else text)
    grid = {k: _values(v) for k, v in stated.items() if isinstance(v, str) and _OR in v}
    first = stated | {name: values[0] for name, values in grid.items()}
    if is_class:
        key, title = f"{module.strip()}:{class_name}", class_name
        estimator = configured(_imported(module.strip(), class_name), key, first)
    elif key in _MANIFOLDS:
        from sklearn.manifold import Isomap, LocallyLinearEmbedding

        kind, title = Isomap if key == "isomap" else LocallyLinearEmbedding, _MANIFOLDS[key]
        # The dense solver needs no seed, so the result repeats.
        estimator = configured(kind(n_neighbors=10, eigen_solver="dense"), key, first)
    else:
        estimator, title = named_method(key, first), _title(key)

    def located(values: Mapping[str, Any]) -> dict[str, Any]:
        inner = key.startswith(KERNEL_PREFIX)
        own = estimator.get_params(deep=False) if inner else values
        return {k if k in own else f"method__{k}": v for k, v in values.items()}

    sized_by_data = key in _MANIFOLDS and "n_components" not in stated
    compared = ComparedMethod(*_named(key, title, stated), estimator, located(grid), sized_by_data)
    return compared, located(first)


def _from_estimator(estimator: Any, grid: Mapping[str, Iterable[Any]]) -> ComparedMethod:
    if not (hasattr(estimator, "fit") and hasattr(estimator, "transform")):
        raise ParameterError(f"a method must be a name or a transformer; got {estimator!r}")
    lists = {name: list(values) for name, values in grid.items()}
    stated = {name: _OR.join(map(str, values)) for name, values in lists.items()}
    key = title = " ".join(repr(estimator).split())
    if described := describe_method(estimator):
        key, parameters = described
        defaults = (describe_method(build_method(key)) or described)[1]
        changed = {name: value for name, value in parameters.items() if value != defaults.get(name)}
        title, stated = _title(key), changed | stated
    return ComparedMethod(*_named(key, title, stated), estimator, lists, by_name=bool(described))


def _title(key: str) -> str:
    if row := named_row(key):
        return ("" if key in METHODS else "Kernel ") + row.class_name
    return BlendedLDA.__name__ if key == AUTO else "No projection"


def _named(key: str, title: str, parameters: Mapping[str, Any]) -> tuple[str, str]:
    settings = [f"{name}={value}" for name, value in parameters.items()]
    return ":".join([key, *settings]), title + (f" ({', '.join(settings)})" if settings else "")


def _values(text: str) -> list[Any]:
    return [parse_method(f":value={each}")[1]["value"] for each in text.split(_OR)]


def _imported(module: str, class_name: str) -> Any:
    try:
        estimator = getattr(import_module(module), class_name)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ParameterError(
            f"cannot make {module}:{class_name} ({error}); give a module that can be imported, "
            "and a class that needs no arguments"
        ) from None
    return _from_estimator(estimator, {}).estimator


def _changed_parameters(estimator: Any, prefix: str = "") -> dict[str, Any]:
    """Those that the user set, which a preset must leave alone."""
    changed: dict[str, Any] = {}
    if hasattr(estimator, "textbook"):
        defaults = inspect.signature(type(estimator)).parameters
        for name, value in estimator.get_params(deep=False).items():
            if hasattr(value, "get_params"):
                changed |= _changed_parameters(value, f"{prefix}{name}__")
            elif name not in defaults or repr(value) != repr(defaults[name].default):
                changed[prefix + name] = value
    return changed
