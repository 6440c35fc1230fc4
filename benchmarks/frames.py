"""Load 10 million edges from a DataFrame and from the same table as CSV, and print a table.

run.sh builds the package and calls this. Nothing else should run meanwhile.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from hgnn import _core
from hgnn._source import Source

EDGES = 10_000_000
TURNS = 5


def seconds_to_load(table: pd.DataFrame | Path) -> float:
    """From the manifest to the graph: what hgnn.train does before it plans."""
    ends = {end: {"type": end, "column": end} for end in ("from", "to")}
    start = time.perf_counter()
    loaded = _core.Data(
        Source({"edges": {"buys": {"file": table, **ends}}}), _core.Call(None, None, False)
    )
    seconds = time.perf_counter() - start
    del loaded
    return seconds


def compare(name: str, frame: pd.DataFrame, file: Path) -> None:
    """Of several turns, shows the one with the median ratio."""
    turns = [(seconds_to_load(frame), seconds_to_load(file)) for _ in range(TURNS)]
    ours, csv = sorted(turns, key=lambda turn: turn[0] / turn[1])[TURNS // 2]
    print(f"| {name} | {ours:.2f} s | {csv:.2f} s | {csv / ours:.2f} |", flush=True)


def main() -> None:
    random = np.random.default_rng(0)
    sizes = {"from": EDGES // 10, "to": EDGES // 100}
    numbers = pd.DataFrame({end: random.integers(0, size, EDGES) for end, size in sizes.items()})
    print("| Ids | DataFrame | CSV | Times faster |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "orders.csv")
        numbers.to_csv(file, index=False)
        compare("`int64`", numbers, file)
        pd.DataFrame({end: end[0] + numbers[end].astype(str) for end in sizes}).to_csv(
            file, index=False
        )
        for dtype in ("category", "string[pyarrow]", "object"):
            read = pd.read_csv(file, dtype="object")
            compare(f"`{dtype}`", read.astype(pd.api.types.pandas_dtype(dtype)), file)


if __name__ == "__main__":
    main()
