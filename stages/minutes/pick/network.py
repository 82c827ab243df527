"""A small network that reads each line with its neighbours, and says what part it plays."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ....schemas.summary import Kind

REACH = 3


class Role(IntEnum):
    DECIDES, COMMITS, LEAVES_OPEN = 0, 1, 2
    # It is needed to understand a line of the first three kinds.
    PROPOSES, REQUESTS, RAISES = 3, 4, 5
    MAIN_POINT, REVERSES, RECAPS, SPEAKER_OWNS = 6, 7, 8, 9
    # A labeller would quote it in the minutes.
    TELLS = 10
    OPENS_TOPIC = 11
    # A reader understands it without the talk around it. This is learned only from lines that might be quoted.
    IS_CLEAR = 12


ROLES: dict[Kind, tuple[Role, Role]] = {
    "decisions": (Role.DECIDES, Role.PROPOSES),
    "actions": (Role.COMMITS, Role.REQUESTS),
    "questions": (Role.LEAVES_OPEN, Role.RAISES),
}
"""That of the line that settles an item, and that of its context."""


class Network(NamedTuple):
    narrow: np.ndarray
    hidden: np.ndarray
    from_hidden: np.ndarray
    from_window: np.ndarray

    def layers(self, manner: np.ndarray, evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each line with its neighbours, the hidden layer, and the log odds of each role."""
        rows = np.pad(np.hstack([manner @ self.narrow, evidence]), ((REACH, REACH), (0, 0)))
        window = sliding_window_view(rows, 2 * REACH + 1, axis=0).transpose(0, 2, 1).reshape(len(manner), -1)
        hidden = np.maximum(window @ self.hidden, 0)
        return window, hidden, hidden @ self.from_hidden + window @ self.from_window


def expit(log_odds: np.ndarray) -> np.ndarray:
    """The logistic function. Importing scipy's would take up to half a second."""
    return np.exp(-np.logaddexp(0, -log_odds))


def chances(networks: list[Network], manner: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """A row for each line, and a column for each Role."""
    return expit(np.mean([network.layers(manner, evidence)[-1] for network in networks], axis=0))
