"""A real process is killed, interrupted or runs out of disk, and the same call finishes the job."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from world import messages

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

SCRIPT = """
import resource, signal, sys, goalsort
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored.
from world import *
if sys.argv[3:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[3]),) * 2)
model = "openai:gpt-5.4-mini"
try:
    goalsort.discover(messages(900, (0.4, 0.3, 0.2)), GOAL, out=sys.argv[1], base_url=sys.argv[2], llm=model,
                      assigner=model, embedder=WordEmbeddings(), concurrency=2)
except goalsort.GoalsortError as error:
    sys.exit(str(error))
"""


def start(out, server, *extra):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "PYTHONHASHSEED": "random"}
    command = [sys.executable, "-c", SCRIPT, str(out), server.url, *extra]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, cwd=out.parent)


@pytest.fixture
def clean(server, hosted, tmp_path):
    hosted(messages(900, (0.4, 0.3, 0.2)), out=tmp_path / "clean")
    bodies = {json.dumps(call.body) for call in server.calls}
    server.calls.clear()
    return bodies


def same_files(tmp_path):
    names = ("taxonomy.yaml", "labels.jsonl", "labels.csv")
    return all((tmp_path / "run" / name).read_bytes() == (tmp_path / "clean" / name).read_bytes() for name in names)


def test_signals_cost_only_the_calls_in_flight(server, clean, tmp_path):
    for after, number in ((3, signal.SIGKILL), (8, signal.SIGINT), (len(clean) - 1, signal.SIGKILL)):
        process = start(tmp_path / "run", server)

        def strike(call, after=after, number=number, process=process):
            if len(server.calls) == after:
                call.delay = 60  # Ctrl-C must not wait for this.
                process.send_signal(number)

        server.tamper = strike
        process.communicate(timeout=50)
        assert process.returncode == -number
    server.tamper = lambda _: None
    assert start(tmp_path / "run", server).communicate()[1] == ""
    assert same_files(tmp_path)
    assert {json.dumps(call.body) for call in server.calls} == clean
    assert len(server.calls) <= len(clean) + 3 * 2


def test_a_full_disk_loses_nothing(server, clean, tmp_path):
    said = start(tmp_path / "run", server, "500000").communicate()[1]
    assert "No room is left" in said
    assert "Traceback" not in said
    assert server.calls
    assert start(tmp_path / "run", server).communicate()[1] == ""
    assert same_files(tmp_path)
    assert len(server.calls) <= len(clean) + 2
