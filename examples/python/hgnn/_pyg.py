"""A manifest for a PyTorch Geometric HeteroData. Neither torch nor PyG is imported."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import ArgumentError, warn

EdgeType = tuple[str, str, str]
MASKS = {"train": ["train_mask"], "validation": ["val_mask", "valid_mask"], "test": ["test_mask"]}


def array_of(store: Any, *names: str) -> NDArray[Any] | None:
    """The first of these attributes that the store has."""
    value: Any = next(
        (own for name in names if (own := getattr(store, name, None)) is not None), None
    )
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.to_dense()
        value = (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy()
    return None if value is None else np.asarray(value)


def as_matrix(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def vertex_entry(name: str, store: Any) -> dict[str, Any]:
    if store.num_nodes is None:
        raise ArgumentError(f"the number of {name!r} nodes is not known; set their num_nodes")
    table = pd.DataFrame({"id": np.arange(store.num_nodes)})
    entry: dict[str, Any] = {"file": table, "id": "id"}
    if (x := array_of(store, "x")) is not None:
        entry["features"] = [as_matrix(x)]
    if (time := array_of(store, "time")) is not None:
        table["time"], entry["time"] = time.ravel(), "time"
    return entry


def edge_table(kind: EdgeType, store: Any) -> pd.DataFrame:
    if (index := array_of(store, "edge_index")) is None:
        raise ArgumentError(f"the edges {kind} have no edge_index")
    columns = {"from": index[0], "to": index[1]}
    if (weight := array_of(store, "edge_weight")) is not None:
        columns["weight"] = weight.ravel()
    if (time := array_of(store, "time", "edge_time")) is not None:
        columns["time"] = time.ravel()
    if (attributes := array_of(store, "edge_attr")) is not None:
        columns |= {f"edge_attr {n}": own for n, own in enumerate(as_matrix(attributes).T)}
    return pd.DataFrame(columns)


def mirrors(table: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether one has the edges of the other, turned around."""
    names = list(table.columns)
    if table.shape != other.shape or names != list(other.columns) or table.empty:
        return False
    turned = other.rename(columns={"from": "to", "to": "from"})[names]
    first, second = (own.sort_values(names, ignore_index=True) for own in (table, turned))
    return first.equals(second)


def edge_entries(data: Any, links: EdgeType | None) -> dict[EdgeType, dict[str, Any]]:
    """hgnn walks each edge both ways, so a copy that is turned around would only repeat it, and
    would give held-out links away."""
    entries: dict[EdgeType, dict[str, Any]] = {}
    tables: dict[EdgeType, pd.DataFrame] = {}
    for kind in sorted(data.edge_types, key=lambda own: (own != links, own[1].startswith("rev_"))):
        head, _, tail = kind
        table = edge_table(kind, data[kind])
        backwards = [own for own in tables if (own[2], own[0]) == (head, tail)]
        ends = ["from", "to"]
        if any(mirrors(table, tables[own]) for own in backwards) or (
            links in backwards and mirrors(table[ends], tables[links][ends])
        ):
            continue
        tables[kind] = table
        entry: dict[str, Any] = {
            "file": table,
            "from": {"type": head, "column": "from"},
            "to": {"type": tail, "column": "to"},
        }
        if head == tail and mirrors(table, table):
            entry |= {"file": table[table["from"] <= table["to"]], "symmetric": True}
        entry |= {name: name for name in ("weight", "time") if name in table}
        if attributes := [name for name in table.columns if name.startswith("edge_attr")]:
            entry["features"] = attributes
        entries[kind] = entry
    return entries


def label_entry(name: str, store: Any) -> dict[str, Any]:
    if (y := array_of(store, "y")) is None or len(y) != store.num_nodes:
        raise ArgumentError(f"the {name!r} nodes need a `y` with a row for each")
    table = pd.DataFrame(as_matrix(y)).rename(columns=str)
    entry: dict[str, Any] = {"type": name, "id": "index", "column": list(table.columns)}
    if table.shape[1] == 1:
        table.columns, entry["column"] = pd.Index(["y"]), "y"
        if y.dtype.kind in "iu":
            table = table[table["y"] >= 0]
            entry["classes"] = np.unique(table["y"]).tolist()
    elif not (table.isin([0, 1]) | table.isna()).all(axis=None):
        raise ArgumentError("a run predicts one number, so a `y` of several columns must be 0 or 1")
    return entry | {"file": table}


def split_entry(store: Any) -> dict[str, Any] | None:
    masks = {
        part: mask for part, key in MASKS.items() if (mask := array_of(store, *key)) is not None
    }
    if "train" not in masks:
        if masks:
            warn(["there is no train_mask, so the split is random"])
        return None
    for part, mask in masks.items():
        if mask.size != store.num_nodes:
            raise ArgumentError(
                f"{MASKS[part][0]} must have one value for each node; choose one split"
            )
    table = pd.DataFrame({part: mask.ravel() for part, mask in masks.items()})
    return {"file": table[table.any(axis=1)], "id": "index"} | {part: part for part in masks}


def from_pyg(
    data: Any, target: str | None = None, *, links: EdgeType | None = None
) -> dict[str, Any]:
    """Make a manifest of a PyG HeteroData, for `train` and the rest. A node's id is its index.

    It reads `x`, `y`, `time` and the three masks of nodes, and `edge_index`, `edge_attr`,
    `edge_weight` and `time` of edges. Edges that only turn others around are left out.

    Args:
        target: The node type to predict, if several have a `y`. Integers are classes, of
            which a negative one is unknown, and a matrix of 0 and 1 has several classes at once.
        links: An edge type to predict instead, such as ("user", "rates", "movie").
    """
    if not hasattr(data, "edge_types"):
        raise TypeError(
            f"expected a HeteroData, got a {type(data).__name__}; a Data has to_heterogeneous()"
        )
    labelled = [name for name in data.node_types if getattr(data[name], "y", None) is not None]
    if links is not None and (target is not None or links not in data.edge_types):
        raise ArgumentError(f"`links` must be one of {data.edge_types}, and excludes `target`")
    if links is None and (len(labelled) > 1 if target is None else target not in labelled):
        raise ArgumentError(f"`target` must be one of the node types that have a `y`: {labelled}")
    entries = edge_entries(data, links)
    uses = Counter(relation for _, relation, _ in entries)
    names = {kind: kind[1] if uses[kind[1]] == 1 else ".".join(kind) for kind in entries}
    names = {kind: name.replace("/", ":").replace("~", "_") for kind, name in names.items()}
    manifest: dict[str, Any] = {
        "vertices": {name: vertex_entry(name, data[name]) for name in data.node_types},
        "edges": {names[kind]: entry for kind, entry in entries.items()},
    }
    if links is not None:
        manifest["links"] = {"edge": names[links]}
    elif labelled:
        target = target or labelled[0]
        manifest["labels"] = label_entry(target, data[target])
        if (split := split_entry(data[target])) is not None:
            manifest["split"] = split
    return manifest
