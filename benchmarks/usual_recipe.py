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
    """The model's published preprocessing: shorter side to 256, then the middle 224."""
    image = Image.fromarray(photo) if isinstance(photo, np.ndarray) else Image.open(photo)
    image = ImageOps.exif_transpose(image).convert("RGB")
    width, height = (256 * side // min(image.size) for side in image.size)
    left, top = (width - 224) // 2, (height - 224) // 2
    image = image.resize((width, height), Image.Resampling.BICUBIC)
    return np.asarray(image.crop((left, top, left + 224, top + 224)))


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
