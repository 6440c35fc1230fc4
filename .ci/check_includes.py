"""Check that includes point one way, and that hgnn.hpp lists every public header."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[1] / "include"
# A header may include its own folder and the folders of earlier layers.
LAYERS = [["core"], ["graph"], ["nn"], ["embed", "wl", "opt"], ["models"], ["train"], ["io"]]
ADAPTERS = ["scip", "mpi"]  # optional, so outside hgnn.hpp
RANK = {folder: rank for rank, folders in enumerate([*LAYERS, ADAPTERS]) for folder in folders}


def included_by(header: Path) -> list[str]:
    return re.findall(r'^#include ["<](hgnn/[^">]+)', header.read_text(), re.MULTILINE)


def problems() -> Iterator[str]:
    umbrella = included_by(INCLUDE / "hgnn" / "hgnn.hpp")
    for header in sorted(INCLUDE.glob("hgnn/*/*.hpp")):
        name, folder = header.relative_to(INCLUDE).as_posix(), header.parent.name
        if folder not in RANK:
            yield f"{name}: the folder {folder} belongs to no layer"
            continue
        for target in included_by(header):
            other = target.split("/")[1]
            if other != folder and RANK.get(other, len(LAYERS)) >= RANK[folder]:
                yield f"{name} must not include {target}"
        if folder in ADAPTERS:
            if name in umbrella:
                yield f"hgnn.hpp must not include {name}"
        elif "\nnamespace hgnn {" in header.read_text() and name not in umbrella:
            yield f"hgnn.hpp does not include {name}"


if __name__ == "__main__":
    found = list(problems())
    print("\n".join(found) or "The includes point one way.")
    sys.exit(bool(found))
