"""Measure the tables in docs/accuracy.md, and the README's figures that come from them."""

import altered
import buildings
import matrices
import piles
import refusals
from common import run_parts

if __name__ == "__main__":
    parts = [*buildings.PARTS, *refusals.PARTS, *altered.PARTS, *piles.PARTS, *matrices.PARTS]
    run_parts("accuracy.md", parts, __doc__)
