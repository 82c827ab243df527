"""How well `ask` answers questions about real recurring meetings.

Example: python bench/series.py meetings -o archive bench/questions/set_aside.json
meetings holds the folders ethereum, icsi and taiwan, in the format of meetings.py. The questions and their labels are
model-written. Those in tuning.json shaped the ranking, so only set_aside.json scores it.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from harness import NIGHTSCRIBE

from nightscribe.stages.archive.asking.ask import ask
from nightscribe.stages.config.load import load_settings

# ICSI's meetings come with numbers and no dates.
FIRST_WEEK = date(2001, 1, 1)


def import_series(meetings: Path, output: Path) -> None:
    command = [*NIGHTSCRIBE, "import", "-o", output]
    dated = [path for name in ("ethereum", "taiwan") for path in sorted((meetings / name).glob("*.json"))]
    subprocess.run([*command, *dated], check=True, stdout=subprocess.DEVNULL)
    for path in sorted((meetings / "icsi").glob("*.json")):
        day = FIRST_WEEK + timedelta(weeks=int(re.sub(r"\D", "", path.stem)))
        subprocess.run([*command, path, "--date", str(day)], check=True, stdout=subprocess.DEVNULL)


def holds(places: list[dict], meeting: str, segment_ids: list[int]) -> bool:
    return any(f"{each['meeting']}.json" == meeting and set(each["segments"]) & set(segment_ids) for each in places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("meetings", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    arguments = parser.parse_args()
    if not arguments.output.exists():
        import_series(arguments.meetings, arguments.output)
    settings, counts = load_settings(output=arguments.output), Counter[str]()
    for each in json.loads(arguments.questions.read_bytes()):
        reply = ask(each["question"], settings, date.today(), lambda _: None)
        hits = [holds(each["answers"], source.meeting, source.segment_ids) for source in reply.sources]
        old = [holds(each["outdated"], source.meeting, source.segment_ids) for source in reply.sources]
        if not each["answers"]:
            counts.update({"with no answer": 1, "of those, told so": not reply.is_likely})
            continue
        counts.update({"with an answer": 1, "right first": any(hits[:1]), "right among five": any(hits)})
        counts.update({"wrongly told there is none": not reply.is_likely})
        counts.update({"with an outdated answer": bool(each["outdated"]), "outdated first": any(old[:1])})
    for name, count in counts.items():
        print(f"{name}: {count:d}")


if __name__ == "__main__":
    main()
