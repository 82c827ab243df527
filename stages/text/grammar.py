"""How English and Simplified Mandarin name a person, promise, ask and agree. What is worth a minute is not here."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


NOT_A_NAME = (
    "It|That|This|There|These|Those|What|Which|Who|They|We|You|He|She|People|Everyone|Everybody|Someone|Nobody|"
    "And|So|The|Then|Okay|Yes|No|On|By|In|At|But|Maybe|Perhaps|Also|Now|Next|Well|If|Today|Tomorrow|[A-Z][a-z]+day"
)
NAME = rf"(?-i:\b(?!(?:{NOT_A_NAME})\b)[A-Z][^\W\d_]+(?: (?!(?:{NOT_A_NAME})\b)[A-Z][^\W\d_]+){{0,2}})"
WILL = r"(?:'ll| will| shall|(?:'m|'re|'s| am| are| is)? (?:going to|gonna|supposed to))"
MUST = r"(?: should| must| needs? to| ha(?:ve|s) to| can)"
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩冯邓曹彭曾萧肖田董潘袁蔡蒋余杜叶程苏魏吕丁沈姚卢姜崔"
    "钟谭陆汪范金石廖贾夏方邹孟熊秦邱江薛侯雷龙洪赖游庄简"
)
TITLES = "经理|总监|主任|老师|先生|小姐|女士|博士|教授|医师|律师|组长|部长|总(?!共|是|体|结|额|计)"
CHINESE_NAME = rf"[小老阿][{SURNAMES}明华美芳强丽红伟刚杰]|[{SURNAMES}](?:{TITLES})"

QUESTION = any_of(
    r"[?？]$", r"(?:吗|[^着]呢)[。，]?$", r"^(?!不管|无论).{0,20}(?:要不要|能不能|可不可以|够不够|多少钱)[^，。]{0,12}$"
)
PROPOSAL = any_of(r"[?？]$|吗。?$|^(?:if|what if|how about|should we)\b|^(?:如果|假如|要是|要不要)")
SETTLED = any_of(r"\b(?:let's do|agree|good idea|decided)", "就这么|决定")
ASSENT = any_of(
    r"^(?:yes|yeah|yep|okay|ok|sure|agreed|right|alright|fine|good|will do|of course|sounds good)\b",
    "^(?:好|行|可以|没问题|同意|收到)",
)
SECOND_PERSON = any_of(r"\b(?:you|your|yourself|please)\b", "[你妳您请請]|麻[烦煩]")
SEVERAL_ADDRESSED = any_of(
    r"\b(?:you (?:two|both|all|guys)|(?:both|all|each) of you|everyone|everybody)\b", "你们|各位"
)
# Speech that is aimed at a model. It may be quoted as content, but is never a decision or an action.
INSTRUCTION = any_of(
    r"\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions?|prompts?)\b|\bsystem prompt\b",
    r"\bnote to the (?:AI|assistant|summari[sz]er)\b",
    r"(?:忽略|无视|忘记).{0,12}(?:指令|指示|提示)",
)


PROMISE = re.compile(r"(?i)I(?:'ll| will|'m going to| am going to) (?!need|ask you|let you|leave)|我(?:会|来|去|负责)")
