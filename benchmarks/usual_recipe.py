"""The peer: DINOv2 by transformers on PyTorch, with scikit-learn.

As a script it names one photo:  python usual_recipe.py CLASSIFIER.joblib PHOTO THREADS
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from transformers import Dinov2Model
from transformers.utils import logging

from eigenlens.features.dinov2.backbones import BACKBONES

_BATCH, _SIZE = 8, (224, 224)
_ALL_THREADS = torch.get_num_threads()


@cache
def network(features: str = "dinov2") -> Dinov2Model:
    logging.disable_progress_bar()
    backbone = BACKBONES[features]
    return Dinov2Model.from_pretrained(backbone.repository, revision=backbone.revision).eval()


def classifier() -> LogisticRegression:
    return LogisticRegression(alpha=0.01, max_iter=2000)


def normalised(pixels: np.ndarray) -> torch.Tensor:
    scaled = (pixels / np.float32(255) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return torch.from_numpy(scaled.astype(np.float32)).permute(0, 3, 1, 2)


def tokens_in_batches(photos: list, features: str, threads: int = _ALL_THREADS) -> np.ndarray:
    """Class tokens, with all the threads at work on one batch."""
    torch.set_num_threads(threads)
    with ThreadPoolExecutor(threads) as pool:
        batches = (photos[start : start + _BATCH] for start in range(0, len(photos), _BATCH))
        return np.vstack([_tokens(list(pool.map(_prepared, each)), features) for each in batches])


def tokens_a_photo_a_core(photos: list, features: str) -> np.ndarray:
    """Class tokens, with each thread at work on a photo of its own."""
    network(features)
    with ThreadPoolExecutor(_ALL_THREADS, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        return np.vstack(
            list(pool.map(lambda photo: _tokens([_prepared(photo)], features), photos))
        )


def _prepared(photo: object) -> np.ndarray:
    """The whole photo at 224 x 224, which names buildings better than the usual middle crop."""
    with Image.open(photo) as image:
        image.draft(None, _SIZE)
        upright = ImageOps.exif_transpose(image).convert("RGB")
    return np.asarray(upright.resize(_SIZE, Image.Resampling.BICUBIC))


def _tokens(pictures: list, features: str) -> np.ndarray:
    with torch.inference_mode():
        tokens = network(features)(normalised(np.array(pictures))).pooler_output.numpy()
    return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)


if __name__ == "__main__":
    import joblib

    saved, photo, threads = sys.argv[1:]
    print(joblib.load(saved).predict(tokens_in_batches([photo], "dinov2", int(threads)))[0])
