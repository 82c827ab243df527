"""What differs on a Mac, as far as Linux can stand in for one."""

import errno
import os
import shutil
import sys
import unicodedata

import psutil
import pytest
from support import deliver, in_a_process, nightscribe, query, read, results, said

from nightscribe.flows import recording as flow
from nightscribe.flows.server.liveness import crash_dead_runs
from nightscribe.schemas.errors import UnavailableError, UsageError
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.engines import sizing
from nightscribe.stages.engines.whisper_cpp import provider
from nightscribe.stages.inbox.scan import scan
from nightscribe.stages.inbox.status import overview
from nightscribe.stages.store.files import check_writable
from nightscribe.stages.store.paths import lies_in
from nightscribe.stages.system.machine import MB
from nightscribe.stages.transcribe import engine, start
from nightscribe.stages.transcribe.pool import LoadError, Pool


def test_nothing_is_forked_and_each_worker_counts_its_own_weights(monkeypatch):
    machine = sizing.Machine(cores=8, free_bytes=3000 * MB)
    assert sizing.size_pool(machine, sizing.Needs(200 * MB, 900 * MB, sizing.can_fork("CPU")), None, None) == (8, 1)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert not sizing.can_fork("CPU") and not sizing.can_fork("Metal")
    assert sizing.size_pool(machine, sizing.Needs(200 * MB, 900 * MB, sizing.can_fork("CPU")), None, None) == (2, 4)


def test_a_run_with_no_fork_no_affinity_and_no_pss(tiny, clip, monkeypatch):
    monkeypatch.setattr(provider, "can_fork", lambda _: False)
    monkeypatch.delattr(psutil.Process, "cpu_affinity")
    monkeypatch.delattr(psutil.Process, "memory_full_info")
    monkeypatch.setattr(psutil, "LINUX", False)
    folder = deliver(clip).folder
    assert "morning" in said(folder)
    assert read(folder, "run")["usage"]["peak_memory_bytes"] > 100 * MB


def test_a_guarded_folder_names_full_disk_access(inbox, monkeypatch):
    def guarded(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    settings = load_settings()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(os, "scandir", guarded)
        patch.setattr(os, "mkdir", guarded)
        with pytest.raises(UnavailableError, match="Full Disk Access"):
            scan(settings)
        with pytest.raises(UsageError, match="Full Disk Access"):
            check_writable(inbox / "Documents", "output")


def test_attributes_that_change_during_a_run_do_not_fail_it(tiny, clip, tmp_path, monkeypatch):
    def decode(source, *rest, real=flow.decode_meeting):
        source[0].chmod(0o600)
        return real(source, *rest)

    monkeypatch.setattr(flow, "decode_meeting", decode)
    assert deliver(shutil.copy(clip, tmp_path / "previewed.wav"), language="en").status == "complete"


def test_a_folder_is_known_under_another_spelling(inbox, tmp_path, monkeypatch):
    def blind(path, real=os.stat, **options):
        return real(
            unicodedata.normalize("NFC", os.fspath(path)).replace("Ré", "ré").replace("Inbox", "inbox"), **options
        )

    (inbox / "résultats").mkdir()
    (inbox / "résultats/ours.mp3").touch()
    settings = load_settings(output=inbox / unicodedata.normalize("NFD", "Résultats"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", blind)
        assert scan(settings).recordings == {}
        assert lies_in(tmp_path / "Inbox/a.wav", inbox)
        assert not lies_in(tmp_path / "Inbox/../a.wav", inbox)


@pytest.mark.slow
def test_decomposed_names_and_a_home_with_spaces(first_run, clip, tmp_path, output, monkeypatch):
    home = tmp_path / "Application Support/會議 100%"
    shutil.copytree(first_run[1] / "prefect", home / "prefect")
    monkeypatch.setenv("NIGHTSCRIBE_HOME", str(home))
    recording = shutil.copy(clip, tmp_path / unicodedata.normalize("NFD", "Réunion.wav"))
    assert in_a_process("run", recording).returncode == 0
    assert [folder.name.rpartition("-")[0] for folder in results(output)] == ["Réunion"]
    assert nightscribe("speakers", "réunion").returncode == 0
    assert len(query(home, "select 1 from flow_run")) == 2


def test_sidecar_files_are_no_state(tiny, clip, inbox, output):
    deliver(clip, language="en")
    (output / ".nightscribe/runs").mkdir()
    for name in ("ledger/._29c8.json", "runs/._29c8.run"):
        (output / ".nightscribe" / name).write_bytes(b"\0\5\x16\7")
    crash_dead_runs(load_settings())
    assert overview(load_settings()).problems == []


def test_a_busy_mac_still_gets_one_worker():
    machine = sizing.Machine(cores=8, free_bytes=900 * MB, reclaimable_bytes=8000 * MB)
    assert sizing.size_pool(machine, sizing.Needs(200 * MB, 900 * MB, False), None, None) == (1, 8)
    with pytest.raises(UnavailableError, match="smaller --model"):
        sizing.size_pool(machine, sizing.Needs(200 * MB, 9000 * MB, False), None, None)


def test_the_cpu_takes_over_when_metal_does_not_load_or_is_turned_off(tiny, tmp_path, monkeypatch):
    def without_metal(spec, *sizes):
        if spec.options["use_gpu"]:
            raise LoadError("no device")
        return Pool(spec, *sizes)

    monkeypatch.setattr(provider, "wheel_backend", lambda: "Metal")
    monkeypatch.setattr(engine, "Pool", without_metal)
    for gpu in (True, False):
        remarks = []
        with start.start_engine(load_settings(models_dir=tmp_path, gpu=gpu), tiny, remarks.append) as running:
            assert (running.identity.backend, ["gpu = false" in each for each in remarks]) == ("CPU", [True] * gpu)
