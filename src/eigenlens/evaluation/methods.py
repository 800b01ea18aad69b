"""The methods of a comparison: ours, scikit-learn's Isomap and LLE, or a user's own."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np
from sklearn.base import clone

from eigenlens.errors import ParameterError, TooManyComponentsError
from eigenlens.numerics.arrays import Array
from eigenlens.parameters import check_transformer
from eigenlens.recognition.classifier import BlendedLDA
from eigenlens.subspace.catalogue import AUTO, METHODS, NO_PROJECTION, named_row
from eigenlens.subspace.labels import fit_with_groups
from eigenlens.subspace.spec import MethodSpec, describe_method

_MANIFOLDS = {"isomap": "Isomap", "lle": "LLE"}


@dataclass(frozen=True)
class ComparedMethod:
    name: str
    title: str
    estimator: Any = None
    grid: Mapping[str, list[Any]] = field(default_factory=dict)
    sized_by_data: bool = False
    dimensions: int | None = None  # to give it, or as many as it can have

    def fit(self, X: Any, y: Array, groups: Array, settings: Mapping[str, Any]) -> Any:
        try:
            return fit_with_groups(self._configured(X, y, settings), X, y, groups)
        except TooManyComponentsError as error:
            if (self.dimensions or 0) <= error.most:  # then the number was not ours
                raise
            return replace(self, dimensions=error.most).fit(X, y, groups, settings)

    def _configured(self, X: Any, y: Array, settings: Mapping[str, Any]) -> Any:
        estimator, changes = clone(self.estimator), dict(settings)
        if self.sized_by_data:
            wanted = self.dimensions or max(2, len(np.unique(y[y >= 0])) - 1)
            estimator.n_components = min(wanted, X.shape[1], len(y) - 2)
            estimator.n_neighbors = min(estimator.n_neighbors, len(y) - 1)
        elif self.dimensions:
            changes[self._size_parameters[-1]] = self.dimensions
        return estimator.set_params(**changes) if changes else estimator

    def at(self, dimensions: int | None) -> ComparedMethod:
        """With its last ``n_components`` set, if it has one and its name does not fix that."""
        is_free = self._size_parameters and "n_components" not in self.name
        return replace(self, dimensions=dimensions) if is_free else self

    @property
    def _size_parameters(self) -> list[str]:
        names = self.estimator.get_params() if hasattr(self.estimator, "get_params") else ()
        return [name for name in names if name.endswith("n_components")]

    def is_rebuilt_by_name(self, textbook: bool) -> bool:
        """Whether the command line, given its name, would run the very same method."""
        try:
            *_, again = compared_methods(self.name, textbook)
        except ValueError:  # it is a title, or an estimator as printed
            return False
        return _recipe(again) == _recipe(self)


def _recipe(method: ComparedMethod) -> tuple[Any, ...]:
    estimator = method.estimator
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    fixed = {name: str(value) for name, value in settings.items() if name not in method.grid}
    return type(estimator), fixed, str(method.grid)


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
            compared = replace(compared, name=str(name), title=str(name))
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
    spec = MethodSpec.parse(text)
    first = {**spec.parameters, **{key: values[0] for key, values in spec.grid.items()}}
    others = {} if named_row(spec.name) else {spec.name: _unlisted(spec.name)}
    estimator = replace(spec, parameters=first).build(others)
    sized_by_data = spec.name in _MANIFOLDS and "n_components" not in first
    compared = ComparedMethod(*_named(spec), estimator, spec.located(spec.grid), sized_by_data)
    return compared, spec.located(first)


def _from_estimator(estimator: Any, grid: Mapping[str, Iterable[Any]]) -> ComparedMethod:
    lists = {name: list(values) for name, values in grid.items()}
    if described := describe_method(check_transformer(estimator)):
        defaults = (describe_method(MethodSpec(described.name).build()) or described).parameters
        changed = {k: v for k, v in described.parameters.items() if v != defaults.get(k)}
        names = _named(MethodSpec(described.name, changed).with_grid(lists))
    else:
        title = " ".join(repr(estimator).split())
        names = _named(MethodSpec(title).with_grid(lists), title)
    return ComparedMethod(*names, estimator, lists)


def _title(name: str) -> str:
    if row := named_row(name):
        return "Kernel " * (name not in METHODS) + row.class_name
    titles = _MANIFOLDS | {AUTO: BlendedLDA.__name__, NO_PROJECTION: "No projection"}
    return titles.get(name, name.partition(":")[2])


def _named(spec: MethodSpec, title: str = "") -> tuple[str, str]:
    settings = [f"{name}={value}" for name, value in spec.parameters.items()]
    suffix = f" ({', '.join(settings)})" if settings else ""
    return ":".join([spec.name, *settings]), (title or _title(spec.name)) + suffix


def _unlisted(name: str) -> Any:
    """The estimator for a name that is not in the table of methods, if there is one."""
    if name in _MANIFOLDS:
        from sklearn.manifold import Isomap, LocallyLinearEmbedding

        kind = Isomap if name == "isomap" else LocallyLinearEmbedding
        return kind(n_neighbors=10, eigen_solver="dense")  # which needs no seed, and so repeats
    module, _, class_name = name.partition(":")
    if not class_name:
        return BlendedLDA() if name == AUTO else None
    try:
        estimator = getattr(import_module(module), class_name)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ParameterError(
            f"cannot make {name} ({error}); give a module that can be imported, "
            "and a class that needs no arguments"
        ) from None
    return check_transformer(estimator)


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
