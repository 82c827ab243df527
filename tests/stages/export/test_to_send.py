"""What is sent holds the minutes alone."""

import re
import zipfile
from datetime import date

import docx
import pytest
from results import result, timed
from scripts import TRADITIONAL
from support import nightscribe

from nightscribe.schemas.state import DigestContent
from nightscribe.schemas.summary import Item, Possible, Summary, Topic
from nightscribe.schemas.transcript import Gap, Speaker
from nightscribe.stages.archive.digest_text import digest_text
from nightscribe.stages.export.document import for_clipboard, to_markdown
from nightscribe.stages.export.minutes import Minutes
from nightscribe.stages.store.ledger import Ledger

SUMMARY = Summary(
    backend="builtin",
    language="en",
    decisions=[Item(text="Paint the hall.", segment_ids=[0], by_user=True, doubtful=True)],
    actions=[Item(text="Buy paint.", segment_ids=[1], owner="Ann", due="by Friday")],
    possible=[Possible(text="Sell the piano.", segment_ids=[1], section="decisions")],
    topics=[Topic(text="Hall", segment_ids=[0], start_ms=0, notes=[Item(text="It is grey.", segment_ids=[0])])],
)
TALK = [("Ann", "It is grey, so we paint the hall."), ("Bob", "Buy paint by Friday, Ann.")]


def test_marks_times_and_doubts_stay_with_the_user_and_a_gap_is_still_named():
    speakers = [Speaker(id=1, label="Speaker 1", name="Ann", named_by="voice")]
    minutes = Minutes(SUMMARY, timed(*TALK, speakers=speakers, gaps=[Gap(start_ms=60_000, end_ms=90_000, reason="x")]))
    own = to_markdown(minutes.document())
    assert all(
        mark in own for mark in ("edited by hand", "recognised by voice", "check the recording", "0:00", "piano")
    )
    assert for_clipboard(minutes.to_send())["text"].split("\n", 2)[2] == (
        "Who spoke: Ann, Bob\n\nDecisions\n- Paint the hall.\n\nActions\n- Ann: Buy paint. Due: by Friday\n\nTopics\n\n"
        "Hall\n- It is grey.\n\nNot covered by these minutes\n- 1:00–1:30: could not be transcribed\n"
    )


def test_export_follows_a_template_that_is_newer_than_the_minutes_and_says_what_it_leaves_out(output, tmp_path):
    folder = result(output, timed(*TALK), summary=SUMMARY)
    (template := tmp_path / "template.toml").write_text(
        '[[section]]\nshow = "actions"\ntitle = "Next steps"\n[[section]]\nshow = "topics"\nhidden = true\n'
    )
    exported = nightscribe("export", folder, "--format", "md", NIGHTSCRIBE_MINUTES_TEMPLATE=str(template))
    assert re.findall("## (.*)", (folder / "minutes.md").read_text()) == ["Next steps", "Decisions"]
    assert "1 item(s) under Possibly are left out" in exported.stderr


@pytest.mark.parametrize(
    ("language", "tag", "font"), [("zh-Hant", "zh-TW", "Microsoft JhengHei"), ("zh-Hans", "zh-CN", "Microsoft YaHei")]
)
def test_a_chinese_word_file_has_a_chinese_font_a4_paper_and_no_compatibility_mode(output, language, tag, font):
    folder = result(output, timed(*TALK), summary=SUMMARY.model_copy(update={"language": language}))
    nightscribe("export", folder)
    file = docx.Document(folder / "minutes.docx")
    assert (round(file.sections[0].page_width.mm), round(file.sections[0].page_height.mm)) == (210, 297)
    for style in [paragraph.style for paragraph in file.paragraphs if paragraph.style.name != "List Bullet"]:
        assert style.element.xpath(".//w:rFonts/@w:eastAsia | .//w:rFonts/@w:eastAsiaTheme") == [font]
    assert [each.text for each in file.paragraphs if each.style.name == "Heading 2"] == ["Hall"]
    settings = zipfile.ZipFile(folder / "minutes.docx").read("word/settings.xml").decode()
    assert f'w:eastAsia="{tag}"' in settings and re.search(r'"compatibilityMode"[^>]*w:val="15"', settings)


def test_a_digest_gives_a_few_lines_for_a_meeting_in_its_language(output):
    many = [Item(text=f"第{n}項" + "很長" * 200, segment_ids=[0]) for n in range(40)]
    summary = Summary(backend="builtin", language="zh-Hant", overview=many, decisions=many, actions=many)
    folder = result(output, timed(*TRADITIONAL, language="zh"), summary=summary)
    [entry] = Ledger(output).entries()
    ids = [entry.sha256]
    text = digest_text(
        date(2026, 3, 2), DigestContent(meetings=ids), {ids[0]: entry}, {ids[0]: folder}, output
    ).decode()
    assert re.findall(r"(?m)^- (\*\*.*?\*\*|.*)", text) == [
        *["**決定：**"] * 3,
        *["**待辦：**"] * 2,
        "另有 75 條，見紀要。",
    ]
    assert len(text) < 1500
