"""A user's ``features``, as the step that describes photos and the steps that learn."""

from typing import Any, NamedTuple

from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from eigenlens.errors import ParameterError
from eigenlens.features.registry import build_extractor
from eigenlens.features.transformers import DinoV2, Gist, Pixels


class Features(NamedTuple):
    describer: Any  # an Extractor, or someone else's transformer of photos; it runs once a photo
    preprocessing: Any = (
        None  # a transformer of its rows, fitted afresh on each set of training rows
    )


def resolve_features(features: Any) -> Features:
    if isinstance(features, str):
        return Features(build_extractor(features.lower()))
    if type(features) in (Gist, Pixels, DinoV2):
        return Features(features.extractor())
    if not hasattr(features, "transform"):
        raise ParameterError(f"features must be a name or a transformer; got {features!r}")
    if not isinstance(features, Pipeline):
        return Features(features)
    later = enumerate(features.steps[1:], 1)
    ready = next((place for place, (_, step) in later if _unfitted(step)), None)
    if ready is None:
        return Features(features)
    first = resolve_features(features[0]).describer if ready == 1 else features[:ready]
    return Features(first, features[ready:])


def _unfitted(step: Any) -> bool:
    if not hasattr(step, "__sklearn_tags__"):  # "passthrough", or a class that cannot say
        return False
    try:
        check_is_fitted(step)
    except NotFittedError:
        return True
    return False
