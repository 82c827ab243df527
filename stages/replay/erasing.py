"""Remove words for good: from the originals and the log, and from whatever a new run hears or writes."""

import hashlib
import secrets
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from ...schemas.language import CHINESE
from ...schemas.log import Attribution, Check, Edit, Erasure, Renaming, Replacement, Step
from ...schemas.run import AttemptReport, Run
from ...schemas.summary import Item, Summary
from ...schemas.transcript import SPEAKER_LABELS, Speaker, Transcript, number_in_label
from ..text.chinese import folded, prevailing_script
from .carry import vanished
from .corrections import REMOVED, corrected, corrected_text, word_pattern
from .edits import corrected_edit, quoting_edit
from .naming import with_matched_names
from .replay import Result, as_original, unedited_minutes


def for_good(result: Result) -> Result:
    """Writes each replacement into the originals, and leaves only an erasure of it in the log."""
    replacements = [step for step in result.log if isinstance(step, Replacement)]
    names = _new_names(result.heard, result.log, replacements)
    heard = _renamed(corrected(result.heard, replacements)[0], names)
    # Words that one passage alone held must also go from all that has no place in the recording.
    said = " ".join(segment.text for segment in heard.segments)
    everywhere = [
        each if holds_any(said, [each]) else each.model_copy(update={"places": None}) for each in replacements
    ]
    log = [
        quoting_edit(step, index, result.log, result.heard) if isinstance(step, Edit) and step.quotes else step
        for index, step in enumerate(result.log)
    ]
    log = [_step_for_good(step, log[index + 1 :], everywhere, names) for index, step in enumerate(log)]
    log = _without_hidden_wordings(log, result, heard)
    erased = replace(result, heard=heard, written=None, log=log, run=run_without_erased(result.run, log))
    if result.written is None:
        return erased
    summary, _ = unedited_minutes(result, result.written, result.edition.transcript)
    summary = summary.with_items(
        lambda item: item.model_copy(update={"owner": names.get(item.owner or "", item.owner)})
    )
    summary = _minutes_without(summary, everywhere)
    if vanished(summary.title or "", result.heard, heard):  # It was made of the words that are gone.
        summary = summary.model_copy(update={"title": None})
    written = as_original(summary, heard, erased.edition.transcript)
    return replace(erased, written=written.model_copy(update={"is_outdated": result.written.is_outdated}))


def original_of(heard: Transcript, log: list[Step]) -> Transcript:
    """What is kept of a transcript that was just made: all but the words that were removed for good."""
    heard = with_matched_names(heard)
    for erasure in _erasures(log):
        texts = [*(segment.text for segment in heard.segments), *names_in(heard, [])]
        replacements = _recovered([erasure], texts)
        heard = _renamed(corrected(heard, replacements)[0], _new_names(heard, log, replacements))
    return heard


def minutes_without_erased(summary: Summary, log: list[Step]) -> Summary:
    """Removes erased words from minutes that were just written. Their title may come from the file's name."""
    texts = [summary.title or "", *(item.text for item in summary.items)]
    return _minutes_without(summary, _recovered(_erasures(log), texts))


def run_without_erased(run: Run, log: list[Step]) -> Run:
    """Removes erased words from a run's findings, repairs and notes, which quote what was heard."""
    if not (erasures := _erasures(log)):
        return run

    def clean(value: str | int | None) -> str | int | None:
        return REMOVED if isinstance(value, str) and _recovered(erasures, [value]) else value

    def cleaned(attempt: AttemptReport) -> AttemptReport:
        findings = [each.model_copy(update={"message": clean(each.message)}) for each in attempt.findings]
        repairs = [
            each.model_copy(update={"original": clean(each.original), "repaired": clean(each.repaired)})
            for each in attempt.repairs
        ]
        return attempt.model_copy(update={"findings": findings, "repairs": repairs})

    chunks = [chunk.model_copy(update={"attempts": list(map(cleaned, chunk.attempts))}) for chunk in run.chunks]
    title = run.source.title or ""
    source = run.source.model_copy(update={"title": corrected_text(title, _recovered(erasures, [title])) or None})
    return run.model_copy(update={"chunks": chunks, "notes": list(map(clean, run.notes)), "source": source})


def holds_any(text: str, replacements: Iterable[Replacement]) -> bool:
    return any(word_pattern(each.old).search(folded(text)) for each in replacements)


def names_in(heard: Transcript, log: list[Step]) -> list[str]:
    """All that a speaker is called, was called, or might be called."""
    names = [segment.speaker for segment in heard.segments]
    for speaker in heard.speakers:
        names += [speaker.label, speaker.name, speaker.matched, speaker.suggested]
    for step in log:
        if isinstance(step, Renaming):
            names += [*step.names, *step.names.values()]
        elif isinstance(step, Attribution):
            names.append(step.speaker)
    return list(dict.fromkeys(filter(None, names)))


