"""Write tests/fixtures/pyg: what PyTorch Geometric computes, in double, on a small random graph.

data            the graph as 0/1 matrices, features, labels and the training vertices
state_*         state dicts as PyG names them, and `outputs` what their modules give
train_*         per model: logits, ten losses, and under hgnn's name for each parameter a stack of
                its first value, its first gradient and its value after ten steps of Adam
"""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv, HANConv

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "pyg"
COUNTS = {"author": 7, "paper": 9, "venue": 3}
FIRST = {"author": 0, "paper": 7, "venue": 16}
VERTICES = sum(COUNTS.values())
EDGE_TYPES = {
    "writes": ("author", "paper"),
    "cites": ("paper", "paper"),
    "appears": ("paper", "venue"),
}
WIDTH = 4
MIXED_WIDTHS = {"author": 3, "paper": 5, "venue": 2}
CLASSES = 3
TRAIN = torch.tensor([0, 2, 3, 5, 8])
# PyG's edge types, each with the path whose rows are its destinations.
HAN_CONV_PATHS = {
    ("author", "writes", "paper"): "~writes",
    ("paper", "cites", "paper"): "~cites",
    ("venue", "prints", "paper"): "appears",
    ("paper", "shares_author", "paper"): "~writes/writes",
    ("paper", "written_by", "author"): "writes",
}

Tensors = dict[str, Tensor]
# hgnn's name, the parameter, and whether hgnn stores its transpose.
Names = Iterator[tuple[str, Tensor, bool]]


def save(name: str, tensors: Tensors) -> None:
    copies = {key: value.detach().clone().contiguous() for key, value in tensors.items()}
    save_file(copies, FOLDER / f"{name}.safetensors")


def randomized(module: nn.Module) -> nn.Module:
    """Biases start at zero, which would hide their misuse. Values are exact in float."""
    for parameter in module.parameters():
        parameter.data = (0.6 * torch.randn(parameter.shape)).float().double()
    return module


class Graph:
    """Has an isolated author, an isolated paper, a self-citation and one-way citations."""

    def __init__(self) -> None:
        self.edges = {
            name: (torch.rand(COUNTS[start], COUNTS[end]) < 0.35).double()
            for name, (start, end) in EDGE_TYPES.items()
        }
        self.edges["writes"][6] = self.edges["writes"][:, 8] = 0
        self.edges["cites"][8] = self.edges["cites"][:, 8] = self.edges["appears"][8] = 0
        self.edges["cites"][3, 3] = 1
        self.same = {t: torch.randn(n, WIDTH).float().double() for t, n in COUNTS.items()}
        self.mixed = {
            t: torch.randn(n, MIXED_WIDTHS[t]).float().double() for t, n in COUNTS.items()
        }
        self.labels = torch.arange(COUNTS["paper"]) % CLASSES
        self.steps = {}
        for name, (start, end) in EDGE_TYPES.items():
            self.steps[name] = (start, end, self.edges[name])
            self.steps["~" + name] = (end, start, self.edges[name].T)

    def relation(self, path: str) -> tuple[str, str, Tensor]:
        """The vertex types of the rows and the columns, and the product of the path's steps."""
        first, *rest = path.split("/")
        start, end, matrix = self.steps[first]
        for step in rest:
            _, end, factor = self.steps[step]
            matrix = matrix @ factor
        return start, end, matrix

    def paths(self, order: int, start: str | None = None) -> list[str]:
        level = [step for step, ends in self.steps.items() if start in (None, ends[0])]
        found = list(level)
        for _ in range(order - 1):
            level = [
                f"{path}/{step}"
                for path in level
                for step, ends in self.steps.items()
                if ends[0] == self.relation(path)[1]
            ]
            found += level
        return [path for path in found if self.relation(path)[2].any()]

    def local_edges(self, path: str) -> Tensor:
        """An edge_index: a row attends to its columns, so the columns are the sources."""
        return self.relation(path)[2].nonzero().T.flip(0)

    def global_edges(self, path: str) -> Tensor:
        start, end, _ = self.relation(path)
        return self.local_edges(path) + torch.tensor([[FIRST[end]], [FIRST[start]]])


def papers(rows: Tensor) -> Tensor:
    return rows[FIRST["paper"] : FIRST["venue"]]


