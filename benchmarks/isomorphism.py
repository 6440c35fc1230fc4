"""Compare `hgnn wl --method auto` with nauty on seeded graphs, and print a Markdown table.

Each graph comes with a relabelled copy. The two programs must give the same classes, and hgnn the
same number of orbits as nauty's countg. The times are of whole commands, with one thread.
"""

import argparse
import itertools
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import networkx as nx


def cfi_graph(base: nx.Graph, twisted: bool) -> nx.Graph:
    """The construction of Cai, Fuerer and Immerman."""
    graph = nx.Graph()
    for vertex in base:
        for bits in itertools.product((0, 1), repeat=base.degree(vertex)):
            if sum(bits) % 2 == 0:
                ends = zip(base[vertex], bits, strict=True)
                graph.add_edges_from(((vertex, bits), (vertex, end, bit)) for end, bit in ends)
    for n, (a, b) in enumerate(base.edges):
        graph.add_edges_from(((a, b, bit), (b, a, bit ^ (twisted and n == 0))) for bit in (0, 1))
    return graph


def families(brec: Path | None) -> Iterator[tuple[str, list[nx.Graph]]]:
    seeds = range(500)
    yield "random, 8 vertices", [nx.gnp_random_graph(8, 0.3, seed) for seed in seeds]
    yield "random, 300 vertices", [nx.gnp_random_graph(300, 0.02, seed) for seed in seeds[:50]]
    yield "3-regular, 12 vertices", [nx.random_regular_graph(3, 12, seed) for seed in seeds]
    yield "4-regular, 300 vertices", [nx.random_regular_graph(4, 300, seed) for seed in seeds[:20]]
    for size in (10, 40):
        bases = [nx.random_regular_graph(3, size, seed) for seed in seeds[:10]]
        graphs = [cfi_graph(base, twisted) for base in bases for twisted in (False, True)]
        yield f"CFI, {10 * size} vertices", graphs
    if brec:
        yield "BREC", nx.read_graph6(brec)


def relabelled(graph: nx.Graph, chance: random.Random) -> bytes:
    copy = nx.Graph()
    copy.add_nodes_from(chance.sample(list(graph), len(graph)))
    copy.add_edges_from(graph.edges)
    return bytes(nx.to_graph6_bytes(copy, header=False))


def timed(*command: str | Path) -> tuple[str, float]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return output, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hgnn", type=Path, required=True)
    parser.add_argument("--brec", type=Path)
    args = parser.parse_args()
    chance = random.Random(1)
    print("| Graphs | Count | Classes | hgnn, s | nauty, s | Traces, s |\n" + "|---" * 6 + "|")
    for name, graphs in families(args.brec):
        with tempfile.NamedTemporaryFile(suffix=".g6") as file:
            file.writelines(relabelled(graph, chance) for graph in graphs for _ in range(2))
            file.flush()
            command = (args.hgnn, "wl", file.name, "--method", "auto", "--threads", "1", "--json")
            own, seconds = timed(*command)
            colors = json.loads(timed(*command, "--colors")[0])["vertex_colors"]
            forms, of_nauty = timed("nauty-labelg", "-S", "-g", file.name)
            of_traces = timed("nauty-labelg", "-t", "-g", file.name)[1]
            numbers: dict[str, int] = {}
            classes = [numbers.setdefault(form, len(numbers)) for form in forms.split()]
            Path(file.name).write_text("".join(form + "\n" for form in numbers))
            counts = timed("nauty-countg", "-q", "-1", "--o", file.name)[0].splitlines()
        orbits = sum(int(size) * int(count) for size, count in map(str.split, counts))
        if json.loads(own)["class_of"] != classes or colors != orbits:
            raise SystemExit(f"hgnn and nauty disagree on: {name}")
        times = f"{seconds:.3f} | {of_nauty:.3f} | {of_traces:.3f}"
        print(f"| {name} | {len(classes)} | {len(numbers)} | {times} |", flush=True)


if __name__ == "__main__":
    main()
