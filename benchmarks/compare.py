"""Measure hgnn beside its peers, on the same work and threads, and print Markdown tables.

run.sh installs the peers and calls this. Nothing else should run meanwhile.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

STEP_SCRIPT = Path(__file__).with_name("regather_step.py")
BRANCHING_SCRIPT = Path(__file__).with_name("branching_inference.py")
HIGHS_SCRIPT = Path(__file__).with_name("highs_solve.py")
TARGET_STEPS = [("dblp", "target"), ("foursquare", "target"), ("movie", "target")]
HIGHS_SECONDS = 60
Report = dict[str, Any]


@dataclass
class Bench:
    programs: Path
    dgl_python: Path
    highs_python: Path
    threads: int

    def run(self, *command: object, threads: int | None = None) -> Report:
        count = str(threads or self.threads)
        env = {**os.environ, "OMP_NUM_THREADS": count, "DGLBACKEND": "pytorch"}
        output = subprocess.check_output([str(part) for part in command], env=env)
        return json.loads(output)

    def hgnn(self, name: str, *arguments: object, threads: int | None = None) -> Report:
        return self.run(self.programs / f"hgnn_bench_{name}", *arguments, threads=threads)

    def data_dir(self, dataset: str) -> Path:
        """The folder that holds just/. Loading a data set makes hgnn download it if it must."""
        self.run(self.programs / "hgnn", "relations", dataset, "--order", 1, "--json")
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hgnn"
        cache = Path(os.environ.get("HGNN_CACHE_DIR") or cache)
        return Path(os.environ.get("HGNN_DATA_DIR") or cache / "data")


def table(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def require_same(ours: Report, theirs: Report, *keys: str) -> None:
    for key in keys:
        if ours[key] != theirs[key]:
            sys.exit(f"not the same work: {key} is {ours[key]} in hgnn, {theirs[key]} in the peer")


def in_turns(
    first: Callable[[], Report], second: Callable[[], Report], key: str
) -> tuple[float, float]:
    """Of 7 rounds, the one with the median ratio. Taking turns evens out a machine's drift."""
    rounds = []
    for _ in range(7):
        reports = first(), second()
        require_same(*reports, "entries")
        rounds.append((reports[0][key], reports[1][key]))
    return sorted(rounds, key=lambda times: times[0] / times[1])[len(rounds) // 2]


def compare_steps(bench: Bench, cases: list[tuple[str, str]], peers: dict[str, int]) -> None:
    """Takes so many turns with each peer, and shows the turn with the median ratio."""
    table("Data, scope", "hgnn", "Peer", "Its step", "Times faster", "Share of its memory")
    for dataset, scope in cases:
        step = partial(bench.hgnn, "step", dataset, "--scope", scope, "--steps", 5)
        for peer, count in peers.items():
            python = bench.dgl_python if peer == "DGL" else sys.executable
            options = (bench.data_dir(dataset), dataset, "--peer", peer.lower(), "--scope", scope)
            turns = [(step(), bench.run(python, STEP_SCRIPT, *options)) for _ in range(count)]
            turns.sort(key=lambda turn: turn[0]["step_seconds"] / turn[1]["step_seconds"])
            ours, theirs = turns[count // 2]
            require_same(ours, theirs, "relations", "entries", "threads")
            steps = [f"{r['step_seconds']:.2f} s, {r['peak_mib']:,} MiB" for r in (ours, theirs)]
            speed = f"{theirs['step_seconds'] / ours['step_seconds']:.1f}"
            memory = f"{ours['peak_mib'] / theirs['peak_mib']:.1%}"
            row(f"{dataset}, {scope}", steps[0], peer, steps[1], speed, memory)


def compare_threads(bench: Bench) -> None:
    table("Data, scope", "One thread", f"{bench.threads} threads", "Times faster")
    for dataset, scope in TARGET_STEPS:
        step = partial(bench.hgnn, "step", dataset, "--scope", scope)
        one, many = in_turns(partial(step, threads=1), step, "step_seconds")
        row(f"{dataset}, {scope}", f"{one:.3f} s", f"{many:.3f} s", f"{one / many:.2f}")


def scipy_relation_set(edge_file: Path) -> Report:
    """Build DBLP's relation set as hgnn does: in type-by-type blocks, each prefix once."""
    numbers: dict[str, dict[str, int]] = {}
    pairs: dict[tuple[str, str], list[list[int]]] = {}
    for line in edge_file.read_text().splitlines():
        head, tail = line.split()
        ids = [numbers.setdefault(name[0], {}) for name in (head, tail)]
        ends = [ids[n].setdefault(name, len(ids[n])) for n, name in enumerate((head, tail))]
        pairs.setdefault((head[0], tail[0]), []).append(ends)
    first = []
    for (head, tail), entries in pairs.items():
        shape = (len(numbers[head]), len(numbers[tail]))
        matrix = sp.csr_matrix((np.ones(len(entries), bool), tuple(np.array(entries).T)), shape)
        first += [(head, tail, matrix), (tail, head, matrix.T.tocsr())]

    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        level, relations = first, list(first)
        for _order in (2, 3):
            level = [(s, t, a @ b) for s, m, a in level for n, t, b in first if m == n]
            relations += level
        count = sum(relation[2].nnz for relation in relations)
        del level, relations
        seconds.append(time.perf_counter() - start)
    return {"entries": count, "seconds": statistics.median(seconds[1:])}


def compare_relations(bench: Bench) -> None:
    peer = partial(scipy_relation_set, bench.data_dir("dblp") / "just/DBLP/dblp.edgelist")
    table("DBLP's relation set", "hgnn", "scipy.sparse (one thread)", "Times faster")
    for threads in (1, bench.threads):
        hgnn = partial(bench.hgnn, "relations", "dblp", threads=threads)
        ours, theirs = in_turns(hgnn, peer, "seconds")
        row(
            f"hgnn's threads: {threads}", f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}"
        )


def macro_f1(features: np.ndarray, classes: np.ndarray) -> float:
    """Logistic regression on 20% of the labels; the mean over 20 fixed splits."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

    splits = StratifiedShuffleSplit(20, train_size=0.2, test_size=0.8, random_state=0)
    model = LogisticRegression(max_iter=1000)
    return 100 * cross_val_score(model, features, classes, cv=splits, scoring="f1_macro").mean()


def compare_just(bench: Bench) -> None:
    from gensim.models import Word2Vec

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds = bench.hgnn("just", "dblp", folder)["seconds"]
        vertices, classes = np.loadtxt(folder / "labels.txt", dtype=int).T
        ours = np.load(folder / "vectors.npy")[vertices]
        # gensim gets the walks ready-made, in its fastest input form, and counts words untimed.
        model = Word2Vec(vector_size=128, window=10, min_count=1, sg=1, workers=bench.threads)
        walks = str(folder / "walks.txt")
        model.build_vocab(corpus_file=walks)
        start = time.perf_counter()
        model.train(corpus_file=walks, total_words=model.corpus_total_words, epochs=1)
        peer_seconds = time.perf_counter() - start
    theirs = model.wv[[str(vertex) for vertex in vertices]]
    table("JUST on DBLP", "hgnn", "gensim", "Times faster")
    row("time", f"{seconds:.1f} s", f"{peer_seconds:.1f} s", f"{peer_seconds / seconds:.1f}")
    row("macro-F1", f"{macro_f1(ours, classes):.2f}", f"{macro_f1(theirs, classes):.2f}", "")


def write_random_tu(folder: Path, vertices: int, edges: int) -> None:
    """Two copies of a random graph. In one alone, hgnn would stop once all colours differ."""
    random = np.random.default_rng(0)
    half = random.integers(1, vertices // 2 + 1, (edges // 2, 2))
    np.savetxt(folder / "R_A.txt", np.vstack([half, half + vertices // 2]), "%d", ",")
    (folder / "R_graph_indicator.txt").write_text("1\n" * vertices)
    (folder / "R_node_labels.txt").write_text("0\n" * vertices)


def networkx_rounds(folder: Path) -> Report:
    """Five rounds of networkx's 1-WL, and the number of colours after each."""
    import networkx as nx

    def numbers(part: str) -> list[Any]:
        return np.loadtxt(next(folder.glob(f"*_{part}.txt")), int, delimiter=",").tolist()

    graph = nx.Graph()
    graph.add_nodes_from((n + 1, {"label": f"{x}."}) for n, x in enumerate(numbers("node_labels")))
    graph.add_edges_from(numbers("A"))
    start = time.perf_counter()
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="label", iterations=5)
    seconds = time.perf_counter() - start
    return {
        "colors": [len(set(step)) for step in zip(*hashes.values(), strict=True)],
        "seconds": seconds,
    }


