import gc
import threading
import time
import weakref

import numpy as np
import pytest

from icu_patterns.study.execution.executor import map_runs
from icu_patterns.study.execution.jobs import Job
from mining.control import current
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
