"""What the benchmarks share: the data folder, and tables that go into the docs."""

import argparse
import csv
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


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


def machine(*packages: str) -> str:
    from threadpoolctl import threadpool_info

    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    kernels = {pool.get("architecture") for pool in threadpool_info()} - {None}
    processor = named[1] if named else platform.processor()
    return (
        f"{processor}, {os.cpu_count()} cores, {platform.system()}, "
        f"OpenBLAS with {'/'.join(sorted(kernels))} kernels, Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in packages)
        + "."
    )