def compare_wl(bench: Bench) -> None:
    table("Five rounds of 1-WL", "Threads", "hgnn", "networkx", "Times faster")
    with tempfile.TemporaryDirectory() as name:
        write_random_tu(Path(name), 200_000, 1_000_000)
        cases = {"1 million edges": Path(name)}
        nci1 = Path(os.environ.get("HGNN_DATA_DIR", ".")) / "tu/NCI1"
        if nci1.is_dir():
            cases["NCI1"] = nci1
        else:
            row(f"NCI1 is left out: there is no {nci1}", "", "", "", "")
        for case, folder in cases.items():
            theirs = networkx_rounds(folder)
            for threads in (1, bench.threads):
                ours = bench.hgnn("wl", folder, threads=threads)
                require_same(ours, theirs, "colors")
                times = [f"{report['seconds']:.3f} s" for report in (ours, theirs)]
                row(case, threads, *times, f"{theirs['seconds'] / ours['seconds']:.0f}")
    short, long = bench.hgnn("wl").values()
    table("Stable partition of a path", "100,000 vertices", "1 million", "Ratio")
    row("time", f"{short:.4f} s", f"{long:.4f} s", f"{long / short:.1f}")


def run_highs(
    bench: Bench, file: Path, solver: str, presolve: str, tolerance: float = 1e-4
) -> Report:
    """The time is HiGHS's own account of the solve, which leaves out reading the file."""
    arguments = [file, solver, presolve, tolerance, HIGHS_SECONDS, bench.threads]
    return bench.run(bench.highs_python, HIGHS_SCRIPT, *arguments)


