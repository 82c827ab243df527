"""Start and stop our Prefect server, or find the service's. Nothing here imports Prefect."""

import secrets
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import httpx

from ...schemas.errors import UnavailableError, UsageError
from ...schemas.settings import API_SECRET, Settings
from ...schemas.state import ServiceRecord
from ...stages.store.files import write_atomic
from ...stages.store.home import service_lock_path
from ...stages.store.locks import is_held
from ...stages.store.records import read_if_sound, to_json
from ...stages.text.decoding import read_unicode
from .environment import Address, prefect_environment

# A first start migrates the database, perhaps with no compiled bytecode and beside busy workers.
START_SECONDS = 180
STOP_SECONDS = 10


class Server:
    """The service's, with the UI and the scheduler, or a private one that only records the runs of one call."""

    def __init__(self, settings: Settings, for_service: bool = False) -> None:
        home = settings.home
        (home / "prefect").mkdir(parents=True, exist_ok=True, mode=0o700)
        host, port = (settings.host, settings.port) if for_service else ("127.0.0.1", 0)
        secret = service_secret(settings) if for_service else f"private:{secrets.token_urlsafe(24)}"
        self.log = home / "logs" / "server.log"
        # Bound here, so that a taken port is known at once and early requests wait instead of failing.
        with listen(host, port) as listener:
            reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
            netloc = f"[{reachable}]" if ":" in reachable else reachable
            self.address = Address(f"http://{netloc}:{listener.getsockname()[1]}", secret)
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "nightscribe.flows.server.server_process",
                    str(listener.fileno()),
                    self.log,
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                cwd=home / "prefect",
                env=prefect_environment(home, self.address) | _server_environment(settings, secret, for_service),
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Closing its standard input asks it to stop, which lets it store the last task runs.
        try:
            self.process.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def wait_until_ready(self) -> None:
        if not answers(self.address, START_SECONDS):
            raise UnavailableError(f"The Prefect server did not start; see {self.log}.")


def answers(address: Address, seconds: float) -> bool:
    """True if a server is there and takes the secret."""
    user, _, password = address.secret.partition(":")
    with suppress(httpx.HTTPError):
        return httpx.get(f"{address.api}/version", auth=(user, password), timeout=seconds, trust_env=False).is_success
    return False


def service_secret(settings: Settings) -> str:
    if settings.api_secret:
        return settings.api_secret.get_secret_value()
    path = settings.home / "secret"
    if not path.exists() or not path.read_bytes().strip():
        write_atomic(path, f"nightscribe:{secrets.token_urlsafe(24)}\n".encode(), mode=0o600)
    secret = read_unicode(path, "secret file").strip()
    if not API_SECRET.fullmatch(secret):
        raise UsageError(f"{path} must hold one line, user:password, in ASCII. Move it away, and a new one is made.")
    path.chmod(0o600)
    return secret


def announce_service(settings: Settings, address: Address) -> None:
    without_secrets = settings.model_copy(
        update=dict.fromkeys(("api_secret", "database_url", "summarizer_key", "speech_key"))
    )
    record = ServiceRecord(url=address.url, secret=address.secret, settings=without_secrets)
    write_atomic(settings.home / "service.json", to_json(record), mode=0o600)


def running_service(home: Path) -> ServiceRecord | None:
    record = read_if_sound(home / "service.json", ServiceRecord)
    # After a crash another program may have the port, and must not be sent the secret.
    return record if record and is_held(service_lock_path(home)) else None


def with_service_folders(settings: Settings, keeps_output: bool) -> Settings:
    """What a running service was started with is what counts, unless a flag names another folder."""
    if not (service := running_service(settings.home)):
        return settings
    output = (settings if keeps_output else service.settings).output
    return settings.model_copy(update={"inbox": service.settings.inbox, "output": output})


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise UsageError(f"Can't listen on {host}, port {port}: {reason}. Choose another with --port.") from error


def _server_environment(settings: Settings, secret: str, for_service: bool) -> dict[str, str]:
    keep_seconds = f"PT{max(round(settings.keep_days * 86400), 7200)}S"
    values = {
        "API_AUTH_STRING": secret,
        "API_CSRF_PROTECTION_ENABLED": "true",
        "API_CORS_ALLOWED_ORIGINS": "",
        "DATABASE_MIGRATE_ON_START": "false",
        "DATABASE_TIMEOUT": "60",
        "REGISTER_BLOCKS_ON_START": "false",
        "UI_ENABLED": str(for_service),
        "UI_API_URL": "/api",
        "UI_STATIC_DIRECTORY": str(settings.home / "prefect/ui"),
        "UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "EVENTS_RETENTION_PERIOD": keep_seconds,
        "SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
        "SERVICES_DB_VACUUM_RETENTION_PERIOD": keep_seconds,
        # Batches halve what a task costs the server.
        "SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "50",
        "SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1" if for_service else "5",
        # We use no automations, work pools, pauses or concurrency leases.
        **{
            f"SERVICES_{name}_ENABLED": "false"
            for name in ("TRIGGERS", "FOREMAN", "PAUSE_EXPIRATIONS", "REPOSSESSOR", "CLEANUP_RECONCILER")
        },
    }
    if settings.database_url:
        values["DATABASE_CONNECTION_URL"] = settings.database_url.get_secret_value()
    return {f"PREFECT_SERVER_{name}": value for name, value in values.items()}
