"""What needs data and no run: a first manifest, features, embeddings and hashes."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from . import _core
from ._call import make_call, settings_json
from ._columns import class_kinds, to_times, to_values
from ._errors import warn
from ._source import Data, Source, are_tables, split_settings


def load_data(source: Source, call: _core.Call) -> _core.Data:
    loaded = _core.Data(source, call)
    warn(loaded.notes())
    return loaded


def init(tables: Data, target: str = "", horizon: str = "", *, ask: str = "") -> dict[str, Any]:
    """Draft a manifest for a folder of CSV files, one such file, a database, or named DataFrames.

    `ask` is a predictive question. Or else `target` is the column to predict, as "TABLE.COLUMN".
    For labels with times, `horizon` is how long after its time each is known, such as "30d". One
    DataWarning lists the guesses.
    """
    if not (
        are_tables(tables) if isinstance(tables, Mapping) else isinstance(tables, str | os.PathLike)
    ):
        raise TypeError("init takes a path, or a dict of DataFrames by their names")
    source = Source(tables if isinstance(tables, Mapping) else Path(tables), ask=ask)
    draft = json.loads(_core.draft(source, target, horizon, make_call(None, None)))
    warn(["\n  ".join(["check what was guessed:", *draft["reasons"]])])
    manifest = dict(draft["manifest"])
    if isinstance(tables, Mapping):
        frames = {str(name): frame for name, frame in tables.items()}
        entries = [
            *manifest["vertices"].values(),
            *manifest["edges"].values(),
            manifest.get("labels", {}),
        ]
        for entry in (entry for entry in entries if "file" in entry):
            entry["file"] = frames[entry["file"]]
    return manifest


def features(
    data: Data,
    *,
    strict: bool = False,
    cache: bool = True,
    threads: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Summarise each example's surroundings in named columns, for any other learner.

    They are the path model's inputs, and follow `id`, `time` if there is one, `part` and `label`.
    Keep to `part`, which is "train", "validation" or "test": the columns hold the neighbours'
    training labels. The arguments are as for `train`.
    """
    settings["strict"] = strict
    source, call = split_settings(data, settings), make_call(threads, progress)
    loaded = load_data(source, call)
    rows, names, matrix = loaded.features(settings_json(settings), cache, call)
    columns: dict[str, Any] = {"id": to_values(rows["id"], source.id_kinds[rows["type"]])}
    if rows["time"]:
        columns["time"] = to_times(rows["time"])
    columns["part"] = to_values(rows["part"], set())
    kinds = {"numbers"} if rows["numeric"] else class_kinds(rows["label"], source.label_kinds)
    columns["label"] = to_values(rows["label"], kinds)
    names = [f"self: {name}" if name in columns else name for name in names]
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(matrix, columns=names)], axis=1)


def embed(
    data: Data,
    *,
    strict: bool = False,
    cache: bool = True,
    threads: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Give every vertex a JUST embedding: a vector that is close to those of its surroundings.

    The index is `type` and `id`, so that `vectors.loc["customer"]` has one type. The settings
    are the flags of `hgnn embed`, such as `dimension=32` or `seed=1`.
    """
    settings["strict"] = strict
    source, call = split_settings(data, settings), make_call(threads, progress)
    types = load_data(source, call).embed(settings_json(settings), cache, call)
    frames = {
        name: pd.DataFrame(vectors, index=to_values(ids, source.id_kinds[name]))
        for name, ids, vectors in types
    }
    return pd.concat(frames, names=["type", "id"])


def wl_hashes(
    graphs: Data | bytes,
    *,
    rounds: int | None = None,
    edge_labels: bool = False,
    directed: bool = False,
    threads: int | None = None,
) -> pd.DataFrame:
    """Fingerprint graphs by Weisfeiler-Leman refinement: those with different hashes differ.

    `graphs` is a TU folder, a .g6 file or its bytes, or a manifest, which is one graph. Without
    `rounds`, each is refined until it is stable. The columns are `graph`, from 1, and `hash`.
    """
    call = make_call(threads, None)
    if isinstance(graphs, str | os.PathLike) and Path(graphs).suffix in (".g6", ".graph6"):
        graphs = Path(graphs).read_bytes()
    if isinstance(graphs, bytes):
        loaded = _core.Data(graphs)
    else:
        loaded = load_data(Source(graphs, edge_labels=edge_labels, directed=directed), call)
    rows = [(number, f"{value:016x}") for number, value in loaded.hashes(rounds, call)]
    return pd.DataFrame(rows, columns=["graph", "hash"])
