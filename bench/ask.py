"""How often `ask` has the answer among its five sources, with all these meetings imported.

Example: python bench/ask.py meetings/natural meetings/ami -o archive
A meeting is a file in the format of meetings.py. Its reference may have `asks`, each a `question` with `evidence`.
The questions with no answer are model-written, and suit only those two folders.
"""

import argparse
import subprocess
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from harness import NIGHTSCRIBE, print_header, print_row
from meetings import read_meetings

from nightscribe.stages.archive.asking.ask import NOT_SAID, ask
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.write.replies import main_script

UNANSWERED = [
    "Which pension provider did we choose?",
    "How many parking spaces will the new office have?",
    "Who is organising the fire drill?",
    "What did the auditors say about our tax return?",
    "When does the lease on the delivery vans end?",
    "Which airline will carry the loans for the exhibition?",
    "What is the password for the guest wifi?",
    "新工厂打算建在哪个城市？",
    "員工健康檢查安排在哪一家醫院？",
    "¿Quién paga el seguro del autobús escolar?",
]


def is_across_languages(question: str, language: str) -> bool:
    asked_in = "zh" if main_script(question) == "CJK" else "es" if "¿" in question else "en"
    return asked_in != language[:2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="print each written answer")
    arguments = parser.parse_args()
    files = [path for folder in arguments.folders for path in sorted(folder.glob("*.json"))]
    subprocess.run([*NIGHTSCRIBE, "import", *files, "-o", arguments.output], check=True, stdout=subprocess.DEVNULL)
    settings, counts = load_settings(output=arguments.output), defaultdict(Counter)
    asks = [
        (
            "another language" if is_across_languages(each["question"], meeting.language) else "its language",
            meeting,
            each,
        )
        for folder in arguments.folders
        for meeting in read_meetings(folder)
        for each in meeting.reference.get("asks", [])
    ]
    for kind, meeting, each in [*asks, *(("no answer", None, {"question": question}) for question in UNANSWERED)]:
        reply = ask(each["question"], settings, date.today(), lambda _: None)
        hits = [
            meeting and source.meeting == f"{meeting.name}.json" and bool({*each["evidence"]} & {*source.segment_ids})
            for source in reply.sources
        ]
        is_written = reply.answer not in (None, NOT_SAID)
        counts[kind].update(
            all=1, five=any(hits), first=any(hits[:1]), unlikely=not reply.is_likely, written=is_written
        )
        if arguments.show:
            print(each["question"], "->", reply.answer, [number for number, hit in enumerate(hits, 1) if hit])
    print_header("question", "asked", "answer among five", "answer first", "said to have none", "answered in writing")
    for kind, own in counts.items():
        print_row([kind, *(own[name] for name in ("all", "five", "first", "unlikely", "written"))])


if __name__ == "__main__":
    main()
