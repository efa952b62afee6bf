import os
import signal
import socket

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from tests.scorers.proteins import dense, proteins, write_fasta

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_a_build_on_a_cluster_survives_a_killed_worker(tmp_path):
    fasta, killed = write_fasta(tmp_path / "in.fa", proteins(large=8)), []
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        pids = client.run(os.getpid)

        def kill_a_busy_worker(step, done):
            if step.startswith("Scoring") and not killed:
                busy = [worker for worker, tasks in client.processing().items() if tasks]
                if busy:
                    killed.append(pids[busy[0]])
                    os.kill(killed[0], signal.SIGKILL)

        with punt_gui.Runner(
            cache=tmp_path, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker
        ) as runner:
            remote = punt_gui.build_study(fasta, runner=runner)
        assert killed and killed[0] not in client.run(os.getpid).values()
    local = punt_gui.build_study(fasta)
    for scorer in ("nn", "svm"):
        np.testing.assert_array_equal(dense(remote.scorers[scorer]), dense(local.scorers[scorer]))


def test_a_scheduler_that_does_not_answer_is_refused(monkeypatch):
    monkeypatch.setattr("punt_gui.compute.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(PuntError, match="no Dask scheduler answers"):
            punt_gui.Runner(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
