"""Sorting unlabelled photos, counted in a person's decisions, beside HDBSCAN."""

from collections import Counter

import numpy as np
from sklearn.cluster import HDBSCAN

from benchmarks.accuracy.search import whole_sets
from benchmarks.building_tasks import percent, tasks
from benchmarks.common import table
from eigenlens import sort_photos
from eigenlens.archive.labelling.suggestions import Neighbours, proposed_name
from eigenlens.archive.piles import piles_in
from eigenlens.features.describe import Runner, describe, describe_readable
from eigenlens.features.extractor import View
from eigenlens.features.registry import build_extractor
from eigenlens.recognition.training import refitted, untrained
from eigenlens.sources.entry import Entry
from eigenlens.store.copies import as_originals
from eigenlens.store.gallery import Gallery


def decisions(piles, labels):
    """One for each pile or lone photo, and one for each photo in a wrong pile."""
    piles, labels = np.array(piles, object), np.array(labels)
    inside = [labels[piles == pile] for pile in set(piles) - {None}]
    wrong = sum(len(each) - np.unique(each, return_counts=True)[1].max() for each in inside)
    lone = len(labels) - sum(map(len, inside))
    return len(inside) + lone + wrong, len(inside), lone, wrong


def piles(data):
    sets, runner = whole_sets(data), Runner(cache=True)
    for number, draw in enumerate(tasks(data)["campus, five-shot"], 1):
        sets[f"campus, five photos a building, draw {number}"] = draw.taught
    rows = []
    for name, (photos, labels) in sets.items():
        ours = decisions([each.label for each in sort_photos(photos, runner=runner)], labels)
        found = describe(build_extractor("dinov2"), list(map(Entry, photos)), runner, View(None))
        tokens = np.array([each.descriptor[:384] for each in found])
        clusters = HDBSCAN(min_cluster_size=3, copy=True).fit_predict(tokens)
        peer = decisions([None if cluster < 0 else cluster for cluster in clusters], labels)
        rows.append([name, len(photos), len(set(labels)), *ours, peer[0]])
    header = ["Set", "Photos", "Buildings", "Decisions", "Piles", "Lone photos", "In a wrong pile"]
    return table([*header, "HDBSCAN's decisions"], rows)


def suggestions(data):
    """The labelling page's, after three photos of one building are named, and nothing else."""
    rows, extractor, random = [], build_extractor("dinov2"), np.random.default_rng(0)
    for name, (photos, labels) in whole_sets(data).items():
        entries = list(map(Entry, photos, labels, strict=True))
        given = [*describe_readable(extractor, entries, Runner(cache=True), View(None))]
        described = {each[1].digest: each for each in as_originals(given, Gallery.empty())}
        neighbours, right = Neighbours(described, Gallery.empty().photos), []
        y = {digest: entry.label for digest, (entry, _) in described.items()}
        for label in sorted(set(labels)) * 5:
            own = random.permutation([digest for digest in y if y[digest] == label])[:3]
            right.append([y[digest] == label for digest in neighbours.more_of(own, [])[:20]])
        shares = percent(np.concatenate(right).mean()), f"{np.mean([*map(len, right)]):.1f}"
        rows.append([name, *shares, *_proposals(described, neighbours)])
    header = [
        "Set",
        "Right of the 20 best, %",
        "Offered of 20",
        "Known piles: right / wrong / none",
    ]
    return table([*header, "Other piles given a name"], rows)


def _proposals(described, neighbours):
    """Every other building's largest pile is named, and the remaining piles are asked about."""
    photos, numbers = [described[d] for d in neighbours.digests], piles_in(neighbours.graph)
    piles = [
        [photos[row] for row in np.flatnonzero(numbers == n)] for n in range(numbers.max() + 1)
    ]
    truths = [Counter(entry.label for entry, _ in pile).most_common(1)[0][0] for pile in piles]
    known = {label: truths.index(label) for label in sorted(set(truths))[::2]}
    taught = [each for label, n in known.items() for each in piles[n] if each[0].label == label]
    model, counts = (
        refitted(untrained(build_extractor("dinov2")), Gallery.empty().with_photos(taught)),
        Counter(),
    )
    for number, (pile, truth) in enumerate(zip(piles, truths, strict=True)):
        if number not in known.values():
            name = proposed_name(model, [photo for _, photo in pile])
            counts[truth in known, name and name == truth] += 1
    ours = " / ".join(str(counts[True, outcome]) for outcome in (True, False, None))
    return ours, f"{counts[False, False]} of {counts[False, False] + counts[False, None]}"


PARTS = [piles, suggestions]
