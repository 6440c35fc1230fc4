"""hgnn's NBFNet in PyG, on the weights and the batch that hgnn_bench_links wrote.

Nothing is pruned. It can pass messages over the whole graph, as NBFNet's own code does, or only
from the vertices that a query has reached, as hgnn does. Both give the same scores.
"""

from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter

READ_OF_QUERY = 8


class TypedSum(MessagePassing):
    def __init__(self) -> None:
        super().__init__(aggr="sum")

    def forward(self, h: Tensor, edges: Tensor, vectors: Tensor, kinds: Tensor) -> Tensor:
        return self.propagate(edges, h=h, w=vectors.index_select(0, kinds))

    def message(self, h_j: Tensor, w: Tensor) -> Tensor:
        return h_j * w


@dataclass
class Copies:
    """A copy of the graph for each query, without its answer. Near vertices come first."""

    order: Tensor  # of the rows, as query * vertices + vertex
    distances: Tensor
    edges: Tensor  # between rows, by the distance of the sender
    kinds: Tensor  # query * types + type
    traits: Tensor  # by query * vertices + vertex
    mix: Tensor  # the same, by type
    around: Tensor  # the same: the traits of its surroundings


class NbfNet:
    def __init__(self, folder: Path, only_reached: bool) -> None:
        saved = load_file(folder / "model.safetensors")
        self.weights = {name: value.requires_grad_() for name, value in saved.items()}
        batch = load_file(folder / "batch.safetensors")
        self.expected = batch.pop("scores")
        self.batch = {name: value.long() for name, value in batch.items()}
        self.layers = sum(name.endswith(".norm") for name in saved)
        self.only_reached = only_reached
        self.conv = TypedSum()
        self.optimizer = torch.optim.Adam(self.weights.values(), lr=0.005)
        vertices, types = self.expected.shape[1], len(saved["queries"])
        places = self.batch["from"] * types + self.batch["type"]
        self.counts = torch.bincount(places, minlength=vertices * types).view(vertices, types)
        ends = torch.stack([self.batch["from"], self.batch["to"]])
        self.pairs, self.pair_of_edge = ends.unique(dim=1, return_inverse=True)

    def copies(self) -> Copies:
        u, v, s = (self.batch[name] for name in ("from", "to", "type"))
        source, step, answer = (self.batch[name] for name in ("sources", "steps", "answers"))
        queries, (vertices, types) = torch.arange(len(step)), self.counts.shape
        there = (u == source[:, None]) & (v == answer[:, None]) & (s == step[:, None])
        back = (v == source[:, None]) & (u == answer[:, None]) & (s == step[:, None] ^ 1)
        query, edge = (~(there | back)).nonzero().T
        senders, receivers = query * vertices + u[edge], query * vertices + v[edge]
        counts = self.counts.float().repeat(len(step), 1, 1)
        counts[queries, source, step] -= 1
        counts[queries, answer, step ^ 1] -= 1
        into, out = counts[queries, :, step ^ 1], counts[queries, :, step]
        distances = torch.full((len(step) * vertices,), self.layers + 1)
        distances[queries * vertices + source] = 0
        for layer in range(self.layers):
            found = receivers[distances[senders] == layer]
            distances[found] = distances[found].clamp(max=layer + 1)
        columns = [counts.sum(2).log1p(), into.log1p(), into > 0, out.log1p(), out > 0]
        columns += [torch.ones_like(out), distances == 0, distances / 4]
        traits = torch.stack([column.flatten().float() for column in columns], 1)
        distances, order = distances.sort(stable=True)
        rows = order.argsort()
        edges = torch.stack([rows[senders], rows[receivers]])
        kinds = query * types + s[edge]
        if self.only_reached:
            near = edges[0].argsort()
            edges, kinds = edges[:, near], kinds[near]
        mix = F.normalize((counts > 0).float(), p=1, dim=2)
        joined = torch.zeros(len(step), self.pairs.shape[1])
        joined[query, self.pair_of_edge[edge]] = 1
        neighbors, degrees = (
            scatter(values, self.pairs[0], dim=1, dim_size=vertices)
            for values in (joined, joined * counts.sum(2)[:, self.pairs[1]])
        )
        around = torch.stack([neighbors, degrees / neighbors.clamp(min=1)], 2)
        return Copies(order, distances, edges, kinds, traits, mix, around.log1p())

    def vectors(self, name: str, n: int, q: Tensor) -> Tensor:
        first = n * READ_OF_QUERY % q.shape[1]
        read = q[:, first : first + READ_OF_QUERY]
        flat = torch.addmm(self.weights[f"{name}.bias"], read, self.weights[f"{name}.weight"])
        return flat.view(len(q), -1, q.shape[1])

    def scores(self) -> Tensor:
        graph, w = self.copies(), self.weights
        q = w["queries"][self.batch["steps"]]
        (count, width), vertices = q.shape, len(self.counts)
        sizes = [int((graph.distances <= layer).sum()) for layer in range(self.layers + 1)]
        order = graph.order[: sizes[-1]] if self.only_reached else graph.order
        traits = graph.traits[order]
        start = torch.bmm(graph.mix, self.vectors("start", self.layers, q)).view(-1, width)[order]
        h = start + F.pad(q, (0, 0, 0, len(order) - count))
        for layer in range(self.layers):
            vectors = self.vectors(f"layer.{layer}.edges", layer, q).view(-1, width)
            if self.only_reached:
                rows, used = sizes[layer + 1], int((graph.edges[0] < sizes[layer]).sum())
                m = self.conv(h[:rows], graph.edges[:, :used], vectors, graph.kinds[:used])
            else:
                rows, sends = len(h), (graph.distances <= layer)[:, None]
                m = self.conv(h * sends, graph.edges, vectors, graph.kinds)
            m = (m + F.pad(q, (0, 0, 0, rows - count))) * (-traits[:rows, :1] / 2).exp()
            z = torch.cat([traits[:rows], h[:rows], m], 1) @ w[f"layer.{layer}.weight"]
            change = F.layer_norm(z, (width,), *w[f"layer.{layer}.norm"]).relu()
            h = h + F.pad(change[: sizes[layer + 1]], (0, 0, 0, len(h) - sizes[layer + 1]))
        bias = torch.addmm(w["readout.query.bias"], q, w["readout.query.weight"])
        hidden = torch.cat([traits, h], 1) @ w["readout.0"] + bias[order // vertices]
        own = (hidden.relu() @ w["readout.1"].T)[: sizes[-1], 0]
        learned = scatter(own, order[: sizes[-1]], dim_size=count * vertices).view(count, -1)
        prior = w["prior"][self.batch["steps"]]
        plain = torch.cat([graph.traits.view(count, -1, 8)[:, :, :5], graph.around], 2)
        return learned + torch.bmm(plain, prior[:, :, None])[..., 0]

    def step(self) -> None:
        self.optimizer.zero_grad()
        F.cross_entropy(self.scores(), self.batch["answers"]).backward()
        self.optimizer.step()
