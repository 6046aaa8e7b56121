"""What the frames mean, for the side that answers them. Nothing here uses a network or a clock."""

from ._call_names import *  # noqa: F403
from ._ledger_names import *  # noqa: F403
