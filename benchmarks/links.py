"""Measure hgnn's link models beside PyG, and print Markdown tables.

run.sh installs the peer and calls this. Nothing else should run meanwhile.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from forecasts import run
from nbfnet_step import NbfNet
from torch_geometric.nn import LightGCN
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor, to_undirected


def median_seconds(repeats: int, work: Callable[[], None]) -> float:
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def compare_steps(programs: Path, triples: Path, folder: Path) -> None:
    own = run(programs / "hgnn_bench_links", "step", triples, folder)
    print("| NBFNet step | Seconds | Largest gap in a score |\n|---|---|---|")
    print(f"| hgnn | {own['pruned']:.4f} | |\n| hgnn, nothing pruned | {own['whole']:.4f} | |")
    for name, only_reached in (("whole graph", False), ("reached vertices", True)):
        model = NbfNet(folder, only_reached)
        with torch.no_grad():
            scores = model.scores()
        torch.testing.assert_close(scores, model.expected, rtol=1e-4, atol=1e-4)
        gap = (scores - model.expected).abs().max()
        print(f"| PyG, {name} | {median_seconds(3, model.step):.3f} | {gap:.0e} |", flush=True)


def lightgcn_epoch(pairs_file: Path) -> float:
    """From 10 steps with the paper's settings, on a sparse matrix that is normalised once."""
    batch_size = 2048
    pairs = torch.from_numpy(np.loadtxt(pairs_file, np.int64, delimiter=",", skiprows=1)).T
    users = int(pairs[0].max()) + 1
    pairs[1] += users
    vertices = int(pairs.max()) + 1
    edges, weights = gcn_norm(to_undirected(pairs), num_nodes=vertices, add_self_loops=False)
    adjacency = to_torch_csr_tensor(edges, weights, size=vertices)
    model = LightGCN(vertices, embedding_dim=64, num_layers=3, normalize=False)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.001)

    def step() -> None:
        right = pairs[:, torch.randint(pairs.shape[1], (batch_size,))]
        wrong = torch.stack([right[0], torch.randint(users, vertices, (batch_size,))])
        asked = torch.cat([right, wrong], 1)
        optimizer.zero_grad()
        model.recommendation_loss(*model(adjacency, asked).chunk(2), asked.unique()).backward()
        optimizer.step()

    return median_seconds(10, step) * pairs.shape[1] / batch_size


def compare_recommenders(programs: Path, gowalla: Path, folder: Path) -> None:
    manifest = gowalla / "graph.json"
    own = run(programs / "hgnn", "train", manifest, "--json", "--out", folder / "run")
    latency = run(programs / "hgnn_bench_links", "recommend", folder / "run", manifest)
    print(f"\nwalks: Recall@20 {own['recall_20']:.4f}, NDCG@20 {own['ndcg_20']:.4f}", end=", ")
    print(f"in {own['seconds']:.0f} s from the files to those scores")
    print(f"one recommendation: median {latency['median_ms']:.1f} ms, p99 {latency['p99_ms']:.1f}")
    print(f"one epoch of PyG's LightGCN: {lightgcn_epoch(gowalla / 'train.csv.gz'):.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True)
    parser.add_argument("--data", type=Path, required=True, help="holds kg/wn18rr and gowalla")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_steps(args.programs, args.data / "kg/wn18rr", Path(folder))
        compare_recommenders(args.programs, args.data / "gowalla", Path(folder))


if __name__ == "__main__":
    main()
