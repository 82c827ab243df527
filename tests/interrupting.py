"""Stop a piece of work at its n-th change to the disk, whichever library call makes it."""

import errno
import itertools
import os
import signal
import sys
import traceback
import warnings

# Python announces each of these before it happens. A call into the C library is announced by its lookup.
CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.chmod", "os.utime", "ctypes.dlsym"}
NOT_REACHED, ENDED, UNEXPECTED = 0, 1, 2


def _kill():
    os.kill(os.getpid(), signal.SIGKILL)


def _fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def _press_ctrl_c():
    raise KeyboardInterrupt


FAULTS = {"kill -9": _kill, "full disk": _fill_disk, "ctrl-c": _press_ctrl_c}


def strike_at(step, fault):
    """For the rest of this process. Returns a list that holds something once it has struck."""
    steps, struck = itertools.count(), []

    def before(event, details):
        is_change = event in CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if is_change and next(steps) == step:
            struck.append(event)
            FAULTS[fault]()

    sys.addaudithook(before)
    return struck


def interrupt(work, step, fault):
    """In a process of its own. False if the work has fewer steps, and so was done undisturbed."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        struck = strike_at(step, fault)
        try:
            work()
        except BaseException as error:
            if not (struck and isinstance(error, OSError | KeyboardInterrupt)):
                traceback.print_exc()
                os._exit(UNEXPECTED)
        os._exit(ENDED if struck else NOT_REACHED)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code != UNEXPECTED, f"step {step}"
    return code != NOT_REACHED
