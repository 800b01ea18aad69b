"""Time and peak memory of a function, each in a fresh process."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

EIGENLENS = sys.executable, "-m", "eigenlens"
SIDE_BY_SIDE = "Ours", "Peer's", "Ratio", "Peak MB, ours / peer's"


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


def once(function: Callable[..., Any], *given: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = function(*given)
    return time.perf_counter() - started, result


def timed(work: Callable[[], Any], budget: float = 2.0) -> tuple[float, Any]:
    """The median of two or more runs after a first one, or the first alone if it is long."""
    first, result = once(work)
    times: list[float] = []
    while first < 2 and (len(times) < 2 or (sum(times) < budget and len(times) < 200)):
        times.append(once(work)[0])
    return statistics.median(times or [first]), result


def isolated(prepare: Callable[..., Callable[[], Any]], *arguments: Any) -> Measured:
    """Time what ``prepare`` returns. The memory includes the data and the imports."""
    return in_fresh_process(_measure, prepare, arguments)


def isolated_on_best_threads(
    prepare: Callable[..., Callable[[], Any]], *arguments: Any
) -> Measured:
    """As ``isolated``, with the better of one BLAS thread and all."""
    return in_fresh_process(_measure_on_best_threads, prepare, arguments)


def fastest(tried: Iterable[Measured]) -> Measured:
    return min(tried, key=lambda each: each.seconds)


def side_by_side(ours: Measured, peer: Measured, count: int = 1) -> list[str]:
    """The cells under ``SIDE_BY_SIDE``, with the times for one of ``count`` items."""
    return [
        *(duration(side.seconds / count) for side in (ours, peer)),
        f"{peer.seconds / ours.seconds:.2f}x",
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
    ]


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def command(*words: object, repeat: bool = True) -> Measured:
    """Time a whole process."""

    def run() -> tuple[float, str]:
        with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True) as process:
            peak = 0.0
            while True:
                peak = max(peak, peak_megabytes(process.pid))
                try:
                    output = process.communicate(timeout=0.02)[0]
                    break
                except subprocess.TimeoutExpired:
                    continue
        if process.returncode:
            raise SystemExit(f"failed: {words}")
        return peak, output

    seconds, (megabytes, output) = timed(run) if repeat else once(run)
    return Measured(seconds, megabytes, output)


def peak_megabytes(pid: object = "self") -> float:
    """Linux's high-water mark, which unlike getrusage is not inherited from the parent."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _measure(prepare: Callable[..., Callable[[], Any]], arguments: tuple) -> Measured:
    seconds, result = timed(prepare(*arguments))
    return Measured(seconds, peak_megabytes(), result)


def _measure_on_best_threads(
    prepare: Callable[..., Callable[[], Any]], arguments: tuple
) -> Measured:
    work, tried = prepare(*arguments), []
    for threads in (None, 1):
        with threadpool_limits(threads, "blas"):
            seconds, result = timed(work, 0.3)
        tried.append(Measured(seconds, peak_megabytes(), result))
    return fastest(tried)
