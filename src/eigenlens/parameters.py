"""Checks of settings. Unlike scikit-learn's ``check_scalar``, they refuse NaN."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from eigenlens.errors import ParameterError


def check_count(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ParameterError(f"{name} must be a whole number, {least} or more; got {value!r}")
    return int(value)


def check_number(
    name: str, value: Any, least: float = 0, most: float = math.inf, *, strict: bool = False
) -> float:
    """Return a finite number in the range, whose ends ``strict`` leaves out."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        number = float(value)
        if least < number < most or (not strict and number in (least, most)):
            return number
    lower = f"above {least:g}" if strict else f"of at least {least:g}"
    upper = "" if most == math.inf else f" and {'below' if strict else 'at most'} {most:g}"
    raise ParameterError(f"{name} must be a number {lower}{upper}; got {value!r}")


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ParameterError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return value


def check_transformer(method: Any) -> Any:
    if not (hasattr(method, "fit") and hasattr(method, "transform")):
        raise ParameterError(f"a method must be a name or a transformer; got {method!r}")
    return method
