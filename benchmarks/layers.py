"""Measure a step of hgnn's R-GCN, HGT and GTN beside PyG and DGL, and print a Markdown table.

run.sh installs the peers and calls this. Nothing else should run meanwhile.
"""

import argparse
import os
import statistics
import sys
import tempfile
import zipfile
from pathlib import Path

from forecasts import run

TURNS = 3


def compare(model: str, program: Path, folder: str, peers: dict[str, Path]) -> None:
    script = Path(__file__).with_name("layers_step.py")
    turns: dict[str, list[dict[str, float]]] = {"hgnn": [], **{peer: [] for peer in peers}}
    for _ in range(TURNS):
        turns["hgnn"].append(own := run(program, folder, model))
        for peer, python in peers.items():
            options = ("--peer", peer, "--layers", own["layers"])
            turns[peer].append(run(python, script, folder, model, *options))
    medians = {
        name: [statistics.median(turn[key] for turn in all) for key in ("step_seconds", "peak_mib")]
        for name, all in turns.items()
    }
    for name, (seconds, mib) in medians.items():
        times, memory = seconds / medians["hgnn"][0], mib / medians["hgnn"][1]
        print(
            f"| {model} | {name} | {1000 * seconds:.0f} | {times:.1f} | {mib:.0f} | {memory:.1f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--archive", type=Path, required=True, help="HGB's DBLP.zip")
    parser.add_argument("--dgl-python", type=Path, required=True)
    args = parser.parse_args()
    os.environ["DGLBACKEND"] = "pytorch"
    peers = {"pyg": Path(sys.executable), "dgl": args.dgl_python}
    print("| Model | Library | Step, ms | Ratio | Peak, MiB | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(args.archive) as archive:
        archive.extractall(folder)
        for model in ("rgcn", "hgt", "gtn"):
            compare(model, args.program, folder, {} if model == "gtn" else peers)


if __name__ == "__main__":
    main()
