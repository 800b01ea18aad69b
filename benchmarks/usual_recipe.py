"""The peer: DINOv2 by transformers on PyTorch, with scikit-learn.

As a script it names one photo:  python usual_recipe.py CLASSIFIER.joblib PHOTO
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import Dinov2Model
from transformers.utils import logging

REPOSITORY, REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_BATCH = 8


@cache
def network() -> Dinov2Model:
    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained(REPOSITORY, revision=REVISION).eval()


def normalised(pixels: np.ndarray) -> torch.Tensor:
    scaled = (pixels / np.float32(255) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return torch.from_numpy(scaled.astype(np.float32)).permute(0, 3, 1, 2)


def _prepared(photo: object) -> np.ndarray:
    """The whole photo at 224 x 224, which names buildings better than the usual middle crop."""
    image = ImageOps.exif_transpose(Image.open(photo)).convert("RGB")
    return np.asarray(image.resize((224, 224), Image.Resampling.BICUBIC))


def class_tokens(photos: list) -> np.ndarray:
    rows = []
    with torch.inference_mode(), ThreadPoolExecutor(torch.get_num_threads()) as pool:
        for start in range(0, len(photos), _BATCH):
            pixels = np.array(list(pool.map(_prepared, photos[start : start + _BATCH])))
            rows.append(network()(normalised(pixels)).pooler_output.numpy())
    tokens = np.vstack(rows)
    return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)


if __name__ == "__main__":
    import joblib

    print(joblib.load(sys.argv[1]).predict(class_tokens([sys.argv[2]]))[0])
