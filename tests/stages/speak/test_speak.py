"""Minutes read aloud by a real Piper voice, also through a server that misbehaves."""

import json
import threading
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from results import result, timed
from scripts import SIMPLIFIED
from serving import Service
from support import in_a_process, nightscribe, wait_for

from nightscribe.schemas.errors import NightscribeError, UsageError
from nightscribe.stages.archive.digest import write_digest
from nightscribe.stages.audio.probe import probe
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.find import meeting_at
from nightscribe.stages.run import speaking
from nightscribe.stages.run.workbench import Workbench
from nightscribe.stages.speak.compare import compare
from nightscribe.stages.speak.script import MOST_WORDS, Passage, within_length
from nightscribe.stages.speak.spelling import spelled_out
from nightscribe.stages.speak.voices import fetch_piper, load_piper
from nightscribe.stages.store.ledger import Ledger

TALK = [
    ("Ann", "We decided to order 25 new chairs for the library."),
    ("Bob", "I will send the letter to the bank by Friday."),
]


@pytest.fixture(scope="module")
def piper(own_environment):
    return load_piper(fetch_piper("en", load_settings(), print, "now"))


@pytest.fixture
def meeting(output, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_MODEL", "base")
    monkeypatch.setenv("NIGHTSCRIBE_ENGINE", "ctranslate2")
    return result(output, timed(*TALK), "Library plans.wav", "2026-03-02")


@contextmanager
def speech_server(sound):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))) | {"path": self.path})
            requests[-1]["key"] = self.headers["authorization"]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(sound(requests[-1]["input"]))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def spoken_by(sound, folder):
    with (
        speech_server(sound) as (url, requests),
        Workbench(load_settings(speech_url=url, speech_style="Calm.")) as workbench,
    ):
        return speaking.speak_meeting(meeting_at(folder), workbench), requests


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (
            "$1,250 by March 2nd, 2026",
            "en",
            "one thousand two hundred fifty dollars by March second, twenty twenty-six",
        ),
        ("3.5% at 10:30 in Q4", "en", "three point five percent at ten thirty in Q four"),
        ("2026年3月涨了15%", "zh-Hans", "二零二六年三月涨了百分之十五"),
    ],
)
def test_numbers_are_spelled_out(text, language, expected):
    assert spelled_out(text, language) == expected


@pytest.mark.parametrize(
    ("heard", "fault"),
    [
        ("She von will order twenty-five chairs from Nord quest by Friday.", None),
        ("Siobhan will order chairs from Nordqvist by Friday.", "number"),
        ("Siobhan will order 25 chairs from Nordqvist by Monday.", "date"),
        ("Siobhan will not order 25 chairs from Nordqvist by Friday.", "negation"),
        ("Siobhan will order 25 chairs from Nordqvist by Friday. Thanks for listening.", "runs on"),
        ("Siobhan must paint 25 walls with Nordqvist by Friday.", "words"),
    ],
)
def test_what_counts_as_a_difference(heard, fault):
    found = compare("Siobhan will order 25 chairs from Nordqvist by Friday.", heard, "en", ["Siobhan"]).fault
    assert fault in found if fault else found is None


def test_the_length_is_bounded():
    assert len(within_length([Passage(["one two three four five"], "en", [])] * 1000)) == MOST_WORDS // 5


@pytest.mark.slow
def test_a_meeting_is_read_and_a_change_removes_its_sound(meeting):
    process = nightscribe("speak", "library", "--json")
    spoken = json.loads(process.stdout)
    assert (process.returncode, list(spoken["seconds"])) == (0, ["download", "load", "synthesis", "listening"]), (
        process.stderr
    )
    assert abs(probe(meeting / "minutes.mp3").streams[0].declared_ms / 1000 - spoken["audio_seconds"]) < 0.5
    assert "minutes.mp3 was removed" in nightscribe("edit", "library", "--title", "Chairs").stderr


@pytest.mark.slow
def test_the_digest_is_read_without_a_meeting_that_has_no_voice_and_forgetting_removes_it(meeting, output):
    result(output, timed(*SIMPLIFIED, language="zh"), "年会.wav")
    digest = write_digest(Ledger(output), [], datetime.now().astimezone(), print)
    assert "no default voice for Chinese" in nightscribe("speak").stderr and digest.with_suffix(".mp3").exists()
    assert nightscribe("forget", "library plans", "--yes").returncode == 0 and not list(output.rglob("*.mp3"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda text: text.replace("twenty-five ", ""), "number"),
        (lambda text: f"{text} And that is how the story ends." if "chairs" in text else text, "runs on"),
    ],
)
def test_a_sentence_that_a_server_spoils_is_retried_reported_and_left_out(meeting, piper, change, fault):
    spoken, requests = spoken_by(lambda text: piper(change(text)), meeting)
    assert [fault in line for line in spoken.left_out if "chairs" in line] == [True]
    assert (
        sum("twenty-five new chairs" in each["input"] for each in requests) == 3 and "left out" in requests[-1]["input"]
    )
    assert (requests[0]["path"], requests[0]["instructions"]) == ("/v1/audio/speech", "Calm.")


@pytest.mark.slow
def test_a_server_that_says_other_things_gives_no_file(meeting, piper):
    with pytest.raises(NightscribeError, match="library version"):
        spoken_by(lambda _: piper("The weather stays mild over the hills."), meeting)
    assert not (meeting / "minutes.mp3").exists()


def test_a_server_on_another_machine_needs_consent():
    with pytest.raises(UsageError, match="speech_remote"):
        load_settings(speech_url="http://speech.invalid/v1")


def test_without_the_extra_it_says_how_to_get_it(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['piper'] = sys.modules['unicode_rbnf'] = None")
    process = in_a_process("speak", PYTHONPATH=tmp_path)
    assert (process.returncode, "'.[speak]'" in process.stderr) == (2, True)


@pytest.mark.slow
def test_the_nightly_run_speaks_in_a_task_whose_failure_costs_nothing(meeting, prefect_home, inbox, output):
    with (
        speech_server(lambda _: b"no sound") as (url, asked),
        Service(prefect_home, cron="* * * * *", speak_digest=True, speech_url=url, speech_key="the-key") as service,
    ):
        wait_for(lambda: "Completed" in service.states("nightly"), 180, every=1)
        failed = {"task_runs": {"state": {"type": {"any_": ["FAILED"]}}}}
        assert wait_for(lambda: service.post("/task_runs/filter", failed), every=1)[0]["name"].startswith("speak")
    assert asked[0]["key"] == "Bearer the-key"
    assert "was not read aloud" in service.log.read_text() and "chairs" in next(output.glob("digest-*.md")).read_text()


@pytest.mark.parametrize(
    ("heard", "is_right"),
    [
        ("on march tenth, twenty twenty six.", True),
        ("on march tenth, twenty twenty five.", False),
        ("on may tenth, 2026.", False),
    ],
)
def test_a_date_may_be_heard_in_words_and_small_letters(heard, is_right):
    verdict = compare("The meeting was on March 10th, 2026.", f"The meeting was {heard}", "en", [])
    assert (verdict.fault is None) == is_right
