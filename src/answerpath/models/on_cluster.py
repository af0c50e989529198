"""Work that calls models, in this process's threads or on a cluster, under one set of limits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from answerpath.core.answer import Usage
from answerpath.models.encoder import Encoder, Floats
from answerpath.runtime.workers import Done, Item, map_in_threads

if TYPE_CHECKING:
    from answerpath.models.client import Client
    from answerpath.runtime.cluster import Cluster


def map_calls(
    work: Callable[[Item, Client], Done], items: Sequence[Item], client: Client, cluster: Cluster | None
) -> Iterator[Done]:
    """`work` of each item, in order. For a cluster it must be picklable."""
    if cluster is None:
        return map_in_threads(lambda item: work(item, client), items, client.settings.concurrency)
    return map_calls_on(cluster, partial(_itself, work), items, client)


def map_calls_on(
    cluster: Cluster,
    rebuild: Callable[[], Callable[[Item, Client], Done]],
    items: Sequence[Item],
    client: Client,
) -> Iterator[Done]:
    """Workers ask this client's own limits before each call, and their calls count in its ledger."""
    with cluster.sharing(client.limits) as limits:
        make_client = partial(type(client), client.settings, client.cache_file, limits)
        make = partial(_with_client, rebuild, make_client)
        for done, paid, cached in cluster.map(make, items, client.settings.concurrency):
            client.ledger.add(paid, cached)
            yield done


def embed_on(cluster: Cluster, texts: Sequence[str]) -> Iterator[Floats]:
    """The built-in encoder's vector for each text."""
    return cluster.map(_embedder, texts)


def _embedder() -> Callable[[str], Floats]:
    encoder = Encoder.load()
    return lambda text: encoder.embed([text])[0]


def _itself(work: Done) -> Done:
    return work


def _with_client(
    rebuild: Callable[[], Callable[[Item, Client], Done]], make_client: Callable[[], Client]
) -> Callable[[Item], tuple[Done, Usage, Usage]]:
    work, client = rebuild(), make_client().for_run()

    def counted(item: Item) -> tuple[Done, Usage, Usage]:
        own = client.with_own_ledger()
        return work(item, own), own.ledger.paid, own.ledger.cached

    return counted
