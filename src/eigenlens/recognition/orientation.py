"""Which way up a photo is, judged by the model's own photos.

The top half of an upright photo differs from its bottom half much as theirs do: sky over ground, or
hair over a chin. So nothing is assumed about what the photos show.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eigenlens import constants
from eigenlens.errors import warn
from eigenlens.features.describe import Runner, describe
from eigenlens.features.extractor import Description, Extractor, View
from eigenlens.numerics.arrays import Array, spread_sample, squared_lengths
from eigenlens.sources.entry import Entry
from eigenlens.store.photos import Photos

_SAMPLE = 100
_FOLDS = 5


class Orientation:
    """A linear discriminant for "downwards", which gives the model's photos 1 on average."""

    def __init__(self, photos: Photos, rows: Array) -> None:
        gradients = _gradients(photos.parts[spread_sample(rows, _SAMPLE)])
        # Some of the model's own photos may be turned, and must not pass for the usual variation.
        typical = gradients[:, 0] @ gradients[:, 0].mean(axis=0)
        gradients = gradients[typical >= min(np.median(typical) / 2, typical.max())]
        down = gradients[:, 0].mean(axis=0)
        noise = (gradients - gradients.mean(axis=0)).reshape(-1, len(down))
        ridge = constants.ORIENTATION_RIDGE * squared_lengths(noise).sum() / len(down) + 1e-6
        # Solved among the rows, which are fewer than the columns.
        gram = noise @ noise.T + ridge * np.eye(len(noise))
        direction = down - np.linalg.solve(gram, noise @ down) @ noise
        self._direction = direction / max(direction @ down, 1e-12)

    def plausible_turns(self, parts: Array) -> list[int]:
        """In degrees clockwise, the likeliest first; none for a photo that looks upright."""
        downwards, rightwards = _gradients(parts) @ self._direction
        scores = np.array([downwards, rightwards, -downwards, -rightwards])
        # The network also knows where in the frame a patch is, which favours the photo as it is.
        scores[0] -= constants.UPRIGHT_HANDICAP
        order = np.argsort(-scores, kind="stable").tolist()
        return [90 * turn for turn in order[: order.index(0)]]


def warn_of_turned_photos(
    photos: Photos, entries: Mapping[str, Entry], extractor: Extractor, runner: Runner | None
) -> None:
    """Name the new photos, given by digest, that lie on their side or head and teach little."""
    labelled = np.flatnonzero(photos.y >= 0)
    if not photos.parts.size or len(labelled) <= _FOLDS:
        return
    new = labelled[[digest in entries for digest in photos.digest[labelled]]]
    suspects: dict[int, list[int]] = {}
    for start in range(min(_FOLDS, len(new))):  # no photo may judge itself
        fold = new[start::_FOLDS]
        orientation = Orientation(photos, np.setdiff1d(labelled, fold))
        suspects |= {row: orientation.plausible_turns(photos.parts[row]) for row in fold}
    others = np.setdiff1d(labelled, [row for row, turns in suspects.items() if turns])
    usual = photos.descriptor[spread_sample(others, _SAMPLE)].sum(axis=0)
    quiet = replace(runner or Runner(), progress=None)
    for row, turns in sorted(suspects.items()):
        entry, likeness = entries[photos.digest[row]], {0: photos.descriptor[row] @ usual}
        for rotation in turns:  # a suspicion holds if the turn makes it more like the others
            [turned] = describe(extractor, [entry], quiet, View(None, rotation=rotation))
            if isinstance(turned, Description):
                likeness[rotation] = turned.descriptor @ usual
        if rotation := max(likeness, key=likeness.__getitem__):
            warn(f"{entry}: seems to need turning by {rotation} degrees clockwise; replace it")


def _gradients(parts: Array) -> Array:
    """The bottom half less the top, and the right less the left, in the class token's numbers."""
    tokens = parts[..., : parts.shape[-1] // 2].astype(np.float32)
    return tokens[..., [3, 1], :] - tokens[..., [2, 0], :]
