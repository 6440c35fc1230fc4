"""Measure what a user waits for, and print a Markdown table.

run.sh builds the programs and calls this. Nothing else should run meanwhile.
"""

import argparse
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
    programs: Path
    folder: Path
    seeds: int

    def workload(self, kind: str, size: int) -> Path:
        """In a process of its own, since a child's peak memory starts at its parent's."""
        folder = self.folder / f"{kind}-{size}"
        subprocess.check_call([sys.executable, HERE / "workloads.py", folder, kind, str(size)])
        return folder / "graph.json"

    def train(self, *arguments: object) -> Report:
        return timed(self.programs / "hgnn", "train", *arguments, "--no-cache", "--json")


def timed(*command: object) -> Report:
    start = time.perf_counter()
    return {**run(*command), "wall": time.perf_counter() - start}


def cost(report: Report) -> str:
    return f"{report['wall']:.3g} s" + (f", {report['mib']:,.0f} MiB" if "mib" in report else "")


def row(
    work: str, own: Report, other: Report | None = None, beside: str = "", more: str = ""
) -> None:
    compared = f"{beside}: {cost(other)} | {other['wall'] / own['wall']:.3g}" if other else " | "
    print(f"| {work} | {cost(own)} | {compared} | {more} |", flush=True)


def defaults(bench: Bench) -> None:
    for name in ("dblp", "movie", "foursquare"):
        turns = [bench.train(name, "--seed", seed) for seed in range(bench.seeds)]
        mean = {key: statistics.mean(turn[key] for turn in turns) for key in ("wall", "micro_f1")}
        row(f"`hgnn train {name}`", mean, more=f"micro-F1 {mean['micro_f1']:.1f}")


def featureless(bench: Bench) -> None:
    report = bench.train(bench.workload("featureless", 100_000))
    row("310,000 vertices", report, more=f"micro-F1 {report['micro_f1']:.1f}")


def wide(bench: Bench) -> None:
    for types in (30, 240):
        data = bench.workload("wide", types)
        report = bench.train(data, "--out", data.parent / "run")
        found = '"e3/e7"' in (data.parent / "run/run.json").read_text()
        row(f"{types} edge types", report, more=f"planted path {'found' if found else 'missed'}")


def hub(bench: Bench) -> None:
    small, large = (
        bench.train(bench.workload("hub", items), "--model", "regather", "--epochs", 15)
        for items in (10_000, 100_000)
    )
    memory = f"{large['mib'] / small['mib']:.1f} times the memory"
    row("REGATHER with a hub, 10,000 items", small, large, "100,000 items", memory)


def together(bench: Bench) -> None:
    def two(*flags: str) -> float:
        start = time.perf_counter()
        command = [str(bench.programs / "hgnn"), "train", "movie", *flags]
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
    flags = ("--model", "paths", "--order", 2, "--epochs", 1, "--out", data.parent / "run")
    bench.train(data, *flags)
    return data.parent / "run"


def update(bench: Bench) -> None:
    data = bench.workload("large", 1_000_000)
    saved = trained(bench, data)
    own = {"wall": run(bench.programs / "hgnn_bench_update", saved, data)["seconds"]}
    anew = timed(bench.programs / "hgnn", "predict", saved, data, "--vertex", 0, "--json")
    work = "one edge more on 1.2 million vertices, and the answer at its end"
    row(work, own, anew, "loading the tables again")


def vertex(bench: Bench) -> None:
    data = bench.workload("classes", 200_000)
    saved = trained(bench, data)
    own = timed(bench.programs / "hgnn", "predict", saved, data, "--vertex", 7, "--json")
    loading = timed(bench.programs / "hgnn", "relations", data, "--order", 1, "--json")
    work = "`hgnn predict --vertex`, 200,000 items of 1,000 classes"
    row(work, own, loading, "loading the tables alone")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (defaults, featureless, wide, hub, together, update, vertex)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: every part")
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3, help="of the part `defaults`")
    args = parser.parse_args()
    print("| Work | hgnn | Beside | Ratio of times | |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for part in args.parts or PARTS:
            PARTS[part](Bench(args.programs, Path(folder), args.seeds))


if __name__ == "__main__":
    main()
