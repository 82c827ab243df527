"""The README's commands, from its install on, as a stranger would run them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from processes import processes_of
from serving import free_port
from support import SAMPLE, ffmpeg, results, wait_for

from nightscribe.stages.config.load import load_settings

ROOT = Path(__file__).parents[1]
PACKAGES = ("cli", "flows", "schemas", "stages")
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "deploy/README.md", *ROOT.glob("docs/*.md")]
BLOCKS = re.findall(r"^```sh\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
COMMANDS = [shlex.split(line, comments=True) for block in BLOCKS for line in block.splitlines()]


def test_each_command_is_run_here_or_by_ci():
    by_ci = (ROOT / ".ci/run").read_text().splitlines()
    assert COMMANDS[:2] == [["make", "demo"], ["make", "test"]]
    assert [
        command for command in COMMANDS if command[0] not in ("uv", "nightscribe") and " ".join(command) not in by_ci
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.slow
def test_the_commands_work_with_no_ffmpeg_beside_the_users_own_modules(tiny, tmp_path, home):
    clone, theirs = tmp_path / "clone", tmp_path / "their folder"
    for name in PACKAGES:
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    for name in ("flows/__init__.py", "stages/__init__.py", "schemas.py", "cli.py", "secrets.py"):
        (theirs / name).parent.mkdir(parents=True, exist_ok=True)
        (theirs / name).write_text("raise SystemExit('the user\\'s own module was imported')")
    ffmpeg("-i", SAMPLE, theirs / "meeting.m4a")
    (theirs / "call.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ann>We decided to buy a zeppelin.\n")
    (theirs / "recordings").mkdir()
    ffmpeg("-i", SAMPLE, "-t", 8, theirs / "recordings/swept.wav")

    tools = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "bin", "UV_PYTHON": sys.executable}
    tools |= {"UV_CONSTRAINT": "constraints.txt", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    shutil.copy(ROOT / "constraints.txt", clone)
    [install] = [command for command in COMMANDS if command[0] == "uv"]
    subprocess.run(install, cwd=clone, env=os.environ | tools, check=True)
    [installed] = tmp_path.glob("tools/nightscribe/lib/*/site-packages/nightscribe")
    ours = [path.relative_to(clone) for name in PACKAGES for path in (clone / name).rglob("*") if path.is_file()]
    assert [path for path in ours if not (installed / path).exists()] == []
    shutil.rmtree(clone)

    unset = ("NIGHTSCRIBE_INBOX", "NIGHTSCRIBE_OUTPUT", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unset} | {
        "HOME": tmp_path,
        "PATH": str(tmp_path / "bin"),
        "NIGHTSCRIBE_MODELS_DIR": load_settings().models_dir,
        "NIGHTSCRIBE_PORT": str(free_port()),
        "NIGHTSCRIBE_SETTLE_SECONDS": "1",
        "BROWSER": shutil.which("true"),
    }
    printed = {}
    for command in (command for command in COMMANDS if command[0] == "nightscribe"):
        # Only compiling needs the system's programs.
        more = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "HOME": Path.home()} if command[1] == "tune" else {}
        with subprocess.Popen(
            command, cwd=theirs, env=environment | more, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:
            if command[1] == "serve":
                try:
                    ffmpeg("-i", SAMPLE, "-t", 8, tmp_path / "nightscribe/inbox/dropped.mp3")
                    wait_for(lambda: list(tmp_path.glob("nightscribe/results/dropped-*/run.json")), 240)
                finally:
                    process.terminate()
            if command[1] == "open":
                try:
                    address = next(line.split()[-1] for line in process.stdout if "secret=" in line)
                    assert "meeting.m4a" in httpx.get(address, follow_redirects=True, trust_env=False, timeout=60).text
                finally:
                    process.terminate()
            printed[command[1]] = process.communicate("y\n" if command[1] == "forget" else None)[0]
        assert process.returncode == 0, (command, printed)
    names = [folder.name.rpartition("-")[0] for folder in results(tmp_path / "nightscribe/results")]
    assert names == ["dropped", "meeting", "swept"]
    assert "hotel" in printed["ask"] and "call-" in printed["forget"] and "library" in printed["brief"]
    assert "imageio_ffmpeg" in printed["doctor"]
    wait_for(lambda: not processes_of(home), 20)
