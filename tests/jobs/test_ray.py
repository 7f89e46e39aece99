import os
import secrets
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.jobs.support import is_gone, launch, logged, outcome, until, write_job


@pytest.fixture
def cluster():
    with tempfile.TemporaryDirectory(prefix="ray") as folder:  # a socket's path must be short
        env = os.environ | {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # no looking for the route to 8.8.8.8
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_TMPDIR": folder,
            "RAY_memory_monitor_refresh_ms": "0",
            "RAY_enable_metrics_collection": "0",
        }
        command = [sys.executable, "-P", Path(__file__).with_name("ray_cluster.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=env, **pipes) as nodes:
            nodes.address, nodes.head = nodes.stdout.readline().split()
            nodes.env = env
            yield nodes


@pytest.mark.long
def test_a_job_runs_on_two_nodes_and_outlives_one(cluster, active):
    Path("in pairs").touch()  # neither worker finishes a case before the other has begun one
    holds = [Path("hold at Cobalt"), Path("hold at Delta")]
    for hold in holds:
        hold.touch()
    job = write_job(["Acme", "Birch", "Cobalt", "Delta"], workers=2)
    running = launch("run", job, "--engine", "ray", "--address", cluster.address, env=cluster.env)
    try:
        until(lambda: len(logged("holding")) == 2 or running.poll() is not None)
        print("kill", file=cluster.stdin, flush=True)
        until(lambda: any(map(is_gone, logged("holding"))) or running.poll() is not None)
    finally:
        for hold in holds:
            hold.unlink()
        status, run = outcome(running)
    results = [case["result"] for case in run["cases"]]
    assert (status, [result["status"] for result in results]) == (0, ["passed"] * 4)
    assert sorted(result["attempts"] for result in results) == [1, 1, 1, 2]
    assert len(set(logged("reset"))) == 2  # each node had its own sandbox
    nodes = {result["worker"].rpartition("/")[2] for result in results}
    assert len(nodes) == 2
    assert cluster.head in nodes


def test_an_address_with_no_cluster_is_refused_before_a_run_is_stored(cli, store, active):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        said = cli("replay", "run", write_job(), "--engine", "ray", "--address", address).error
    assert f"no Ray cluster answers at {address}" in said
    assert store.jobs.listing() == []
