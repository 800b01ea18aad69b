"""Listening on a port, and running an application there until Ctrl-C."""

import asyncio
import logging
import socket
import struct
import sys
from contextlib import suppress
from ipaddress import IPv4Address

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from eigenlens.errors import SetupError

_GET_ADDRESS = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR; BSD and macOS


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {host}, port {port} ({error.strerror}); try another --port"
        ) from None
    # Connections inherit this. Without it, a body waits 40 ms after its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until interrupted. Requests under way get a second to finish."""

    async def quietly(scope: Scope, receive: Receive, send: Send) -> None:
        # Stopping cancels unfinished requests, and uvicorn would print a traceback for each.
        with suppress(asyncio.CancelledError):
            await app(scope, receive, send)

    config = uvicorn.Config(
        quietly, log_level="error", timeout_graceful_shutdown=1, server_header=False
    )
    server = uvicorn.Server(config)
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    server.run([listener])


def network_addresses() -> dict[str, str]:
    """The IPv4 address of each interface that another device could reach. Nothing is sent."""
    if sys.platform == "win32":
        return {}
    import fcntl

    found = {}
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # it has no address
                reply = fcntl.ioctl(handle, _GET_ADDRESS, struct.pack("256s", name.encode()))
                address = IPv4Address(reply[20:24])
                if not address.is_loopback:
                    found[name] = str(address)
    return found
