"""Time eigenlens beside its peers, for docs/speed.md and the README."""

from common import run_parts
from method_speed import fits
from recognition_speed import recognition

if __name__ == "__main__":
    run_parts("speed.md", [recognition, fits], __doc__)
