"""The providers that a form can offer before anything is typed."""

from ...frames.hosts import KnownFace, KnownHost, KnownHostsAnswer
from ..calls.urls import normalise_url
from ..figures.presets import BUILT_IN_PRESETS, Presets


def answer_known_hosts(*, presets: Presets = BUILT_IN_PRESETS) -> KnownHostsAnswer:
    """The answer to `KnownHosts`: the preset table's hosts in order, with each dialect's base URL.

    Raises:
        WireError: `E_CONFIG_INVALID` if a table of your own has a host that is no host.
    """
    hosts = []
    for host, row in presets.hosts.items():
        bases = [normalise_url(host, listed.face, presets=presets) for listed in row.faces]
        faces = tuple(KnownFace(dialect=base.face, base_url=base.url) for base in bases)
        hosts.append(KnownHost(host=host, faces=faces))
    return KnownHostsAnswer(hosts=tuple(hosts))
