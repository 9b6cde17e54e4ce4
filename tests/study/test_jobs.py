import gc
import threading
import time
import weakref

import numpy as np
import pytest

from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.execution.jobs import Job
from mining.control import Control, current
from tests.waiting import until


@pytest.fixture
def no_cycle_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("in_runs", [False, True])
def test_a_dropped_job_stops_and_frees_its_arrays_at_once(no_cycle_collector, in_runs):
    began, arrays = threading.Event(), []

    def work(*_):
        array = np.zeros(10)
        arrays.append(weakref.ref(array))
        began.set()
        while True:
            current().check()
            time.sleep(0.01)

    job = Job((lambda: map_runs(work, None, range(50), "")) if in_runs else work)
    until(began.is_set)
    del job
    until(lambda: all(array() is None for array in arrays), 10)
    assert len(arrays) < 50


@pytest.mark.parametrize(
    ("cores", "threads"), [(2, [1, 1, 1, 1, 2]), (3, [1] * 5), (5, [1] * 5), (16, [3] * 5)]
)
def test_the_last_runs_share_the_cores_that_would_be_idle(cores, threads):
    with Control(threads=cores).active():
        assert map_runs(lambda *_: current().threads, None, range(5), "") == threads
