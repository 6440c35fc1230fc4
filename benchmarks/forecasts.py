"""Measure hgnn's forecasts beside LightGBM on aggregates, and print Markdown tables.

run.sh installs the peer and calls this. Nothing else should run meanwhile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Report = dict[str, Any]


def run(*command: object) -> Report:
    """The JSON that a command prints, with its peak memory."""
    arguments = [str(part) for part in command]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, arguments)
    return {**json.loads(output), "mib": usage.ru_maxrss / 1024}


def write_shop(folder: Path, orders: int) -> Path:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    command = [sys.executable, str(HERE / "timed_shop.py"), str(folder), str(orders)]
    return Path(subprocess.check_output(command, text=True).strip())


def compare(hgnn: Path, name: str, manifest: Path, *options: str) -> None:
    """Scores are means of 5 seeds. Times are of one, from the files to the test score."""
    trials = [run(hgnn, "train", manifest, "--json", "--seed", seed, *options) for seed in range(5)]
    peer = run(sys.executable, HERE / "aggregates.py", manifest, *options)
    key = "auc" if "auc" in peer else "mae"
    scores = [trial[key] for trial in trials]
    seconds = sum(trial["seconds"] for trial in trials) / len(trials)
    print(
        f"| {name}, {key.upper()} | {sum(scores) / len(scores):.2f} "
        f"({min(scores):.2f} to {max(scores):.2f}) | {peer[key]:.2f} "
        f"| {seconds:.1f} | {peer['seconds']:.1f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hgnn", type=Path, required=True)
    parser.add_argument("--f1", type=Path, required=True, help="the Formula 1 tables and manifests")
    args = parser.parse_args()
    print("| Task | hgnn | LightGBM | hgnn, s | LightGBM, s |\n|---|---|---|---|---|")
    for task in ("dnf", "top3", "position"):
        compare(args.hgnn, task, args.f1 / f"{task}.json")
        compare(args.hgnn, f"{task}, frozen", args.f1 / f"{task}.json", "--frozen-at", "2010-01-01")
    with tempfile.TemporaryDirectory() as folder:
        compare(args.hgnn, "shop", write_shop(Path(folder), 200_000))
        print("\n| Orders | Seconds | Peak MiB | MAE | Trivial MAE |\n|---|---|---|---|---|")
        for orders in (1_000_000, 10_000_000):
            result = run(args.hgnn, "train", write_shop(Path(folder), orders), "--json")
            print(
                f"| {orders:,} | {result['seconds']:.1f} | {result['mib']:.0f} "
                f"| {result['mae']:.2f} | {result['baseline']['mae']:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
