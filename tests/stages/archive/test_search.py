"""Search across meetings, and index.html."""

import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from results import result, timed
from scripts import SIMPLIFIED, TRADITIONAL
from support import nightscribe

from nightscribe.schemas.errors import UsageError
from nightscribe.stages.archive.scope import Scope
from nightscribe.stages.archive.search import Query, search


@pytest.fixture
def find(output, home):
    talk = [("Ann Lee", "We decided to cut the budgets."), ("Bob", "NOT the café budget, or we're done.")]
    result(output, timed(*talk), "march.wav", "2026-03-15")
    result(output, timed(("Bob", "The budget grew.")), "april.wav", "2026-04-02")
    result(output, timed(*SIMPLIFIED, language="zh"), "简体.wav", "2025-01-01")
    result(output, timed(*TRADITIONAL, language="zh"), "繁體.wav", "2025-02-01")

    def speech(*words, speaker=None, **scope):
        hits, _ = search(Query(list(words), speaker, Scope(**scope)), output, home, print)
        return [(hit.meeting.removesuffix(".wav"), hit.segment_id) for hit in hits if hit.kind == "speech"]

    return speech


def test_words_filters_and_both_chinese_scripts(find):
    assert find("Budget") == [("april", 0), ("march", 0), ("march", 1)]
    assert find("cafe budget") == find("budget", speaker="bob", until="2026-03") == [("march", 1)]
    assert find("budget", since="2026-04-02") == [("april", 0)]
    assert find("budget", speaker="Ann") == [("march", 0)]
    assert find("测试") == find("測試") == [("繁體", 3), ("简体", 3)]
    assert find("试测") == find("Bob") == []
    with pytest.raises(UsageError, match="like 2026-03-15"):
        find("budget", since="last month")


def test_operators_and_quotes_are_text(find):
    for typed in ("NOT", "budget OR", '"café', "we're", "not:", "(café*", "^budget -done"):
        assert find(typed) == [("march", 1)], typed
    assert find("budg*") == find("grew OR cut") == find("who:Bob") == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text("\"'*^:(){}+-,AND ORNEAR预\0", max_size=12))
def test_no_query_is_a_syntax_error(find, home, typed):
    [cache] = home.glob("search/*.sqlite")
    before = cache.stat().st_mtime_ns
    assert find(f"{typed} zebra", speaker=typed) == []
    assert cache.stat().st_mtime_ns == before


def test_the_cache_follows_the_files_and_survives_damage(find, output, home, capsys):
    assert len(find("budget")) == 3
    shutil.move(output / "april-1a2b3c4d", output / "renamed")
    next(home.glob("search/*.sqlite")).write_bytes(b"junk" * 1000)
    assert len(find("budget")) == 3 and "./renamed/report.html" in (output / "index.html").read_text()
    shutil.rmtree(output / "renamed")
    (output / "march-1a2b3c4d/transcript.json").write_text("{")
    assert find("budget") == [] and "Not searched" in capsys.readouterr().out
    page = (output / "index.html").read_text()
    assert "april" not in page and "march-1a2b3c4d" in page and page.index("繁體.wav") < page.index("简体.wav")


def test_the_command_prints_meeting_time_and_passage(find):
    process = nightscribe("search", "budget", "--limit", 1, "--speaker", "Bob", "--until", "2026-03-31")
    assert process.stdout.startswith("2026-03-15  march.wav") and "00:00:02  #1" in process.stdout
    hits = json.loads(nightscribe("search", "decided", "--json").stdout)
    assert {"speech", "decisions"} <= {hit["kind"] for hit in hits}
    assert nightscribe("search", "*").returncode == 2


@pytest.mark.parametrize(
    ("said", "found", "not_found"),
    [
        ("내일 회의에서 예산을 정합시다", "예산", "예술"),
        ("سنناقش والميزانيّة غدا", "ميزانية", "قشوال"),
        ("พรุ่งนี้เราจะคุยเรื่องงบประมาณ", "งบประมาณ", "พรงน"),
        ("請把帳戶關掉", "账户", "客户"),
        ("周边产品卖得很好", "週邊", "邊界"),
        ("預算是３５００元", "3500", "350"),
        ("房价的事情我们下周再决定", "房價決定", "房價上漲"),
        ("人工智能和服务器都要继续发展", "人工智能服务器发展", "人工智能服务器开发"),
    ],
)
def test_words_inside_other_scripts(output, home, said, found, not_found):
    result(output, timed(said, language="xx"))
    counts = [search(Query([word], section="speech"), output, home, print)[1] for word in (found, not_found)]
    assert counts == [1, 0]


def test_a_search_can_keep_to_decisions(find, output, home):
    hits, total = search(Query(["budget"], section="decision"), output, home, print)
    assert ([hit.kind for hit in hits], total) == (["decisions"], 1)
