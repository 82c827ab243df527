"""Keep the machine from idling into sleep while it works. Closing a laptop's lid still sends it to sleep."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from ..text.printing import Say, one_line

INHIBIT = ["systemd-inhibit", "--who=nightscribe", "--why=Transcribing a recording"]
# A user with no session, as under `loginctl enable-linger`, may hold off idling but not sleep.
KEEPERS = [["caffeinate", "-i", "-s"], [*INHIBIT, "--what=idle:sleep"], [*INHIBIT, "--what=idle"]]
# A keeper runs this once it holds its lock. `cat` ends with our end of its pipe, even after kill -9.
HOLD = ["sh", "-c", "echo held && exec cat"]
# A container or a server without logind does not go to sleep by itself.
NEVER_SLEEPS = ("Failed to connect", "not been booted with systemd", "was not provided by any")


@contextmanager
def keep_awake(say: Say) -> Iterator[None]:
    refusal, pipe = "", subprocess.PIPE
    for command in (command for command in KEEPERS if shutil.which(command[0])):
        with subprocess.Popen(
            [*command, *HOLD], stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, text=True, errors="replace"
        ) as keeper:
            assert keeper.stdout is not None
            if keeper.stdout.readline():
                yield
                return
            refusal = f"{command[0]}: {one_line(keeper.communicate()[1])}"
    if refusal and not any(sign in refusal for sign in NEVER_SLEEPS):
        say(f"This machine may go to sleep during the run ({refusal}). It would go on after waking.")
    yield
