"""The tasks on real buildings, and untimed ways to train on them and ask."""

from typing import NamedTuple

import numpy as np

from benchmarks.common import manifest
from eigenlens.features.describe import Runner, describe_readable
from eigenlens.features.registry import build_extractor
from eigenlens.imaging.photo import read_photo
from eigenlens.recognition.classifier import classifier_for
from eigenlens.recognition.training import train
from eigenlens.sources.collection import labelled_photos, listed_photos
from eigenlens.store.copies import as_originals
from eigenlens.store.gallery import Gallery

_CACHED = Runner(cache=True)


class Draw(NamedTuple):
    taught: tuple  # photos, labels
    test: tuple
    unlabelled: list | tuple = ()


def tasks(data):
    """For each task, its draws."""

    def read(name):
        return manifest(data / f"buildings/{name}.csv")

    campus, monuments, five = read("campus/test"), read("monuments/test"), range(1, 6)
    shots = {n: Draw(read(f"campus/five-shot-{n}"), campus) for n in five}
    return {
        "campus": [Draw(read("campus/train"), campus)],
        "campus, five-shot": list(shots.values()),
        "the same with unlabelled": [
            draw._replace(unlabelled=read(f"campus/five-shot-{n}-unlabelled")[0])
            for n, draw in shots.items()
        ],
        "poznan, five-shot": [
            Draw(read(f"poznan/five-shot-{n}"), read(f"poznan/five-shot-{n}-test")) for n in five
        ],
        "monuments": [Draw(read("monuments/train"), monuments)],
        "monuments, five-shot": [
            Draw(read(f"monuments/five-shot-{n}"), monuments) for n in (1, 2, 3)
        ],
    }


def strangers(data):
    return sorted(data.glob("buildings/strangers/*.jpg"))


def fit(taught, unlabelled=(), features="dinov2", method="auto"):
    """What ``Recognizer.fit`` makes, less the cross-validation, which changes no answer."""
    extractor, classifier = build_extractor(features), classifier_for(method)
    entries = labelled_photos(*taught, None)
    if unlabelled and classifier.takes_unlabelled():
        entries = [*entries, *listed_photos(unlabelled)]
    described = describe_readable(extractor, entries, _CACHED, extractor.training_view)
    distinct = as_originals(list(described), Gallery.empty())
    return train(extractor, Gallery.empty().with_photos(distinct), classifier)


def ask(model, photos, every_building=False):
    return list(model.identify(listed_photos(photos), 1, _CACHED, every_building=every_building))


def wrong(answers, labels):
    """The share whose first candidate is wrong, whether or not it is named."""
    pairs = zip(answers, labels, strict=True)
    return np.mean([answer.candidates[0].label != label for answer, label in pairs])


def named(answers):
    return np.mean([answer.label is not None for answer in answers])


def named_rightly(answers, labels):
    return np.mean([answer.label == label for answer, label in zip(answers, labels, strict=True)])


def only(collection, labels):
    pairs = [pair for pair in zip(*collection, strict=True) if pair[1] in labels]
    return [photo for photo, _ in pairs], [label for _, label in pairs]


def percent(share):
    return f"{100 * share:.1f}"


def pixels_of(photo):
    return read_photo(photo, lambda *size: size)[0]
