import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, nightscribe

from nightscribe.schemas.errors import NightscribeError, UsageError
from nightscribe.schemas.language import WHISPER_LANGUAGES, normalize_language
from nightscribe.schemas.settings import Settings
from nightscribe.stages.config.glossary import glossary_prompt
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.config.shaping import with_shaping
from nightscribe.stages.config.starter import settings_text


def test_flags_then_variables_then_the_file(tmp_path, monkeypatch):
    (tmp_path / "s.toml").write_text('model = "medium"\nlanguage = "de"\nbeam_size = 3\nglossary = "terms.txt"')
    monkeypatch.setenv("NIGHTSCRIBE_LANGUAGE", "fr")
    settings = load_settings(tmp_path / "s.toml", model="base")
    assert (settings.model, settings.language, settings.beam_size, settings.best_of) == ("base", "fr", 3, 2)
    assert settings.glossary == tmp_path / "terms.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "s.toml").write_bytes('\r\nlanguage = "繁體中文"\r\n\r\n'.encode(encoding))
    (tmp_path / "g.txt").write_bytes("# names\r\n\r\n 范經理 \r\nKubernetes\r\nKubernetes\r\n".encode(encoding))
    assert load_settings(tmp_path / "s.toml").language == "zh-Hant"
    assert glossary_prompt(tmp_path / "g.txt") == " 范經理, Kubernetes."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('langauge = "en"', "Did you mean 'language'?"),
        ("model = small", "not valid TOML"),
        ('cron = "at night"', "Wrong cron"),
        ('timezone = "Taipei"', "no time zone 'Taipei'"),
        ("chunk_seconds = 10\noverlap_seconds = 6", "at most half"),
        ("format_version = 2", "newer nightscribe"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, message):
    (tmp_path / "s.toml").write_text(line)
    with pytest.raises(UsageError, match=re.escape(message)):
        load_settings(tmp_path / "s.toml")


def test_a_misspelt_variable_is_named(monkeypatch):
    monkeypatch.setenv("NIGHTSCRIBE_MODLE", "base")
    with pytest.raises(UsageError, match="NIGHTSCRIBE_MODEL"):
        load_settings()


@pytest.mark.parametrize(
    ("typed", "normalized"),
    {
        "zh-TW": "zh-Hant",
        "zh_Hant": "zh-Hant",
        "zh-Hans-HK": "zh-Hans",
        "Chinese (Traditional)": "zh-Hant",
        "Mandarin": "zh",
        "EN": "en",
        "en_US.UTF-8": "en",
        "pt-BR": "pt",
        "Brazilian Portuguese": "pt",
        "German": "de",
        "Deutsch": "de",
        "deu": "de",
        "Cantonese": "yue",
        "nb": "no",
        "auto": None,
    }.items(),
)
def test_languages_as_people_type_them(typed, normalized):
    assert normalize_language(typed) == normalized


@given(st.text("abcdehnz-_ 中文", max_size=8))
def test_a_language_is_known_to_whisper_or_refused(typed):
    try:
        normalized = normalize_language(typed)
    except ValueError as error:
        assert "knows no language" in str(error)
    else:
        assert normalized is None or normalized.split("-")[0] in WHISPER_LANGUAGES


def test_init_writes_a_file_that_loads_and_never_overwrites_it(home, tmp_path, monkeypatch):
    monkeypatch.delenv("NIGHTSCRIBE_INBOX")
    assert nightscribe("init", "--inbox", tmp_path / '會議 "in"', "--language", "zh-TW").returncode == 0
    assert nightscribe("init", "--language", "de").returncode == 0
    settings = load_settings()
    assert (settings.inbox.name, settings.inbox.is_dir(), settings.language) == ('會議 "in"', True, "zh-Hant")


def test_every_commented_example_is_valid(tmp_path):
    (tmp_path / "s.toml").write_text(re.sub(r"^# (?=\w+ = )", "", settings_text({}), flags=re.MULTILINE))
    assert load_settings(tmp_path / "s.toml").model_fields_set == set(Settings.model_fields)


def test_the_docs_list_every_setting():
    page = (ROOT / "docs/settings.md").read_text()
    assert re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == list(Settings.model_fields)


def test_a_folder_named_like_a_size_is_no_model(tmp_path, monkeypatch):
    (tmp_path / "turbo").mkdir()
    monkeypatch.chdir(tmp_path)
    assert load_settings(model="turbo").model == "turbo"


def test_models_takes_its_settings_file_on_either_side_of_the_subcommand(tmp_path, monkeypatch):
    monkeypatch.delenv("NIGHTSCRIBE_MODELS_DIR", raising=False)
    (tmp_path / "s.toml").write_text('models_dir = "elsewhere"')
    for arguments in (["--config", "s.toml", "list"], ["list", "--config", "s.toml"]):
        assert str(tmp_path / "elsewhere") in nightscribe("models", *arguments, cwd=tmp_path).stdout


def test_retry_bears_settings_that_a_later_release_stored():
    assert with_shaping(load_settings(), {"language": "de", "diarize": True}).language == "de"
    with pytest.raises(NightscribeError, match="nightscribe run"):
        with_shaping(load_settings(), {"quantization": "q5_1"})


def test_variables_of_each_type(monkeypatch):
    for name, text in {"GPU": "false", "PORT": "4300", "AFTER_COMMAND": '["say", "done"]', "LANGUAGE": ""}.items():
        monkeypatch.setenv(f"NIGHTSCRIBE_{name}", text)
    settings = load_settings()
    assert (settings.gpu, settings.port, settings.after_command, settings.language) == (
        False,
        4300,
        ["say", "done"],
        None,
    )
    monkeypatch.setenv("NIGHTSCRIBE_AFTER_COMMAND", "say done")
    with pytest.raises(UsageError, match="JSON list"):
        load_settings()
