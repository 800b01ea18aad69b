"""A fit leaves the BLAS threads of the rest of the program alone."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from matrices import blobs
from threadpoolctl import ThreadpoolController

from eigenlens import LDA, LPP, PCA


@pytest.mark.parametrize("d", [20, 200])
@pytest.mark.parametrize("method", [PCA(2), LDA(), LPP(2)], ids=repr)
def test_another_thread_keeps_its_blas_threads_throughout_a_fit(method, d):
    X, y = blobs(n=60, d=d)
    blas = ThreadpoolController().select(user_api="blas")
    if not blas.lib_controllers:
        pytest.skip("this BLAS does not tell its number of threads")

    def counts():
        return tuple(library.num_threads for library in blas.lib_controllers)

    with blas.limit(limits=2), ThreadPoolExecutor(1) as other:
        before, seen = other.submit(counts).result(), set()

        # Looking at every call, rather than polling, cannot miss a short-lived limit.
        def look(frame, event, _):
            if event == "call" and frame.f_globals.get("__name__", "").startswith(
                ("eigenlens", "numpy.linalg", "scipy.linalg")
            ):
                seen.add(other.submit(counts).result())

        profiler = sys.getprofile()
        sys.setprofile(look)
        try:
            method.fit(X, y)
        finally:
            sys.setprofile(profiler)
        assert seen == {before} == {other.submit(counts).result()}
