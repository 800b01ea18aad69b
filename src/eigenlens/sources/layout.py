"""Telling folders of labels from folders that only hold them, such as train/ and test/."""

import re
from collections import Counter
from pathlib import Path

from eigenlens.errors import DataError, warn
from eigenlens.text import folded

LAYOUT = "expected one folder for each label, as in {0}/Town Hall/1.jpg and {0}/Old Mill/1.jpg"
_SPLIT_WORD = re.compile(
    r"train(?:ing)?|learn(?:ing)?|test(?:ing|e)?|e?val(?:id|uat)?(?:ation|ion|acion|e)?|dev|holdout"
    r"|entrainement|apprentissage|entrenamiento|prueba|treino|训练|测试|验证"
)
_FILLER = re.compile(r"data|sets?|split|images?|imgs?|photos?|daten|集|[\W\d_]")
_MOST_SPLITS = 3


def check_layout(root: Path, photos: dict[Path, list[Path]]) -> None:
    """Refuse folders of ``root`` that cannot be labels. ``photos`` lists what each one holds."""
    inner = {
        folder: {photo.relative_to(folder).parts[0] for photo in held}
        for folder, held in photos.items()
        if all(photo.parent != folder for photo in held)
    }
    if splits := _named_as_splits(list(photos), inner):
        holder = next((split for split in reversed(splits) if split in inner), splits[-1])
        raise DataError(
            f"{root}: holds splits ({', '.join(split.name for split in splits)}), not labels; "
            f"give one of them: {LAYOUT.format(holder)}"
        )
    if not inner:
        return
    largest = max(inner, key=lambda folder: len(photos[folder]))
    remedy = (
        f"if those are the labels, give {largest} ({LAYOUT.format(largest)}); "
        f"if {largest.name} is the label, put a photo directly in it"
    )
    if len(photos) == 1 and len({photo.parent for photo in photos[largest]}) > 1:
        raise DataError(f"{root}: its only folder holds further folders; {remedy}")
    # Under any names, splits are few and hold the same, more numerous, folders. Two buildings
    # photographed on the same three days look alike too, but are seldom so uneven in size.
    shared = set.intersection(*inner.values())
    if len(photos) <= _MOST_SPLITS and len(shared) > len(photos):
        doubt = f"{root}: {largest.name} looks like a split that holds further folders; {remedy}"
        if len(inner) > 1 and len(photos[largest]) >= 2 * min(len(photos[f]) for f in inner):
            raise DataError(doubt)
        warn(doubt)


def _named_as_splits(folders: list[Path], inner: dict[Path, set[str]]) -> list[Path]:
    """Names that say only "train" or "test", or that differ only in that, as seg_train does."""
    words, rests = {}, {}
    for folder in folders:
        if word := _SPLIT_WORD.search(name := folded(folder.name)):
            words[folder], rests[folder] = word[0], _FILLER.sub("", name.replace(word[0], "", 1))
    uses = Counter(rests.values())
    splits = [folder for folder, rest in rests.items() if not rest or uses[rest] > 1]
    several = len({words[split] for split in splits}) > 1
    if holders := [split for split in splits if split in inner]:
        # Beside bus/ and car/, train/ is a label.
        alone = len(folders) == 1 or (len(folders) == 2 and len(inner[holders[0]]) > 2)
        return splits if several or (alone and not rests[holders[0]]) else []
    only_splits = len(splits) == len(folders) and not any(rests.values())
    return splits if several and only_splits else []
