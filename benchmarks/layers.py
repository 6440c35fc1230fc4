"""Measure a step of hgnn's layered models beside PyG and DGL, and print a Markdown table.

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


def compare(model: str, commands: dict[str, list[str | Path]]) -> None:
    turns: dict[str, list[dict[str, float]]] = {name: [] for name in commands}
    for _ in range(TURNS):
        for name, command in commands.items():
            turns[name].append(run(*command))
    medians = {
        name: [statistics.median(turn[key] for turn in all) for key in ("step_seconds", "peak_mib")]
        for name, all in turns.items()
    }
    for name, (seconds, mib) in medians.items():
        times, memory = seconds / medians["hgnn"][0], mib / medians["hgnn"][1]
        gap = max(turns[name][0].get(key, 0) for key in ("output_gap", "gradient_gap"))
        cells = f"{1000 * seconds:.1f} | {times:.2f} | {mib:.0f} | {memory:.1f} | {gap or '':.2}"
        print(f"| {model} | {name} | {cells} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--archive", type=Path, required=True, help="HGB's DBLP.zip")
    parser.add_argument("--dgl-python", type=Path, required=True)
    parser.add_argument("models", nargs="*", help="of rgcn, hgt, gtn and composed; all by default")
    args = parser.parse_args()
    os.environ["DGLBACKEND"] = "pytorch"
    peers = {"pyg": Path(sys.executable), "dgl": args.dgl_python}
    here, layers = Path(__file__).parent, args.programs / "hgnn_bench_layers"
    print("| Model | Library | Step, ms | Ratio | Peak, MiB | Ratio | Gap |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(args.archive) as archive:
        archive.extractall(folder)
        commands: dict[str, list[str | Path]]
        for model in args.models or ("rgcn", "hgt", "gtn", "composed"):
            commands = {"hgnn": [layers, folder, model]}
            script = [here / "layers_step.py", folder, model]
            if model == "rgcn":
                commands["hgnn, on the tape"] = [layers, folder, "rgcn-tape"]
            if model == "composed":
                commands["hgnn"] = [args.programs / "hgnn_bench_composed"]
                script = [here / "composed_step.py", Path(folder) / "composed.safetensors"]
                run(*commands["hgnn"], script[1])
            for peer, python in peers.items() if model != "gtn" else ():
                commands[peer] = [python, *script, "--peer", peer]
            compare(model, commands)


if __name__ == "__main__":
    main()
