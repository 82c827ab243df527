"""A real `nightscribe serve` for tests."""

import os
import signal
import socket
import subprocess
import time
import uuid

import httpx
from processes import processes_of
from support import COMMAND, wait_for

SECRET = "tester:open-sesame"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    def __init__(self, home, **settings):
        self.home, self.port = home, free_port()
        settings = {
            "home": home,
            "port": self.port,
            "settle_seconds": 2,
            "language": "en",
            "api_secret": SECRET,
            "cron": f"0 {(time.localtime().tm_hour + 12) % 24} * * *",  # The usual one would fire in tests at night.
        } | settings
        self.environment = os.environ | {f"NIGHTSCRIBE_{name.upper()}": str(value) for name, value in settings.items()}
        self.url = settings.get("server_url", f"http://127.0.0.1:{self.port}")
        self.log = home.with_suffix(".log")

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*COMMAND, "serve"], env=self.environment, stdout=log, stderr=log)
        wait_for(lambda: "Ready" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        code = self.process.wait(60)
        wait_for(lambda: not processes_of(self.home), 20)
        assert "Traceback" not in self.log.read_text(), self.log.read_text()
        return code

    def post(self, path, body=None):
        with httpx.Client(
            base_url=f"{self.url}/api", auth=tuple(SECRET.split(":")), timeout=60, trust_env=False
        ) as api:
            # A new token voids the client's last one, so each request is a client of its own.
            client = uuid.uuid4().hex
            token = api.get("/csrf-token", params={"client": client}).json()["token"]
            reply = api.post(
                path, json=body or {}, headers={"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": client}
            )
        return reply.raise_for_status().json()

    def runs(self, prefix=""):
        """Those that are due, oldest first."""
        found = self.post("/flow_runs/filter", {"sort": "EXPECTED_START_TIME_ASC"})
        return [run for run in found if run["name"].startswith(prefix)]

    def states(self, prefix):
        return [run["state_name"] for run in self.runs(prefix)]

    def start_run(self, path, **fields):
        [deployment] = self.post("/deployments/filter", {"flows": {"name": {"any_": ["recording"]}}})
        body = {"parameters": {"path": str(path)}} | fields
        return self.post(f"/deployments/{deployment['id']}/create_flow_run", body)["id"]

    def state_of(self, run_id):
        return next(run["state_name"] for run in self.runs() if run["id"] == run_id)
