"""Time hgnn's branching model in PyTorch, on the files that hgnn_bench_branching wrote.

It has the same shortcuts: linear maps run on vertices and not on entries, and the second pass runs
on the candidates alone. Its scores must equal hgnn's.
"""

import json
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor


@dataclass
class Node:
    variables: Tensor
    constraints: Tensor
    candidates: Tensor
    rows: Tensor
    columns: Tensor
    values: Tensor


def read_nodes(file: Path) -> list[Node]:
    saved = load_file(file)
    nodes: list[Node] = []
    while f"{(n := len(nodes))}.variables" in saved:
        if f"{n}.columns" in saved:
            rows = torch.repeat_interleave(saved[f"{n}.row_sizes"].long())
            entries = rows, saved[f"{n}.columns"].long(), saved[f"{n}.values"].flatten()
        features = saved[f"{n}.variables"], saved[f"{n}.constraints"]
        nodes.append(Node(*features, saved[f"{n}.candidates"].long(), *entries))
    return nodes


@dataclass
class Model:
    weights: dict[str, Tensor]

    def linear(self, name: str, x: Tensor) -> Tensor:
        return torch.addmm(self.weights[f"{name}.bias"], x, self.weights[f"{name}.weight"])

    def norm(self, name: str, x: Tensor) -> Tensor:
        return (x - self.weights[f"{name}.shift"]).mul_(self.weights[f"{name}.scale"])

    def encode(self, kind: str, x: Tensor) -> Tensor:
        x = self.norm(f"{kind}_norm", x)
        return self.linear(f"{kind}s.1", self.linear(f"{kind}s.0", x).relu_()).relu_()

    def conv(self, name: str, h: Tensor, x: Tensor, entries: tuple[Tensor, ...]) -> Tensor:
        receivers, senders, values = entries
        messages = (h @ self.weights[f"{name}.receiver"]).index_select(0, receivers)
        messages += self.linear(f"{name}.sender", x).index_select(0, senders)
        messages.addr_(values, self.weights[f"{name}.entry"][0]).relu_()
        sums = torch.zeros_like(h).index_add_(0, receivers, messages)
        stack = torch.cat([h, self.norm(f"{name}.norm", sums)], 1)
        return self.linear(f"{name}.merge.0", stack).relu_()

    def __call__(self, node: Node) -> Tensor:
        v = self.encode("variable", node.variables)
        c = self.encode("constraint", node.constraints)
        c = self.conv("to_constraints", c, v, (node.rows, node.columns, node.values))
        place = torch.full((len(v),), -1)
        place[node.candidates] = torch.arange(len(node.candidates))
        receivers = place.index_select(0, node.columns)
        kept = (receivers >= 0).nonzero().flatten()
        entries = receivers[kept], node.rows[kept], node.values[kept]
        v = self.conv("to_candidates", v[node.candidates], c, entries)
        return self.linear("head.1", self.linear("head.0", v).relu_())


def main() -> None:
    folder = Path(sys.argv[1])
    nodes = read_nodes(folder / "nodes.safetensors")
    model = Model(load_file(folder / "model.safetensors"))
    expected = load_file(folder / "scores.safetensors")
    seconds = []
    with torch.inference_mode():
        for n, node in enumerate(nodes):
            torch.testing.assert_close(model(node), expected[str(n)], rtol=1e-4, atol=1e-4)
        for _ in range(25):
            start = time.perf_counter()
            for node in nodes:
                model(node)
            seconds.append((time.perf_counter() - start) / len(nodes))
    entries = sum(len(node.values) for node in nodes)
    print(json.dumps({"entries": entries, "seconds": statistics.median(seconds)}))


if __name__ == "__main__":
    main()
