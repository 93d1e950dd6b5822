from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from ushapelet.workers import serial_libraries


def blas_threads():
    return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}


def test_blas_is_limited_on_any_thread_whichever_limited_it_before():
    limited = serial_libraries(blas_threads)
    assert limited() == {1}
    before = blas_threads()
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        assert [pool.submit(limited).result() for pool in (first, second)] == [{1}, {1}]
        first.submit(serial_libraries.__enter__).result()
        second.submit(serial_libraries.__exit__).result()
        assert blas_threads() == before
