"""How often `ask` finds the answers to the questions that nothing was fitted on.

Example: python training/score_ask.py -o archive meetings/ami/*.json
The further transcripts answer nothing. They stand for the rest of an archive.
"""

from collections import Counter, defaultdict
from datetime import date

from questions import QUESTIONS, archive_for, arguments_for, read_questions

from nightscribe.stages.archive.asking.ask import ask
from nightscribe.stages.minutes.write.replies import main_script


def main() -> None:
    questions, counts = read_questions(QUESTIONS / "held-out.txt"), defaultdict[str, Counter[str]](Counter)
    settings = archive_for(questions, arguments_for(__doc__))
    for each in questions:
        reply = ask(each.text, settings, date.today(), lambda _: None)
        hits = [each.is_answered_by(source.meeting, source.segment_ids) for source in reply.sources]
        asked_in = "zh" if main_script(each.text) == "CJK" else "es" if "¿" in each.text else "en"
        is_across = asked_in != next(iter(each.evidence), "")[:2]
        kind = "no answer" if not each.evidence else "across languages" if is_across else "its language"
        counts[kind].update(asked=1, among_five=any(hits), first=any(hits[:1]), said_to_have_none=not reply.is_likely)
    for kind, own in counts.items():
        print(f"{kind}:", ", ".join(f"{name.replace('_', ' ')} {count:d}" for name, count in own.items()))


if __name__ == "__main__":
    main()
