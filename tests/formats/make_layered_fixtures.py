"""Add the layered models to tests/fixtures/pyg, in the form that make_pyg_fixtures.py describes.

R-GCN and HGT are PyG's layers. The others are plain PyTorch on dense matrices, from their papers.
A model's views(of) gives each of hgnn's parameters, from of(parameter): its value or its gradient.
"""

from collections import Counter

import torch
from make_pyg_fixtures import (
    CLASSES,
    COUNTS,
    FIRST,
    MIXED_WIDTHS,
    VERTICES,
    WIDTH,
    Graph,
    papers,
    randomized,
    save,
    save_state,
    save_training,
)
from torch import nn
from torch.nn import functional
from torch_geometric.nn import HeteroConv, HGTConv, RGCNConv, SAGEConv

HEADS = 2
# PyG's order of the edge types, which differs from hgnn's on purpose.
RELATIONS = ["appears", "~writes", "cites", "writes", "~appears", "~cites"]


def linear_views(name, linear, of):
    return {f"{name}.weight": of(linear.weight).T, f"{name}.bias": of(linear.bias)}


class Model(nn.Module):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.graph = graph
        self.lin_dict = nn.ModuleDict({t: nn.Linear(MIXED_WIDTHS[t], WIDTH) for t in COUNTS})
        self.places = [RELATIONS.index(step) for step in graph.steps]
        triples = [
            (graph.steps[step][1], step.replace("~", "rev_"), graph.steps[step][0])
            for step in RELATIONS
        ]
        self.edges = {t: graph.local_edges(s) for t, s in zip(triples, RELATIONS, strict=True)}
        # By hgnn's steps, and then the identity.
        self.matrices = torch.zeros(len(RELATIONS) + 1, VERTICES, VERTICES)
        for n, step in enumerate(graph.steps):
            sources, rows = graph.global_edges(step)
            self.matrices[n, rows, sources] = 1
        self.matrices[-1] = torch.eye(VERTICES)

    def typed(self):
        return {t: self.lin_dict[t](x) for t, x in self.graph.mixed.items()}

    def stacked(self):
        return torch.cat(list(self.typed().values()))

    def views(self, of):
        views = {}
        for t, linear in self.lin_dict.items():
            views |= linear_views(f"input.{t}", linear, of)
        if hasattr(self, "lin"):
            views |= linear_views("classifier", self.lin, of)
        return views | dict(self.own_views(of))


class Rgcn(Model):
    def __init__(self, graph, bases=None):
        super().__init__(graph)
        self.convs = nn.ModuleList(
            RGCNConv(WIDTH, out, len(RELATIONS), num_bases=bases) for out in (WIDTH, CLASSES)
        )

    def forward(self):
        edges = [self.graph.global_edges(step) for step in RELATIONS]
        types = torch.cat([torch.full((e.size(1),), n) for n, e in enumerate(edges)])
        h = self.convs[0](self.stacked(), torch.cat(edges, 1), types).relu()
        return papers(self.convs[1](h, torch.cat(edges, 1), types))

    def own_views(self, of):
        for n, conv in enumerate(self.convs):
            weight = of(conv.weight)
            yield f"layer.{n}.weight", weight if conv.num_bases else weight[self.places]
            if conv.num_bases:
                yield f"layer.{n}.mix", of(conv.comp)[self.places]
            yield f"layer.{n}.root", of(conv.root)
            yield f"layer.{n}.bias", of(conv.bias)


class Sage(Model):
    def __init__(self, graph):
        super().__init__(graph)
        widths = (WIDTH, CLASSES)
        self.convs = nn.ModuleList(
            HeteroConv({t: SAGEConv(WIDTH, out, root_weight=False, bias=False) for t in self.edges})
            for out in widths
        )
        self.roots = nn.ModuleList(
            nn.ModuleDict({t: nn.Linear(WIDTH, out) for t in COUNTS}) for out in widths
        )

    def forward(self):
        h = self.typed()
        for conv, roots in zip(self.convs, self.roots, strict=True):
            out = {t: m + roots[t](h[t]) for t, m in conv(h, self.edges).items()}
            h = {t: x.relu() for t, x in out.items()}
        return out["paper"]

    def own_views(self, of):
        for n, (conv, roots) in enumerate(zip(self.convs, self.roots, strict=True)):
            weights = torch.stack([of(conv.convs[t].lin_l.weight).T for t in self.edges])
            yield f"layer.{n}.weight", weights[self.places]
            yield f"layer.{n}.root", torch.stack([of(root.weight).T for root in roots.values()])
            yield f"layer.{n}.bias", torch.stack([of(root.bias) for root in roots.values()])


