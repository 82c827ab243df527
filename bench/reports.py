"""How often a later meeting's report that a task is done is right, on real recurring meetings.

Example: python bench/reports.py -o archive bench/questions/tasks_set_aside.json
series.py makes the archive. The tasks are model-written and model-labelled, and are added to a copy of it as a user
would add them. Those in tasks_tuning.json shaped the rules.
"""

import argparse
import json
import shutil
import tempfile
from datetime import date
from pathlib import Path

from nightscribe.stages.archive.following.actions import list_actions
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.apply import apply
from nightscribe.stages.meeting.changes.items import EditMinutes
from nightscribe.stages.meeting.find import find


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
    proposed = right = 0
    for action in actions:
        done = [each for each in action.later if each.state == "done"]
        if done and action.text in tasks:
            places = [
                (each["meeting"], f"#s{number}") for each in tasks[action.text]["done"] for number in each["segments"]
            ]
            is_right = any(name in each.link and each.link.endswith(end) for each in done for name, end in places)
            proposed, right = proposed + 1, right + is_right
            print(
                "right" if is_right else "done, but by other words" if places else "WRONG",
                action.text,
                [each.text for each in done],
            )
    picked = [
        action for action in actions if action.text not in tasks and any(each.state == "done" for each in action.later)
    ]
    print(
        f"{right} of {proposed} proposals are right. {sum(bool(each['done']) for each in tasks.values())} "
        "tasks were reported done."
    )
    print(f"{len(picked)} of the minutes' own {len(actions) - len(tasks)} actions have a proposal, which has no label.")


if __name__ == "__main__":
    main()
