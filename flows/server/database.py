"""Make Prefect's database ready, in the server's own process."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager

import prefect
from prefect.server.database import provide_database_interface
from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.settings import get_current_settings
from sqlalchemy.ext.asyncio import AsyncSession, AsyncSessionTransaction

from ...stages.store.locks import file_lock


class QueuedSqlite(AioSqliteConfiguration):
    """Each transaction waits for the write lock before it reads.

    Otherwise SQLite refuses one at once if another wrote between its read and its write, and whoever clicked Run gets
    a 503. Repeating the request is no cure: among a few callers, one can lose every time.
    """

    @asynccontextmanager
    async def begin_transaction(
        self, session: AsyncSession, with_for_update: bool = False
    ) -> AsyncGenerator[AsyncSessionTransaction, None]:
        async with super().begin_transaction(session, with_for_update=True) as transaction:
            yield transaction


def prepare_database() -> None:
    url = str(get_current_settings().server.database.connection_url.get_secret_value())  # pyright: ignore
    is_local = url.startswith("sqlite")
    if is_local:
        set_database_config(QueuedSqlite(connection_url=url))
    _migrate(is_local)


def _migrate(is_local: bool) -> None:
    """Under a lock, since two first runs at once both time out; and once a version, since checking is slow."""
    home = get_current_settings().home
    marker = home / "migrated"
    with file_lock(home / "migrate.lock"):
        is_there = is_local and (home / "prefect.db").exists()
        if not (is_there and marker.exists() and marker.read_text() == prefect.__version__):
            marker.unlink(missing_ok=True)
            asyncio.run(provide_database_interface().create_db())
            marker.write_text(prefect.__version__ if is_local else "")
