"""Phrases that mark a decision, an action or an open question, in English and Simplified Mandarin.

The network takes some as evidence, so train it again after a change.
"""

from ...text.facts import CHINESE_DATE
from ...text.grammar import CHINESE_NAME, MUST, NAME, WILL, any_of

TASK = (
    r"(?:arrang|ask|book|buy|call|chas|check|circulat|come up with|complet|contact|coordinat|creat|deliver|design|"
    r"distribut|draft|e-?mail|evaluat|fill (?:in|out)|find out|finali[sz]|finish|fix|follow up|get back|handl|"
    r"investigat|invit|look(?:ing)? (?:\w+ )?(?:at|into)|negotiat|order|organi[sz]|post|prepar|produc|publish|"
    r"reach out|report|research|review|schedul|send|set up|shar|speak (?:to|with)|specify|submit|take care|test|"
    r"updat|upload|work(?:ing)? (?:\w+ ){0,2}(?:on|together)|writ|do the|doing)(?:e|ing)?\b"
)
ADVERB = r"(?:(?:be|also|then|just|please|first|go|and|try to|start|\w+ly) )*"
YOU = r"\byou(?: two| both| all| guys)?"
CHINESE_TASK = (
    "负责|跟进|整理|联系|联络|准备|提交|完成|安排|确认|发给|寄给|交给|发出|发到|通知|预订|预约|更新|处理|修改|测试|"
    "回复|汇报|调查|起草|写好|做完|打电话"
)

