"""Against a real scheduler and two worker processes, all on loopback."""

import os
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from distributed import Client

from icu_patterns.cohort.demo import demo_cohort
from icu_patterns.errors import InputError
from icu_patterns.features.compare.analysis.comparison import compare
from icu_patterns.features.compare.analysis.spec import comparison_spec
from icu_patterns.study.cache import StudyData
from icu_patterns.study.execution import cluster, executor
from icu_patterns.study.execution.executor import map_runs, use_scheduler
from icu_patterns.study.execution.jobs import Job
from icu_patterns.study.settings import Settings
from mining.control import Cancelled
from tests.browser.driving import free_port
from tests.cli.running import run, run_json
from tests.study import runs
from tests.waiting import until

pytestmark = pytest.mark.slow

DASK = str(Path(sys.executable).with_name("dask"))
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    address: str
    log: Path
    processes: list

    def start(self, *arguments):
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        with self.log.open("a") as log:
            command = [DASK, *arguments, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, stderr=log, env=environment))

    def add_workers(self, count, total):
        for _ in range(count):
            self.start("worker", self.address, "--nthreads=1", "--no-nanny", "--memory-limit=0")
        with Client(self.address, timeout=90, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == total)


@contextmanager
def started(folder, workers):
    port = free_port()
    own = Cluster(f"tcp://127.0.0.1:{port}", folder / "log", [])
    try:
        own.start("scheduler", f"--port={port}")
        own.add_workers(workers, workers)
        yield own
    finally:
        for process in own.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), workers=2) as own:
        yield own


@pytest.fixture(autouse=True)
def back_to_threads(monkeypatch):
    monkeypatch.setattr(executor, "_scheduler", None)


def running(folder):
    return list(folder.glob("running *"))


def held_job(folder, tasks=12):
    """A job of which each worker has begun a run."""
    job = Job(lambda: map_runs(runs.held_draw, runs.Parcel(folder), range(tasks), "Drawing"))
    until(lambda: len(running(folder)) == 2)
    return job


def test_compare_gives_the_numbers_of_threads(dask):
    with_threads = run_json("compare", "demo")
    assert run_json("compare", "demo", "--scheduler", dask.address) == with_threads
    assert len(with_threads["bases"]) == 9


def test_predict_gives_the_numbers_of_threads(dask):
    command = "predict", "demo", "--variables", "pH,base_excess"
    with_threads, with_dask = run_json(*command), run_json(*command, "--scheduler", dask.address)
    assert with_threads["patterns"]
    assert with_dask | {"seconds": 0} == with_threads | {"seconds": 0}


@pytest.mark.parametrize("tasks", [4, 40])
def test_shared_data_reach_each_worker_once(dask, tmp_path, tasks):
    use_scheduler(dask.address)
    job = held_job(tmp_path, tasks)
    assert (job.control.stage, job.control.fraction) == ("Drawing", 0)
    (tmp_path / "go").touch()
    assert job.result() == [runs.draw(None, seed) for seed in range(tasks)]
    assert job.control.fraction == 1
    arrivals = Counter((tmp_path / "arrivals").read_text().split())
    assert arrivals == {str(worker.pid): 1 for worker in dask.processes[1:]}


def test_no_id_is_sent_and_nothing_is_left_behind(dask, monkeypatch):
    cohort, sent, submit = demo_cohort(patients=60), [], Client.submit
    cohort = replace(cohort, ids=tuple(f"MRN{number}" for number in range(len(cohort))))

    def recording(client, function, payload, **options):
        sent.append(payload)
        return submit(client, function, payload, **options)

    monkeypatch.setattr(Client, "submit", recording)
    use_scheduler(dask.address)
    study = StudyData(cohort)
    compare(study, comparison_spec(study, Settings().changed("search", max_length=2)))
    assert len(sent) == 1
    assert b"MRN" not in sent[0]
    with cluster.connected(dask.address) as client:
        until(lambda: not any(client.has_what().values()))


def test_cancel_stops_the_runs_on_the_workers(dask, tmp_path):
    use_scheduler(dask.address)
    job = held_job(tmp_path)
    job.control.cancel()
    with pytest.raises(Cancelled):
        job.result()
    until(lambda: not running(tmp_path))


def test_a_refusal_comes_back_and_is_not_logged(dask):
    use_scheduler(dask.address)
    with pytest.raises(InputError, match="Lactate is refused"):
        map_runs(runs.refuse, None, ["Lactate"], "")
    assert "Lactate" not in dask.log.read_text()


def test_a_worker_may_be_stopped_mid_run(dask, tmp_path):
    use_scheduler(dask.address)
    job = held_job(tmp_path)
    first_to_hold_the_data = int((tmp_path / "arrivals").read_text().split()[0])
    (worker,) = (process for process in dask.processes if process.pid == first_to_hold_the_data)
    worker.kill()
    worker.wait()
    dask.processes.remove(worker)
    (tmp_path / "go").touch()
    assert job.result() == [runs.draw(None, seed) for seed in range(12)]
    dask.add_workers(1, total=2)


def test_a_cluster_without_workers_or_scheduler_is_refused_but_not_for_good(tmp_path, monkeypatch):
    study = StudyData(demo_cohort(patients=60))
    spec = comparison_spec(study, Settings().changed("search", max_length=2))
    with started(tmp_path, workers=0) as empty:
        use_scheduler(empty.address)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="has no workers"):
            patch.setattr(cluster, "WORKER_SECONDS", 0.1)
            compare(study, spec)
        job = Job(lambda: compare(study, spec))
        assert not job.finishes_within(1)
    with pytest.raises(InputError, match="stopped answering"):
        job.result()
    monkeypatch.setattr(executor, "_scheduler", None)
    assert len(compare(study, spec)) == 9


@pytest.mark.parametrize("command", [("compare", "demo"), ()])
def test_an_unreachable_scheduler_gives_one_message(command, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    status, out, err = run(*command, "--scheduler", address)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert f"No Dask scheduler answers at {address}" in err
