"""Derive the confidence's constants, and report on each set what the others' constants give.

With --write, it rewrites calibration.json in the package and its tables in docs/accuracy.md.
"""

import json
import os
from collections import defaultdict
from dataclasses import asdict, replace
from multiprocessing import Pool
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.accuracy.open_set import draw_task, photo_sets
from benchmarks.common import arguments, publish, table, wanted
from eigenlens import BlendedLDA
from eigenlens.constants import CALIBRATION_FILE, SURE
from eigenlens.features.describe import Runner, for_each_photo
from eigenlens.features.extractor import Description
from eigenlens.features.registry import build_extractor
from eigenlens.recognition.confidence import Calibration, GeometryRoute, logistic_features
from eigenlens.recognition.references import References
from eigenlens.recognition.retrieval import Evidence
from eigenlens.recognition.training import train
from eigenlens.recognition.verification import alignment_lead
from eigenlens.sources.entry import Entry
from eigenlens.store.gallery import Gallery
from eigenlens.store.photos import PATCH_COLUMNS, blank_columns

# What is assumed of users' photos: two in three show a building of the model.
SHARES = {"own": 2 / 3, "neighbour": 1 / 3, "far": 1 / 10}
# A weak descriptor would refuse most of its own photos, so it names them as guesses.
LEAST_CONFIDENCE = {"dinov2": 0.5, "plain": 0.25}
DESCRIPTORS = {"dinov2": ["dinov2"], "plain": ["gist", "pixels"]}
# Each calibration's features, chosen while looking at the held-out Brier score. The lead depends
# on the method, and without patches the method may be any.
_ALWAYS = "photos", "lead over strangers"
_PLAIN = *_ALWAYS, "familiarity", "familiarity lead", "cosine over own", "cosine over other"
_PATCHES = *_ALWAYS, "lead", "coverage short of own", "consistency over own", "coverage over other"
_ONE_BUILDING = "lead over strangers", "familiarity", "cosine over own", "coverage short of own"
FEATURES = {
    "dinov2 with patches": (*_PATCHES, "low familiarity"),
    "dinov2 with patches, coarse": (*_PATCHES, "familiarity"),
    "dinov2 with patches, one building": _ONE_BUILDING,
}
# Geometry is a second chance to be wrong. It needs a lead so large that it names only this share of
# the neighbours that appearance refuses, on average over the sources.
GEOMETRY_COST = 0.01
# Taken off every intercept, since a wrong name costs more than none, and geometry and crops only
# ever add names. Chosen on small models of buildings, to refuse about as many as release 0.2.0.
RELUCTANCE = 0.1
# Odds are drawn towards even, since other sets are judged too surely by fitted ones; and more so
# for the coarse pass, which is only ever reported when it came out high.
CAUTION, COARSE_CAUTION = 0.9, 0.7
DRAWS, RIDGE = 4, 3e-5


class Passes(NamedTuple):
    full: Description
    coarse: Description


class Trial(NamedTuple):
    """One question to one model."""

    set_name: str
    with_strangers: bool
    kind: str
    weight: float
    right: bool
    evidence: Evidence
    references: References
    alignment_lead: float


def run_task(job):
    features, name, n_classes, shots, with_strangers, draw = job
    photo_set, described = SETS[name], DESCRIBED[features, name]
    random = np.random.default_rng([draw, n_classes, shots, 1])
    task = draw_task(photo_set, n_classes, shots, with_strangers, random)
    entries = [(Entry("", str(photo_set.labels[row])), described[row].full) for row in task.taught]
    entries += [(Entry("", stranger=True), described[row].full) for row in task.strangers]
    gallery = Gallery.empty().with_photos(entries)
    model = train(build_extractor(features), gallery, BlendedLDA())
    bare = replace(
        gallery, photos=replace(gallery.photos, **blank_columns(PATCH_COLUMNS, len(gallery.photos)))
    )
    far = DESCRIBED[features, "far"]
    asked = {
        "own": [(described[row], photo_set.labels[row]) for row in task.own],
        "neighbour": [(described[row], None) for row in task.neighbours],
        "far": [(far[row], None) for row in random.choice(len(far), 6)],
    }
    trials = defaultdict(list)
    ways = [(model, False)]
    if model.matches_patches:
        ways += [(replace(model, gallery=bare), False)] + [(model, True)] * (n_classes > 1)
    for each, coarse in ways:
        for kind, questions in asked.items():
            for passes, label in questions:
                building, *found = examine(each, passes.coarse if coarse else passes.full, coarse)
                facts = kind, SHARES[kind] / len(questions), gallery.labels[building] == label
                trial = Trial(name, with_strangers, *facts, *found)
                trials[each.calibration_name(coarse)].append(trial)
    return trials


def examine(model, view, coarse):
    """The first candidate, and all that its confidence is worked out from."""
    matcher = model.matcher
    evidence = matcher.index.match(view, *matcher.index.retrieve(view.descriptor[None]))
    building = evidence.ranking.classes[0]
    if coarse or not model.matches_patches:
        return building, evidence, model.references, -np.inf
    lead = alignment_lead(view, model.gallery.photos, evidence.matched)
    return building, evidence, matcher.references_for(building), lead


def descriptions(features, photos):
    extractor = build_extractor(features)
    view = extractor.training_view

    def both(photo):
        return Passes(photo.describe(view), photo.describe(view._replace(coarse=True)))

    return list(for_each_photo(both, extractor, list(map(Entry, photos)), Runner(cache=True)))


