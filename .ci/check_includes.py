"""Check the direction of includes, the topic headers, and that examples use no internals."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = ROOT / "include"
# A header may include its own folder and the folders of earlier layers.
LAYERS = [
    ["kernels"],
    ["core"],
    ["ops"],
    ["graph"],
    ["relations"],
    ["time"],
    ["nn"],
    ["embed", "wl", "opt"],
    ["inputs"],
    ["models"],
    ["train"],
    ["formats"],
    ["tables"],
    ["data"],
    ["report"],
    ["run"],
    ["tasks"],
    ["service"],
    ["live", "shares"],
]
ADAPTERS = ["scip", "mpi"]  # optional, so they have no topic header and are outside hgnn.hpp
# The folders that share the topic header of another.
TOPICS = {
    "kernels": "core",
    "ops": "core",
    "relations": "graph",
    "time": "graph",
    "inputs": "models",
    "tables": "formats",
    "tasks": "run",
}
ENTRIES = ["hgnn/run/train_run.hpp"]  # like a topic header, it only includes others
PLAIN_TYPES = "hgnn/core/types.hpp"  # which includes no other, and serves the kernels too
RANK = {folder: rank for rank, folders in enumerate([*LAYERS, ADAPTERS]) for folder in folders}
PUBLIC = re.compile(r"^namespace hgnn(::tools|::html)? \{", re.MULTILINE)


def included_by(header: Path) -> list[str]:
    return re.findall(r'^#include ["<](hgnn/[^">]+)', header.read_text(), re.MULTILINE)


def header_problems(header: Path) -> Iterator[str]:
    name = header.relative_to(INCLUDE).as_posix()
    folder = name.split("/")[1]
    if folder not in RANK:
        yield f"{name}: the folder {folder} belongs to no layer"
        return
    for target in included_by(header):
        other = target.split("/")[1]
        later = other != folder and RANK.get(other, len(LAYERS)) >= RANK[folder]
        if (later and target != PLAIN_TYPES) or target in ENTRIES:
            yield f"{name} must not include {target}"
    internal = re.search(r"/(detail|tape)/|-inl\.hpp$", name) or folder in ADAPTERS
    topic = INCLUDE / "hgnn" / f"{TOPICS.get(folder, folder)}.hpp"
    if not internal and PUBLIC.search(header.read_text()) and name not in included_by(topic):
        yield f"{topic.name} does not include {name}"


def problems() -> Iterator[str]:
    for header in sorted(INCLUDE.glob("hgnn/*/**/*.hpp")):
        if header.relative_to(INCLUDE).as_posix() not in ENTRIES:
            yield from header_problems(header)
    topics = sorted(f"hgnn/{f}.hpp" for folders in LAYERS for f in folders if f not in TOPICS)
    if included_by(INCLUDE / "hgnn" / "hgnn.hpp") != topics:
        yield "hgnn.hpp must include each topic header, and nothing else"
    for source in sorted((ROOT / "examples").rglob("*.?pp")):
        if re.search(r"\bdetail\b(::|/|;)", source.read_text()):
            yield f"{source.relative_to(ROOT)} uses the library's internals"


if __name__ == "__main__":
    found = list(problems())
    print("\n".join(found) or "The includes point one way.")
    sys.exit(bool(found))
