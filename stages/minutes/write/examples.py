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
    "overview": [
        (
            "So the thing is, the ovens just sit idle all Sunday.\nAnd flour's gone up, like, a fifth since March.\n"
            "We've had loads of people asking for rye bread.",
            "The ovens sit idle on Sundays.\nFlour has gone up by a fifth since March.\nMany people ask for rye bread.",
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
    "overview": [
        (
            "现在就是烤箱周日整天都空着嘛。\n然后面粉从三月到现在涨了两成吧。\n好多客人都在问有没有黑麦面包。",
            "烤箱周日整天空着。\n面粉自三月以来涨了两成。\n许多客人询问黑麦面包。",
        ),
    ],
}
# A model may propose items only if it finds just the two items in this.
AUDITION = [
    "Noor: Sorry, let me just find the right tab.",
    "Felix: The translations came in late, so the catalogue can't be printed this month.",
    "Noor: What about a digital edition only?",
    "Felix: No, half our readers want paper.",
    "Hana: I heard the museum next door dropped theirs.",
    "Felix: Then the catalogue moves to June, on paper.",
    "Noor: If I get time I might redo the cover, no promises.",
    "Hana: I sent the photos off last Tuesday, by the way.",
    "Felix: Thanks, they looked great.",
    "Hana: And I'll warn the printer tomorrow.",
    "Noor: I'll be at the dentist then.",
    "Felix: Good luck with that.",
]
AUDITION_LINES = {"decisions": 6, "actions": 10}

ASKED_OF = (
    "[1] Ola: The roof of the boathouse leaks again.\n[2] Ned: The roofer wants 900 for it.\n"
    "[3] Ola: Fine, the roofer can come on Tuesday.\n[4] Ned: And we need new oars."
)
ANSWERS = [
    ("What do the new oars cost?", []),
    ("When will the boathouse be repaired?", [{"lines": [3], "text": "The roofer can come on Tuesday."}]),
]
