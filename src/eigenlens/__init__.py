"""Name buildings, faces or objects from a few photos: descriptors, a subspace, a neighbour."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenlens.errors import EigenlensError as EigenlensError
    from eigenlens.evaluation.comparison import compare as compare
    from eigenlens.evaluation.paper import compare_table as compare_table
    from eigenlens.features.transformers import DinoV2 as DinoV2
    from eigenlens.features.transformers import Gist as Gist
    from eigenlens.features.transformers import Pixels as Pixels
    from eigenlens.recognition.classifier import BlendedLDA as BlendedLDA
    from eigenlens.recognition.recognizer import Recognizer as Recognizer
    from eigenlens.recognition.sorting import sort_photos as sort_photos
    from eigenlens.sources.photo import allow_large_photos as allow_large_photos
    from eigenlens.subspace.dne import DNE as DNE
    from eigenlens.subspace.graph_embedding import GraphEmbedding as GraphEmbedding
    from eigenlens.subspace.isft import ISFT as ISFT
    from eigenlens.subspace.isoprojection import IsoProjection as IsoProjection
    from eigenlens.subspace.kernelized import Kernelized as Kernelized
    from eigenlens.subspace.lda import LDA as LDA
    from eigenlens.subspace.lfda import LFDA as LFDA
    from eigenlens.subspace.lpp import LPP as LPP
    from eigenlens.subspace.lpp import SLPP as SLPP
    from eigenlens.subspace.mds import MDS as MDS
    from eigenlens.subspace.mfa import MFA as MFA
    from eigenlens.subspace.mmc import MMC as MMC
    from eigenlens.subspace.npe import NPE as NPE
    from eigenlens.subspace.olpp import OLPP as OLPP
    from eigenlens.subspace.pca import PCA as PCA
    from eigenlens.subspace.sda import SDA as SDA
    from eigenlens.subspace.sparse import DLSP as DLSP
    from eigenlens.subspace.sparse import DSNPE as DSNPE
    from eigenlens.subspace.sparse import DSPP as DSPP
    from eigenlens.subspace.sparse import SPP as SPP

__version__ = "0.2.0"

# Imported on first use, so that LDA loads no image library and --help no numerical one.
_HOMES = {
    "EigenlensError": "errors",
    "compare": "evaluation.comparison",
    "compare_table": "evaluation.paper",
    "DinoV2": "features.transformers",
    "Gist": "features.transformers",
    "Pixels": "features.transformers",
    "BlendedLDA": "recognition.classifier",
    "Recognizer": "recognition.recognizer",
    "sort_photos": "recognition.sorting",
    "allow_large_photos": "sources.photo",
    "DNE": "subspace.dne",
    "GraphEmbedding": "subspace.graph_embedding",
    "ISFT": "subspace.isft",
    "IsoProjection": "subspace.isoprojection",
    "Kernelized": "subspace.kernelized",
    "LDA": "subspace.lda",
    "LFDA": "subspace.lfda",
    "LPP": "subspace.lpp",
    "SLPP": "subspace.lpp",
    "MDS": "subspace.mds",
    "MFA": "subspace.mfa",
    "MMC": "subspace.mmc",
    "NPE": "subspace.npe",
    "OLPP": "subspace.olpp",
    "PCA": "subspace.pca",
    "SDA": "subspace.sda",
    "DLSP": "subspace.sparse",
    "DSNPE": "subspace.sparse",
    "DSPP": "subspace.sparse",
    "SPP": "subspace.sparse",
}
if not TYPE_CHECKING:
    __all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenlens' has no attribute {name!r}")
    return getattr(import_module(f"eigenlens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
