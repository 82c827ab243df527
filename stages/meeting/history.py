"""Remove a meeting's runs from Prefect's database. Its API would leave their events, and the freed pages."""

import asyncio
import re
import time
from collections.abc import Callable

from sqlalchemy import URL, Connection, Text, cast, column, delete, inspect, select, table, text, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import create_async_engine

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings

BUSY_SECONDS = 60
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# In this order, each table's rows are known by the ids of those before.
OWN_ROWS = ("task_run", "artifact", "artifact_collection", "log", "events", "event_resources")
STATES = ("flow_run_state", "task_run_state")


def erase_history(file_names: set[str], names_it: Callable[[str], bool], settings: Settings) -> int:
    """Removes the runs of these files and all rows that name the meeting, and returns the number of runs."""

    async def erase() -> int:
        url = (
            settings.database_url.get_secret_value()
            if settings.database_url
            else URL.create("sqlite+aiosqlite", database=str(settings.home / "prefect/prefect.db"))
        )
        engine = create_async_engine(url, isolation_level="AUTOCOMMIT", connect_args={"timeout": BUSY_SECONDS})
        try:
            async with engine.connect() as connection:
                return await connection.run_sync(_erase, file_names, names_it)
        finally:
            await engine.dispose()

    try:
        return asyncio.run(erase())
    except (SQLAlchemyError, OSError) as error:
        raise UnavailableError(
            Message(
                "Prefect's database can't be changed ({}), so nothing was removed yet. Check that it runs and has"
                " room, and try again.",
                type(error).__name__,
            )
        ) from error


def _erase(database: Connection, file_names: set[str], names_it: Callable[[str], bool]) -> int:
    is_sqlite = database.dialect.name == "sqlite"
    if not inspect(database).has_table("flow_run"):
        return 0
    if is_sqlite:
        database.execute(text("PRAGMA foreign_keys = ON"))
    runs = _rows(database, "flow_run", lambda row: row["name"] in file_names)
    ids = {row[name] for row in runs for name in ("id", "parent_task_run_id") if row[name]}

    def is_its(row: dict[str, str]) -> bool:
        content = "\n".join(filter(None, row.values()))
        return not ids.isdisjoint(UUID.findall(content)) or names_it(content)

    doomed = {}
    for name in OWN_ROWS:
        doomed[name] = [row["id"] for row in _rows(database, name, is_its)]
        ids.update(doomed[name])
    for name in STATES:  # A sweep's run stays, without the message that names the meeting.
        rows = table(name, column("id"), column("message"))
        for row in _rows(database, name, is_its):
            database.execute(update(rows).where(cast(rows.c.id, Text) == row["id"]).values(message=None))
    # The runs go last, since the other rows are found by them.
    for name, own in [*reversed(doomed.items()), ("flow_run", [row["id"] for row in runs])]:
        rows = table(name, column("id"))
        for at in range(0, len(own), 500):
            database.execute(delete(rows).where(cast(rows.c.id, Text).in_(own[at : at + 500])))
    database.execute(text("VACUUM" if is_sqlite else f"VACUUM FULL flow_run, {', '.join(OWN_ROWS + STATES)}"))
    deadline = time.monotonic() + BUSY_SECONDS
    while is_sqlite and database.execute(text("PRAGMA wal_checkpoint(TRUNCATE)")).one()[0]:
        if time.monotonic() > deadline:
            raise UnavailableError(Message("Prefect's database stays busy. Stop the service, and try again."))
        time.sleep(0.1)
    return len(runs)


def _rows(database: Connection, name: str, is_wanted: Callable[[dict[str, str]], bool]) -> list[dict[str, str]]:
    """Reads a table's wanted rows with every value as text, whatever Prefect's version keeps there."""
    names = [each["name"] for each in inspect(database).get_columns(name)]
    query = select(*(cast(column(each), Text) for each in names)).select_from(table(name))
    return [row for values in database.execute(query) if is_wanted(row := dict(zip(names, values, strict=True)))]
