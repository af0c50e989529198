"""Two one-thread Dask workers against one, on CPU-bound work: `python -m benchmarks.cluster`.

The two clusters take turns, on seeded text, after a turn each to warm up. It needs two idle cores.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from answerpath.models.on_cluster import embed_on
from answerpath.runtime.cluster import Cluster, local_cluster
from answerpath.sources.options import DEFAULTS
from answerpath.sources.read_many import File, read_files

_WORDS = (
    "the mill grinds rye and barley for bakers in towns along a northern river since its wheel was mended"
)
_PASSAGE_WORDS, _PAGE_PARAGRAPHS = 100, 2000


def passages(count: int, words: int) -> list[str]:
    chosen = random.Random(0)
    return [" ".join(chosen.choices(_WORDS.split(), k=words)) for _ in range(count)]


def jobs(folder: Path, items: int) -> dict[str, Callable[[Cluster], object]]:
    texts = passages(items, _PASSAGE_WORDS)
    page = "".join(f"<p><b>{n}</b> {text}</p>" for n, text in enumerate(passages(_PAGE_PARAGRAPHS, 12)))
    files = [File(folder / f"{number}.html", DEFAULTS) for number in range(items)]
    for file in files:
        file.path.write_text(f"<html><body>{page}</body></html>")
    return {
        "embedding passages": lambda cluster: [v.tobytes() for v in embed_on(cluster, texts)],
        "parsing HTML pages": lambda cluster: [source.documents for source in read_files(files, cluster)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"load at the start: {os.getloadavg()[0]:.1f}")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        addresses = [stack.enter_context(local_cluster(workers)).scheduler_address for workers in (1, 2)]
        clusters = [stack.enter_context(closing(Cluster(address))) for address in addresses]
        warming, timed = jobs(folder, 8), jobs(folder, args.items)
        for name, job in timed.items():
            one, two = (warming[name](cluster) for cluster in clusters)
            assert one == two
            seconds: list[list[float]] = [[], []]
            for _ in range(args.rounds):
                for cluster, times in zip(clusters, seconds, strict=True):
                    started = time.perf_counter()
                    job(cluster)
                    times.append(time.perf_counter() - started)
            slow, fast = map(median, seconds)
            rates = f"one worker {args.items / slow:.1f} a second, two {args.items / fast:.1f}"
            print(f"{name}: {rates}, ratio {slow / fast:.2f}", flush=True)


if __name__ == "__main__":
    main()
