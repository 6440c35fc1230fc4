"""Check the direction of includes, the topic headers, and that examples use no internals."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = ROOT / "include"
# A header may include its own folder and the folders of earlier layers.
LAYERS = [
    ["core"],
    ["graph"],
    ["nn"],
    ["embed", "wl", "opt"],
    ["models"],
    ["train"],
    ["formats"],
    ["data"],
    ["report"],
    ["run"],
]
ADAPTERS = ["scip", "mpi"]  # optional, so they have no topic header and are outside hgnn.hpp
FORWARDS = "io"  # paths of earlier releases, which nothing here includes
RANK = {folder: rank for rank, folders in enumerate([*LAYERS, ADAPTERS]) for folder in folders}
PUBLIC = re.compile(r"^namespace hgnn(::tools|::html)? \{", re.MULTILINE)


def included_by(header: Path) -> list[str]:
    return re.findall(r'^#include ["<](hgnn/[^">]+)', header.read_text(), re.MULTILINE)


@cache
def reached_from(header: Path) -> frozenset[str]:
    """What a header includes, also through the other headers of its topic."""
    topic = header.relative_to(INCLUDE).parts[1].removesuffix(".hpp")
    names = [name for name in included_by(header) if name.count("/") == 2]
    own = [name for name in names if name.split("/")[1] == topic]
    return frozenset(own).union(*(reached_from(INCLUDE / name) for name in own))


def header_problems(header: Path) -> Iterator[str]:
    name = header.relative_to(INCLUDE).as_posix()
    folder = name.split("/")[1]
    targets = included_by(header)
    if folder == FORWARDS:
        lines = header.read_text().splitlines()
        if len(lines) != 1 or len(targets) != 1 or not (INCLUDE / targets[0]).exists():
            yield f"{name} must be one line that includes an existing header"
    elif folder not in RANK:
        yield f"{name}: the folder {folder} belongs to no layer"
    else:
        for target in targets:
            other = target.split("/")[1]
            if other != folder and RANK.get(other, len(LAYERS)) >= RANK[folder]:
                yield f"{name} must not include {target}"
        public = header.parent.name == folder and PUBLIC.search(header.read_text())
        topic = INCLUDE / "hgnn" / f"{folder}.hpp"
        if public and folder not in ADAPTERS and name not in reached_from(topic):
            yield f"{topic.name} does not include {name}"


def problems() -> Iterator[str]:
    for header in sorted(INCLUDE.glob("hgnn/*/**/*.hpp")):
        yield from header_problems(header)
    topics = sorted(f"hgnn/{folder}.hpp" for folders in LAYERS for folder in folders)
    if included_by(INCLUDE / "hgnn" / "hgnn.hpp") != topics:
        yield "hgnn.hpp must include each topic header, and nothing else"
    for source in sorted((ROOT / "examples").rglob("*.?pp")):
        if re.search(r"\bdetail\b(::|/|;)", source.read_text()):
            yield f"{source.relative_to(ROOT)} uses the library's internals"


if __name__ == "__main__":
    found = list(problems())
    print("\n".join(found) or "The includes point one way.")
    sys.exit(bool(found))