# Each cue has a weight. A line's weights add up, and rules.py says how much is enough.
DECLARED = any_of(
    r"\b(?:we|they|team|board|group|committee|everyone)(?:'ve|'re| are| had| have| has)?(?: \w+){0,2}? "
    r"(?:decided|agreed|settled on|approved|chose|chosen|voted|resolved)\b",
    r"\bI(?:'ve| have)? (?:decided|approved)\b",
    r"\b(?:it'?s|it is|it was|that'?s|been) (?:decided|agreed|settled|approved)\b",
    r"\b(?:the|our) (?:\w+ )?decision (?:is|was)\b",
    r"^(?:decision|agreed|decided|resolved):|\bmotion (?:passes|carries|carried|passed)\b",
    r"(?:我们|大家|会议|那就|最后|已经|一致|最终|公司)[^，。的]{0,4}(?:决定|同意|商定|确定了|批准)(?!的|性|因素|权)",
    r"^决定|一致通过|就这么定|决议|拍板|敲定|就定[在为]",
)
DECISION = {
    DECLARED: 3.0,
    any_of(
        rf"\b(?:we(?:{WILL}|'re| are| should)?|let's) (?:just |all |probably )?"
        r"(?:go(?:ing)? (?:with|for)|stick(?:ing)? (?:with|to)|settle|opt)\b",
        rf"\b(?:we(?:{WILL}| just)?(?: can)?|let's) (?:just )?(?:scrap|drop|skip|leave out)\b",
        r"^(?!(?:yes|no|here|there|so|but|and|that|how|what|where)\b)\w+ it is(?:,? then)?[.!]?$",
        r"那就(?:用|选|按|采用|改)|就按.{1,12}[来办做]|(?:我们|那就?)改[到成为]",
    ): 2.2,
}
ACTION = {
    any_of(r"\baction (?:item|point)\b|^(?:action|to-?do):", r"待办|行动项"): 3.0,
    any_of(
        rf"(?:\bI|{YOU}|\bhe|\bshe|\beveryone|{NAME}){WILL} {ADVERB}{TASK}",
        rf"{NAME}(?: should| must| needs to| has to| can) {ADVERB}{TASK}",
        rf"\b(?:can|could|would|will) you {ADVERB}{TASK}|\bplease {TASK}|\bI(?:'d)? (?:want|like|need) you to\b",
        r"\b(?:is|are|be|'m) (?:responsible for|in charge of)\b",
        rf"(?:我来|我会|我去|我负责|请你|请(?={CHINESE_NAME})|麻烦|你来|由|{CHINESE_NAME})"
        rf"[^，。]{{0,16}}?(?<=.)(?:{CHINESE_TASK})(?![了过的人])",
    ): 2.0,
    any_of(rf"(?:\bI|{YOU}|\bhe|\bshe|\bwe){MUST} {ADVERB}{TASK}", rf"\bwe{WILL} {ADVERB}{TASK}"): 1.4,
    any_of(
        rf"(?:\bI|{YOU}|{NAME}){WILL}\b", rf"我来|我会|我负责|负责|(?:{CHINESE_DATE})[^。]{{0,14}}(?:{CHINESE_TASK})"
    ): 0.8,
    any_of(r"\bnext (?:meeting|time)\b|\bmeantime\b|\bafter (?:the|this) (?:meeting|call)\b", "会后|下次"): 0.8,
    any_of(r"\b(?:you two|both of you|each of you)\b", "你们[俩两]"): 0.8,
}
DEADLINE = any_of(r"^(?:by|before|until|no later|within)|(?:day|week)s? before|[前内]$|前.{1,2}[天周]$")
ANY_TASK = any_of(rf"\b{TASK}", CHINESE_TASK)
DONE = any_of(rf"(?:已经|昨天|上周|上次)[^，。]{{0,6}}(?:{CHINESE_TASK})(?![^，。]*的)")
# What is done in the meeting itself needs no minute.
RIGHT_NOW = any_of(
    r"\b(?:my screen|slides? now|right now|for a (?:second|moment)|I'll just|get back (?:on|to) (?:it|that|later))\b",
    r"\b(?:talk|tell you|explain|show you|go through|start with|invite \w+ to (?:discuss|speak|present)|lunch)\b",
    r"(?:介绍|分享|讲|说|谈|聊|回答|补充)一?下|举个例子|比如",
)
HEDGE = any_of(r"\b(?:maybe|perhaps|might|could(?! you)|I think|I guess|if|or)\b", r"可能|也许|或者|觉得")
# A cue after one of these is a wish, a condition or its opposite.
UNSETTLED = any_of(
    r"\b(?:if|whether|unless|not|never|nobody|nothing|no one|once|until|when|before|hope|wish|suppose|what)\b|n't\b",
    r"^do we\b|如果|假如|要是|还没|[还尚]未|是否|可能|等.*再|希望|怎么",
)
REFUSAL = any_of(
    r"^(?:no(?:\W*$|, (?!objection|problem))|nope|sorry|I (?:can't|cannot|won't|disagree))",
    r"^(?:不行|不好(?!意思)|不要|不同意|我(?:不同意|没空|没办法)|恐怕)",
)
REVERSAL = any_of(
    r"\b(?:instead(?! of \w+ing)|after all|chang(?:e|ed) (?:of|our)|scrap|scratch that|revers\w+|cancel\w*)\b",
    r"\b(?:postpon\w+|no longer|on second thought)\b",
    r"改[到成为在用]|取消|推迟|延后|延期|不再|推翻|撤回",
)
LEFT_OPEN = any_of(
    r"\b(?:not yet|not sure|don't know|no idea|(?:have|need) to (?:check|find out)|good question|come back to)\b",
    r"不确定|不知道|不清楚|还没|再确认|再讨论|待定|问一下",
)
STILL_OPEN = any_of(
    r"\bopen (?:question|issue)\b|\bstill (?:need|have) to decide\b",
    r"\b(?:haven't|have not|not yet) (?:yet )?(?:decided|agreed)\b",
    r"(?:还没有?|尚未)(?:决定|确定|定下|结论)|待定|下次再(?:讨论|决定|定|谈)",
)
# Where somebody will be, and the end of the meeting.
NO_TASK = any_of(
    rf"{WILL} (?:be (?:away|back|here|out|off|gone|in town|on holiday)|arrive|see (?:\w+ of )?you|see every\w+)\b",
    r"(?:今天|会议|讨论)[^，。]{0,8}(?:到这|先这样|就这样)",
)
SETTLED_ELSEWHERE = any_of(
    r"\b(?:last (?:call|time|week|meeting|month)|they)\b[^.]{0,20}\b(?:agreed|decided|chose)\b",
    r"(?:听说?|上次|之前|当时)[^，。]{0,10}(?:决定|同意)",
)
# A sentence that starts so is a decision in any meeting.
ANNOUNCED = any_of(
    r"^(?:we(?:'ve| have)?(?: all)? (?:decided|agreed) (?:to|on|that)|we approved?|decision:|resolved:) ",
    r"^那?(?:我们|大家|会议)(?:就|都|一致)?(?:决定|同意)(?![的了])",
)
