"""Time eigenlens beside its peers, for docs/speed.md and the README."""

from benchmarks.common import run_parts
from benchmarks.speed.method_speed import fits
from benchmarks.speed.recognition_speed import recognition

if __name__ == "__main__":
    run_parts("speed.md", [recognition, fits], __doc__)
