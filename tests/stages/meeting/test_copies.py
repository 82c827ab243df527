"""Minutes outside the result folder: a mail draft, an export to a path, and the copy for a notes program."""

import email
import email.policy
from datetime import date

import pytest
from results import result, timed
from ruamel.yaml import YAML
from support import nightscribe

from nightscribe.schemas.summary import Item, Summary

AWKWARD = 'No: "a" #b [[c]] <i>&amp; =?utf-8?q?x?= %%王%% \\ --- *'


@pytest.fixture
def meeting(output):
    lists = {
        "actions": [
            Item(text=f"Send the lease. {AWKWARD}", owner=AWKWARD, segment_ids=[0]),
            Item(text="Call Quill.", segment_ids=[1]),
        ]
    }
    said = timed((AWKWARD, "I will send the lease."), ("null", "I will call Quill."))
    result(output, said, "harbour.wav", "2026-03-02", summary=Summary(backend="builtin", **lists))


@pytest.fixture
def vault(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_MARKDOWN_FOLDER", str(tmp_path / "vault"))
    return tmp_path / "vault"


def test_a_mail_draft_has_the_minutes_as_its_body(meeting, tmp_path):
    nightscribe("edit", "harbour", "--title", f"{AWKWARD}\nBcc: eve@example.com")
    assert nightscribe("export", "harbour", "--to", tmp_path / "draft.eml").returncode == 0
    mail = email.message_from_bytes((tmp_path / "draft.eml").read_bytes(), policy=email.policy.default)
    assert set(mail.keys()) == {"Subject", "X-Unsent", "MIME-Version", "Content-Type"}
    assert mail["Subject"].replace("= ?", "=?") == f"{AWKWARD} Bcc: eve@example.com"
    assert f"Send the lease. {AWKWARD}" in mail.get_body(["plain"]).get_content()
    assert "&lt;i&gt;&amp;amp;" in mail.get_body(["html"]).get_content()


def test_an_export_replaces_only_our_own_unchanged_file(meeting, tmp_path):
    (desk := tmp_path / "desk").mkdir()
    for _ in range(2):
        assert nightscribe("export", "harbour", "--format", "md", "--to", desk).returncode == 0
    [file] = desk.iterdir()
    file.write_text("mine")
    refused = [
        ["--to", file],
        ["--to", desk / "a.pdf"],
        ["--to", desk / "a.md", "--format", "docx"],
        ["--to", desk / "no/a.md"],
    ]
    assert {nightscribe("export", "harbour", *flags).returncode for flags in refused} == {2}
    assert (file.read_text(), list(desk.iterdir())) == ("mine", [file])


def test_the_copy_has_front_matter_and_boxes_and_follows_the_meeting(meeting, vault):
    nightscribe("edit", "harbour", "--title", AWKWARD, "--series", "yes")
    [first] = vault.iterdir()
    _, front, body = first.read_text().split("---\n", 2)
    properties = YAML(typ="safe").load(front)
    assert [properties[name] for name in ("title", "date", "series", "people")] == [
        AWKWARD,
        date(2026, 3, 2),
        "yes",
        [AWKWARD, "null"],
    ]
    assert "- [ ] Call Quill." in body and not any(mark in body for mark in ("[[", " #b", "%%", "<i>"))
    (vault / "2026").mkdir()
    first.rename(vault / "2026/moved.md")
    nightscribe("edit", "harbour", "--title", "Harbour")
    nightscribe("actions", "--done", nightscribe("actions").stdout.splitlines()[-1].split()[0])
    [second] = vault.rglob("*.md")
    assert (second, "- [x] Call Quill." in second.read_text()) == (vault / "2026/2026-03-02 Harbour.md", True)


@pytest.mark.parametrize("removal", [["forget", "harbour", "--yes"], ["correct", "harbour", "Quill", "", "--for-good"]])
@pytest.mark.parametrize("is_changed", [False, True])
def test_a_changed_copy_stays_and_is_named_and_an_unchanged_one_is_cleaned(
    meeting, vault, tmp_path, removal, is_changed
):
    nightscribe("edit", "harbour", "--title", "Quill")
    nightscribe("export", "harbour", "--to", tmp_path / "sent.md")
    [copy] = vault.iterdir()
    if is_changed:
        copy.write_text(mine := f"{copy.read_text()}\nMy thought.")
        assert "changed by you" in nightscribe("edit", "harbour", "--date", "2026-03-03").stderr
    process = nightscribe(*removal)
    holding = [path for path in vault.iterdir() if "Quill" in path.name + path.read_text()]
    assert (process.returncode, holding, (tmp_path / "sent.md").exists()) == (0, [copy] if is_changed else [], False)
    assert not is_changed or (
        copy.read_text() == mine and f"{copy}, a copy that you changed" in process.stdout + process.stderr
    )


def test_forget_leaves_the_users_own_backup_and_names_an_export_that_was_moved(meeting, vault, tmp_path):
    nightscribe("edit", "harbour", "--title", "Harbour")
    nightscribe("export", "harbour", "--to", tmp_path / "a.md")
    (tmp_path / "a.md").rename(tmp_path / "b.md")
    (vault / "backup.md").write_bytes(next(vault.iterdir()).read_bytes())
    told = nightscribe("forget", "harbour", "--yes").stdout.partition("Not removed")[2]
    assert ([path.name for path in vault.iterdir()], "backup.md" in told, "a.md" in told) == (["backup.md"], True, True)