class Hgt(Model):
    def __init__(self, graph):
        super().__init__(graph)
        metadata = (list(COUNTS), list(self.edges))
        self.convs = nn.ModuleList(HGTConv(WIDTH, WIDTH, metadata, HEADS) for _ in range(2))
        self.lin = nn.Linear(WIDTH, CLASSES)

    def forward(self):
        h = {t: x.relu() for t, x in self.typed().items()}
        for conv in self.convs:
            h = conv(h, self.edges)
        return self.lin(h["paper"])

    def own_views(self, of):
        for n, conv in enumerate(self.convs):
            for name, matrices in (("keys", conv.k_rel), ("values", conv.v_rel)):
                by_head = of(matrices.weight).unflatten(0, (HEADS, -1))
                yield f"layer.{n}.{name}", by_head.transpose(0, 1)[self.places]
            priors = torch.cat([of(conv.p_rel["__".join(t)]) for t in self.edges])
            yield f"layer.{n}.priors", priors[self.places]
            yield f"layer.{n}.skips", torch.cat([of(conv.skip[t]) for t in COUNTS])
            for t in COUNTS:
                kqv = conv.kqv_lin.lins[t]
                yield f"layer.{n}.kqv.{t}", torch.cat([of(kqv.weight).T, of(kqv.bias)[None]])
                yield from linear_views(f"layer.{n}.output.{t}", conv.out_lin.lins[t], of).items()


class SimpleHgn(Model):
    def __init__(self, graph):
        super().__init__(graph)
        shapes = {
            "weight": (WIDTH, WIDTH),
            "attention": (2, HEADS, WIDTH // HEADS),
            "kinds": (len(self.matrices), HEADS),
        }
        self.layers = nn.ModuleList(
            nn.ParameterDict({name: torch.empty(shape) for name, shape in shapes.items()})
            for _ in range(3)
        )
        self.lin = nn.Linear(WIDTH, CLASSES)

    def forward(self):
        h, alpha = self.stacked(), None
        absent = self.matrices.transpose(0, 1)[..., None] == 0  # row, kind, column, head
        for layer in self.layers:
            u = (h @ layer["weight"]).unflatten(1, (HEADS, -1))
            own, other = torch.einsum("vhd,ehd->evh", u, layer["attention"])
            scores = functional.leaky_relu(
                own[:, None, None] + layer["kinds"][:, None] + other, 0.05
            )
            fresh = scores.masked_fill(absent, -torch.inf).flatten(1, 2).softmax(1).view_as(scores)
            alpha = fresh if alpha is None else 0.95 * fresh + 0.05 * alpha
            h = functional.elu(torch.einsum("ikjh,jhd->ihd", alpha, u).flatten(1) + h)
        return self.lin(functional.normalize(papers(h))) * WIDTH**0.5

    def own_views(self, of):
        for n, layer in enumerate(self.layers):
            for name, parameter in layer.items():
                yield f"layer.{n}.{name}", of(parameter)


class Gtn(Model):
    """It forms the product of the matrices, as the paper does."""

    def __init__(self, graph):
        super().__init__(graph)
        self.choices = nn.Parameter(torch.empty(3, HEADS, len(self.matrices)))
        self.hidden = nn.Linear(HEADS * WIDTH, WIDTH)
        self.lin = nn.Linear(WIDTH, CLASSES)

    def forward(self):
        means = functional.normalize(self.matrices, p=1, dim=2)
        product = torch.eye(VERTICES)
        for chosen in torch.einsum("lcr,rij->lcij", (10 * self.choices).softmax(2), means):
            product = chosen @ product
        with_loops = product / product.sum(2, keepdim=True) + torch.eye(VERTICES)
        z = (with_loops / with_loops.sum(2, keepdim=True) @ self.stacked()).relu()
        return papers(self.lin(self.hidden(z.transpose(0, 1).flatten(1)).relu()))

    def own_views(self, of):
        yield "choices", of(self.choices)
        yield from linear_views("hidden", self.hidden, of).items()


class Stream:
    """hgnn's Random(derive_seed(0, 0, vertex)), so that both sides take the same walks."""

    STEP, MASK = 0x9E3779B97F4A7C15, 2**64 - 1

    def __init__(self, vertex):
        seed = 0
        for counter in (0, vertex):
            seed = self.mix(self.mix(seed + self.STEP) + counter)
        self.counter = self.mix(seed)

    def mix(self, bits):
        bits &= self.MASK
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ bits >> shift) * factor & self.MASK
        return bits

    def uniform(self):
        self.counter += self.STEP
        return (self.mix(self.counter) >> 11) / 2**53


