"""This machine's own addresses, asked of the kernel. Nothing is sent anywhere."""

import socket
import struct
import sys
from contextlib import suppress
from ipaddress import IPv4Address

_GET_ADDRESS = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR; BSD and macOS


def network_addresses() -> dict[str, str]:
    """The IPv4 address of each interface that another device could reach."""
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