def gather(family):
    jobs = [
        (features, name, n_classes, shots, with_strangers, draw)
        for features in DESCRIPTORS[family]
        for name, each in SETS.items()
        for n_classes in (1, *each.class_counts)
        for shots in each.shots
        for with_strangers in (False, True)[: 1 + (len(set(each.labels)) > 5)]
        for draw in range(DRAWS // (1 + with_strangers) // len(DESCRIPTORS[family]))
    ]
    trials = defaultdict(list)
    with threadpool_limits(1), Pool() as pool:
        for found in pool.imap(run_task, jobs, 4):
            for name, more in found.items():
                trials[name] += more
    return trials


def source_weights(trials):
    """Each trial's weight, such that every source has the same say."""
    sources = np.unique([SETS[trial.set_name].source for trial in trials], return_inverse=True)[1]
    weights = np.array([trial.weight for trial in trials])
    return weights / (np.bincount(sources, weights)[sources] * (sources.max() + 1))


def regression(trials, columns):
    """The intercept and weights of a logistic regression with no negative weight."""
    X = np.column_stack([np.ones(len(trials)), *columns])
    y, weights = np.array([trial.right for trial in trials]), source_weights(trials)

    def cost(w):
        odds = X @ w
        loss = weights @ (np.logaddexp(0, odds) - y * odds) + RIDGE * w @ w
        return loss, X.T @ (weights * (expit(odds) - y)) + 2 * RIDGE * w

    bounds = [(None, None)] + [(0, None)] * len(columns)
    return minimize(cost, np.zeros(X.shape[1]), jac=True, bounds=bounds).x


def fit(trials, name):
    found = [logistic_features(trial.evidence, trial.references) for trial in trials]
    names = FEATURES.get(name, _PLAIN)
    fitted = regression(trials, [[each.get(name, 0) for each in found] for name in names])
    intercept, *w = (fitted * (COARSE_CAUTION if "coarse" in name else CAUTION)).round(2).tolist()
    floor = np.quantile([t.evidence.first.familiarity for t in trials if t.right], 0.005)
    calibration = Calibration(
        round(intercept - RELUCTANCE, 2),
        {name: weight for name, weight in zip(names, w, strict=True) if weight},
        LEAST_CONFIDENCE[name.split()[0].strip(",")],
        round(float(floor), 2),
    )
    if trials[0].alignment_lead == -np.inf:
        return calibration
    return replace(calibration, geometry=geometry_route(trials, calibration))


def geometry_route(trials, appearance):
    leads = np.array([trial.alignment_lead for trial in trials])
    shares = source_weights(trials) * [trial.kind == "neighbour" for trial in trials]
    shares /= shares.sum()
    shares *= [appearance.confidence(t.evidence, t.references) < 0.5 for t in trials]
    order = np.argsort(-leads)
    least_lead = leads[order[np.searchsorted(shares[order].cumsum(), GEOMETRY_COST)]]
    weight = CAUTION * regression(trials, [leads])[1]
    return GeometryRoute(round(float(least_lead), 2), round(float(weight), 2))


def figures(trials, calibration):
    chance = np.array(
        [calibration.confidence(t.evidence, t.references, t.alignment_lead) for t in trials]
    )
    kind, right, weight = (
        np.array([getattr(t, key) for t in trials]) for key in ("kind", "right", "weight")
    )
    named, own, near = chance >= calibration.least_confidence, kind == "own", kind == "neighbour"
    shares = [(right, own), (named & right, own), (~named, near), (chance >= SURE, near)]
    brier = np.average((chance - right) ** 2, weights=weight * (own | near))
    return [*(f"{100 * np.average(v, weights=weight * m):.1f}" for v, m in shares), f"{brier:.3f}"]


def report(name, trials):
    """Each set is judged by constants that were fitted without its source."""
    others = {
        source: fit([t for t in trials if SETS[t.set_name].source != source], name)
        for source in {each.source for each in SETS.values()}
    }
    detailed = name == "dinov2 with patches"
    for with_strangers in (False, True)[: 1 + detailed]:
        rows = {
            set_name: figures(some, others[each.source])
            for set_name, each in SETS.items()
            if (some := [t for t in trials if t[:2] == (set_name, with_strangers)])
        }
        mean = np.array(list(rows.values()), float).mean(axis=0)
        rows = rows if detailed else {}
        rows["mean"] = [*(f"{value:.1f}" for value in mean[:4]), f"{mean[4]:.3f}"]
        yield from ([name + ", `--strangers`" * with_strangers, k, *v] for k, v in rows.items())


if __name__ == "__main__":
    options = arguments(__doc__)
    SETS, DESCRIBED = photo_sets(options.data), {}
    everything = {name: each.photos for name, each in SETS.items()}
    everything["far"] = sorted(options.data.glob("buildings/strangers/*.jpg"))
    constants, rows = json.loads(CALIBRATION_FILE.read_bytes()), []
    for family in [each for each in DESCRIPTORS if wanted(each, options.only)]:
        for features in DESCRIPTORS[family]:
            for name, photos in everything.items():
                DESCRIBED[features, name] = descriptions(features, photos)
        for name, trials in sorted(
            gather(family).items(), key=lambda i: ("one" in i[0], -len(i[0]))
        ):
            constants[name] = asdict(fit(trials, name))
            rows += report(name, trials)
    header = ["Evidence", "Set", "First candidate right", "Named rightly", "Neighbours refused"]
    text = table([*header, "Neighbours at 0.9", "Brier"], rows)
    publish("accuracy.md", "calibration", text, options.write and not options.only)
    if options.write:
        CALIBRATION_FILE.write_text(json.dumps(constants, indent=2, sort_keys=True) + os.linesep)
