"""The evaluate command."""

import json
from typing import Any

from eigenlens.cli import options
from eigenlens.cli.output import Output, chosen_format, results_to
from eigenlens.cli.summaries import (
    hedged,
    show_list,
)
from eigenlens.cli.terminal import say, show_table
from eigenlens.text import counted


def evaluate(
    model: options.ModelFile,
    data: options.Data,
    as_json: options.Json = False,
    output: Output = None,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
    scheduler: options.Scheduler = None,
    no_cache: options.NoCache = False,
) -> None:
    """Measure a model on labelled photos that it has not seen."""
    from eigenlens.evaluation import scoring
    from eigenlens.recognition.persistence import load_model
    from eigenlens.sources.collection import labelled_photos

    loaded = load_model(model, weights, threshold)
    with results_to(output, model, data):
        with options.photo_runner(scheduler, no_cache) as runner:
            found = scoring.evaluate(loaded, labelled_photos(data), runner)
        if chosen_format(output, json=as_json):
            print(json.dumps(found))
        else:
            _show(found)


def _show(found: dict[str, Any]) -> None:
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
    show_list(
        "Worst confusions:",
        [f"{c['label']} taken for {c['taken_for']}: {c['photos']}" for c in found["confusions"]],
    )
    show_list(
        "Named wrongly, the surest first (--json lists them all):",
        [
            f"{m['photo']}: is {m['label']}, taken for {hedged(m['taken_for'], m['confidence'])}"
            for m in found["mistakes"]
        ],
    )
