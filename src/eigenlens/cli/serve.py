"""The serve command."""

import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.terminal import say
from eigenlens.errors import SetupError, warn


def serve(
    model: options.ModelFile,
    photos: Annotated[
        Path | None, Option(metavar="DIR", help="The training photos, to show the nearest one.")
    ] = None,
    host: Annotated[
        str, Option(help="0.0.0.0 opens the page to other devices. It has no login.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
) -> None:
    """Serve a page on which to drop photos, and a JSON API."""
    try:
        import uvicorn

        from eigenlens.web.app import create_app
    except ModuleNotFoundError as error:
        raise SetupError(
            f"serve needs the web extra ({error.name} is missing); in eigenlens's folder, run: "
            "pip install '.[web]'"
        ) from None
    from ipaddress import ip_address

    from eigenlens.recognition.persistence import load_model
    from eigenlens.sources.photo import allow_large_photos

    allow_large_photos()
    loaded = load_model(model, weights, threshold)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {host}, port {port} ({error.strerror}); try another --port or --host"
        ) from None
    address, port = listener.getsockname()[:2]
    local = ip_address(address).is_loopback
    app = create_app(loaded, photos, [host, address] if local else None)
    if not local:
        warn("there is no login: anyone who reaches this port can use the page and see its photos")
    if ip_address(address).is_unspecified:
        say(f"On a phone, open this computer's address on your network, with port {port}.")
        address = "::1" if ":" in address else "127.0.0.1"
    shown = f"[{address}]" if ":" in address else address
    say(f"Serving {model} at http://{shown}:{port}/ (Ctrl-C stops)")
    sys.stdout.flush()
    config = uvicorn.Config(
        app, log_level="error", timeout_graceful_shutdown=2, server_header=False
    )
    uvicorn.Server(config).run([listener])