def _new_names(heard: Transcript, log: list[Step], replacements: list[Replacement]) -> dict[str, str]:
    """Maps each name that holds the words to what is left of it. Where nothing is, it becomes a label."""
    known, shown = names_in(heard, log), corrected(heard, [each for each in log if not isinstance(each, Edit)])[0]
    earlier_labels = {each.name: each.label for each in shown.speakers}
    for renaming in (step for step in log if isinstance(step, Renaming)):
        earlier_labels = {new: old for old, new in renaming.names.items()} | earlier_labels
    taken = {*map(number_in_label, known), *(each.id for each in heard.speakers)}
    script = prevailing_script(each.text for each in heard.segments) if heard.language in CHINESE else None
    free_labels = (SPEAKER_LABELS[script].format(number) for number in count(1) if number not in taken)
    in_use, names = {each.speaker for each in shown.segments}, {}
    for name in known:
        if number_in_label(name) or (left := corrected_text(name, replacements)) == name:
            continue
        label = earlier_labels.get(name, "")
        names[name] = left or (label if number_in_label(label) and label not in in_use else next(free_labels))
        in_use.add(names[name])
    return names


def _renamed(heard: Transcript, names: dict[str, str]) -> Transcript:
    def rename(speaker: Speaker) -> Speaker:
        changes = {"label": names.get(speaker.label, speaker.label), "name": names.get(speaker.name, speaker.name)}
        if speaker.matched in names:
            changes |= {"matched": None, "named_by": None}
        if speaker.suggested in names:
            changes |= {"suggested": None, "suggested_by": None}
        return speaker.model_copy(update=changes)

    segments = [
        each.model_copy(update={"speaker": names[each.speaker]}) if each.speaker in names else each
        for each in heard.segments
    ]
    return heard.model_copy(update={"segments": segments, "speakers": list(map(rename, heard.speakers))})


def _without_hidden_wordings(log: list[Step], before: Result, heard: Transcript) -> list[Step]:
    """A wording that was since struck or replaced may hold the words inexactly, where the user can't see them."""
    shown = {item.id for item in before.edition.summary.items} if before.edition.summary else set()
    last = {step.item: step for step in log if isinstance(step, Edit) and step.text}

    def is_trace(step: Edit) -> bool:
        is_shown = step.item in shown and last.get(step.item) is step
        return not is_shown and vanished(step.text or "", before.heard, heard)

    return [
        step.model_copy(update={"text": REMOVED}) if isinstance(step, Edit) and is_trace(step) else step for step in log
    ]


def _step_for_good(step: Step, later: list[Step], replacements: list[Replacement], names: dict[str, str]) -> Step:
    if isinstance(step, Edit):
        return corrected_edit(step, [Renaming(names=names), *replacements])
    if isinstance(step, Check):
        return step
    if isinstance(step, Attribution):
        return step.model_copy(update={"speaker": names.get(step.speaker, step.speaker)})
    if isinstance(step, Renaming):
        by_id = {number: names.get(new, new) if isinstance(new, str) else new for number, new in step.by_id.items()}
        by_name = {names.get(old, old): names.get(new, new) for old, new in step.names.items()}
        return step.model_copy(update={"names": by_name, "by_id": by_id})
    # What it put in may be what a later one takes out.
    new = corrected_text(step.new, [each for each in later if isinstance(each, Replacement)])
    if isinstance(step, Erasure):
        return step.model_copy(update={"new": new})
    salt, old = secrets.token_hex(8), _comparable(step.old)
    return Erasure(salt=salt, sha256=_hash(salt, old), length=len(old), new=new, places=step.places)


def _minutes_without(summary: Summary, replacements: list[Replacement]) -> Summary:
    """Replaces the words everywhere, also where a model put them into a line that cites another passage."""

    def clean(text: str) -> str:
        return corrected_text(text, replacements)

    def clean_rest(item: Item) -> Item:
        replaces = [old.model_copy(update={"text": clean(old.text)}) for old in item.replaces]
        return item.model_copy(update={"replaces": replaces, "original": item.original and clean(item.original)})

    unverified = [
        each for each in summary.unverified if not holds_any(" ".join(map(str, dict(each).values())), replacements)
    ]
    return summary.reworded(clean).with_items(clean_rest).model_copy(update={"unverified": unverified})


def _recovered(erasures: list[Erasure], texts: list[str]) -> list[Replacement]:
    """Finds the words of each erasure in the texts, by their hash."""
    found = []
    for erasure in erasures:
        length, said = erasure.length, map(_comparable, texts)
        parts = (text[start : start + length] for text in said for start in range(len(text) - length + 1))
        if old := next((part for part in parts if _hash(erasure.salt, part) == erasure.sha256), None):
            found.append(Replacement(old=old, new=erasure.new, places=erasure.places))
    return found


def _erasures(log: list[Step]) -> list[Erasure]:
    return [step for step in log if isinstance(step, Erasure)]


def _comparable(text: str) -> str:
    return " ".join(folded(text).lower().split())


def _hash(salt: str, text: str) -> str:
    return hashlib.sha256((salt + text).encode(errors="replace")).hexdigest()
