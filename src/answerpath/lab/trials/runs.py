"""A run's folder: `run.json` says what was run, and `trials.jsonl` has a line for each trial."""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from answerpath.core.errors import InputError
from answerpath.core.progress import Progress
from answerpath.lab.trials.scoring import Row, scored
from answerpath.lab.trials.trial import Trial, perform
from answerpath.models.client import Client
from answerpath.models.on_cluster import map_calls
from answerpath.runtime.cluster import Cluster
from answerpath.store.files import flush

MANIFEST, TRIALS = "run.json", "trials.jsonl"
FORMAT_VERSION = 1

_SAME = ("study", "seed", "budget", "max_tokens", "graph_sha256", "questions_sha256")
_NEEDED = ("question_id", "arm", "model", "repeat", "response", "f1", "facts", "gold", "key")


def execute(
    folder: Path,
    manifest: dict[str, Any],
    trials: Sequence[Trial],
    client: Client,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> None:
    """Do the trials that the folder lacks, and again those that failed. Each is written as it comes."""
    with _locked(folder), closing(Cluster(cluster)) if cluster else nullcontext() as workers:
        rows = finished(folder, manifest, trials)
        _replace(folder / MANIFEST, [json.dumps(manifest, indent=1), "\n"])
        _write_rows(folder, rows.values())
        try:
            with (folder / TRIALS).open("a", encoding="ascii") as log:
                due = [trial for trial in trials if trial.key not in rows]
                for row in map_calls(perform, due, client.for_run(), workers):
                    rows[row["key"]] = row
                    print(json.dumps(row), file=log, flush=True)
                    if progress:
                        progress(len(rows), len(trials))
        finally:
            seen = {(row["model"], row["model_version"]) for row in rows.values() if row["model_version"]}
            versions = {model: sorted(v for m, v in seen if m == model) for model in manifest["models"]}
            manifest = manifest | {"model_versions": versions}
            _replace(folder / MANIFEST, [json.dumps(manifest, indent=1), "\n"])
        _write_rows(folder, (rows[trial.key] for trial in trials))


def finished(folder: Path, manifest: dict[str, Any], trials: Sequence[Trial]) -> dict[str, Row]:
    """The rows that an earlier start of this run left, by key. Another run's folder is refused."""
    if not (folder / MANIFEST).exists():
        if (folder / TRIALS).exists():
            raise InputError(f"holds a {TRIALS} that is not a run's; name another folder", path=str(folder))
        return {}
    earlier, rows = read_run(folder)
    changed = [name.removesuffix("_sha256") for name in _SAME if earlier.get(name) != manifest[name]]
    changed += ["models"] if not set(earlier["models"]) <= set(manifest["models"]) else []
    if manifest["limit"] and manifest["limit"] < (earlier["limit"] or earlier["questions"]):
        changed.append("limit")
    if changed:
        raise InputError(
            f"holds a run that differs in its {' and '.join(changed)}. A run can be resumed, or given more "
            "models or a higher limit; for anything else, name another folder",
            path=str(folder),
        )
    keys = {trial.key for trial in trials}
    return {row["key"]: row for row in rows if row["key"] in keys and row["finish"] != "error"}


def read_run(folder: Path) -> tuple[dict[str, Any], list[Row]]:
    """A run's manifest and rows, also while it is going on."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"is not a run: it has no {MANIFEST}", path=str(folder)) from None
    except (ValueError, KeyError, TypeError):
        raise InputError("is damaged, or is not a run's", path=str(folder / MANIFEST)) from None
    if version != FORMAT_VERSION:
        raise InputError("was written by a later answerpath; upgrade to read it", path=str(folder))
    path, rows = folder / TRIALS, {}
    for number, line in enumerate(path.read_bytes().splitlines(keepends=True) if path.exists() else (), 1):
        try:
            row = json.loads(line)
            rows[tuple(row[name] for name in _NEEDED[:4])] = row | {name: row[name] for name in _NEEDED}
        except (ValueError, KeyError, TypeError):
            if line.strip() and line.endswith(b"\n"):  # an unended last line is one that a kill cut short
                raise InputError(
                    "this is not a trial; delete the line", path=str(path), line=number
                ) from None
    return manifest, list(rows.values())


def rescore(folder: Path) -> None:
    """Score the stored replies again, with today's parser and matcher."""
    read_run(folder)
    with _locked(folder):
        _write_rows(folder, list(map(scored, read_run(folder)[1])))


def _locked(folder: Path) -> AbstractContextManager[object]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError("another process is writing this run", path=str(folder)) from None
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path=str(folder)) from None


def _write_rows(folder: Path, rows: Iterable[Row]) -> None:
    _replace(folder / TRIALS, (json.dumps(row) + "\n" for row in rows))


def _replace(path: Path, parts: Iterable[str]) -> None:
    draft = path.with_name(f".{path.name}.part")
    with draft.open("w", encoding="ascii") as file:
        file.writelines(parts)
    flush(draft)
    draft.replace(path)