def linear_names(name: str, linear: nn.Module) -> Names:
    yield f"{name}.weight", linear.weight, True
    yield f"{name}.bias", linear.bias, False


def gat_conv_names(name: str, conv: GATConv) -> Names:
    yield f"{name}.weight", conv.lin.weight, True
    yield f"{name}.row_attention", conv.att_dst, False
    yield f"{name}.column_attention", conv.att_src, False
    if conv.bias is not None:
        yield f"{name}.bias", conv.bias, False


class Gat(nn.Module):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.conv1 = GATConv(WIDTH, 2, heads=3)
        self.conv2 = GATConv(6, CLASSES)
        self.x = torch.cat(list(graph.same.values()))
        both_ways = torch.cat([graph.global_edges(step) for step in graph.steps], dim=1)
        self.edges = both_ways.unique(dim=1)

    def forward(self) -> Tensor:
        return papers(self.conv2(functional.elu(self.conv1(self.x, self.edges)), self.edges))

    def names(self) -> Names:
        yield from gat_conv_names("layer.0", self.conv1)
        yield from gat_conv_names("layer.1", self.conv2)


class TwoLevel(nn.Module):
    """A GATConv per path over all vertices: REGATHER, and with biases the HAN of DGL's example."""

    def __init__(
        self, graph: Graph, x: Tensors, paths: list[str], scope: str, heads: int, bias: bool
    ) -> None:
        super().__init__()
        self.x, self.paths = x, paths
        self.edges = [graph.global_edges(path) for path in paths]
        everyone = torch.arange(VERTICES)
        scopes = {"all": everyone, "target": papers(everyone), "batch": papers(everyone)[TRAIN]}
        self.scope = scopes[scope]
        mixed = len({features.size(1) for features in x.values()}) > 1
        self.project = nn.ModuleDict({t: nn.Linear(x[t].size(1), WIDTH) for t in x if mixed})
        self.convs = nn.ModuleList(GATConv(WIDTH, 2, heads=heads, bias=bias) for _ in paths)
        self.hidden = nn.Linear(2 * heads, 5)
        self.query = nn.Parameter(torch.empty(5))
        self.classifier = nn.Linear(2 * heads, CLASSES)

    def forward(self) -> Tensor:
        h = torch.cat([self.project[t](x) if self.project else x for t, x in self.x.items()])
        outputs = [conv(h, edges) for conv, edges in zip(self.convs, self.edges, strict=True)]
        z = functional.elu(torch.stack(outputs))
        beta = (self.hidden(z[:, self.scope]).tanh() @ self.query).mean(dim=1).softmax(dim=0)
        return papers(self.classifier((beta.view(-1, 1, 1) * z).sum(dim=0)))

    def names(self) -> Names:
        for vertex_type, linear in self.project.items():
            yield from linear_names(f"input.{vertex_type}", linear)
        for path, conv in zip(self.paths, self.convs, strict=True):
            yield from gat_conv_names(f"relation.{path}", conv)
        yield from linear_names("semantic", self.hidden)
        yield "semantic.query", self.query, False
        yield from linear_names("classifier", self.classifier)


class HanConvClassifier(nn.Module):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.conv = HANConv(MIXED_WIDTHS, 6, (list(COUNTS), list(HAN_CONV_PATHS)), heads=2)
        self.lin = nn.Linear(6, CLASSES)
        self.x = graph.mixed
        self.edges = {triple: graph.local_edges(path) for triple, path in HAN_CONV_PATHS.items()}

    def forward(self) -> Tensor:
        return self.lin(self.conv(self.x, self.edges)["paper"])

    def names(self) -> Names:
        for vertex_type, linear in self.conv.proj.items():
            yield from linear_names(f"input.{vertex_type}", linear)
        for triple, path in HAN_CONV_PATHS.items():
            if triple[2] == "paper":
                key = "__".join(triple)
                yield f"relation.{path}.row_attention", self.conv.lin_dst[key], False
                yield f"relation.{path}.column_attention", self.conv.lin_src[key], False
        yield from linear_names("semantic", self.conv.k_lin)
        yield "semantic.query", self.conv.q, False
        yield from linear_names("classifier", self.lin)


