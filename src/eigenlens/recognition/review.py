"""What a model knows of its own accuracy, and what its owner could fix."""

from dataclasses import dataclass, field, replace

from eigenlens.sources.entry import Label
from eigenlens.store.buildings import label_order

ENOUGH_PHOTOS = 5


@dataclass(frozen=True)
class Review:
    """The accuracies are None where no photo could be held out."""

    held_out: int = 0
    accuracy: float | None = None
    baseline_accuracy: float | None = None
    few_photos: list[tuple[Label, int]] = field(default_factory=list)  # independent ones
    confused: list[tuple[Label, Label, int]] = field(default_factory=list)
    suspects: list[tuple[str, Label, Label]] = field(default_factory=list)  # photo, is, looks like
    failed_folds: list[str] = field(default_factory=list)  # why each could not be fitted

    def __post_init__(self) -> None:
        """Put labels in order, so that a rename leaves what training afresh would."""
        self.few_photos.sort(key=lambda few: label_order(few[0]))
        for place, (first, second, count) in enumerate(self.confused):
            if label_order(second) < label_order(first):
                self.confused[place] = second, first, count

    def renamed(self, old: Label, new: Label) -> "Review":
        def now(label: Label) -> Label:
            return new if str(label) == str(old) else label

        return replace(
            self,
            few_photos=[(now(label), count) for label, count in self.few_photos],
            confused=[(now(first), now(second), count) for first, second, count in self.confused],
            suspects=[(name, now(label), now(guess)) for name, label, guess in self.suspects],
        )
