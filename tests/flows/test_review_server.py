"""The server behind `open`: whom it answers, what it hands out, and what it takes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import httpx
import pytest
from browsing import SECRET, served
from playwright.sync_api import expect
from results import result, timed
from support import COMMAND, SAMPLE, nightscribe, read, results, wait_for

from nightscribe.flows.review.guard import Keys

TITLE = {"kind": "edit", "title": "Changed"}


@pytest.fixture
def folder(output):
    return result(output, timed(("Ann", "We decided to buy the red kettle."), ("Bob", "I'll order it by Friday.")))


@pytest.fixture
def client():
    with served() as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        client.base_url = url + client.get("/", params={"secret": SECRET}).headers["location"]
        yield client


def change(client, folder, what, version=None, **options):
    path = f"/{quote(os.fsencode(folder.name))}/report.html"
    version = version or re.search(r'"version":"(\w+)"', client.get(path).text)[1]
    return client.post(path, json={"version": version, "change": what}, **options)


def raw(client, head, body=b""):
    """As it is written, where a client would tidy it. It then hangs up."""
    cookie = "; ".join(map("=".join, client.cookies.items()))
    first, *more = head.split("\n")
    first = first.replace(" /", f" {client.base_url.path}", 1)
    lines = [f"{first} HTTP/1.1", f"Host: {client.base_url.netloc.decode()}", f"Cookie: {cookie}", *more]
    with socket.create_connection((client.base_url.host, client.base_url.port), 30) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
        return b"" if body else connection.recv(65536)


def test_nothing_is_answered_without_the_secret(client, folder):
    report = f"/{folder.name}/report.html"
    routes = [("GET", path) for path in ("/", "/.search?q=kettle", "/.ask?q=kettle", report, "/absent")]
    routes += [("GET", f"/{folder.name}/{name}") for name in ("transcript.txt", ".export?format=md")]
    routes += [("POST", report), ("DELETE", report), ("POST", "/.action"), ("PUT", "/.inbox?name=a.wav")]
    routes += [
        ("GET", "/.queue"),
        ("POST", "/.queue"),
        ("DELETE", "/.queue"),
        ("POST", "/.note"),
        ("POST", "/.language"),
    ]
    routes += [("GET", "/.brief?series=a"), ("GET", f"/{folder.name}/.preview")]
    [name] = client.cookies
    assert SECRET not in client.cookies[name]
    client.cookies.clear()
    for wrong in ({}, {"cookie": f"{name}={SECRET}"}, {"authorization": "Basic !"}, {"authorization": "Basic YTpi"}):
        assert {client.request(*route, headers=wrong).status_code for route in routes} == {401}
    assert {client.get("/", params={"secret": wrong}).status_code for wrong in ("", "é", SECRET[:-1])} == {401}


def test_the_browsers_ticket_works_once_and_the_services_password_both_ways():
    with served(Keys("user:word", "ticket")) as url:
        get = partial(httpx.get, url, trust_env=False, timeout=60)
        assert [get(params={"secret": "ticket"}).status_code for _ in range(2)] == [303, 401]
        logins = [("user", "word"), ("", "user:word"), ("", "word"), ("user", "")]
        assert [get(auth=login).status_code for login in logins] == [200, 200, 401, 401]
        assert get().headers["www-authenticate"].startswith("Basic")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_or_host_name_is_refused_even_with_the_secret(client, folder, headers):
    assert client.get("/", params={"secret": SECRET}, headers=headers).status_code == 403
    assert change(client, folder, TITLE, headers=headers).status_code == 403
    assert not (folder / "corrections.json").exists()


def test_a_page_on_another_port_can_neither_read_nor_change_nor_frame(page, folder, tmp_path):
    (tmp_path / "other.html").write_text("<title>other</title>")
    with (
        served() as url,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        report, tab = f"{url}/{folder.name}/report.html", page.context.new_page()
        tab.goto(f"{report}?secret={SECRET}")
        report, url = tab.url, tab.url.rsplit("/", 2)[0]  # As if it had learnt the address.
        tab.goto(f"http://127.0.0.1:{other.server_port}/other.html")
        tries = """async ([url, report]) => {
            const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: report}));
            await new Promise((done) => { frame.onload = done; setTimeout(done, 3000); });
            const asked = [[report, "GET"], [report, "DELETE"], [`${url}/.inbox?name=a.wav`, "PUT", "a"]];
            const sent = asked.map(([to, method, body]) => fetch(to, {method, body, credentials: "include"}));
            const replies = await Promise.allSettled(sent);
            return replies.map((reply) => reply.status);
        }"""
        assert tab.evaluate(tries, [url, report]) == ["rejected"] * 3
        assert tab.frame_locator("iframe").locator("#minutes").count() == 0
        other.shutdown()
    assert folder.exists() and not (tmp_path / "inbox").exists()


def test_another_server_on_this_machine_is_sent_no_cookie_and_could_not_use_one(page, folder):
    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(str(self.headers))
            self.send_error(404)

    sent = []
    with served() as url, ThreadingHTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"{url}/?secret={SECRET}")
        root, [cookie] = page.url.removeprefix(url), page.context.cookies()
        with page.expect_navigation():
            page.evaluate("(to) => { location = to }", f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        assert sent and not any(word in "".join(sent) for word in (cookie["value"], root.strip("/")))
        get = partial(httpx.get, trust_env=False, timeout=60)
        stolen = {"cookie": f"{cookie['name']}={cookie['value']}"}
        assert {get(url + path, headers=stolen).status_code for path in ("/", f"/{folder.name}/report.html")} == {401}
        assert [get(url + root, headers=headers).status_code for headers in ({}, stolen)] == [401, 200]


@pytest.mark.slow
def test_a_dropped_file_is_private_and_goes_with_its_meeting_while_the_users_own_stays(
    client, prefect_home, clip, inbox, output
):
    theirs = shutil.copy(SAMPLE, inbox / "talk.wav")
    client.put("/.inbox", params={"name": "talk.wav"}, content=clip.read_bytes()).raise_for_status()
    ours = inbox / "talk (2).wav"
    [folder] = wait_for(lambda: "busy" not in client.get("/.queue").text and results(output), every=0.5)
    assert [path.stat().st_mode & 0o077 for path in (ours, folder, folder / "summary.md")] == [0, 0, 0]
    assert str(ours) in str(client.delete(f"/{quote(folder.name)}/report.html").json()["removed"])
    assert list(inbox.iterdir()) == [theirs]


def test_a_meeting_in_a_subfolder_is_listed_opened_and_leads_back(page, folder, output):
    (output / "2026/March").mkdir(parents=True)
    folder.rename(output / "2026/March/kettle")
    with served() as url:
        page.goto(f"{url}/?secret={SECRET}")
        page.locator("#actions a").click()
        page.wait_for_url("**/report.html*")  # Its buttons are there before its script is.
        page.locator("li[data-item]").first.locator(".strike").dispatch_event("click")
        expect(page.locator("#told")).to_contain_text("Saved")
        page.get_by_role("link", name="All meetings").click()
        expect(page.locator(".meeting")).to_have_count(1)


def test_no_path_leads_out_of_the_output_folder_or_to_its_state(client, folder, output, tmp_path):
    outside = result(tmp_path / "elsewhere", timed("A private word."))
    (output / "linked").symlink_to(outside)
    (folder / "link.txt").symlink_to(outside / "transcript.txt")
    (output / "half").mkdir()
    (output / "half/transcript.json").symlink_to(outside / "transcript.json")
    paths = [f"/{up}/elsewhere/{outside.name}/transcript.txt" for up in ("..", "%2e%2e", f"{folder.name}/../..")]
    paths += [f"/{folder.name}/..%2f..%2felsewhere%2f{outside.name}%2ftranscript.txt", f"/{outside}/transcript.txt"]
    paths += ["/linked/transcript.txt", "/linked/report.html", "/half/report.html", f"/{folder.name}/link.txt"]
    paths += [f"/{folder.name}/.written.json", "/.nightscribe/digest.json", "/a%00b/report.html", f"/{'a' * 300}/a"]
    paths += [f"/{folder.name}/a%00b", f"/{folder.name}/{'a' * 300}"]
    assert {path: raw(client, f"GET {path}")[9:12] for path in paths} == dict.fromkeys(paths, b"404")
    assert client.delete("/linked/report.html").status_code == 404 and (outside / "run.json").exists()


def test_audio_seeks_and_a_page_on_the_disk_is_never_run(client, folder):
    (folder / "audio.mp3").write_bytes(bytes(range(200)))
    part = client.get(f"/{folder.name}/audio.mp3", headers={"range": "bytes=100-103"})
    assert (part.status_code, part.content) == (206, bytes(range(100, 104)))
    for name in ("report.html", "theirs.html"):
        (folder / name).write_text("<script>planted</script>")
    assert "planted" not in client.get(f"/{folder.name}/report.html").text
    headers = client.get(f"/{folder.name}/theirs.html").headers
    assert headers["content-type"].startswith("text/plain") and headers["x-content-type-options"] == "nosniff"


def test_a_folder_of_any_name_can_be_edited(client, folder):
    folder = folder.rename(folder.with_name(os.fsdecode(b"100% #1? caf\xe9")))
    assert change(client, folder, TITLE).status_code == 200 and read(folder, "summary")["title"] == "Changed"


def test_of_changes_to_one_version_only_one_is_taken(client, folder):
    version = re.search(r'"version":"(\w+)"', client.get(f"/{folder.name}/report.html").text)[1]
    with ThreadPoolExecutor(4) as tabs:
        replies = tabs.map(lambda title: change(client, folder, TITLE | {"title": title}, version), "ABCD")
        assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    assert len(read(folder, "corrections")["corrections"]) == 1


def test_a_change_reaches_only_the_word_the_speaker_and_the_item_that_were_meant(client, output):
    transcript = timed(("Ann", "The code is 5 5 5 5 for all the doors."), ("Bob", "Not 5."))
    transcript.segments[1] = transcript.segments[1].model_copy(update={"start_ms": 900, "end_ms": 1500, "words": []})
    folder = result(output, transcript)
    added = [{"kind": "edit", "section": "actions", "text": "Lock up.", "owner": name} for name in ("Ann", "Bob")]
    corrections = [{"kind": "correct", "new": "9", "selection": [{"id": 0, "start": 16, "stop": 17}]}]
    for what in [*corrections, {"kind": "correct", "segments": [0], "speaker": "Cy"}, *added]:
        state = change(client, folder, what).raise_for_status().json()["state"]
    [bobs] = [each["id"] for each in state["items"] if each["owner"] == "Bob"]
    change(client, folder, {"kind": "edit", "item": bobs, "strikes": True})
    said = [(each["speaker"], each["text"]) for each in read(folder, "transcript")["segments"]]
    assert said == [("Cy", "The code is 5 5 9 5 for all the doors."), ("Bob", "Not 5.")]
    assert [each["owner"] for each in read(folder, "summary")["actions"]] == ["Ann"]


def test_undo_brings_back_a_due_date_and_minutes_that_no_longer_fit_are_not_lost(client, folder):
    before = (folder / "summary.json").read_bytes()
    change(client, folder, {"kind": "correct", "old": "by Friday", "new": ""})
    assert read(folder, "summary")["actions"][0]["due"] is None
    change(client, folder, {"kind": "undo"})
    assert (folder / "summary.json").read_bytes() == before
    (folder / "transcript.json").write_text((folder / "transcript.json").read_text().replace("red", "blue"))
    for old, new in (("buy", "get"), ("get", "take")):
        assert "nightscribe summarize" in change(client, folder, {"kind": "correct", "old": old, "new": new}).text
    assert "take the red kettle" in (folder / "summary.md").read_text()
    assert "no minutes that fit" in nightscribe("export", folder).stderr
    assert "take the blue kettle" in nightscribe("edit", folder, "--rewrite").stdout


def test_a_wrong_change_is_explained_and_changes_nothing(client, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    wrong = [
        {"kind": "undo"},
        {"kind": "sing"},
        {"kind": "edit"},
        {"kind": "edit", "date": "2026-13-01"},
        {"kind": "edit", "title": " "},
        {"kind": "edit", "title": "a" * 2001},
        {"kind": "edit", "text": "Tea.", "section": "gossip"},
        {"kind": "correct", "old": "kett", "new": "pot"},
        {"kind": "correct", "old": "kettle", "new": "pot", "segments": [9]},
        {"kind": "correct", "old": "kettle", "new": "", "to_glossary": True},
        {"kind": "correct", "segments": [0], "speaker": "Ann"},
        {"kind": "name", "names": {"Cy": "Di"}},
        {"kind": "name", "merges": {"Ann": "Bob", "Bob": "Ann"}},
        {"kind": "name"},
    ]
    for what in wrong:
        reply = change(client, folder, what)
        assert reply.status_code == 400 and "bug" not in reply.text, what
    assert change(client, folder, TITLE, headers={"content-type": "text/plain"}).status_code == 415
    assert change(client, folder, TITLE | {"title": "a" * 300_000}).status_code == 413
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_upload_that_is_too_large_misnamed_or_cut_short_leaves_nothing(client, inbox, tmp_path):
    for name, size in (("a.wav", 8_000_000_001), ("a.vtt", 50_000_001)):
        assert raw(client, f"PUT /.inbox?name={name}\nContent-Length: {size}").startswith(b"HTTP/1.1 413")
    assert client.put("/.inbox?name=a.wav", content=iter([b"no length"])).status_code == 411
    for name in ("../a.wav", f"{tmp_path}/a.wav", "a\\b.wav", ".a.wav", "a.exe", "", "a" * 300 + ".wav", "junk.vtt"):
        assert client.put("/.inbox", params={"name": name}, content=b"junk").status_code == 400, name
    raw(client, "PUT /.inbox?name=a.wav\nContent-Length: 100", b"only this")
    assert client.put("/.inbox?name=b.wav&modified_ms=86400000", content=b"whole").status_code == 200
    wait_for(lambda: [path.name for path in inbox.iterdir()] == ["b.wav"], 10)
    assert (inbox / "b.wav").stat().st_mtime == 86400 and not (tmp_path / "a.wav").exists()


def test_the_command_opens_a_browser_listens_on_loopback_and_stops(folder, tmp_path):
    import psutil

    opener = tmp_path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o700)
    environment = os.environ | {"BROWSER": str(opener)}
    with subprocess.Popen([*COMMAND, "open"], env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = re.search(r"http\S+", process.stdout.readline() + process.stdout.readline())[0]
            opened = wait_for(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text().strip())
            assert opened != printed
            for address in (opened, printed):
                assert "kettle" in httpx.get(address, follow_redirects=True, trust_env=False, timeout=60).text
            [listening] = [each.laddr for each in psutil.Process(process.pid).net_connections() if not each.raddr]
            assert listening.ip == "127.0.0.1"
            assert "Choose another with --port" in nightscribe("open", "--port", listening.port).stderr
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert "no output folder" in nightscribe("open", "-o", tmp_path / "absent").stderr
