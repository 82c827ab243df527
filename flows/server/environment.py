"""Prefect's settings for our processes: our own home, no telemetry, and nothing from the user's profile."""

import os
from dataclasses import dataclass, field
from pathlib import Path

OWN_API_VARIABLE = "_NIGHTSCRIBE_OWN_API"


@dataclass(frozen=True)
class Address:
    url: str
    secret: str = field(repr=False)

    @property
    def api(self) -> str:
        return f"{self.url}/api"


def prefect_environment(home: Path, address: Address) -> dict[str, str]:
    """A whole environment. Variables outrank the profile, .env and prefect.toml files that Prefect also reads."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    # A proxy would otherwise be sent our secret and the minutes.
    direct = ",".join(
        filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1,localhost,::1"])
    )
    return inherited | {
        "DO_NOT_TRACK": "1",
        "NO_PROXY": direct,
        "no_proxy": direct,
        "PREFECT_HOME": str(home / "prefect"),
        "PREFECT_PROFILES_PATH": str(home / "prefect/profiles.toml"),
        "PREFECT_API_URL": address.api,
        OWN_API_VARIABLE: address.api,
        "PREFECT_API_AUTH_STRING": address.secret,
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "false",
        "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
        "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
        "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
        # The default waits a minute for each call to a server that has died.
        "PREFECT_CLIENT_MAX_RETRIES": "1",
        "PREFECT_RESULTS_PERSIST_BY_DEFAULT": "false",
        # Logs still reach the UI.
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    }
