"""The table of commands."""

from typing import Annotated

import typer

from eigenlens import __version__
from eigenlens.cli import compare, demo, download, editing, label, naming, serve, sort, video

app = typer.Typer(
    help="Learn to name buildings, faces or objects from a few photos of each.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(
        demo.demo,
        editing.train,
        naming.identify,
        naming.evaluate,
        sort.sort,
        label.label,
        video.video,
    ),
    *(editing.add, editing.remove, editing.rename, naming.info),
    *(compare.compare, serve.serve, download.download),
):
    app.command()(command)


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
