"""Tell which earlier task a report is about."""

import re

from ...text.facts import without_facts
from ...text.terms import plain, terms
from .reports import VAGUE, Words

# A report is about a task if they share this many words, and this share of the task's. Longer tasks count as so long.
FEWEST_SHARED, SHARED_AT_LEAST, LONG_TASK_TERMS = 2, 0.6, 8
# The talk around an account must hold this many of the task's words, and this share of them.
FEWEST_AROUND, OWNERS_SHARE, OTHERS_SHARE = 3, 0.5, 0.8
ERRAND = re.compile(
    r"(?i)(?<!\bthe )(?<!\ba )\b(?:send|e?mail|submit|sign|pay|buy|book|invite|publish|cancel)\b"
    r"|发[给送]|[寄签买]|付[款钱清]|提交|通知"
)


def task_terms(text: str, owner: str | None) -> frozenset[str]:
    """What a task is about, without who does it and when."""
    return frozenset(terms(without_facts(text))) - VAGUE - set(terms(owner or ""))


def is_errand(text: str) -> bool:
    """Only its own verb finishes an errand: a lease that was printed is not yet sent."""
    return bool(ERRAND.search(plain(text)))


def is_about(task: frozenset[str], is_by_its_owner: bool, report: Words) -> bool:
    """Whether the report itself names the task."""
    if any(own and task.isdisjoint(own) for own in (report.verbs, report.objects)):
        return False
    # Who says "I sent it" of their own task need not say all of it again.
    share = SHARED_AT_LEAST / 2 if is_by_its_owner and report.verbs else SHARED_AT_LEAST
    enough = max(FEWEST_SHARED, int(share * min(len(task), LONG_TASK_TERMS) + 0.5))
    # "The lease is done" names a short task well enough.
    is_short_and_theirs = is_by_its_owner and not report.verbs and len(task) <= 5
    return len(task & (report.own | report.asked)) >= enough - is_short_and_theirs


def fit_as_account(task: frozenset[str], is_by_its_owner: bool, report: Words) -> int:
    """Few people say "done". They tell what they did, and name the task over several sentences. 0 if it doesn't fit."""
    own, around = len(task & report.own), len(task & report.around)
    fewest_own, share = (1, OWNERS_SHARE) if is_by_its_owner else (FEWEST_AROUND, OTHERS_SHARE)
    is_enough = own >= fewest_own and around >= max(FEWEST_AROUND, share * min(len(task), LONG_TASK_TERMS))
    return own + around if is_enough else 0
