"""A real server on loopback, for the tests of its API and of its page."""

import re
from contextlib import contextmanager

import httpx
from photo_sets import started


@contextmanager
def serving(model, *words):
    """A client and the server's process, which must print no traceback."""
    with started("serve", model, "--port", 0, *words) as process:
        url = re.search(r"http://127.0.0.1:\d+", process.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            yield client, process
        process.kill()
        assert "Traceback" not in process.stderr.read()
