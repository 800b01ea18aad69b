"""The published DINOv2 networks that can be used, as data."""

from typing import NamedTuple

PATCH_LENGTH = 64


class Backbone(NamedTuple):
    repository: str
    revision: str
    sha256: str
    width: int
    heads: int
    layers: int
    summary: str
    outliers: bool = False  # a few huge activations, which one 8-bit scale cannot hold


BACKBONES = {
    "dinov2": Backbone(
        repository="facebook/dinov2-small",
        revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        width=384,
        heads=6,
        layers=12,
        summary="holds across cameras and changes of light, and downloads 88 MB once",
    ),
    "dinov2-base": Backbone(
        repository="facebook/dinov2-base",
        revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
        sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
        width=768,
        heads=12,
        layers=12,
        summary="takes three times as long, errs less on some sets only, and downloads 346 MB",
        outliers=True,
    ),
}
