"""A stage as a Prefect task, timed for run.json. Outside a flow run it is a plain call."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.exceptions import FailedRun
from prefect.utilities.annotations import opaque

from ...schemas.errors import NightscribeError
from ...stages.run.job import Job
from .display import ChunkWatch

Values = ParamSpec("Values")
Result = TypeVar("Result")
WATCH_SECONDS = 1

_job: ContextVar[Job] = ContextVar("job")


def _without_our_traceback(record: logging.LogRecord) -> bool:
    """Prefect logs every failure as if it were a bug. Ours name their cause and cure."""
    if record.exc_info and isinstance(error := record.exc_info[1], NightscribeError | FailedRun):
        record.msg, record.args, record.exc_info = str(error), None, None
    return True


for logger in ("prefect.task_runs", "prefect.flow_runs"):
    logging.getLogger(logger).addFilter(_without_our_traceback)


@contextmanager
def working_on(job: Job) -> Iterator[None]:
    """Meanwhile each stage is timed for this job, and noted as its headway."""
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


class Stage(Generic[Values, Result]):
    """Named after its function. name_run and state_of say how one of many runs shows; a state holds the result."""

    def __init__(
        self,
        work: Callable[Values, Result],
        name_run: Callable[[dict[str, Any]], str] | None = None,
        state_of: Callable[[Result], State[Any]] | None = None,
    ) -> None:
        @wraps(work)
        def timed(*values: Values.args, **named: Values.kwargs) -> Any:
            _job.get().headway.stage(work.__name__)
            with _job.get().meter.stage(work.__name__):
                result = work(*values, **named)
            return state_of(result) if state_of and _in_flow() else result

        name = work.__name__.replace("_", " ")
        # Results live in our files. Prefect's cache would hash arguments, and never resumes across runs.
        options: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False, "task_run_name": name_run or name}
        self._timed, self._task = timed, Task(timed, name=name, **options)

    def __call__(self, *values: Values.args, **named: Values.kwargs) -> Result:
        return self._run(*values, **named)

    def submit(self, *values: Values.args, **named: Values.kwargs) -> Future[Result]:
        """Starts the task in a thread, beside whatever follows."""
        return ThreadPoolExecutor(1).submit(copy_context().run, self._run, *values, **named)

    def map(self, items: Sequence[Any], *values: Any, watch: ChunkWatch) -> list[Result]:
        """Only as many start as the engine takes at once, so that no task's time is spent in a queue."""
        with ThreadPoolExecutor(watch.at_once) as threads:
            futures = [threads.submit(copy_context().run, self._run, item, *values) for item in items]
            try:
                for future in futures:
                    while wait([future], WATCH_SECONDS).not_done:
                        watch.check_cancelled()
                    future.result()  # Raises what stopped it, such as a full disk.
                    watch.advance()
            except BaseException as error:
                threads.shutdown(wait=False, cancel_futures=True)
                watch.stop(error)
                raise
        return [future.result() for future in futures]

    def _run(self, *values: Any, **named: Any) -> Result:
        if not _in_flow():
            return self._timed(*values, **named)
        # Prefect then links each value to the task that made it, without walking through a transcript's every word.
        result = self._task(*map(opaque, values), **named)
        return cast(Result, result.result(raise_on_failure=False)) if isinstance(result, State) else result


def _in_flow() -> bool:
    return FlowRunContext.get() is not None
