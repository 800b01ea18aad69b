"""What the benchmarks share: the data folder, and tables that go into the docs."""

import argparse
import csv
import platform
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from eigenlens.cores import cores

DOCS = Path(__file__).parent.parent / "docs"


class Headlined(NamedTuple):
    """A result for a docs page, and the few figures of it that the README shows."""

    text: str
    headline: str


def arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds buildings/ and matrices/")
    parser.add_argument("only", nargs="*", help="run only the parts whose names begin so")
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    return parser.parse_args()


def wanted(name: str, only: list[str]) -> bool:
    return not only or name.startswith(tuple(only))


def manifest(path: Path) -> tuple[list[Path], list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [path.parent / row["path"] for row in rows], [row.get("label", "") for row in rows]


def table(header: list[str], rows: list[list[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(page: str, name: str, text: str, write: bool) -> None:
    """Print a result, and with ``write`` put it between its markers in a docs page."""
    print(f"\n## {name}\n\n{text}", flush=True)
    if write:
        path, marker = DOCS / page, f"<!-- {name} -->"
        pattern = re.compile(f"{marker}.*?<!-- end -->", re.DOTALL)
        old = path.read_text("utf-8")
        new, found = pattern.subn(lambda _: f"{marker}\n{text}\n<!-- end -->", old)
        if not found:
            raise SystemExit(f"{path} has no {marker}")
        path.write_text(new, "utf-8")


def run_parts(page: str, parts: list[Callable], description: str) -> None:
    """Run the parts that the command line asks for. A part's name is its marker."""
    options = arguments(description)
    for part in parts:
        if wanted(name := part.__name__, options.only):
            result = part(options.data)
            if isinstance(result, Headlined):
                publish(page, name, result.text, options.write)
                publish(
                    "../README.md", f"{Path(page).stem}: {name}", result.headline, options.write
                )
            else:
                publish(page, name, result, options.write)


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    facts = cpuinfo.read_text() if cpuinfo.exists() else ""
    named = re.search(r"model name\s*: (.*)", facts)
    vnni = f" {'with' if 'vnni' in facts else 'without'} VNNI" if named else ""
    return f"{named[1] if named else platform.processor()}{vnni}, {cores()} cores"


def machine(*packages: str) -> str:
    from threadpoolctl import threadpool_info

    kernels = {pool.get("architecture") for pool in threadpool_info()} - {None}
    return (
        f"{processor()}, {platform.system()}, "
        f"OpenBLAS with {'/'.join(sorted(kernels))} kernels, Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in packages)
        + "."
    )
