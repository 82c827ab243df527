"""Keep what only the pages store in released/VERSION/reviewed, for test_released.py. Run it before a release."""

import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from results import result, timed
from support import change, deliver, nightscribe

from nightscribe.schemas.base import span
from nightscribe.schemas.summary import Item, Summary, Topic
from nightscribe.schemas.transcript import Cause, Gap
from nightscribe.stages.meeting.changes.doubts import MarkChecked
from nightscribe.stages.meeting.changes.items import EditMinutes
from nightscribe.stages.meeting.changes.selection import Selected
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.store.reader import choose_language

with tempfile.TemporaryDirectory(prefix="meetings-") as temporary:
    output = Path(temporary, "output")
    os.environ.update(NIGHTSCRIBE_HOME=f"{temporary}/home", NIGHTSCRIBE_OUTPUT=str(output))
    said = [("Ann", "The hall is free in May."), ("Bob", "We take it."), ("Ann", "I will print the posters.")]
    transcript = timed(*said, doubts=[Gap.of(span(1900, 2500), Cause.SOUND_WITHOUT_TEXT)])
    note = Item(text="We take it.", segment_ids=[1], is_quotation=True)
    topics = [Topic(text="Venue", segment_ids=[0], notes=[note]), Topic(text="Posters", segment_ids=[2])]
    folder = result(output, transcript, summary=Summary(backend="builtin", language="en", topics=topics))
    change(folder, MarkChecked(doubts=[1900]))
    change(folder, EditMinutes(item=2, after=3))
    change(folder, EditMinutes(text=said[0][1], section="decisions", selection=[Selected(id=0, start=0, stop=24)]))
    across = [Selected(id=0, start=20, stop=24), Selected(id=1, start=0, stop=2)]
    change(folder, Correct(selection=across, new="June. They"))
    nightscribe("note", "Ask for a second key.").check_returncode()
    choose_language("zh-Hans", output)
    Path(temporary, "empty.mp3").touch()
    deliver(Path(temporary, "empty.mp3"))
    target = Path(__file__).with_name("released") / version("nightscribe") / "reviewed"
    shutil.copytree(output, target, ignore=shutil.ignore_patterns("claims"))
