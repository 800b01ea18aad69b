"""What the commands say about a model, an evaluation and a comparison."""

from typing import TYPE_CHECKING, Any

from eigenlens.cli.terminal import say, show_table
from eigenlens.subspace.catalogue import named_row
from eigenlens.text import counted

if TYPE_CHECKING:
    from eigenlens.recognition.model import Model
    from eigenlens.store.gallery import Gallery

_SHOWN = 10


def hedged(label: object, confidence: float) -> str:
    """A name, with a word of doubt unless it is sure. No answer is ever shown as certain."""
    from eigenlens.recognition.calibration import SURE

    doubt = "" if confidence >= SURE else "probably " if confidence >= 0.5 else "perhaps "
    return f"{doubt}{label} ({min(int(100 * confidence), 99)}%)"


def contents(model: "Model") -> str:
    sizes = model.gallery.sizes
    strangers = model.gallery.n_strangers
    unlabelled = len(model.gallery.photos) - sum(sizes.values()) - strangers
    text = f"{counted(sum(sizes.values()), 'photo')} with {counted(len(sizes), 'label')}"
    text += f", and {unlabelled:,} unlabelled" if unlabelled else ""
    return text + (f", and {counted(strangers, 'stranger')}" if strangers else "")


def changes(before: "Gallery", after: "Gallery") -> str:
    """What ``add`` did."""

    def role(gallery: "Gallery", row: int) -> object:
        return gallery.label_of(row), min(gallery.photos.y[row], 0)

    now = {digest: row for row, digest in enumerate(after.photos.digest)}
    rows = [(row, now[digest]) for row, digest in enumerate(before.photos.digest)]
    others = {
        "relabelled": sum(role(before, old) != role(after, new) for old, new in rows),
        "regrouped": sum(before.photos.group[old] != after.photos.group[new] for old, new in rows),
    }
    done = [f"{verb} {count:,}" for verb, count in others.items() if count]
    had = {building.label: building.details for building in before.buildings}
    if detailed := sum(b.details != had.get(b.label, {}) for b in after.buildings):
        done.append(f"changed the details of {counted(detailed, 'label')}")
    if after.photos is not before.photos or not done:
        done.insert(0, f"added {counted(len(now) - len(rows), 'photo')}")
    return " and ".join(done).capitalize()


def show_model(model: "Model") -> None:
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
    if recipe.threshold is not None:
        say(f"Your threshold calls a photo unknown under a familiarity of {recipe.threshold:g}.")
    if failed := review.failed_folds:
        say(f"{counted(len(failed), 'fold')} of the cross-validation failed: {failed[0]}.")
    if review.accuracy is None:
        cause = "" if failed else ": that needs two labels, and photos that are not near-copies"
        say(f"No accuracy estimate{cause}.")
        return
    say(
        f"Cross-validated accuracy: {review.accuracy:.1%} on {counted(review.held_out, 'photo')}, "
        f"against {review.baseline_accuracy:.1%} with no projection."
    )
    say("That holds for photos like these; to test another day or camera, use evaluate.")


def show_advice(model: "Model") -> None:
    from eigenlens.recognition.outlook import stranger_outlook
    from eigenlens.recognition.review import ENOUGH_PHOTOS

    review, outlook = model.review, stranger_outlook(model)
    say()
    say(f"Telling strangers from its own: {outlook.grade}.")
    for line in outlook.remedies:
        say(f"  {line}")
    sections = {
        f"Too few photos (aim for {ENOUGH_PHOTOS}; near-copies and bursts count as one):": [
            f"{label}: {count}"
            for label, count in sorted(review.few_photos, key=lambda few: few[1])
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
        _show_list(title, lines)
    if outlook.grade == "good" and not any(sections.values()):
        say("Found nothing to fix in the photos.")


def show_evaluation(found: dict[str, Any]) -> None:
    if photos := found["photos"]:
        accuracy, kept = found["accuracy"], found["kept"]
        say(f"Accuracy {accuracy:.1%} (error {found['error']:.1%}) on {counted(photos, 'photo')}.")
        say(f"Kept {kept:,} of them ({kept / photos:.1%}), and called {photos - kept:,} unknown.")
    if strangers := found["strangers"]:
        say(
            f"Rejected {found['rejected']:,} of {counted(strangers, 'photo')} "
            f"({found['rejected'] / strangers:.1%}) with labels that the model lacks."
        )
    if found["trained_on"]:
        say(f"Left out {counted(found['trained_on'], 'photo')} that the model was trained on.")
    if found["skipped"]:
        say(f"Skipped {counted(found['skipped'], 'photo')}: unreadable, repeated or in conflict.")
    if photos:
        say()
        rows = [(k, v["photos"], f"{v['accuracy']:.1%}") for k, v in found["per_label"].items()]
        show_table(["Label", "Photos", "Accuracy"], rows)
    _show_list(
        "Worst confusions:",
        [f"{c['label']} taken for {c['taken_for']}: {c['photos']}" for c in found["confusions"]],
    )
    _show_list(
        "Named wrongly, the surest first (--json lists them all):",
        [
            f"{m['photo']}: is {m['label']}, taken for {hedged(m['taken_for'], m['confidence'])}"
            for m in found["mistakes"]
        ],
    )


def _show_list(title: str, lines: list[str]) -> None:
    if lines:
        say()
        say(title)
        for line in lines[:_SHOWN]:
            say(f"  {line}")
        if len(lines) > _SHOWN:
            say(f"  and {len(lines) - _SHOWN:,} more")
