"""The content words of a text."""

import re
from functools import cache, lru_cache

import snowballstemmer

from .chinese import HAN, simplified
from .words import UNSPACED


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = word_set(
    """a able about above actually after again against ah all almost along already alright also although always am an
    and another any anybody anyone anything anyway are aren around as at away back basically be because been before
    being below best better between bit both but by came can cannot cause certain certainly come comes coming could
    couldn course d definitely did didn different do does doesn doing don done down during each either else enough
    er especially etcetera even ever every everybody everyone everything exactly fact far few fine first for from
    get gets getting give go goes going gone gonna good got gotta great guess guy guys had has have haven having he
    her here hers him his hmm how huh i idea ideas if in indeed instead into is isn it its itself just kay keep kind
    kinda know last least less let like little ll look looks lot lots m made make makes making many may maybe me
    mean means might mm more most much must my myself need needs never next nice no nor not nothing now obviously of
    off often oh ok okay on once one ones only or other others our ours out over own part people per perhaps please
    point possible pretty probably put quite rather re really right s said same say saying says second see seem
    seems shall she should shouldn since so some somebody someone something sometimes sorry sort still stuff such
    suppose sure t take talk talked talking tell than thank thanks that the their them themselves then there these
    they thing things think thinking this those though thought three through time to today too try trying two uh um
    under until up us use used using ve very wanna want wanted wants was wasn way we well went were what whatever
    when where whether which while who whole why will with within without won would wouldn yeah yep yes yet you your
    yourself
    一下 一个 一些 一定 一样 一点 一直 一种 一般 一起 一块 一方面 不会 不是 不能 不同 不管 为什么 为了
    之后 之前 也是 也就是 事情 今天 什么 他们 以及 以后 但是 你们 来说 其实 其他 具体 出来 刚才 刚刚 包括
    可以 可能 各位 各种 咱们 因为 因此 基本 基本上 大家 大概 她们 如何 如果 它们 对于 对吧 就是 就是说
    已经 应该 开始 当中 当然 很多 怎么 怎么样 怎样 情况 感觉 我们 或者 或者说 所以 所有 所谓 方面 时候
    是不是 是否 是因为 更多 更加 有些 有点 有没有 有时候 本身 来讲 东西 比如 比如说 比较 没有 然后 特别
    现在 甚至 的话 相对 看到 真的 真正 知道 确实 第一 第一个 第二 第二个 第三 而且 肯定 能够 自己 虽然
    觉得 认为 谢谢 这个 这么 这些 这样 这种 这边 这里 这是 这块 还是 还有 进行 通过 那个 那么 那些 那种
    里面 里边 其中 非常 首先 实际上 两个 几个 整个 每个 最后 老师 看看 好像 只是 需要"""
)
TOKEN = re.compile(rf"([{HAN}]+)|([{UNSPACED}]+)|((?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+)")


@cache
def stem(word: str) -> str:
    # A stemmer keeps state, so threads can't share one.
    return snowballstemmer.stemmer("english").stemWord(_american(word)) if word.isascii() else word


def _american(word: str) -> str:
    word = re.sub(r"(?<=\w{3})our(?=s?$|ed$|ful$|ite$)", "or", word)
    return re.sub(r"(?<=\w{3})is(?=e[ds]?$|ing$|ation|able$)", "iz", word)


def plain(text: str) -> str:
    """A text for matching: Simplified, with one kind of apostrophe, and of the same length."""
    return simplified(text.replace("’", "'"))


@lru_cache(maxsize=2**16)
def terms(text: str) -> tuple[str, ...]:
    """Stems; dictionary words in Chinese; pairs of characters in other scripts without spaces."""
    found: list[str] = []
    for chinese, unspaced, word in TOKEN.findall(plain(text).casefold()):
        if chinese:
            import rjieba  # Loads its dictionary, which other languages don't need.

            found += [part for part in rjieba.cut(chinese) if len(part) > 1 and part not in STOP_WORDS]
        elif unspaced:
            found += [unspaced[index : index + 2] for index in range(len(unspaced) - 1)]
        elif len(word) > 1 and word not in STOP_WORDS:
            found.append(stem(word))
    return tuple(found)


def stems(words: str) -> frozenset[str]:
    """Stems one of our own lists of words, which needs no dictionary to be cut."""
    return frozenset(map(stem, words.split()))


def length_in_words(text: str) -> float:
    """Two characters of an unspaced script say about as much as one word."""
    return sum((len(chinese) + len(unspaced)) / 2 + bool(word) for chinese, unspaced, word in TOKEN.findall(text))


def overlap(first: set[str], second: set[str]) -> float:
    """The share of the larger set that both have."""
    return len(first & second) / max(len(first), len(second), 1)
