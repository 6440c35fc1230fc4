"""Measure what a user waits for, beside hgnn's first release, and print a Markdown table.

run.sh builds both and calls this. Nothing else should run meanwhile.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from forecasts import HERE, Report, run


@dataclass
class Bench:
    now: Path
    released: Path
    folder: Path
    seeds: int

    def workload(self, kind: str, size: int) -> Path:
        """In a process of its own, since a child's peak memory starts at its parent's."""
        folder = self.folder / f"{kind}-{size}"
        subprocess.check_call([sys.executable, HERE / "workloads.py", folder, kind, str(size)])
        return folder / "graph.json"

    def train(self, programs: Path, *arguments: object) -> Report:
        return timed(programs / "hgnn", "train", *arguments, "--no-cache", "--json")


def timed(*command: object) -> Report:
    start = time.perf_counter()
    return {**run(*command), "wall": time.perf_counter() - start}


def until(pattern: str, *command: object) -> Report:
    """Runs a command until it prints such a line of progress."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as child:
        assert child.stderr is not None
        if not any(re.match(pattern, line) for line in child.stderr):
            sys.exit(f"{command} ended without printing '{pattern}'")
        seconds = time.perf_counter() - start
        child.kill()
        return {"wall": seconds, "mib": os.wait4(child.pid, 0)[2].ru_maxrss / 1024}


def row(work: str, now: Report, other: Report, beside: str, more: str = "") -> None:
    cells = [
        f"{r['wall']:.3g} s" + (f", {r['mib']:,.0f} MiB" if "mib" in r else "")
        for r in (now, other)
    ]
    ratio = other["wall"] / now["wall"]
    print(f"| {work} | {cells[0]} | {beside}: {cells[1]} | {ratio:.3g} | {more} |", flush=True)


def mean_of(reports: list[Report], *keys: str) -> Report:
    return {key: statistics.mean(report[key] for report in reports) for key in keys}


def defaults(bench: Bench) -> None:
    for name in ("dblp", "movie", "foursquare"):
        turns = [
            [
                bench.train(programs, name, "--seed", seed)
                for programs in (bench.now, bench.released)
            ]
            for seed in range(bench.seeds)
        ]
        now, old = (mean_of(list(own), "wall", "micro_f1") for own in zip(*turns, strict=True))
        scores = f"micro-F1 {now['micro_f1']:.1f} against {old['micro_f1']:.1f}"
        row(f"`hgnn train {name}`", now, old, "released", scores)


def featureless(bench: Bench) -> None:
    data = bench.workload("featureless", 100_000)
    now = bench.train(bench.now, data)
    old = until("embedding", bench.released / "hgnn", "train", data, "--no-cache")
    beside = "released, until its embedding starts"
    row("310,000 vertices", now, old, beside, f"micro-F1 {now['micro_f1']:.1f}")


def wide(bench: Bench) -> None:
    manifests = {types: bench.workload("wide", types) for types in (30, 240)}
    old = until("pruning 10/10", bench.released / "hgnn", "train", manifests[30], "--no-cache")
    for types, data in manifests.items():
        now = bench.train(bench.now, data, "--out", data.parent / "run")
        found = '"e3/e7"' in (data.parent / "run/run.json").read_text()
        beside = "released, 30 types, first round of pruning"
        row(
            f"{types} edge types",
            now,
            old,
            beside,
            f"planted path {'found' if found else 'missed'}",
        )


def hub(bench: Bench) -> None:
    small, large = (
        bench.train(bench.now, bench.workload("hub", items), "--model", "regather", "--epochs", 15)
        for items in (10_000, 100_000)
    )
    memory = f"{large['mib'] / small['mib']:.1f} times the memory"
    row("REGATHER with a hub, 10,000 items", small, large, "100,000 items", memory)


def together(bench: Bench) -> None:
    def two(*flags: str) -> float:
        start = time.perf_counter()
        command = [str(bench.now / "hgnn"), "train", "movie", *flags]
        quiet = subprocess.DEVNULL
        for child in [subprocess.Popen(command, stdout=quiet, stderr=quiet) for _ in range(2)]:
            if child.wait() != 0:
                sys.exit(f"{command} failed")
        return time.perf_counter() - start

    two()  # fills the cache
    turns = sorted(((two(), two("--threads", "1")) for _ in range(3)), key=lambda t: t[0] / t[1])
    usual, single = ({"wall": own} for own in turns[1])
    row("two `hgnn train movie` at once", usual, single, "one thread each")


def trained(bench: Bench, data: Path) -> Path:
    """By the release, so that both versions can serve it."""
    flags = ("--model", "paths", "--order", 2, "--epochs", 1, "--out", data.parent / "run")
    bench.train(bench.released, data, *flags)
    return data.parent / "run"


def update(bench: Bench) -> None:
    data = bench.workload("large", 1_000_000)
    saved = trained(bench, data)
    now, old = (run(own / "hgnn_bench_update", saved, data) for own in (bench.now, bench.released))
    difference = max(abs(a - b) for a, b in zip(now["answer"], old["answer"], strict=True))
    ours, theirs = ({"wall": report["seconds"]} for report in (now, old))
    work = "one edge more on 1.2 million vertices, and the answer at its end"
    row(work, ours, theirs, "released", f"the answers differ by {difference:.0e}")


def vertex(bench: Bench) -> None:
    data = bench.workload("classes", 200_000)
    saved = trained(bench, data)
    now, old = (
        timed(programs / "hgnn", "predict", saved, data, "--vertex", 7, "--json")
        for programs in (bench.now, bench.released)
    )
    loading = timed(bench.now / "hgnn", "relations", data, "--order", 1, "--json")
    work = "`hgnn predict --vertex`, 200,000 items of 1,000 classes"
    row(work, now, old, "released", f"loading the tables takes {loading['wall']:.2f} s")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (defaults, featureless, wide, hub, together, update, vertex)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: every part")
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--released", type=Path, required=True, help="the release's programs")
    parser.add_argument("--seeds", type=int, default=3, help="of the part `defaults`")
    args = parser.parse_args()
    print("| Work | hgnn | Beside | Ratio of times | |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for part in args.parts or PARTS:
            PARTS[part](Bench(args.programs, args.released, Path(folder), args.seeds))


if __name__ == "__main__":
    main()
