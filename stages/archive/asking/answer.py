"""A language model's short answer from some passages. Each sentence must pass the check of the minutes."""

import tempfile
from pathlib import Path

from ....schemas.language import split_language
from ....schemas.settings import Settings
from ....schemas.summary import Unverified
from ...minutes.check.check import Checker, Claim
from ...minutes.check.lines import Line
from ...minutes.write import prompts
from ...models.chat.asking import Asker, numbered
from ...models.chat.choice import own_memory
from ...models.chat.servers import open_server
from ...models.vectors.encoder import Encoder
from ...text.chinese import to_script
from ...text.languages import guess_language
from ...text.printing import Say
from ...text.terms import terms
from ..tables import NOTE
from .passages import Passage

MOST_SENTENCES, LONGEST_LINE = 2, 300
LEAST_LIKENESS = 0.35


def write_answer(
    question: str, passages: list[Passage], encoder: Encoder | None, settings: Settings, say: Say
) -> tuple[list[str], int]:
    """Sentences that end with their passages' dates and numbers, and how many others failed the check."""
    language = passages[0].meeting["language"] or guess_language(passages[0].rows[0]["text"])[0]
    lines = [
        Line(row["text"][:LONGEST_LINE], (number,), row["speaker"], language=split_language(language)[0])
        for number, passage in enumerate(passages, 1)
        if not (passage.changed_at() or passage.is_earlier)
        for row in passage.rows
    ]
    if not lines:
        return [], 0
    content = f"{numbered([line.with_speaker for line in lines])}\n\nQuestion: {question}"
    # No reply is kept, since `forget` could not tell whose it is.
    with own_memory(settings), open_server(settings, say) as server, tempfile.TemporaryDirectory() as replies:
        asker = Asker(server, Path(replies), say)
        asker.prepare()
        reply = asker.ask(prompts.answering(language), content, len(lines))
    if reply is None:
        return [], 1
    (code, script), passed = split_language(language), []
    findings = [finding for finding in reply.items if finding.text]
    for finding in findings:
        text = to_script(finding.text, script) if script else finding.text
        item = Checker(lines, code).check(Claim("overview", text, tuple(n - 1 for n in finding.lines)))[0]
        if not isinstance(item, Unverified) and _is_about(question, text, encoder):
            passed.append(f"{text} " + " ".join(f"({_day(passages[n - 1])}) [{n}]" for n in sorted(item.segment_ids)))
    return list(dict.fromkeys(passed))[:MOST_SENTENCES], len(findings) - len(passed)


def _day(passage: Passage) -> str:
    day = (passage.meeting["recorded_at"] or "")[:10]
    return f"{day}, your note" if passage.rows[0]["kind"] == NOTE else day


def _is_about(question: str, text: str, encoder: Encoder | None) -> bool:
    """A weak model quotes whatever line comes first, and a quotation passes the check."""
    if encoder is None:
        return not set(terms(question)).isdisjoint(terms(text))
    asked, said = encoder.encode([question, text]).meaning
    return float(asked @ said) >= LEAST_LIKENESS
