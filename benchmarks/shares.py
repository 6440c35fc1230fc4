"""Measure training in shares and blocks: the time, the memory and the bytes sent.

run.sh builds the programs and calls this. Nothing else should run meanwhile.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from live import NEXT, SPEND, write_shop

MAG_TYPES = {"paper": 736_389, "author": 1_134_649, "field": 59_965, "institution": 8_740}
MAG_EDGES = {  # the ends, the count and the skew
    "written_by": ("paper", "author", 7_145_660, 2),
    "cites": ("paper", "paper", 5_416_271, 2),
    "has_topic": ("paper", "field", 7_505_078, 3),
    "affiliated_with": ("author", "institution", 1_043_998, 2),
}
MAG_CLASSES = 349


def write_mag(folder: Path) -> Path:
    """A graph as mag_shape.hpp describes it, in files. Returns its manifest."""
    folder.mkdir()
    random = np.random.default_rng(0)
    marks = random.choice([-0.15, 0.15], (MAG_CLASSES, 128)).astype(np.float32)
    vertices, edges = {}, {}

    def write(name: str, header: str, first: np.ndarray, second: np.ndarray) -> str:
        rows = map("{},{}\n".format, first.tolist(), second.tolist())
        (folder / f"{name}.csv").write_text(header + "\n" + "".join(rows))
        return f"{name}.csv"

    for name, count in MAG_TYPES.items():
        ids = np.arange(count)
        noise = 12**0.5 * (random.random((count, 128), np.float32) - 0.5)
        np.save(folder / name, marks[ids % MAG_CLASSES] + noise)
        file = write(name, "id,class", ids, ids % MAG_CLASSES)
        vertices[name] = {"file": file, "id": "id", "features": [f"{name}.npy"]}
    for name, (start, end, count, skew) in MAG_EDGES.items():
        heads = random.integers(0, MAG_TYPES[start], count)
        place = random.random(count) ** skew
        in_class = (place * (MAG_TYPES[end] // MAG_CLASSES)).astype(int) * MAG_CLASSES
        loyal = random.random(count) < 0.2
        tails = np.where(loyal, heads % MAG_CLASSES + in_class, place * MAG_TYPES[end]).astype(int)
        ends = {"from": {"type": start, "column": "from"}, "to": {"type": end, "column": "to"}}
        edges[name] = {"file": write(name, "from,to", heads, tails), **ends}
    labels = {"type": "paper", "file": "paper.csv", "id": "id", "column": "class"}
    manifest = {"vertices": vertices, "edges": edges, "labels": labels | {"task": "classification"}}
    (folder / "mag.json").write_text(json.dumps(manifest))
    return folder / "mag.json"


def measure(name: str, command: list[object], figure: str) -> None:
    """Prints a row. The peak is that of the largest process."""
    with tempfile.TemporaryDirectory() as run, tempfile.TemporaryFile("w+") as said:
        words = [str(word) for word in (*command, "--threads", 1, "--json", "--out", run)]
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=said, text=True)
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        said.seek(0)
        notes = said.read()
        assert status == 0, notes
        weights = hashlib.sha256((Path(run) / "model.safetensors").read_bytes()).hexdigest()[:8]
    blocks, sent = (
        "".join(re.findall(pattern, notes)) for pattern in (r"read in (\d+)", r"(\d+) MiB sent")
    )
    cells = (name, f"{seconds:.0f}", usage.ru_maxrss >> 10, blocks, sent)
    print("", *cells, f"{json.loads(printed)[figure]:.4g}", weights, "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="a folder in which the tables stay for next time")
    parser.add_argument("--processes", type=int, nargs="*", default=[0, 1, 2, 4], help="0 is hgnn")
    parser.add_argument("parts", nargs="*", default=["shop", "lists", "mag", "large"])
    arguments = parser.parse_args()
    programs = arguments.programs.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = arguments.keep or Path(name)

        def shop(millions: int) -> Path:
            own = folder / f"s{millions}"
            return own if own.exists() else write_shop(own, millions * 10**6)

        for part in arguments.parts:
            print(
                f"{part}:\n| Processes | Seconds | Peak MiB | Blocks | MiB sent | Score | Weights |"
            )
            if part == "large":
                measure("hgnn", [programs / "hgnn", "train", shop(100), "--ask", SPEND], "mae")
                continue
            flags: list[object]
            if part == "mag":
                mag = folder / "mag/mag.json"
                flags = [mag if mag.exists() else write_mag(mag.parent), "--model", "paths"]
                flags += ["--order", 2, "--epochs", 2, "--batch-size", 1024]
            else:
                flags = [shop(20), "--ask", SPEND if part == "shop" else NEXT]
            figure = {"shop": "mae", "lists": "map_10", "mag": "micro_f1"}[part]
            for count in arguments.processes:
                mpirun = ["mpirun", "--oversubscribe", "-n", count, programs / "hgnn-mpi"]
                program = mpirun if count else [programs / "hgnn"]
                measure(str(count or "hgnn"), [*program, "train", *flags], figure)


if __name__ == "__main__":
    main()
