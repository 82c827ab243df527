"""Two machines, played by two services with separate homes, on one server and a real PostgreSQL."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from serving import Service, free_port
from support import nightscribe, results, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def postgres():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("needs PostgreSQL's initdb")
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "prefect", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "-l", f"{folder}/log", "start")
        yield f"postgresql+asyncpg://prefect@127.0.0.1:{port}/postgres"
        run("pg_ctl", "-m", "immediate", "stop")


def test_two_machines_share_the_runs_and_each_recording_is_done_once(postgres, tiny, clip, inbox, output, tmp_path):
    logs = [tmp_path / "first.jsonl", tmp_path / "second.jsonl"]
    commands = [json.dumps(["tee", "-a", str(log)]) for log in logs]
    with (
        Service(tmp_path / "first", database_url=postgres, after_command=commands[0]) as first,
        Service(tmp_path / "second", server_url=first.url, after_command=commands[1]),
    ):
        for number in range(7):
            (inbox / f"take-{number}.wav").write_bytes(clip.read_bytes()[:-1] + bytes([number]))
        wait_for(lambda: first.states("take") == ["Completed"] * 7, 240, every=1)
        assert (
            nightscribe(
                "forget", "take-3", "--yes", NIGHTSCRIBE_HOME=first.home, NIGHTSCRIBE_DATABASE_URL=postgres
            ).returncode
            == 0
        )
        assert (first.states("take-3"), len(first.states("take"))) == ([], 6)
    done = [[json.loads(line)["source"] for line in log.read_text().splitlines()] for log in logs]
    assert sorted(done[0] + done[1]) == sorted(map(str, inbox.iterdir()))
    assert all(done)
    assert len(results(output)) == 6
    assert not (tmp_path / "first/prefect/prefect.db").exists()
