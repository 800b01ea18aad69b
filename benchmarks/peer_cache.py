"""The peer's class tokens, kept on disk for the work that is not timed."""

import hashlib
from pathlib import Path

import numpy as np

from eigenlens.features.dinov2.backbones import BACKBONES
from eigenlens.files import cache_folder

_RECIPE = Path(__file__).with_name("usual_recipe.py").read_bytes()


def cached_tokens(photos, features="dinov2"):
    folder = cache_folder() / "benchmarks" / BACKBONES[features].revision
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{hashlib.sha256(_RECIPE + p.read_bytes()).hexdigest()}.npy" for p in photos]
    missing = {path: photo for path, photo in zip(paths, photos, strict=True) if not path.exists()}
    if missing:
        from benchmarks.usual_recipe import tokens_a_photo_a_core

        tokens = tokens_a_photo_a_core(list(missing.values()), features)
        for path, token in zip(missing, tokens, strict=True):
            np.save(path, token)
    return np.array([np.load(path) for path in paths])
