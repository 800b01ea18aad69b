"""A user's ``features``, as the step that describes photos and the steps that learn."""

from typing import Any, NamedTuple

from eigenlens.errors import ParameterError
from eigenlens.features.extractor import Extractor
from eigenlens.features.foreign import ForeignExtractor
from eigenlens.features.registry import build_extractor


class Features(NamedTuple):
    extractor: Extractor  # runs once a photo
    preprocessing: Any = None  # a transformer of its rows, fitted on each set of training rows


def resolve_features(features: Any) -> Features:
    """The one place that asks what kind of ``features`` were given."""
    if isinstance(features, Extractor):
        return Features(features)
    if isinstance(features, str):
        return Features(build_extractor(features.lower()))
    from sklearn.pipeline import Pipeline  # only now, as a search must start quickly

    from eigenlens.features.transformers import DinoV2, Gist, Pixels

    if type(features) in (Gist, Pixels, DinoV2):
        return Features(features.extractor())
    if not hasattr(features, "transform"):
        raise ParameterError(f"features must be a name or a transformer; got {features!r}")
    steps = features.steps if isinstance(features, Pipeline) else []
    for place, (_, step) in enumerate(steps[1:], 1):
        if _unfitted(step):
            first = resolve_features(features[0] if place == 1 else features[:place])
            return Features(first.extractor, features[place:])
    return Features(ForeignExtractor(type(features).__name__, 0, features))


def _unfitted(step: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    if not hasattr(step, "__sklearn_tags__"):  # "passthrough", or a class that cannot say
        return False
    try:
        check_is_fitted(step)
    except NotFittedError:
        return True
    return False