def compare_lp(bench: Bench) -> None:
    table("Covering LP to 1e-4", "Status", "Error of the objective", "Time", "Times one thread's")
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "cover.mps"
        ours = bench.hgnn("lp", file)
        reports = {f"hgnn, {bench.threads} threads": ours}
        reports["hgnn, one thread"] = bench.hgnn("lp", file, threads=1)
        for solver in ("pdlp", "hipdlp"):
            for presolve in ("on", "off"):
                label = f"HiGHS {solver}, presolve {presolve}"
                reports[label] = run_highs(bench, file, solver, presolve)
        reports["HiGHS simplex"] = run_highs(bench, file, "simplex", "on")
    for label, report in reports.items():
        error = abs(report["objective"] / ours["optimum"] - 1)
        ratio = f"{report['seconds'] / reports['hgnn, one thread']['seconds']:.1f}"
        row(label, report["status"], f"{error:.1e}", f"{report['seconds']:.2f} s", ratio)
    table("The same to a gap of 5%", "Time")
    for method in ("mwu", "pdhg"):
        row(method.upper(), f"{ours[method + '_rough_seconds']:.3f} s")


def compare_netlib(bench: Bench) -> None:
    """Times are milliseconds, so the geometric mean is shifted by 10 of them."""
    files = sorted(Path(os.environ.get("HGNN_DATA_DIR", ".")).glob("mip/netlib/*.mps"))
    if not files:
        print("\nNetlib is left out: set HGNN_DATA_DIR to the folder that holds mip/netlib/.")
        return
    table(f"{len(files)} of Netlib", "Tolerance", "Optimal", "Shifted mean", "Times hgnn's")
    for tolerance in (1e-4, 1e-7):
        options = ["--json", "--threads", 1, "--tolerance", tolerance]
        reports: dict[str, list[Report]] = {}
        for file in files:
            ours = bench.run(bench.programs / "hgnn", "lp", file, *options)
            reports.setdefault("hgnn", []).append(ours)
            for presolve in ("on", "off"):
                theirs = run_highs(bench, file, "pdlp", presolve, tolerance)
                reports.setdefault(f"HiGHS pdlp, presolve {presolve}", []).append(theirs)
        means = {
            label: math.exp(statistics.mean(math.log(one["seconds"] + 0.01) for one in own)) - 0.01
            for label, own in reports.items()
        }
        for label, own in reports.items():
            solved = sum(one["status"] == "optimal" for one in own)
            ratio = f"{means[label] / means['hgnn']:.2f}"
            row(label, f"{tolerance:.0e}", solved, f"{1000 * means[label]:.1f} ms", ratio)


def compare_branching(bench: Bench) -> None:
    table("One branching inference", "hgnn", "PyTorch", "Times faster")
    with tempfile.TemporaryDirectory() as folder:
        hgnn = partial(bench.hgnn, "branching", folder, threads=1)
        for threads in (1, bench.threads):
            peer = partial(bench.run, sys.executable, BRANCHING_SCRIPT, folder, threads=threads)
            ours, theirs = in_turns(hgnn, peer, "seconds")
            times = [f"{1000 * seconds:.2f} ms" for seconds in (ours, theirs)]
            row(f"PyTorch's threads: {threads}", *times, f"{theirs / ours:.1f}")


def run_kernels(bench: Bench) -> None:
    print(flush=True)
    subprocess.check_call([bench.programs / "hgnn_bench_kernels", "--benchmark_counters_tabular"])


PARTS: dict[str, Callable[[Bench], None]] = {
    "steps": lambda bench: compare_steps(bench, TARGET_STEPS, {"DGL": 3}),
    "steps-pyg": lambda bench: compare_steps(bench, TARGET_STEPS, {"PyG": 1}),
    "all": lambda bench: compare_steps(bench, [("dblp", "all")], {"DGL": 1}),  # DGL takes 12 GiB
    "threads": compare_threads,
    "relations": compare_relations,
    "just": compare_just,
    "wl": compare_wl,
    "lp": compare_lp,
    "netlib": compare_netlib,
    "branching": compare_branching,
    "kernels": run_kernels,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="default: every part")
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--dgl-python", type=Path, required=True)
    parser.add_argument("--highs-python", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    for part in args.parts or PARTS:
        PARTS[part](Bench(args.programs, args.dgl_python, args.highs_python, args.threads))


if __name__ == "__main__":
    main()
