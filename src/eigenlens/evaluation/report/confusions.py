"""Which labels a method took for which, added up over the splits."""

from collections import Counter
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from eigenlens.evaluation.results import Results
from eigenlens.numerics.arrays import Array

_MOST_CLASSES = 20


@dataclass(frozen=True)
class Confusions:
    """Classes are given by their numbers."""

    pairs: list[tuple[int, int, int]]  # true class, class it was taken for, count; worst first
    tests: Array  # how often each class was tested

    @classmethod
    def of(cls, comparison: Results, method: str | None = None) -> Confusions:
        truth, guess = (comparison.y[rows] for rows in comparison.outcomes(method))
        wrong = truth != guess
        counts = Counter(zip(truth[wrong].tolist(), guess[wrong].tolist(), strict=True))
        pairs = [(*pair, count) for pair, count in counts.items()]
        return cls(sorted(pairs, key=lambda pair: (-pair[2], pair)), np.bincount(truth))

    @property
    def total(self) -> int:
        return sum(count for _, _, count in self.pairs)

    @property
    def involved(self) -> list[int]:
        """Every class in a mistake, from the worst pair on."""
        return list(dict.fromkeys(number for pair in self.pairs for number in pair[:2]))

    @property
    def shown(self) -> list[int]:
        """As many of the worst classes as a table can hold."""
        return sorted(self.involved[:_MOST_CLASSES])

    @property
    def letters(self) -> list[str]:
        """A column heading for each shown class. Numbers could be mistaken for labels."""
        return list(ascii_uppercase[: len(self.shown)])

    @property
    def table(self) -> Array:
        """Mistakes among the shown classes, a row for each true class."""
        place = {number: place for place, number in enumerate(self.shown)}
        table = np.zeros((len(place), len(place)), int)
        for truth, guess, count in self.pairs:
            if truth in place and guess in place:
                table[place[truth], place[guess]] = count
        return table
