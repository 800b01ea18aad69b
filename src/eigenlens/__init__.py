"""Name buildings, faces or objects from a few photos: descriptors, a subspace, a neighbour."""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that LDA needs no image library and --help no
# numerical one.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
