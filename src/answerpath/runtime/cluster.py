"""Spread work over a Dask cluster. Workers only compute: whoever asked gets the results, and alone writes.

As in `workers`, an item may be worked on twice, which is how the work of a lost worker is made good.
"""

import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from queue import Empty, SimpleQueue
from typing import Any

from answerpath.core.errors import AnswerpathError, InputError
from answerpath.runtime import workers
from answerpath.runtime.extras import needed
from answerpath.runtime.workers import Done, Item

LOCAL = "local"
PATIENCE = 60.0
"""Seconds to wait for a scheduler, for a first worker, or for an answer from the process that asked."""
_CONNECT_SECONDS = 15
_TASKS_A_THREAD = 3  # sent ahead, so that no worker waits for the scheduler
_ROUNDS = 16  # tasks for each thread, at least: so the last to finish holds up little
_LARGEST_TASK = 32  # items
_AHEAD = 4  # times the tasks in flight may be finished and waiting for an earlier one
_JOBS_KEPT = 2
_REBUILDING = threading.Lock()


class Cluster:
    """A scheduler's address, or `local` for a worker on each core. Nothing starts until there is work."""

    def __init__(self, address: str) -> None:
        if not address.strip():
            raise InputError(f"a cluster is a Dask scheduler's address, such as tcp://HOST:8786, or {LOCAL}")
        self.address = address
        self._client: Any = None
        self._opened = ExitStack()
        self._lock = threading.Lock()

    def map(
        self,
        rebuild: Callable[[], Callable[[Item], Done]],
        items: Sequence[Item],
        concurrency: int | None = None,
    ) -> Iterator[Done]:
        """Each item's result, in order. Each worker calls `rebuild` once, to make the work.

        Work that waits on a server gives its `concurrency`: that many items at once, across all workers.
        Dask's `map` has no such bound, and would keep every result for a slow consumer.
        """
        if not items:
            return
        client, dask = self._connected(), _distributed()
        threads = self._threads()
        if concurrency:
            size = -(-concurrency // threads)
            flying = concurrency // size
        else:
            size = min(_LARGEST_TASK, len(items) // (threads * _ROUNDS) or 1)
            flying = threads * _TASKS_A_THREAD
        job = pickle.dumps((uuid.uuid4().hex, rebuild))
        starts, sent, given = range(0, len(items), size), 0, 0
        running: dict[Any, int] = {}
        finished: dict[int, Any] = {}
        ended: SimpleQueue[Any] = SimpleQueue()
        try:
            while given < len(starts):
                while sent < min(len(starts), given + flying * _AHEAD) and len(running) < flying:
                    some = pickle.dumps(items[starts[sent] : starts[sent] + size])
                    future = client.submit(_run, job, some, bool(concurrency), pure=False)
                    running[future], sent = sent, sent + 1
                    future.add_done_callback(ended.put)
                if given not in finished:
                    try:
                        future = ended.get(timeout=PATIENCE)
                        finished[running.pop(future)] = future
                    except Empty:
                        self._threads()  # fails if no worker is left
                else:
                    results, error = pickle.loads(finished.pop(given).result())
                    given += 1
                    yield from results
                    if error:
                        raise error
        except dask.KilledWorker as error:
            raise AnswerpathError(
                "Several workers died on the same items. They may need more memory."
            ) from error
        except (dask.client.FutureCancelledError, dask.comm.CommClosedError) as error:
            raise AnswerpathError(f"The cluster at {self.address} was lost part way.") from error
        finally:
            for future in (*running, *finished.values()):
                future.release()

    @contextmanager
    def sharing(self, target: object) -> Iterator[Any]:
        """A stand-in for an object, to send to workers. Its methods run here, so they outlive any worker.

        They must not block, and must take and return plain values. A Dask actor would not do: it lives on a
        worker, and the count of what was spent would die with it.
        """
        client, dask = self._connected(), _distributed()
        calls = dask.Queue(f"answerpath-{uuid.uuid4().hex}", client)

        def serve() -> None:
            with suppress(OSError):  # the cluster is gone, and `map` says so
                while call := calls.get():
                    sender, method, arguments = call
                    outcome: tuple[object, AnswerpathError | None]
                    try:
                        outcome = getattr(target, method)(*arguments), None
                    except AnswerpathError as error:
                        outcome = None, error
                    dask.Variable(sender, client).set(pickle.dumps(outcome))

        server = threading.Thread(target=serve, daemon=True)
        server.start()
        try:
            yield _StandIn(calls.name)
        finally:
            with suppress(OSError, RuntimeError):
                calls.put(None)
                server.join(PATIENCE)

    def close(self) -> None:
        """Disconnect, and stop the workers of a local cluster. Later work starts them again."""
        with self._lock:
            self._client = None
            self._opened.close()

    def _connected(self) -> Any:
        dask = _distributed()
        with self._lock:
            if self._client is None:
                target: Any = self.address
                if target == LOCAL:
                    target = self._opened.enter_context(local_cluster(workers.usable_cores()))
                try:
                    client = dask.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
                except (OSError, ValueError) as error:
                    raise AnswerpathError(
                        f"Cannot reach a Dask scheduler at {self.address}: {error}"
                    ) from error
                self._opened.callback(client.close)
                self._client = client
            return self._client

    def _threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise AnswerpathError(
                f"The cluster at {self.address} has no worker. Start one with `dask worker {self.address}`."
            ) from None
        return sum(self._client.nthreads().values()) or 1


def _distributed() -> Any:
    return needed("distributed", "cluster", InputError)


@contextmanager
def local_cluster(size: int) -> Iterator[Any]:
    with _distributed().LocalCluster(
        n_workers=size,
        threads_per_worker=1,
        host="127.0.0.1",
        # With None, the scheduler would still serve its health pages on every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,  # a mapped index counts as a worker's memory, and would have it paused
        silence_logs=logging.CRITICAL,
        env=workers.ONE_THREAD,
    ) as cluster:
        yield cluster


class _StandIn:
    def __init__(self, queue: str) -> None:
        self._queue = queue

    def __setstate__(self, state: dict[str, str]) -> None:
        """It arrives in a task's own thread, the only one in which Dask knows which worker this is."""
        self._queue, self._client = state["_queue"], _distributed().get_client()

    def __getattr__(self, method: str) -> Callable[..., object]:
        if method.startswith("_"):
            raise AttributeError(method)

        def call(*arguments: object) -> object:
            dask, client = _distributed(), self._client
            reply = dask.Variable(f"answerpath-{uuid.uuid4().hex}", client)
            dask.Queue(self._queue, client).put([reply.name, method, arguments])
            result, error = pickle.loads(reply.get(timeout=PATIENCE))
            reply.delete()
            if error:
                raise error
            return result

        return call


@lru_cache(_JOBS_KEPT)
def _work(job: bytes) -> Callable[[Any], object]:
    workers.collect_less_often()
    work: Callable[[Any], object] = pickle.loads(job)[1]()
    return work


def _run(job: bytes, some: bytes, at_once: bool) -> bytes:
    """A task: the results of some items, up to any error that answerpath raised on purpose."""
    items, results = pickle.loads(some), list[object]()
    try:
        with _REBUILDING:
            work = _work(job)
        for result in workers.map_in_threads(work, items, len(items)) if at_once else map(work, items):
            results.append(result)
    except AnswerpathError as error:
        return pickle.dumps((results, error))
    return pickle.dumps((results, None))
