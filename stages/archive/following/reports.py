"""Find where a meeting reports that something was done or put off."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from ....schemas.transcript import Segment, Transcript
from ...text import grammar
from ...text.facts import without_facts
from ...text.fillers import without_fillers
from ...text.terms import plain, stem, stems, terms, word_set

# WORKED is an account of past work, whose words don't say that it is finished.
DONE, MOVED, WORKED = "done", "moved", "worked"
PAST_FORMS = (
    "sent:send wrote:write written:write made:make paid:pay bought:buy spoke:speak spoken:speak ran:run built:build "
    "met:meet told:tell gave:give given:give drew:draw drawn:draw sold:sell brought:bring rang:ring set:set put:put "
    "did:do found:find took:take"
)
IRREGULAR = dict(re.findall(r"(\w+):(\w+)", PAST_FORMS))
# These finish any task. Another verb must be the task's own.
FINISHING = word_set("done finished completed complete sorted handled merged delivered implemented") | {"put together"}
PAST = rf"(?P<verb>\w{{2,}}ed|{'|'.join([*sorted(FINISHING), *IRREGULAR])})\b"
MEANWHILE = r"(?: (?:already|just|also|finally|now|all|actually|basically|then|been))*"
# "It is trained on speech" only describes. "It has been trained" and "it is now trained" report.
ENGLISH_DONE = re.compile(
    r"(?i)(?:\b(?:I|we)(?:'ve| have)?|\b(?:he|she|they|(?-i:[A-Z]\w+))(?:'ve| have| has)|\b(?:has|have)(?= been)"
    r"|(?:\b(?:is|are|was|were)|\w's)(?= (?:already|finally|all |now (?!\w+ed \w)|done|finished|complete|sorted))"
    rf"){MEANWHILE} {PAST}"
)
CHINESE_FINISHING = "完成|做完|[做弄办改写]好|[写改弄]完|搞定"
CHINESE_VERB = "[发寄交订签付修买]|提交|更新|联系|通知|确认"
CHINESE_DONE = re.compile(
    rf"已经?[^，。太很]{{0,8}}?(?:{CHINESE_FINISHING}|{CHINESE_VERB})|(?:{CHINESE_FINISHING})了"
    r"|[发寄交][给到过出][^，。]{0,6}了"
)
CHINESE_WORKED = re.compile("已经|(?<![为除罢])了(?![解，。！；]|$)|上一?次的?会|回去|[查问看试测估]过")
PUT_OFF = grammar.any_of(
    r"\b(?:postpon|reschedul|delay|defer)(?:e?d|ing)\b|\b(?:push|mov|slip)\w* (?:\w+ ){0,4}(?:back|(?:to"
    r"|until) (?:next|the end|\w+day))",
    r"\bneed (?:another|one more|a few more) (?:day|week|month)|\bwon't be (?:ready|done) (?:until|before)\b",
    "推迟|延期|延后|顺延|[推延改挪]到[下本这周星礼明后月\\d]",
)
CUES = (PUT_OFF, ENGLISH_DONE, CHINESE_DONE, CHINESE_WORKED)
NOT_SO = grammar.any_of(
    r"\b(?:not|never|if|once|when|until|unless|whether|hope|should|would|could|might|almost|nearly|half|partly"
    r"|started|thought|wish)\b|n't\b",
    r"\b(?:will|going to|need to|want to)\b|'ll\b",
    "没|未|不[了能会]|如果|要是|等到?|快要?|差不多|一半|开始|正在|会在|打算|准备|忘|拖",
)
# After the verb, as in "I found no caterer".
NO_RESULT = re.compile(r"(?i) (?:no|not|nothing|none|nobody)\b")
NOT_PUT_OFF = re.compile(r"(?i)\b(?:if|not|no|could|should|would)\b|n't (?!be)|如果|不用|不会|能不能")
AFTER_OBJECT = re.compile(r"(?i)[,;]|\b(?:to|for|from|with|in|on|at|and|but|so|that|which)\b")
SENTENCE_END = re.compile(r"[.!](?: |$)|(?<=\?) |[。！]")
# A report is the words this near to its verb, in characters, and the talk around it reaches three times as far.
# A Chinese character counts as three.
REACH, AROUND = 90, 3
VAGUE = stems("work week time call meeting people start today couple bunch 工作 时间 会议 部分 问题 负责")


class Words(NamedTuple):
    """A report's words, as stems."""

    verbs: frozenset[str]
    """What was done. Empty where any task may be meant."""
    objects: frozenset[str]
    """What it was done to, if that is said."""
    own: frozenset[str]
    asked: frozenset[str]
    """Those of the question that it answers."""
    around: frozenset[str]


@dataclass(frozen=True)
class Report:
    state: str
    segment: Segment
    words: Words


def reports_in(transcript: Transcript) -> Iterator[Report]:
    segments = transcript.spoken
    texts = [plain(without_fillers(each.text, transcript.language)) for each in segments]
    whole, starts = " ".join(texts), accumulate((len(text) + 1 for text in texts), initial=0)
    for (before, segment), said, start in zip(pairwise([None, *segments]), texts, starts, strict=False):
        assert segment is not None
        if grammar.QUESTION.search(said) and len(said) < REACH:
            continue
        is_answer = before and len(before.text) < 3 * REACH and grammar.QUESTION.search(plain(before.text))
        asked = frozenset(terms(before.text) if before and is_answer and len(said) < REACH else [])
        for cue in (found for pattern in CUES for found in pattern.finditer(said)):
            reach = REACH if cue[0].isascii() else REACH // 3
            lead, rest = said[max(0, cue.start() - reach) : cue.start()], said[cue.end() : cue.end() + reach]
            lead, rest = SENTENCE_END.split(lead)[-1], SENTENCE_END.split(rest)[0]
            if state := _state(lead, cue, rest):
                verb, at = (cue.groupdict().get("verb") or "").lower(), start + cue.start()
                verbs = frozenset([stem(IRREGULAR.get(verb, verb))] if verb and verb not in FINISHING else [])
                thing = AFTER_OBJECT.split(rest)[0] if state == DONE and cue[0].isascii() else ""
                words = Words(
                    verbs=verbs,
                    objects=frozenset(terms(without_facts(thing))) - VAGUE,
                    own=verbs.union(terms(lead + cue[0] + rest)),
                    asked=asked,
                    around=frozenset(terms(whole[max(0, at - AROUND * reach) : at + AROUND * reach])),
                )
                yield Report(state, segment, words)


def _state(lead: str, cue: re.Match[str], rest: str) -> str | None:
    """lead and rest are the words of its sentence before and after the cue."""
    clause = re.split(r"[,;，；]", lead)[-1] + cue[0]
    if cue.re is PUT_OFF:
        return None if NOT_PUT_OFF.search(clause) else MOVED
    is_taken_back = re.search(r"(?i)\bbut\b.*(?:\bnot\b|n't\b|\bstill\b)|还没|[但不][是过].*还|^[^，]*[吗呢]|\?$", rest)
    if NOT_SO.search(clause) or is_taken_back or NO_RESULT.match(rest):
        return None
    return WORKED if cue.re is CHINESE_WORKED else DONE
