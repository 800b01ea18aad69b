"""The table of commands."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from eigenlens import __version__
from eigenlens.cli import options

# In the order of --help. Each is the function of that name, in the module of that name.
_COMMANDS = """
    demo train identify evaluate find sort label video add remove rename info compare serve download
"""


def _with_threads(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, with the option --threads."""

    @wraps(command)
    def limited(threads: int | None, **given: Any) -> None:
        options.limit_threads(threads)
        command(**given)

    threads = Parameter("threads", Parameter.KEYWORD_ONLY, default=None, annotation=options.Threads)
    limited.__signature__ = Signature([*signature(command).parameters.values(), threads])  # type: ignore[attr-defined]
    limited.__annotations__ = command.__annotations__ | {"threads": options.Threads}
    return limited


app = typer.Typer(
    help="Learn to name buildings, faces or objects from a few photos of each.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in _COMMANDS.split():
    app.command()(_with_threads(getattr(import_module(f"eigenlens.cli.{name}"), name)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"eigenlens {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Declares the options that come before a command."""
