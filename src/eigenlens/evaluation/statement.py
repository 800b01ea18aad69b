"""Saying how a comparison was made, truly and fully enough to repeat it."""

import os
import platform
import shlex
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eigenlens.evaluation.methods import ComparedMethod
from eigenlens.evaluation.protocol import Split
from eigenlens.evaluation.samples import Samples
from eigenlens.evaluation.significance import LEVEL
from eigenlens.features.extractor import Extractor
from eigenlens.features.registry import build_extractor
from eigenlens.subspace.catalogue import declared_labels
from eigenlens.text import counted

_PATHS = "data", "splits", "test", "unlabelled"


def stated_protocol(
    asked: Mapping[str, Any],
    samples: Samples,
    n_rows: int,
    methods: Sequence[ComparedMethod],
    splits: Sequence[Split],
    how_split: list[str],
) -> dict[str, Any]:
    """``asked`` holds the arguments of ``compare`` that the command line has too."""
    stated = {key: _plain(value) for key, value in asked.items()} | {
        "features": samples.extractor and samples.extractor.name,
        "rows": n_rows,
        "classes": len(samples.numbered()[0]),
        "skipped": samples.skipped,
        "methods": [method.name for method in methods],
        "training_rows": [len(split.train) for split in splits],
        "test_rows": [len(split.test) for split in splits],
    }
    length = " at unit length" * asked["unit_length"]
    summary = [f"{n_rows:,} {_what_rows(samples)}{length}, in {stated['classes']:,} classes."]
    if samples.skipped:
        summary.append(f"Skipped {counted(samples.skipped, 'photo')}: bad, blank or in conflict.")
    summary += [*how_split, *_how_fitted(stated, methods, splits)]
    if command := _command(asked, samples, methods):
        summary.append(f"To repeat: {command}")
    packages = {name: version(name) for name in ("eigenlens", "numpy", "scipy", "scikit-learn")}
    return stated | {
        "summary": summary,
        "versions": packages | {"python": platform.python_version()},
    }


def _plain(value: Any) -> Any:
    """A setting as it is, a path without its folders, and None for data in memory."""
    if isinstance(value, str | os.PathLike):
        return Path(os.path.abspath(value)).name
    if isinstance(value, bool | int | float):
        return value
    return value.item() if getattr(value, "shape", None) == () else None


def _what_rows(samples: Samples) -> str:
    numbers = f"{samples.X.shape[1]:,}"
    if samples.extractor is None:
        return f"rows of {numbers} numbers"
    options = "".join(f" ({key}={value})" for key, value in _options(samples.extractor).items())
    steps = [type(step).__name__ for _, step in getattr(samples.preprocessing, "steps", ())]
    return ", then ".join(
        [f"photos, as {numbers} {samples.extractor.name}{options} numbers", *steps]
    )


def _options(extractor: Extractor) -> dict[str, Any]:
    """The settings in which it differs from the descriptor of its name."""
    usual = build_extractor(extractor.name).settings() if extractor.can_be_saved else None
    settings = extractor.settings()
    return {key: value for key, value in settings.items() if usual and value != usual[key]}


def _how_fitted(
    stated: Mapping[str, Any], methods: Sequence[ComparedMethod], splits: Sequence[Split]
) -> Iterator[str]:
    metric = f"{stated['metric']} distance"
    if stated["metric"] == "auto":
        metric = "cosine or Euclidean distance, as each method's training rows favour"
    yield f"Nearest neighbour by {metric}; no setting was chosen on test rows."
    if stated["balanced"]:
        yield "Errors are balanced: the mean of the classes' own errors."
    if stated["dimensions"]:
        yield f"Methods have {counted(stated['dimensions'], 'dimension')}, where they can."
    if any(method.grid for method in methods):
        yield "Listed parameters were tuned by up to five folds inside each split's training rows."
    if stated["textbook"]:
        yield "Textbook preset: Deng Cai's conventions, with no shrinkage and unit directions."
        plain = [
            m.title
            for m in methods
            if m.estimator is not None and not hasattr(m.estimator, "textbook")
        ]
        if plain:
            yield f"With no textbook form, and run as given: {', '.join(plain)}."
    if takers := [m.title for m in methods if declared_labels(m.estimator) == "some"]:
        least, most = (pick(len(split.unlabelled) for split in splits) for pick in (min, max))
        spare = f"{least:,}" + f" to {most:,}" * (most > least)
        yield f"{' and '.join(takers)} had {spare} unlabelled rows, none of them test rows."
    if len(methods) > 1:
        yield (
            "Each method is set against the lowest error by a paired test over rows and splits, "
            f"at the {LEVEL:.0%} level with Holm's correction for all pairs."
        )


def _command(
    asked: Mapping[str, Any], samples: Samples, methods: Sequence[ComparedMethod]
) -> str | None:
    """None where the command line cannot say all of it, as it would then be another experiment."""
    words = ["--methods", ",".join(method.name for method in methods)]
    if extractor := samples.extractor:
        if not extractor.can_be_saved or _options(extractor) or samples.preprocessing is not None:
            return None
        words += ["--features", extractor.name]
        if weights := getattr(extractor, "weights", None):
            words += ["--weights", _from_here(weights)]
    for key, given in asked.items():
        is_list = key == "unlabelled" and isinstance(given, list)
        for value in given if is_list else [given] * (given is not None):
            if _plain(value) is None:
                return None
            text = _from_here(value) if key in _PATHS else str(value)
            if key == "data":
                words.insert(0, text)
            elif value or key == "seed":
                words += ["--" + key.replace("_", "-"), *[text] * (_plain(value) is not True)]
    if not all(method.is_rebuilt_by_name(asked["textbook"]) for method in methods):
        return None
    return shlex.join(["eigenlens", "compare", *words])


def _from_here(given: str | os.PathLike[str]) -> str:
    """Relative to the current folder where they share one, so that no user's name is printed."""
    path, here = Path(given), Path.cwd()
    if path.is_absolute() and path.parts[:2] == here.parts[:2]:
        path = path.relative_to(here, walk_up=True)
    return f"./{path}" if str(path).startswith("-") else str(path)
