"""`eigenreport run` is calm, and stops when it is told to."""

import os
import signal
import subprocess
import time

import psutil
import pytest
from helpers import DATA, as_csv, command, console_of, gaussian_classes, validated, write_config

from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.job.run import FAILURES

BASE = {"source": str(DATA / "numerics/base.csv"), "label": "class"}


@pytest.mark.parametrize(
    ("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)], ids=["Ctrl-C", "kill"]
)
def test_a_signal_stops_the_jobs_and_leaves_no_lock(number, send, tmp_path):
    header, rows = as_csv(*gaussian_classes(0, 1000, 20)).split("\n", 1)
    (tmp_path / "long.csv").write_text(f"{header}\n{rows * 300}")
    write_config(tmp_path, {"study": {"source": "long.csv", "label": "class"}})
    run = subprocess.Popen(command("run"), cwd=tmp_path, start_new_session=True, stderr=subprocess.PIPE, text=True)
    while not list(tmp_path.rglob("*.partial")):
        assert run.poll() is None
        time.sleep(0.02)
    jobs = psutil.Process(run.pid).children(recursive=True)
    send(run.pid, number)
    console = run.communicate()[1]
    assert run.returncode == 128 + number and "Stopped" in console and "Traceback" not in console
    assert not [job for job in jobs if job.is_running() and job.status() != psutil.STATUS_ZOMBIE]
    assert not [*tmp_path.rglob("*.lock"), *tmp_path.rglob("*.partial"), *tmp_path.rglob("*.arrow")]


def test_a_closed_pipe_a_narrow_console_and_a_profiles_cores(tmp_path):
    write_config(tmp_path, {"山": BASE})
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/config.yaml").write_text("cores: 1\n")
    options = command("run", "results/山/data/profile.json", "--verbose", "--profile", "slow")
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    run = subprocess.Popen(options, cwd=tmp_path, **piped)
    assert next(line for line in run.stdout if b"Provided cores" in line).startswith(b"Provided cores: 1 ")
    assert any("山" in line.decode() for line in run.stdout)
    run.stdout.close()
    assert run.wait() == 0 and (tmp_path / "results/山/data/profile.json").exists()


def test_a_fault_in_the_config_is_all_that_is_printed(tmp_path):
    write_config(tmp_path, {"study": BASE | {"lable": "x"}})
    assert console_of(tmp_path, status=1) == "Error: Unknown key 'lable' in `datasets.study`. Did you mean 'label'?\n"


def test_a_read_only_folder_gets_one_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    assert main(["run"]) == 1
    assert (
        capsys.readouterr().err == f"Error: The folder {tmp_path} is read-only. Work in a copy that you can write to.\n"
    )


def test_a_long_cell_is_quoted_in_part(tmp_path):
    with pytest.raises(Refusal) as refusal:
        validated(tmp_path, "a,b\n1,2\n3,4\n5,6\n7," + "x" * 50_000 + "\n")
    assert "line 5" in str(refusal.value) and len(str(refusal.value)) < 600


def test_a_failed_jobs_refusal_comes_last_and_an_earlier_runs_does_not(tmp_path):
    earlier = tmp_path / FAILURES / "study/a.json"
    earlier.parent.mkdir(parents=True)
    earlier.write_text('{"message": "stale", "log": "old.log"}')
    write_config(tmp_path, {"study": BASE | {"label": "absent"}})
    *before, log = console_of(tmp_path, status=1).splitlines()
    assert "stale" not in "".join(before) and log.startswith("(from logs")
    assert before[-1] in (tmp_path / log[6:-1]).read_text("utf-8") and "'absent'" in "".join(before)
