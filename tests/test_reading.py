"""The blind reading hides the systems and counts the verdicts, and training never sees what is set aside."""

import json

import reading
from meetings import Meeting
from support import ROOT

from nightscribe.schemas.summary import Item, Summary, Topic
from nightscribe.stages.store.files import write_atomic
from nightscribe.stages.store.records import to_json


def test_no_meeting_that_is_set_aside_has_labels_to_learn_from():
    rows = [json.loads(row) for path in ROOT.glob("training/labels/*.jsonl") for row in path.read_text().splitlines()]
    assert rows and not {row["meeting"] for row in rows} & set(reading.SET_ASIDE)


def test_a_packet_names_no_system_and_its_verdicts_reach_the_right_one(tmp_path):
    item = Item(text="Buy paint.", segment_ids=[0], owner="Ann")
    sets = {
        "former": Summary(backend="builtin", decisions=[item]),
        "latter": Summary(backend="builtin", actions=[item, item], topics=[Topic(**dict(item), notes=[item])]),
    }
    for system, summary in sets.items():
        write_atomic(tmp_path / f"minutes/{system}/m/summary.json", to_json(summary))
    key = {"decisions": [], "actions": [{"text": "Buy paint."}], "key_points": [{"text": "It is grey."}]}
    (tmp_path / "m.json").write_text(json.dumps(key))
    reading.blind(tmp_path, Meeting("m", "en", [{"speaker": "Ann", "text": "I'll buy paint."}], {}), tmp_path)
    packet = (tmp_path / "packets/m.md").read_text()
    assert not any(name in packet for name in (*sets, "builtin"))

    latter, former = "AB" if "Set A\n\n### Actions" in packet else "BA"
    clean = {name: [] for name in ("false", "unclear", "not_items", "wrong_owner_or_due", "covered")}
    faulty = clean | {"false": [3], "not_items": [2], "wrong_owner_or_due": [1], "covered": ["I1"]}
    verdicts = {"sets": {former: clean, latter: faulty}, "ranking": [latter, former]}
    (tmp_path / "verdicts/m.json").write_text(json.dumps(verdicts))
    own = reading.count(tmp_path, "former")["en", "latter"]
    shares = [(own[part], own[whole]) for part, whole in reading.SHARES.values()]
    assert shares == [(0, 0), (1, 2), (1, 2), (1, 1), (0, 1), (1, 3), (0, 3), (1, 1)]
