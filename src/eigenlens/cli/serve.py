"""The serve command."""

import sys
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from typer import Option

from eigenlens.cli import options
from eigenlens.cli.terminal import say
from eigenlens.errors import needing_extra, warn


def serve(
    model: options.ModelFile,
    photos: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="The training photos, to show the nearest one. Repeatable."),
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="Make the page a guide for visitors, by this name.")
    ] = None,
    public: Annotated[
        str | None,
        Option(
            metavar="URL", help="The address that visitors open, through a proxy on this machine."
        ),
    ] = None,
    host: Annotated[
        str, Option(help="0.0.0.0 opens the page to other devices. It has no login.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Another site whose pages may call the API. Repeatable."),
    ] = None,
    threshold: options.Threshold = None,
    weights: options.Weights = None,
) -> None:
    """Serve a page on which to drop photos, and a JSON API."""
    with needing_extra("serve", "web"):
        from eigenlens.web.running import listen, run
        from eigenlens.web.serve.app import create_app
    from eigenlens.imaging.photo import allow_large_photos
    from eigenlens.sources.entry import composed
    from eigenlens.web.guard import clean_origin
    from eigenlens.web.serve.public import PublicAddress
    from eigenlens.web.serve.served_model import WatchedModel

    allow_large_photos()
    origins = [clean_origin(origin) for origin in allow_origin or ()]
    with options.as_usage("--public"):
        outside = None if public is None else PublicAddress.parse(public)
    listener = listen(host, port)
    address, port = listener.getsockname()[:2]
    local = ip_address(address).is_loopback
    watched = WatchedModel(model, photos or (), weights, threshold)
    app = create_app(
        watched, [host, address] if local else None, origins, title and composed(title), outside
    )
    if not local:
        warn("there is no login: anyone who reaches this port can use the page and see its photos")
    for line in greeting(model, address, port):
        _tell(line)
    if outside:
        _tell(f"Through your proxy, anyone can open {outside.origin}{outside.path}/")
    with watched.following(_tell):
        run(app, listener)


def greeting(model: Path, address: str, port: int) -> list[str]:
    """Where to find the page, here and on a phone."""
    from eigenlens.web.running import network_addresses

    phone = []
    if address == "0.0.0.0":
        found = network_addresses().items()
        phone = [f"On a phone, open http://{own}:{port}/ ({name})" for name, own in found]
    if ip_address(address).is_unspecified:
        phone = phone or [f"On a phone, open this computer's network address, with port {port}."]
        address = "::1" if ":" in address else "127.0.0.1"
    shown = f"[{address}]" if ":" in address else address
    return [f"Serving {model} at http://{shown}:{port}/ (Ctrl-C stops)", *phone]


def _tell(line: str) -> None:
    with suppress(BrokenPipeError):  # the server outlives whatever read its address
        say(line)
        sys.stdout.flush()
