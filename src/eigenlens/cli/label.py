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
from eigenlens.errors import ParameterError, SetupError
from eigenlens.features.registry import NEWEST

if TYPE_CHECKING:
    from eigenlens.features.extractor import Extractor, Look
    from eigenlens.recognition.labelling.learner import Learner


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
    try:
        from eigenlens.web.labelling.app import create_app
        from eigenlens.web.running import listen, run
    except ModuleNotFoundError as error:
        raise SetupError(
            f"label needs the web extra ({error.name} is missing); in eigenlens's folder, run: "
            "pip install '.[web]'"
        ) from None
    from eigenlens.features.describe import describe_readable
    from eigenlens.recognition.labelling.learner import Learner
    from eigenlens.recognition.labelling.session import Session
    from eigenlens.recognition.labelling.worksheet import open_worksheet
    from eigenlens.sources.collection import listed_photos
    from eigenlens.store.writing import check_destination

    check_destination(model)
    extractor, look = _describer(model, features, weights)
    entries = listed_photos(photos)
    with open_worksheet(model) as sheet, listen("127.0.0.1", port) as listener:
        with options.photo_runner(None, no_cache, then="Sorting") as runner:
            described = describe_readable(extractor, entries, runner, look)
            roll = {description.digest: (entry, description) for entry, description in described}
            learner = Learner(model, extractor, roll, sheet)
            session = Session(roll, sheet, learner)
        token = secrets.token_urlsafe(18)
        app = create_app(session, token)
        say(f"Open http://127.0.0.1:{listener.getsockname()[1]}/{token}/ (Ctrl-C stops)")
        sys.stdout.flush()
        with learner.in_background(), suppress(KeyboardInterrupt):
            run(app, listener)
        _finish(learner)


def _describer(
    path: Path, name: options.FeatureName | None, weights: Path | None
) -> tuple["Extractor", "Look"]:
    """New photos must be described as the model's own were."""
    from eigenlens.features.extractor import Look, first_look
    from eigenlens.recognition.persistence import load_model

    if not path.exists():
        extractor = NEWEST[name or options.DEFAULT_FEATURES].build(weights=weights)
        return extractor, first_look(extractor)
    model = load_model(path, weights)
    if name not in (None, model.features.name):
        raise ParameterError(f"{path}: uses {model.features.name}; leave out --features")
    return model.features, Look(model.framing)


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
