"""Measure every table in docs/accuracy.md."""

import os
import tempfile

import buildings
import matrices
from common import arguments, publish, wanted

if __name__ == "__main__":
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EIGENLENS_CACHE"] = scratch
        for part in (*buildings.PARTS, *matrices.PARTS):
            if wanted(part.__name__, options.only):
                publish("accuracy.md", part.__name__, part(options.data), options.write)
