"""The service end to end: a real Prefect server, its runner, the watcher and whisper-tiny."""

import json
import logging
import re
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from pausing import workers_paused
from playwright.sync_api import expect, sync_playwright
from processes import workers_of
from serving import SECRET, Service
from support import SAMPLE, attempts, ffmpeg, in_a_process, nightscribe, read, results, wait_for

from nightscribe.stages.store.files import sha256
from nightscribe.stages.store.ledger import Ledger


def slowly(condition):
    return wait_for(condition, every=0.5)


@pytest.mark.slow
def test_a_slow_drop_gives_one_result_a_restart_no_second_and_the_schedule_fires(prefect_home, inbox, output, clip):
    data, deliveries = clip.read_bytes(), inbox.parent / "deliveries.jsonl"
    after_command = json.dumps(["tee", "-a", str(deliveries)])
    with Service(prefect_home, after_command=after_command) as service:
        (inbox / "team").mkdir()
        (inbox / "broken.MP3").write_text("not sound " * 100)
        with (inbox / "team/weekly $(id) \udcff.WAV").open("wb", buffering=0) as file:
            for start in range(0, len(data), len(data) // 8):
                file.write(data[start : start + len(data) // 8])
                time.sleep(0.6)
        slowly(lambda: service.states("weekly") == ["Completed"] and service.states("broken") == ["Failed"])
        errors = slowly(lambda: service.post("/logs/filter", {"logs": {"level": {"ge_": logging.ERROR}}}))
        assert "This is not audio" in str(errors) and "Traceback" not in str(errors)
        [folder] = results(output)
        assert read(folder, "transcript")["duration_ms"] == 7600
        status = json.loads(nightscribe("status", "--json").stdout)
        assert status["counts"] == {"running": 0, "waiting": 0, "failed": 1, "partial": 0, "complete": 1}
        assert status["next_nightly"] and status["service"] == service.url
        assert service.stop(signal.SIGINT) == 0

    next(inbox.glob("team/*")).rename(inbox / "renamed.wav")
    shutil.copy(clip, inbox / "copy.wav")
    shutil.rmtree(folder)
    ffmpeg("-i", clip, inbox / "while-down.flac")
    with Service(prefect_home, after_command=after_command, cron="* * * * *", timezone="Asia/Taipei") as service:
        slowly(lambda: "Completed" in service.states("nightly"))
        slowly(lambda: "Completed" in service.states("while-down"))
        wait_for(lambda: "Digest: " in service.log.read_text())
        assert service.states("renamed") == service.states("copy") == []
    facts = [json.loads(line) for line in deliveries.read_text().splitlines()]
    assert sorted(fact["status"] for fact in facts) == ["complete", "complete", "failed"]
    assert [path.name.rpartition("-")[0] for path in results(output)] == ["while-down"]
    assert "broken.MP3: This is not audio" in next(output.glob("digest-*.md")).read_text()


@pytest.mark.slow
def test_after_kill_9_the_run_is_crashed_and_resumed_and_missed_nights_are_caught_up_once(prefect_home, inbox, output):
    ffmpeg("-stream_loop", 3, "-i", SAMPLE, inbox / "long.flac")
    with Service(prefect_home, mode="watch", workers=1) as service:
        with workers_paused(prefect_home):
            assert "1 running" in nightscribe("status").stdout
            service.process.kill()
        service.stop(signal.SIGKILL)
    finished = len(list(prefect_home.glob("checkpoints/*/chunk-*.json")))
    last_week = (datetime.now(UTC) - timedelta(days=7)).isoformat()
    (prefect_home / "nightly.json").write_text(json.dumps({"format_version": 1, "started_at": last_week}))
    with Service(prefect_home) as service:
        slowly(lambda: service.states("nightly") == ["Completed"] and "Completed" in service.states("long"))
        assert (service.states("long")[0], service.states("long").count("Completed")) == ("Crashed", 1)
    [folder] = results(output)
    assert sum(attempt["from_checkpoint"] for attempt in attempts(folder)) == finished


@pytest.fixture(scope="module")
def shared_service(first_run, tmp_path_factory):
    """Nightly only, so that nothing starts unless a test starts it. It holds the first run's history."""
    folder = tmp_path_factory.mktemp("service")
    shutil.copytree(first_run[1] / "prefect", folder / "home/prefect")
    (folder / "inbox").mkdir()
    with Service(
        folder / "home", inbox=folder / "inbox", output=folder / "output", mode="nightly", workers=1
    ) as service:
        service.inbox, service.output = folder / "inbox", folder / "output"
        yield service


def test_without_the_secret_only_health_and_the_sign_in_page_answer(shared_service):
    with httpx.Client(base_url=shared_service.url, trust_env=False, follow_redirects=True) as web:
        assert web.get("/api/health").status_code == web.get("/", headers={"Accept": "text/html"}).status_code == 200
        for path in ("/api/version", "/api/admin/settings", "/api/csrf-token?client=x", "/api/openapi.json"):
            assert web.get(path).status_code == web.get(path, auth=("tester", "wrong")).status_code == 401
        assert web.post("/api/flow_runs/filter", json={}).status_code in (401, 403)
        assert "flow_runs" not in web.get("/openapi.json").text
        assert web.post("/api/flows/", json={"name": "x"}, auth=tuple(SECRET.split(":"))).status_code == 403
    assert SECRET not in shared_service.log.read_text()
    assert (shared_service.home / "service.json").stat().st_mode & 0o777 == 0o600


def test_the_pages_for_review_are_served_beside_it_with_the_same_secret(shared_service):
    url = re.search(r"Review: +(\S+)", shared_service.log.read_text())[1]
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as web:
        assert web.get("/").status_code == 401
        assert 'id="drop"' in web.get("/", auth=tuple(SECRET.split(":"))).text


def test_a_second_service_and_a_taken_port_get_a_clear_message(shared_service, inbox, tiny):
    second = in_a_process("serve", NIGHTSCRIBE_HOME=shared_service.home)
    assert (second.returncode, f"at {shared_service.url}" in second.stderr) == (1, True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = in_a_process("serve", "--port", taken.getsockname()[1])
    assert (refused.returncode, "already in use" in refused.stderr) == (2, True)


def test_a_path_from_the_ui_must_lie_in_the_inbox(shared_service, clip):
    (shared_service.inbox / "link.wav").symlink_to(clip)
    runs = [shared_service.start_run(path) for path in ("link.wav", "../home/service.json")]
    slowly(lambda: [shared_service.state_of(run) for run in runs] == ["Refused", "Refused"])


def test_runs_started_at_the_same_moment_are_each_made_once(shared_service):
    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
    names = [f"at-once-{number:02}" for number in range(24)]
    with ThreadPoolExecutor(len(names)) as people:
        list(people.map(lambda name: shared_service.start_run("a.wav", name=name, state=later), names))
    assert sorted(run["name"] for run in shared_service.runs("at-once")) == names


def test_cancelling_ends_the_workers_and_keeps_the_checkpoints(shared_service):
    home = shared_service.home
    run = shared_service.start_run(ffmpeg("-stream_loop", 15, "-i", SAMPLE, shared_service.inbox / "long.flac"))
    wait_for(lambda: list(home.glob("checkpoints/*/chunk-*.json")))
    assert workers_of(home)
    shared_service.post(f"/flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})
    slowly(lambda: shared_service.state_of(run) == "Cancelled" and not workers_of(home))
    assert list(home.glob("checkpoints/*/chunk-*.json"))
    assert "Cancelled in the UI" in nightscribe("status", NIGHTSCRIBE_HOME=home).stdout


def test_a_manual_run_uses_the_services_server_and_shows_in_the_ui(shared_service, clip):
    assert in_a_process("run", clip, NIGHTSCRIBE_HOME=shared_service.home).returncode == 0
    assert shared_service.states("clip.wav") == ["Completed"]
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda url: not url.startswith(shared_service.url), lambda route: route.abort())
        page.goto(shared_service.url)
        page.locator("input[type=password]").fill(SECRET)
        page.keyboard.press("Enter")
        expect(page.locator("input[type=password]")).to_have_count(0, timeout=30_000)
        page.goto(f"{shared_service.url}/v2/runs")
        for name in ("clip.wav", "meeting.opus"):
            expect(page.get_by_text(name).first).to_be_visible(timeout=30_000)


@pytest.mark.slow
def test_retry_in_the_ui_tries_a_failed_recording_again(shared_service, clip):
    sound = shutil.copy(clip, shared_service.inbox / "again.wav")
    facts = {"source_uri": sound.as_uri(), "size": sound.stat().st_size, "status": "failed", "reason": "It failed."}
    Ledger(shared_service.output).update(sha256(sound.read_bytes()), **facts)
    run = shared_service.start_run(sound, parameters={"path": str(sound), "automatic": True})
    slowly(lambda: shared_service.state_of(run) == "Skipped")
    retried = {"type": "SCHEDULED", "name": "AwaitingRetry", "message": "Retry from the UI"}
    shared_service.post(f"/flow_runs/{run}/set_state", {"state": retried, "force": True})
    slowly(lambda: shared_service.state_of(run) == "Completed")
    assert list(shared_service.output.glob("again-*/run.json"))


def test_a_change_in_prefects_internals_is_named_and_survived(tmp_path):
    program = f"""
        import pathlib, prefect.server.api.server as theirs, nightscribe.flows.server.server_process as ours
        del theirs.API_ROUTERS
        ours._put_our_routes_first(pathlib.Path({str(tmp_path / "server.log")!r}))
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(program)], check=True)
    assert "has changed its API_ROUTERS" in (tmp_path / "server.log").read_text()