def save_training(name: str, model: nn.Module, graph: Graph, views=None) -> None:
    def named_views(of) -> Tensors:
        return {key: of(value).T if flip else of(value) for key, value, flip in model.names()}

    def snapshot(gradients: bool = False) -> Tensors:
        tensors = (views or named_views)(lambda p: (p.grad if gradients else p).detach().clone())
        return {key: value.reshape(-1, value.size(-1)) for key, value in tensors.items()}

    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=0.01)
    logits, stages, losses = model()[TRAIN], [snapshot()], []
    for step in range(10):
        for parameter in model.parameters():  # one that the loss does not reach still decays
            parameter.grad = torch.zeros_like(parameter)
        losses.append(functional.cross_entropy(model()[TRAIN], graph.labels[TRAIN]))
        losses[-1].backward()
        if step == 0:
            stages.append(snapshot(gradients=True))
        optimizer.step()
    stages.append(snapshot())
    stacks = {key: torch.stack([stage[key] for stage in stages]) for key in stages[0]}
    save(f"train_{name}", stacks | {"logits": logits, "losses": torch.stack(losses)})


def save_state(name: str, module: nn.Module) -> None:
    save(f"state_{name}", {key: value.float() for key, value in module.state_dict().items()})


def save_state_dicts(graph: Graph) -> None:
    gat = randomized(Gat(graph))
    save_state("gat", gat)

    options = {
        "plain": {},
        "bare": {"bias": False, "add_self_loops": False, "negative_slope": 0.1},
        "edge_features": {"edge_dim": 1},
        "residual": {"residual": True},
        "averaged": {"concat": False},
    }
    convs = nn.ModuleDict({key: GATConv(WIDTH, 3, heads=2, **o) for key, o in options.items()})
    convs["bipartite"] = GATConv((WIDTH, WIDTH), 3, heads=2)
    save_state("gat_convs", randomized(convs))
    citations = graph.edges["cites"].nonzero().T

    han = randomized(HanConvClassifier(graph))
    save_state("han", han)
    embeddings, beta = han.conv(han.x, han.edges, return_semantic_attention_weights=True)

    # As in PyG's example: only the meta-paths and the labelled type are left in the graph.
    meta_paths = {
        ("paper", "metapath_0", "paper"): graph.local_edges("~writes/writes"),
        ("paper", "metapath_1", "paper"): graph.local_edges("appears/~appears"),
    }
    conv = randomized(HANConv(MIXED_WIDTHS["paper"], 6, (["paper"], list(meta_paths)), heads=2))
    save_state("han_conv", conv)

    outputs = {
        "gat": gat(),
        "plain": convs["plain"](graph.same["paper"], citations),
        "bare": convs["bare"](graph.same["paper"], citations),
        "han.logits": han(),
        "han.embeddings": embeddings["paper"],
        "han.beta": beta["paper"],
        "han_conv": conv({"paper": graph.mixed["paper"]}, meta_paths)["paper"],
    }
    save("outputs", outputs)


def main() -> None:
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    FOLDER.mkdir(parents=True, exist_ok=True)
    graph = Graph()
    data = graph.edges | {"labels": graph.labels, "train": TRAIN}
    data |= {f"same.{t}": x for t, x in graph.same.items()}
    data |= {f"mixed.{t}": x for t, x in graph.mixed.items()}
    save("data", {key: value.float() for key, value in data.items()})
    save_state_dicts(graph)

    meta_paths = ["~writes/writes", "appears/~appears", "cites/cites"]
    models = {
        "gat": Gat(graph),
        "han": TwoLevel(graph, graph.same, meta_paths, "target", heads=3, bias=True),
        "han_conv": HanConvClassifier(graph),
        "regather_all": TwoLevel(graph, graph.same, graph.paths(2), "all", heads=1, bias=False),
        "regather_target": TwoLevel(
            graph, graph.mixed, graph.paths(2, "paper"), "target", heads=1, bias=False
        ),
        "regather_batch": TwoLevel(
            graph, graph.mixed, graph.paths(1, "paper"), "batch", heads=2, bias=False
        ),
    }
    for name, model in models.items():
        save_training(name, randomized(model), graph)


if __name__ == "__main__":
    main()
