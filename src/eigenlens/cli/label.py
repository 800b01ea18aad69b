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
    from eigenlens.archive.labelling.learner import Learner
    from eigenlens.features.extractor import Extractor, View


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
    from eigenlens.archive.labelling.learner import Learner
    from eigenlens.archive.labelling.session import Session
    from eigenlens.archive.labelling.state import open_state
    from eigenlens.features.describe import describe_readable
    from eigenlens.sources.collection import listed_photos
    from eigenlens.store.writing import check_destination

    check_destination(model)
    extractor, view = _describer(model, features, weights)
    entries = listed_photos(photos)
    with open_state(model) as state, listen("127.0.0.1", port) as listener:
        with options.photo_runner(None, no_cache, then="Sorting") as runner:
            readable = describe_readable(extractor, entries, runner, view)
            described = {found.digest: (entry, found) for entry, found in readable}
            learner = Learner(model, extractor, described, state)
            session = Session(described, state, learner)
        token = secrets.token_urlsafe(18)
        app = create_app(session, token)
        say(f"Open http://127.0.0.1:{listener.getsockname()[1]}/{token}/ (Ctrl-C stops)")
        sys.stdout.flush()
        with learner.in_background(), suppress(KeyboardInterrupt):
            run(app, listener)
        _finish(learner)


def _describer(
    path: Path, name: options.FeatureName | None, weights: Path | None
) -> tuple["Extractor", "View"]:
    """New photos must be described as the model's own were."""
    from eigenlens.recognition.persistence import load_model

    if not path.exists():
        extractor = options.chosen_features(name or options.DEFAULT_FEATURES, weights)
        return extractor, extractor.training_view
    model = load_model(path, weights)
    if name not in (None, model.features.name):
        raise ParameterError(f"{path}: uses {model.features.name}; leave out --features")
    return model.features, model.view


def _finish(learner: "Learner") -> None:
    from eigenlens.recognition.persistence import load_model

    say("Your work is saved. Checking the model (Ctrl-C skips that)")
    learner.catch_up()
    learner.add_review()
    if learner.model is None:
        say(f"No photo is named, so there is no {learner.path} yet.")
        return
    model = load_model(learner.path)
    say(f"{learner.path} has {contents(model)}.")
    show_model(model)
    show_advice(model)
