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
)
from benchmarks.common import run_parts

if __name__ == "__main__":
    topics = buildings, refusals, altered, detection, search, piles, films, localisation, matrices
    parts = [part for topic in topics for part in topic.PARTS]
    run_parts("accuracy.md", parts, __doc__)
