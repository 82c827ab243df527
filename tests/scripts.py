"""Made-up meetings, and a stand-in for a model's server with which to inject faults."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from nightscribe.schemas.transcript import Segment, Transcript
from nightscribe.stages.transcribe.canary import SAMPLE

ENGLISH = SAMPLE.with_suffix(".txt").read_text().splitlines()
SIMPLIFIED = [
    "大家早，今天要讨论新版应用的上线时间，还有年会的场地。",
    "嗯，新版应用的功能都做完了，但是支付页面还有两个问题。",
    "那就不要赶，我们决定三月十五号上线新版应用。",
    "好，小王负责测试支付页面，下周五之前完成。",
    "没问题。",
    "第二个议题是年会，酒店的场地费比去年贵了三成。",
    "图书馆的礼堂可以坐两百人，场地费只要八千块。",
    "大家都同意年会在图书馆的礼堂举办。",
    "礼堂有没有停车位，停车要收费吗？",
    "这个还不清楚。",
    "请陈经理明天联系图书馆，把礼堂订下来。",
    "好的，今天就到这里，谢谢大家。",
]
TRADITIONAL = [
    "大家早，今天要討論新版應用的上線時間，還有年會的場地。",
    "嗯，新版應用的功能都做完了，但是支付頁面還有兩個問題。",
    "那就不要趕，我們決定三月十五號上線新版應用。",
    "好，小王負責測試支付頁面，下週五之前完成。",
    "沒問題。",
    "第二個議題是年會，飯店的場地費比去年貴了三成。",
    "圖書館的禮堂可以坐兩百人，場地費只要八千塊。",
    "大家都同意年會在圖書館的禮堂舉辦。",
    "禮堂有沒有停車位，停車要收費嗎？",
    "這個還不清楚。",
    "請陳經理明天聯繫圖書館，把禮堂訂下來。",
    "好的，今天就到這裡，謝謝大家。",
]
TALK = [
    ("Rosa", "Morning, is this thing on? Good."),
    ("Rosa", "Bookings for the boat tours are down by a third since the new ferry started."),
    ("Amit", "What about Saturday for the harbour open day?"),
    ("Rosa", "Saturday it is."),
    ("Amit", "Somebody has to tell the harbour master, though."),
    ("Lin", "I can take that, I'll write to him by Friday."),
    ("Rosa", "Thanks."),
    ("Amit", "For the leaflets there's Printwell, or there's Copyshop."),
    ("Rosa", "Let's go with Printwell for the leaflets."),
    ("Lin", "Hang on, Printwell can't deliver the leaflets until August."),
    ("Rosa", "Oh. Scratch that, the leaflets go to Copyshop instead."),
    ("Amit", "Did anyone see the match last night?"),
    ("Lin", "I fell asleep."),
    ("Rosa", "The jetty needs painting, and Marco isn't here, but Marco will paint the jetty tomorrow."),
    ("Amit", "Great, see you all."),
]
THINGS = ["printer", "kitchen", "garden", "ladder", "carpet", "window", "bicycle", "piano", "fridge", "curtain"]


def meeting(*texts, language="en", **fields):
    """A text may be a (speaker, text) pair. Ids start at 10."""
    pairs = [text if isinstance(text, tuple) else (None, text) for text in texts]
    segments = [
        Segment(id=10 + n, start_ms=n * 5000, end_ms=n * 5000 + 4000, text=text, speaker=speaker)
        for n, (speaker, text) in enumerate(pairs)
    ]
    return Transcript(language=language, duration_ms=max(100_000, len(texts) * 5000), segments=segments, **fields)


def long_meeting(count):
    return meeting(
        *(f"The {THINGS[n * 10 // count]} in room {n + 2} needs repair before the inspection." for n in range(count))
    )


def two_subjects():
    """Ann reports on the garden, and then Bob on the printer."""
    garden = ["hedge", "pond", "lawn", "orchard", "greenhouse", "compost heap", "rose bed", "gravel path"]
    printer = ["toner", "paper tray", "scanner", "driver", "network card", "display", "fuser", "duplex unit"]
    states = ["suffered badly from the frost", "costs far more than last year", "was inspected by the supplier"]

    def report(speaker, whole, parts):
        return [(speaker, f"The {part} of the {whole} {states[n % 3]}.") for n, part in enumerate(parts * 2)]

    return [
        *report("Ann", "garden", garden),
        ("Bob", "The next topic is the printer."),
        *report("Bob", "printer", printer),
    ]


def cited(items):
    return [item.segment_ids for item in items]


def asked(body):
    return body["messages"][-1]["content"]


def job(body):
    """The name of the one field that the reply must have, or of its first."""
    return next(iter((body.get("format") or body["response_format"]["json_schema"]["schema"])["properties"]))


def numbered_lines(body):
    return re.findall(r"^\[(\d+)\] (.*)$", asked(body), re.MULTILINE)


def quoting(body):
    """What a flawless, dull model would reply. It agrees with the picker, and finds nothing by itself."""
    passage = asked(body).split("Passage:\n")[-1].split("\n\n")[0].splitlines()
    text = " ".join(line.split(": ")[-1] for line in passage)
    if is_for_notes(body):
        text = " ".join(re.findall(r"[^.?。？ -][^.?。？]*[.。]", text)[:2])
    elif is_for_title(body):
        text = " ".join(passage[0].split()[:3])
    return {job(body): {"text": text, "kind": "task"}.get(job(body), [])}


def is_for_notes(body):
    return "most important points" in body["messages"][0]["content"]


def is_for_title(body):
    return "as a title" in body["messages"][0]["content"]


class FakeServer:
    """reply takes a request's body, and gives the model's text, its JSON, or a status with a body and any headers."""

    def __init__(self, reply=quoting, routes=None):
        self.reply, self.chats, self.keys = reply, [], set()
        self.routes = {"/api/show": {"model_info": {"llama.context_length": 4096}}} | (routes or {})
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
                fake.keys.add(self.headers.get("authorization"))
                status, content, *headers = fake._answer(self.path, body)
                with suppress(OSError):
                    self.send_response(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(json.dumps(content).encode())

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, body):
        if path not in ("/api/chat", "/v1/chat/completions"):
            return (200, self.routes[path]) if path in self.routes else (404, {})
        self.chats.append(body)
        if isinstance(reply := self.reply(body), tuple):
            return reply
        message = {"message": {"content": reply if isinstance(reply, str) else json.dumps(reply)}}
        return 200, message if path == "/api/chat" else {"choices": [message]}
