"""Write the generated data sets of waits.py, each as CSV files and a manifest.

Usage: workloads.py FOLDER featureless|wide|hub|classes|large SIZE
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(0)


class Tables:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: dict[str, Any] = {"vertices": {}, "edges": {}}
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, columns: dict[str, np.ndarray]) -> str:
        formats = ["%.3f" if column.dtype.kind == "f" else "%d" for column in columns.values()]
        rows = np.column_stack(list(columns.values()))
        header = ",".join(columns)
        np.savetxt(self.folder / f"{name}.csv", rows, formats, ",", header=header, comments="")
        return f"{name}.csv"

    def vertices(self, name: str, features: np.ndarray) -> None:
        columns = {f"x{n}": column for n, column in enumerate(features.T)}
        file = self.write(name, {"id": np.arange(len(features)), **columns})
        self.manifest["vertices"][name] = {"file": file, "id": "id", "features": list(columns)}

    def edges(self, name: str, types: tuple[str, str], ends: tuple[np.ndarray, np.ndarray]) -> None:
        self.manifest["edges"][name] = {
            "file": self.write(name, {"from": ends[0], "to": ends[1]}),
            "from": {"type": types[0], "column": "from"},
            "to": {"type": types[1], "column": "to"},
        }

    def labels(self, name: str, ids: np.ndarray, classes: np.ndarray) -> None:
        rows = "".join(f"{vertex},k{own}\n" for vertex, own in zip(ids, classes, strict=True))
        (self.folder / "labels.csv").write_text("id,class\n" + rows)
        self.manifest["labels"] = {
            "type": name,
            "file": "labels.csv",
            "id": "id",
            "column": "class",
        }


def alike(classes: np.ndarray, kinds: int, targets: int) -> np.ndarray:
    """For each of the classes one target, whose number has that remainder seven times in ten."""
    own = RANDOM.integers(0, targets // kinds, len(classes)) * kinds + classes
    return np.where(RANDOM.random(len(classes)) < 0.7, own, RANDOM.integers(0, targets, len(own)))


def noisy(classes: np.ndarray, width: int) -> np.ndarray:
    """Features whose mean depends a little on the class."""
    means = RANDOM.normal(size=(classes.max() + 1, width)) / 3
    return means[classes] + RANDOM.normal(size=(len(classes), width))


def featureless(tables: Tables, customers: int) -> None:
    """Customers and a tenth as many products have features, and twice as many orders have none."""
    classes, products, orders = RANDOM.integers(0, 4, customers), customers // 10, 2 * customers
    tables.vertices("customer", noisy(classes, 8))
    tables.vertices("product", noisy(np.arange(products) % 4, 8))
    buyers = RANDOM.integers(0, customers, orders)
    tables.edges("places", ("customer", "order"), (buyers, np.arange(orders)))
    lines = np.repeat(np.arange(orders), 2)
    tables.edges("has", ("order", "product"), (lines, alike(classes[buyers[lines]], 4, products)))
    tables.labels("customer", np.arange(customers), classes)


def wide(tables: Tables, types: int) -> None:
    """All edge types are equally large. Only where e3 and then e7 lead says what the class is."""
    count, each = 20_000, 100_000 // types
    features = RANDOM.normal(size=(count, 16))
    tables.vertices("thing", features)
    starts, middles = (RANDOM.choice(count, each, replace=False) for _ in range(2))
    ends = RANDOM.integers(0, count, each)
    planted = {3: (starts, middles), 7: (middles, ends)}
    for n in range(types):
        chance = RANDOM.integers(0, count, each), RANDOM.integers(0, count, each)
        tables.edges(f"e{n}", ("thing", "thing"), planted.get(n, chance))
    classes = RANDOM.integers(0, 2, count)
    classes[starts] = features[ends, 0] > 0
    tables.labels("thing", np.arange(count), classes)


def tagged(tables: Tables, items: int, kinds: int, each: int) -> None:
    classes, tags = RANDOM.integers(0, kinds, items), items // 5
    tables.vertices("item", noisy(classes, 8))
    tables.vertices("tag", noisy(np.arange(tags) % kinds, 8))
    rows = np.repeat(np.arange(items), each)
    tables.edges("has", ("item", "tag"), (rows, alike(classes[rows], kinds, tags)))
    tables.labels("item", np.arange(items), classes)


def hub(tables: Tables, items: int) -> None:
    """Nine items in ten are in one country."""
    tagged(tables, items, 4, 2)
    tables.vertices("country", RANDOM.normal(size=(4, 8)))
    countries = np.where(RANDOM.random(items) < 0.9, 0, RANDOM.integers(1, 4, items))
    tables.edges("in", ("item", "country"), (np.arange(items), countries))


KINDS: dict[str, Callable[[Tables, int], None]] = {
    "featureless": featureless,
    "wide": wide,
    "hub": hub,
    "classes": lambda tables, items: tagged(tables, items, 1000, 2),
    "large": lambda tables, items: tagged(tables, items, 4, 2),
}


def main() -> None:
    folder, kind, size = sys.argv[1:]
    tables = Tables(Path(folder))
    KINDS[kind](tables, int(size))
    (tables.folder / "graph.json").write_text(json.dumps(tables.manifest))


if __name__ == "__main__":
    main()
