from concurrent.futures import ThreadPoolExecutor
from time import sleep

from threadpoolctl import threadpool_info, threadpool_limits

from reciproca.engine.threads import one_blas_thread, shared_property


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_user_leaves():
    with threadpool_limits(2, "blas"):
        one_blas_thread.__enter__()
        with one_blas_thread:
            one_blas_thread.__exit__()
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_threads_share_one_making_of_a_property():
    class Model:
        @shared_property
        def part(self):
            sleep(0.02)
            return object()

    model = Model()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: model.part, range(4)))) == 1
