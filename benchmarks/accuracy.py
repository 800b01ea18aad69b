"""Measure the tables in docs/accuracy.md, and the README's figures that come from them."""

import altered
import buildings
import films
import matrices
import piles
import refusals
from common import run_parts

if __name__ == "__main__":
    topics = buildings, refusals, altered, piles, films, matrices
    parts = [part for topic in topics for part in topic.PARTS]
    run_parts("accuracy.md", parts, __doc__)
