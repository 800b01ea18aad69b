"""A method's parameters: its constructor, and the ``textbook`` preset."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, dataclass_transform

from sklearn.base import BaseEstimator, clone


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
def with_constructor[Estimator](kind: type[Estimator]) -> type[Estimator]:
    """Write ``__init__`` from the annotated attributes of the class and its bases.

    scikit-learn reads parameters from that signature, so each must list the inherited ones too.
    """
    return dataclass(kw_only=True, repr=False, eq=False)(kind)


class WithConventions(BaseEstimator):
    """An estimator with a ``textbook`` form, which sets the parameters in ``_conventions``.

    A user's subclass may write a constructor that omits those. ``set_params`` and ``clone``
    keep them all the same.
    """

    _conventions: ClassVar[tuple[str, ...]] = ()

    def textbook(self, **parameters: Any) -> Self:
        """An unfitted clone in the method's published form, by Deng Cai's conventions.

        ``parameters`` win over that preset. Follow it with the Euclidean nearest neighbour.
        """
        return clone(self).set_params(**(self._textbook() | parameters))

    def _textbook(self) -> dict[str, Any]:
        """The parameters in which the published form differs."""
        return {}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's parameters, and the other conventions that have been changed."""
        changed = {
            name: getattr(self, name)
            for name in self._undeclared()
            if getattr(self, name) != getattr(type(self), name)
        }
        return super().get_params(deep) | changed

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, whether or not the constructor lists them."""
        for name in self._undeclared() & parameters.keys():
            setattr(self, name, parameters.pop(name))
        return super().set_params(**parameters)

    def __sklearn_clone__(self) -> Self:
        declared = object.__new__(type(self))
        undeclared = self._undeclared()
        declared.__dict__ = {k: v for k, v in vars(self).items() if k not in undeclared}
        twin = BaseEstimator.__sklearn_clone__(declared)
        for name in undeclared & vars(self).keys():
            setattr(twin, name, getattr(self, name))
        return twin

    def _undeclared(self) -> set[str]:
        return set(self._conventions).difference(self._get_param_names())
