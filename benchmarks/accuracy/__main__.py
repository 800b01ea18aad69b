"""Measure the tables in docs/accuracy.md, and the README's figures that come from them."""

from benchmarks.accuracy import (
    altered,
    buildings,
    detection,
    films,
    localisation,
    matrices,
    piles,
    refusals,
    search,
    significance,
)
from benchmarks.common import run_parts

if __name__ == "__main__":
    photos = buildings, refusals, altered, detection, search, piles, films, localisation
    parts = [part for topic in (*photos, matrices, significance) for part in topic.PARTS]
    run_parts("accuracy.md", parts, __doc__)
