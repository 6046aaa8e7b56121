"""The providers that a city has presets for."""

from .._codec import Model
from .scalars import DialectKind


class KnownHosts(Model, tag="known_hosts", frozen=True):
    """Ask for the hosts in the preset table."""


class KnownFace(Model, frozen=True):
    """One dialect that a host speaks, and where."""

    dialect: DialectKind
    base_url: str


class KnownHost(Model, frozen=True):
    """One host of the preset table."""

    host: str
    faces: tuple[KnownFace, ...] = ()


class KnownHostsAnswer(Model, tag="known_hosts", under="answer", frozen=True):
    """The answer to `KnownHosts`, in the table's order."""

    hosts: tuple[KnownHost, ...] = ()
