"""After any changes, undos, moves and kills, the files are those of a replay of the log."""

import json
import random
import shutil
from contextlib import suppress

import pytest
from interrupting import interrupt
from results import result, timed
from scripts import TALK
from support import change, nightscribe, read

from nightscribe.schemas.errors import UsageError
from nightscribe.schemas.log import Log
from nightscribe.stages.export.people import people
from nightscribe.stages.meeting.changes.items import EditMinutes, Tick
from nightscribe.stages.meeting.changes.remaking import Mend
from nightscribe.stages.meeting.changes.speakers import Name
from nightscribe.stages.meeting.changes.undo import Undo
from nightscribe.stages.meeting.changes.words import Correct
from nightscribe.stages.meeting.find import find
from nightscribe.stages.replay.reading import read_edition, read_result
from nightscribe.stages.replay.replay import History
from nightscribe.stages.store.records import read_if_sound

WORDS, NAMES = ["pier", "next Monday", "", "码头", "the"], ["Rosa", "Ann", "Speaker 7"]
STEPS, MOST_WRITES = 25, 150


def some_change(edition, chance):
    segment, item = chance.choice(edition.transcript.spoken), chance.choice(edition.summary.items)
    word, speaker = chance.choice(segment.text.split() or ["x"]), chance.choice(people(edition.transcript)).name
    return chance.choice(
        [
            Correct(old=word, new=chance.choice(WORDS)),
            Correct(old=word, new=chance.choice(WORDS), segments=[segment.id]),
            Correct(old=segment.text, new=""),
            Correct(speaker=chance.choice(NAMES), segments=[segment.id]),
            Name(names={speaker: chance.choice(NAMES)}),
            EditMinutes(item=item.id, strikes=True),
            EditMinutes(item=item.id, text=f"Ask about {word}", owner=speaker),
            EditMinutes(item=item.id, section="questions"),
            EditMinutes(section="actions", text=f"Buy {word}", due="Friday"),
            EditMinutes(title=f"On {word}", date="2026-04-01"),
            Tick(item=item.id, done=True),
            *[Undo()] * 3,
        ]
    )


def log_of(folder):
    return (read_if_sound(folder / "corrections.json", Log) or Log()).corrections


def shown(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.release) for seed in range(2, 30))])
def test_the_files_are_always_a_replay_of_the_log(output, seed):
    chance, folder = random.Random(seed), result(output, timed(*TALK))
    first, meeting_id = read_result(folder), read(folder, "run")["source"]["sha256"]
    stack = [shown(folder)]  # The files as they were at each length of the log.
    for step in range(STEPS):
        if chance.random() < 0.2:
            target = output.joinpath(*["below"] * chance.randrange(5), f"moved {step}")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, target)
            folder = target
        assert find(output, meeting_id).folder == folder
        asked, log = some_change(read_edition(folder), chance), log_of(folder)

        def work(asked=asked, folder=folder):
            with suppress(UsageError):
                change(folder, asked)

        if chance.random() < 0.3:
            interrupt(work, chance.randrange(MOST_WRITES), "kill -9")
        else:
            work()
        now = log_of(folder)
        assert now in ([log, log[:-1]] if isinstance(asked, Undo) else [log, [*log, *now[-1:]]])
        replayed, published = History(first.heard, first.written, now).edition, read_edition(folder)
        assert published.transcript == replayed.transcript
        assert (
            published.summary.model_copy(update={"transcript_sha256": first.written.transcript_sha256})
            == replayed.summary
        )
        stack = [*stack, shown(folder)][: len(now) + 1]
        assert shown(folder) == stack[-1], f"step {step}: {asked}"
        listed = {each["text"] for each in json.loads(nightscribe("actions", "--all", "--json").stdout)}
        assert listed == {" ".join(each.text.split()) for each in replayed.summary.actions}
    change(folder, Mend())
    assert shown(folder) == stack[-1] and nightscribe("check", folder).returncode == 0
