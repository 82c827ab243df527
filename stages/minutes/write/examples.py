"""Worked examples for a model's jobs, each a passage and what to write for it. Other languages get the English."""

Worked = dict[str, list[tuple[str, str]]]

ENGLISH: Worked = {
    "decisions": [
        (
            "Earlier:\nIvo: The bakery's ovens sit idle all weekend.\nPassage:\nIvo: Could we open Sunday mornings?\n"
            "Ruth: Go on, then.",
            "The bakery will open on Sunday mornings.",
        ),
        (
            "Earlier:\nLena: The blue van failed its test again.\nOmar: A repair is nine hundred.\nPassage:\n"
            "Lena: Right, we're not fixing it, we sell it.",
            "The blue van will be sold, not fixed.",
        ),
        (
            "Passage:\nKim: Twelve or fifteen for the tickets?\nRaj: Make it fifteen, if the band is paid.",
            "The tickets will cost fifteen, if the band is paid.",
        ),
    ],
    "actions": [
        (
            "Earlier:\nRuth: The shop sign still shows the old hours.\nPassage:\nRuth: Ivo, can you get it changed?\n"
            "Ivo: Leave it with me, it'll be up by Friday.",
            "Get the shop sign changed.",
        ),
        (
            "Passage:\nLena: Somebody has to tell the insurer about the van.\nOmar: I'll ring them tomorrow.",
            "Ring the insurer about the van.",
        ),
        (
            "Earlier:\nKim: The posters are printed.\nPassage:\nRaj: Nadia can put forty of them up in town.",
            "Put up forty posters in town.",
        ),
    ],
    "questions": [
        (
            "Earlier:\nIvo: The Sunday shift starts at five.\nPassage:\nIvo: Who takes it?\nRuth: No idea yet.",
            "Who takes the Sunday shift?",
        ),
        (
            "Passage:\nLena: Whether we lease or buy the next van, I can't call it today.",
            "Will the next van be leased or bought?",
        ),
    ],
    "title": [
        (
            "The ovens sit idle all Sunday.\nCould we open Sunday mornings?\nThe sign still shows the old hours.",
            "Sunday opening hours",
        ),
        (
            "The blue van failed its test again.\nA lease is three hundred a month.\nTwo drivers leave in May.",
            "Van lease and drivers",
        ),
    ],
    "notes": [
        (
            "- The blue van failed its inspection again, it's the brakes this time.\n- Did you ring the garage?\n"
            "- Nine hundred, they said, and that's if the discs are fine. Sorry, is this mic on?\n"
            "- It is. Maybe we should just sell it, I don't know.\n- Could do.",
            "The blue van failed its inspection because of the brakes. Selling the van was suggested.",
        ),
        (
            "- I've been redoing the shed, the walls are done, the roof not yet.\n- Cool. Any idea when?\n"
            "- Depends on the tiles, they still haven't come. It's a whole saga.\n"
            "- Slate or tiles, does it matter? Let's just use slate.\n- Fine, slate it is.",
            "The shed's roof is not done, because the tiles have not come. It was agreed to use slate for the roof.",
        ),
    ],
    "overview": [
        (
            "The ovens sit idle on Sundays, as they have since the bakery opened.\nThe doorbell was mended.\n"
            "Flour has gone up by a fifth since March.\nIt was noted that many people ask for rye bread.",
            "The ovens sit idle on Sundays. Flour has gone up by a fifth. Many people ask for rye bread.",
        ),
    ],
}
CHINESE: Worked = {
    "decisions": [
        (
            "Earlier:\n小林: 面包店的烤箱周末都空着。\nPassage:\n小林: 要不周日早上也开门？\n王姐: 行，那就开吧。",
            "面包店周日早上也开门。",
        ),
        (
            "Earlier:\n老周: 那台蓝色货车年检又没过。\n阿明: 修一下要九千。\nPassage:\n老周: 那不修了，卖掉。",
            "蓝色货车不修了，直接卖掉。",
        ),
        ("Passage:\n小陈: 门票收八十还是一百？\n李经理: 一百吧，前提是乐队到场。", "门票收一百，前提是乐队到场。"),
    ],
    "actions": [
        (
            "Earlier:\n王姐: 门口的招牌还写着旧的时间。\nPassage:\n王姐: 小林你去换一下？\n小林: 交给我，周五前弄好。",
            "更换门口的招牌。",
        ),
        ("Passage:\n老周: 货车的事得有人跟保险公司说。\n阿明: 我明天打电话。", "打电话跟保险公司说货车的事。"),
        ("Earlier:\n小陈: 海报印好了。\nPassage:\n李经理: 让阿芳拿四十张去街上贴。", "拿四十张海报去街上张贴。"),
    ],
    "questions": [
        ("Earlier:\n小林: 周日的早班五点开始。\nPassage:\n小林: 那谁来上？\n王姐: 还不知道。", "周日的早班由谁来上？"),
        ("Passage:\n老周: 新货车是租还是买，今天定不下来。", "新货车是租还是买？"),
    ],
    "title": [
        ("烤箱周日都空着。\n要不周日早上也开门？\n招牌还写着旧的时间。", "周日开门时间"),
        ("蓝色货车年检又没过。\n租一台一个月三千。\n五月有两个司机要走。", "货车租用与司机"),
    ],
    "notes": [
        (
            "- 那台蓝色货车年检又没过，这次是刹车。\n- 问过修理厂了吗？\n- 他们说要九千，还不算别的。喂，听得到吗？\n"
            "- 听得到。要不干脆卖掉算了，我也说不好。\n- 再看吧。",
            "蓝色货车因为刹车没过年检。建议卖掉货车。",
        ),
        (
            "- 棚子我在弄，墙好了，屋顶还没有。\n- 大概什么时候？\n- 得看瓦片，到现在还没送来，说来话长。\n"
            "- 用瓦片还是油毡，有区别吗？就用油毡吧。\n- 行，那就油毡。",
            "瓦片还没送来，所以棚子的屋顶没有完工。大家同意屋顶用油毡。",
        ),
    ],
    "overview": [
        (
            "从开店到现在，烤箱周日一直整天空着。\n门铃修好了。\n面粉自三月以来涨了两成。\n有人提到许多客人询问黑麦面包。",
            "烤箱周日整天空着。面粉涨了两成。许多客人询问黑麦面包。",
        ),
    ],
}
JUDGED = [
    ("- The van failed its test again.\nLine: We could maybe sell it, or lease one.\n- Hm, hard to say.", "other"),
    ("- 棚子的屋顶用瓦片还是油毡？\nLine: 那就用油毡吧。\n- 行。", "decision"),
    ("- Somebody has to tell the insurer.\nLine: I'll ring them tomorrow.", "task"),
    ("- 修理厂怎么说？\nLine: 如果换刹车的话，大概要九千吧。", "other"),
    ("- Twelve or fifteen for the tickets?\nLine: Let's make it fifteen.\n- Fine.", "decision"),
    ("- Is everyone around next week?\nLine: I'll be away on Monday, back on Tuesday.", "other"),
    ("- 招牌还是旧的。\nLine: 你回头找人换一下。\n- 好的。", "task"),
]

ASKED_OF = (
    "[1] Ola: The roof of the boathouse leaks again.\n[2] Ned: The roofer wants 900 for it.\n"
    "[3] Ola: Fine, the roofer can come on Tuesday.\n[4] Ned: And we need new oars."
)
ANSWERS = [
    ("What do the new oars cost?", []),
    ("When will the boathouse be repaired?", [{"lines": [3], "text": "The roofer can come on Tuesday."}]),
]
