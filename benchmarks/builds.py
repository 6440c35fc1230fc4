"""Time default runs from the files to the score: on one thread and on two, and in other builds.

run.sh builds the programs and calls this. Nothing else should run meanwhile.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
CHURN = "PREDICT COUNT(orders.*, 0, 30, days) = 0 FOR EACH customers.id"
NEXT = "PREDICT LIST_DISTINCT(orders.product_id, 0, 30, days) RANK TOP 10 FOR EACH customers.id"
# The time of the call alone, without that of starting Python and pandas.
IN_PYTHON = """import json, sys, time, hgnn
start = time.perf_counter()
hgnn.train(sys.argv[1], threads=2, **json.loads(sys.argv[2]))
print(time.perf_counter() - start)"""
Settings = dict[str, str]


def workloads(folder: Path, data: Path) -> dict[str, tuple[str | Path, Settings]]:
    shop, plain = folder / "shop", folder / "plain"
    subprocess.check_call([sys.executable, HERE.parent / "examples/make_shop.py", shop])
    subprocess.check_call([sys.executable, HERE / "workloads.py", plain, "featureless", "100000"])
    return {
        "regather": ("dblp", {"model": "regather"}),
        "paths": ("movie", {}),
        "nbfnet": (data / "kg/wn18rr_v1", {"model": "nbfnet"}),
        "question": (shop, {"ask": CHURN}),
        "list": (shop, {"ask": NEXT}),
        "featureless": (plain / "graph.json", {}),
        "walks": (data / "gowalla/graph.json", {}),
    }


def by_command(program: Path, threads: int, source: str | Path, settings: Settings) -> float:
    flags = [part for name, value in settings.items() for part in (f"--{name}", value)]
    start = time.perf_counter()
    command = [str(program), "train", str(source), *flags, "--threads", str(threads), "--no-cache"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def by_python(python: Path, source: str | Path, settings: Settings) -> float:
    given = json.dumps({**settings, "cache": False})
    command = [str(python), "-c", IN_PYTHON, str(source), given]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", help="default: all")
    parser.add_argument("--hgnn", type=Path, required=True)
    parser.add_argument("--native", type=Path, help="the command, built with -DHGNN_NATIVE=ON")
    parser.add_argument("--python", type=Path, help="one that has the wheel")
    parser.add_argument("--data", type=Path, required=True, help="it holds kg/ and gowalla/")
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    others = {"One thread": partial(by_command, args.hgnn, 1)}
    if args.native:
        others["Native build"] = partial(by_command, args.native, 2)
    if args.python:
        others["Wheel"] = partial(by_python, args.python)
    print("| Run | Two threads |", *(f"{name}, as a ratio |" for name in others))
    print("|---" * (2 + len(others)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        works = workloads(Path(folder), args.data)
        for name in args.works or works:
            turns = []
            for _ in range(args.turns):
                own = by_command(args.hgnn, 2, *works[name])
                turns.append([own, *(other(*works[name]) / own for other in others.values())])
            seconds, *ratios = (statistics.median(column) for column in zip(*turns, strict=True))
            print(f"| {name} | {seconds:.1f} s |", *(f"{r:.2f} |" for r in ratios), flush=True)


if __name__ == "__main__":
    main()
