"""Sorting unlabelled photos, counted in a person's decisions, beside HDBSCAN."""

import numpy as np
from sklearn.cluster import HDBSCAN

from benchmarks.accuracy.search import whole_sets
from benchmarks.building_tasks import tasks
from benchmarks.common import table
from eigenlens import sort_photos
from eigenlens.features.describe import Runner, describe
from eigenlens.features.extractor import View
from eigenlens.features.registry import build_extractor
from eigenlens.sources.entry import Entry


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


PARTS = [piles]
