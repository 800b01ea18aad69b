"""What several commands say about a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from eigenlens import constants
from eigenlens.cli.terminal import say
from eigenlens.subspace.catalogue import named_row
from eigenlens.text import counted

if TYPE_CHECKING:
    from eigenlens.imaging.positions import Position
    from eigenlens.recognition.model import Model
    from eigenlens.store.gallery import Gallery

_SHOWN = 10


def hedged(label: object, confidence: float) -> str:
    """A name, with a word of doubt unless it is sure. No answer is ever shown as certain."""
    doubt = "" if confidence >= constants.SURE else "probably " if confidence >= 0.5 else "perhaps "
    return f"{doubt}{label} ({min(int(100 * confidence), 99)}%)"


def position_text(position: Position | None) -> str:
    """For the end of a line, as --at takes it."""
    return f"  at: {position.lat:.6f},{position.lon:.6f}" if position else ""


def contents(model: Model) -> str:
    sizes = model.gallery.sizes
    strangers = model.gallery.n_strangers
    unlabelled = len(model.gallery.photos) - sum(sizes.values()) - strangers
    text = f"{counted(sum(sizes.values()), 'photo')} with {counted(len(sizes), 'label')}"
    text += f", and {unlabelled:,} unlabelled" if unlabelled else ""
    return text + (f", and {counted(strangers, 'stranger')}" if strangers else "")


def show_lost_details(before: Gallery, after: Gallery) -> None:
    lost = [str(b.label) for b in before.buildings if b.details and b.label not in after.labels]
    if lost:
        say(f"The details of {', '.join(lost)} are removed too, as no photo has that label now.")


def why_no_accuracy(model: Model) -> str:
    if model.review.failed_folds:
        return "the method could not be fitted on any fold"
    if model.awaits_cross_validation:
        return "it was not measured after the last edit; info --cross-validate measures it"
    if len(model.gallery.buildings) < 2:
        return "that needs two labels"
    return "that needs photos of a label that are not near-copies, one burst or one group"


def show_model(model: Model) -> None:
    recipe, review = model.recipe, model.review
    method = recipe.fitted_method
    if recipe.method != method:
        method = f"{recipe.method} ({method})"
    if (row := named_row(recipe.fitted_method)) and row.reconstruction:
        method += " (a reconstruction, not the authors' algorithm)"
    shrinkage = "" if recipe.shrinkage is None else f", shrinkage {recipe.shrinkage:g}"
    say(f"Features: {model.features.name}. Method: {method}{shrinkage}.")
    if details := [each.details for each in model.gallery.buildings if each.details]:
        placed = sum("lat" in each for each in details)
        say(f"Details for {counted(len(details), 'label')}, {placed:,} with a position.")
    if placed := int(model.gallery.photos.placed.sum()):
        use = "" if model.localises else " Answers get a position only with DINOv2's patches."
        say(f"It holds the positions of {counted(placed, 'photo')}, for anyone who has it.{use}")
    if recipe.threshold is not None:
        say(f"Your threshold calls a photo unknown under a familiarity of {recipe.threshold:g}.")
    if failed := review.failed_folds:
        say(f"{counted(len(failed), 'fold')} of the cross-validation failed: {failed[0]}.")
    if review.accuracy is None:
        say(f"No accuracy estimate: {why_no_accuracy(model)}.")
        return
    say(
        f"Cross-validated accuracy: {review.accuracy:.1%} on {counted(review.held_out, 'photo')}, "
        f"against {review.baseline_accuracy:.1%} with no projection."
    )
    say("That holds for photos like these; to test another day or camera, use evaluate.")


def show_advice(model: Model, grown: Sequence[int] = ()) -> None:
    """``grown`` are the buildings that have just gained photos."""
    from eigenlens.recognition.diagnostics import needing_photos, open_set_grade

    review, enough = model.review, constants.ENOUGH_PHOTOS
    open_set = open_set_grade(
        model.features, model.gallery, model.references, model.matches_patches
    )
    needing = needing_photos(model.gallery.photos, model.references, grown) if grown else []
    say()
    say(f"Telling strangers from its own: {open_set.grade}.")
    for line in open_set.remedies:
        say(f"  {line}")
    sections = {
        f"Too few photos (aim for {enough}; near-copies and bursts count as one):": [
            f"{label}: {count}"
            for label, count in sorted(review.few_photos, key=lambda few: few[1])
        ],
        "Needs more photos (it has fewer than the rest, and they have little in common):": [
            str(model.gallery.labels[building]) for building in needing
        ],
        "Most confused (add photos that show how they differ):": [
            f"{first} and {second}: {counted(count, 'photo')}"
            for first, second, count in review.confused
        ],
        "Possibly mislabelled (fix with add --relabel, or remove --photo):": [
            f"{name}: labelled {label}, but looks like {guess}"
            for name, label, guess in review.suspects
        ],
    }
    for title, lines in sections.items():
        show_list(title, lines)
    if open_set.grade == "good" and review.held_out and not any(sections.values()):
        say("Found nothing to fix in the photos.")


def show_list(title: str, lines: list[str]) -> None:
    if lines:
        say()
        say(title)
        for line in lines[:_SHOWN]:
            say(f"  {line}")
        if len(lines) > _SHOWN:
            say(f"  and {len(lines) - _SHOWN:,} more")