class HetGnn(Model):
    NEIGHBORS = 3

    def __init__(self, graph):
        super().__init__(graph)
        self.lstms = nn.ModuleDict(
            {t: nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True) for t in COUNTS}
        )
        for lstm in self.lstms.values():  # torch has two biases where one does
            del lstm.bias_hh_l0, lstm.bias_hh_l0_reverse
            lstm.bias_hh_l0 = lstm.bias_hh_l0_reverse = torch.zeros(2 * WIDTH)
        self.attention = nn.Parameter(torch.empty(2, WIDTH))
        self.lin = nn.Linear(WIDTH, CLASSES)

    def most_visited(self, start):
        stream, visits, here = Stream(start), Counter(), start
        for _ in range(20 * self.NEIGHBORS):
            ends = self.matrices[:-1, here].nonzero()[:, 1].tolist()
            if ends:
                here = ends[int(stream.uniform() * len(ends))]
                visits[here] += 1
            if not ends or stream.uniform() < 0.5:
                here = start
        return sorted(visits.keys() - {start}, key=lambda v: (-visits[v], v))

    def forward(self):
        x, z = self.stacked(), []
        for start in papers(range(VERTICES)):
            f, ranked = [x[start]], self.most_visited(start)
            for t, lstm in self.lstms.items():
                if own := [v for v in ranked if 0 <= v - FIRST[t] < COUNTS[t]]:
                    f.append(lstm(x[own[: self.NEIGHBORS]])[0].mean(0))
            scores = x[start] @ self.attention[0] + torch.stack(f) @ self.attention[1]
            z.append(functional.leaky_relu(scores, 0.2).softmax(0) @ torch.stack(f))
        return self.lin(torch.stack(z))

    def own_views(self, of):
        for t, lstm in self.lstms.items():
            for name, suffix in ((f"forwards.{t}", "l0"), (f"backwards.{t}", "l0_reverse")):
                yield f"{name}.input", of(getattr(lstm, f"weight_ih_{suffix}")).T
                yield f"{name}.recurrent", of(getattr(lstm, f"weight_hh_{suffix}")).T
                yield f"{name}.bias", of(getattr(lstm, f"bias_ih_{suffix}"))
        yield "types.row_attention", of(self.attention)[0]
        yield "types.column_attention", of(self.attention)[1]


def main():
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    graph = Graph()
    models = {
        "rgcn": Rgcn(graph),
        "rgcn_bases": Rgcn(graph, bases=2),
        "sage": Sage(graph),
        "hgt": Hgt(graph),
        "simple_hgn": SimpleHgn(graph),
        "gtn": Gtn(graph),
        "hetgnn": HetGnn(graph),
    }
    outputs = {}
    for name, model in models.items():
        randomized(model)
        if name == "gtn":
            model.choices.data /= 8
        if name in ("rgcn", "rgcn_bases", "hgt"):
            save_state(name, model)
            outputs[name] = model()
        save_training(name, model, graph, model.views)
    save("layered_outputs", outputs)


if __name__ == "__main__":
    main()
