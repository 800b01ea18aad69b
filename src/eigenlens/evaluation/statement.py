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
from eigenlens.subspace.catalogue import declared_labels
from eigenlens.text import counted

_FLAGS = (
    "features",
    "per_class",
    "fraction",
    "splits",
    "n_splits",
    "test",
    "unlabelled",
    "unlabelled_fraction",
)


def stated_protocol(
    asked: Mapping[str, Any],
    samples: Samples,
    n_rows: int,
    methods: Sequence[ComparedMethod],
    splits: Sequence[Split],
    how_split: list[str],
) -> dict[str, Any]:
    """``asked`` holds the arguments of ``compare``, of which files are given by name alone."""
    stated = {key: _file_name(value) for key, value in asked.items()} | {
        "features": samples.features,
        "rows": n_rows,
        "classes": len(samples.numbered()[0]),
        "skipped": samples.skipped,
        "methods": [method.name for method in methods],
        "training_rows": [len(split.train) for split in splits],
        "test_rows": [len(split.test) for split in splits],
    }
    width = samples.X.shape[1]
    rows = (
        f"photos, as {width:,} {samples.features} numbers"
        if samples.features
        else f"rows of {width:,} numbers"
    )
    length = " at unit length" * asked["unit_length"]
    summary = [f"{n_rows:,} {rows}{length}, in {stated['classes']:,} classes."]
    if samples.skipped:
        summary.append(f"Skipped {counted(samples.skipped, 'photo')}: bad, blank or in conflict.")
    summary += [*how_split, *_how_fitted(stated, methods, splits)]
    in_memory = any(asked[key] is not None and stated[key] is None for key in asked)
    if not in_memory and all(method.by_name for method in methods):
        summary.append(f"To repeat: {_command(stated)}")
    packages = {name: version(name) for name in ("eigenlens", "numpy", "scipy", "scikit-learn")}
    return stated | {
        "summary": summary,
        "versions": packages | {"python": platform.python_version()},
    }


def _file_name(value: Any) -> Any:
    """A plain setting as it is, a path without its folders, and None for data in memory."""
    if isinstance(value, str | os.PathLike):
        return Path(os.path.abspath(value)).name
    if isinstance(value, bool | int | float):
        return value
    return value.item() if getattr(value, "shape", None) == () else None


def _how_fitted(
    stated: Mapping[str, Any], methods: Sequence[ComparedMethod], splits: Sequence[Split]
) -> Iterator[str]:
    metric = f"{stated['metric']} distance"
    if stated["metric"] == "auto":
        metric = "cosine or Euclidean distance, as each method's training rows favour"
    yield f"Nearest neighbour by {metric}; no setting was chosen on test rows."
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
        test = "Nadeau and Bengio's corrected t-test" if len(splits) > 1 else "McNemar's exact test"
        yield f"Each method is set against the lowest error by {test}, at the 5% level."


def _command(stated: Mapping[str, Any]) -> str:
    words = ["eigenlens", "compare", stated["data"], "--methods", ",".join(stated["methods"])]
    for key in (*_FLAGS, "seed", "metric", "unit_length", "textbook"):
        if stated[key] or key == "seed":
            words += [
                "--" + key.replace("_", "-"),
                *([] if stated[key] is True else [str(stated[key])]),
            ]
    return shlex.join(words)
