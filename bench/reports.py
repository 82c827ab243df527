"""How often a later meeting's report that a task is done is right, on real recurring meetings.

Example: python bench/reports.py -o archive bench/questions/tasks_set_aside.json
series.py makes the archive. The tasks are model-written and model-labelled, and are added to a copy of it as a user
would add them. Those in tasks_tuning.json shaped the rules.
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from nightscribe.stages.archive.following.actions import Mention, list_actions
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.apply import apply
from nightscribe.stages.meeting.changes.items import EditMinutes
from nightscribe.stages.meeting.find import find


def judge(said: list[Mention], task: dict) -> str:
    places = [(each["meeting"], f"#s{number}") for each in task["done"] for number in each["segments"]]
    if any(name in each.link and each.link.endswith(end) for each in said for name, end in places):
        return "right"
    return "done, but by other words" if places else "not done"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    arguments = parser.parse_args()
    tasks = {each["task"]: each for each in json.loads(arguments.tasks.read_bytes())}
    with tempfile.TemporaryDirectory() as scratch:
        settings = load_settings(
            output=shutil.copytree(arguments.output, Path(scratch, "output")), home=Path(scratch, "home")
        )
        for text, task in tasks.items():
            change = EditMinutes(section="actions", text=text, owner=task["owner"])
            apply(find(settings.output, task["meeting"], exact=True), change, settings, str, afterwards=lambda _: None)
        actions = list_actions(settings, date.today(), str)
    for state in ("done", "worked"):
        verdicts = Counter[str]()
        for action in actions:
            if said := [each for each in action.later if each.state == state]:
                verdict = judge(said, tasks[action.text]) if action.text in tasks else "the minutes' own, with no label"
                verdicts[verdict] += 1
                print(verdict, action.text, [each.text for each in said])
        print(f"Shown as {state}: {dict(verdicts)}")
    print(f"Of {len(tasks)} tasks, {sum(bool(each['done']) for each in tasks.values())} were reported done.")


if __name__ == "__main__":
    main()
