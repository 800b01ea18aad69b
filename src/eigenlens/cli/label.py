"""The label command."""

import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from eigenlens.cli import options
from eigenlens.cli.summaries import contents, show_advice, show_model
from eigenlens.cli.terminal import say
from eigenlens.errors import ParameterError, needing_extra

if TYPE_CHECKING:
    from eigenlens.archive.labelling.model_file import ModelFile
    from eigenlens.recognition.model import Model

_MOST_PHOTOS = 20_000  # the patches of each are held in memory


def label(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="The model to extend; created if there is none.")
    ],
    photos: Annotated[
        list[Path], Argument(metavar="PHOTOS", help="Files, folders or CSVs. They are only read.")
    ],
    features: Annotated[
        options.FeatureName | None,
        Option(case_sensitive=False, help="For a new model, as for train; dinov2 by default."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    weights: options.Weights = None,
    no_cache: options.NoCache = False,
) -> None:
    """Name piles of photos, and correct the model, on a page in your browser."""
    with needing_extra("label", "web"):
        from eigenlens.web.label import create_app
        from eigenlens.web.running import listen, run
    from eigenlens.archive.labelling.model_file import ModelFile
    from eigenlens.archive.labelling.notes import open_notes
    from eigenlens.archive.labelling.session import Session
    from eigenlens.archive.labelling.unlearnt import learn_pending
    from eigenlens.features.describe import describe_readable
    from eigenlens.sources.collection import listed_photos
    from eigenlens.store.copies import as_originals
    from eigenlens.store.writing import check_destination

    check_destination(model)
    file = ModelFile(model, _opened(model, features, weights))
    if len(entries := listed_photos(photos)) > _MOST_PHOTOS:
        raise ParameterError(f"the page takes up to {_MOST_PHOTOS:,} photos; give it a part")
    with open_notes(model) as notes, listen("127.0.0.1", port) as listener:
        with options.photo_runner(None, no_cache, then="Sorting") as runner:
            given = [*describe_readable(file.model.features, entries, runner, file.model.view)]
            learn_pending({each[1].digest: each for each in given}, notes, file)
            originals = as_originals(given, file.follow(), relabel=True)
            session = Session({each[1].digest: each for each in originals}, notes, file)
        files = {
            original.digest: (entry.photo, own.digest)
            for (entry, own), (_, original) in zip(given, originals, strict=True)
        } | {own.digest: (entry.photo, own.digest) for entry, own in given}
        token = secrets.token_urlsafe(18)
        app = create_app(session, files, token)
        say(f"Open http://127.0.0.1:{listener.getsockname()[1]}/{token}/ (Ctrl-C stops)")
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            run(app, listener)
        _finish(file)


def _opened(path: Path, name: options.FeatureName | None, weights: Path | None) -> Model:
    from eigenlens.recognition.persistence import load_for_editing
    from eigenlens.recognition.training import untrained

    if not path.exists():
        return untrained(options.chosen_features(name or options.DEFAULT_FEATURES, weights))
    model = load_for_editing(path, weights)
    if name not in (None, model.features.name):
        raise ParameterError(f"{path}: uses {model.features.name}; leave out --features")
    return model


def _finish(file: ModelFile) -> None:
    say("Your work is saved. Checking the model (Ctrl-C skips that)")
    model = file.save_review()
    if not model.gallery.buildings:
        say(f"No photo is named, so {file.path} cannot be used yet.")
        return
    say(f"{file.path} has {contents(model)}.")
    show_model(model)
    show_advice(model)
