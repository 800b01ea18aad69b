"""The one table of descriptors, which feeds the command line, the model file and the docs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenlens.features.dinov2.backbones import BACKBONES
from eigenlens.parameters import check_choice

if TYPE_CHECKING:
    from eigenlens.features.extractor import ImageExtractor


@dataclass(frozen=True)
class Descriptor:
    name: str
    version: int  # when the numbers change, add a row and keep the old one for old models
    summary: str
    module: str  # by name, so that --help loads no numerical library
    class_name: str
    options: tuple[str, ...] = ()  # what a user or a model file may set
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def build(self, **options: Any) -> ImageExtractor:
        """Options that mean nothing to this descriptor, such as weights for the gist, pass by."""
        kind = getattr(import_module(f"eigenlens.features.{self.module}"), self.class_name)
        given = {key: options[key] for key in self.options if key in options}
        return kind(self.name, self.version, **self.arguments, **given)


_ROWS = [
    *(
        Descriptor(
            name,
            1,
            backbone.summary,
            "dinov2.extractor",
            "DinoV2Extractor",
            ("weights",),
            {"backbone": backbone},
        )
        for name, backbone in BACKBONES.items()
    ),
    Descriptor("gist", 1, "is the paper's, and needs no download", "gist", "GistExtractor"),
    Descriptor(
        "pixels", 1, "suits aligned faces and objects", "pixels", "PixelsExtractor", ("size",)
    ),
]
DESCRIPTORS = {(row.name, row.version): row for row in _ROWS}
NEWEST = {row.name: row for row in _ROWS}  # a name's rows stand oldest first


def build_extractor(name: str, **options: Any) -> ImageExtractor:
    return NEWEST[check_choice("features", name, NEWEST)].build(**options)
