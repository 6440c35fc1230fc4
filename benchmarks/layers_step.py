"""Time a training step of R-GCN or HGT in PyG or DGL, on an HGB folder, and print a JSON object.

The sizes are hgnn's defaults. The peer gets its quickest form that we found: features that are
nearly all zero are held and multiplied as sparse matrices, and a layer skips the edge types that
cannot reach the labelled type in the layers that are left.
"""

import argparse
import json
import resource
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

WIDTH, HEADS = 64, 4
Triple = tuple[str, str, str]
Typed = dict[str, Tensor]
Layer = tuple[nn.Module, Callable[[Typed], Typed]]


@dataclass
class Data:
    x: Typed
    edges: dict[Triple, Tensor]
    target: str
    known: Tensor
    labels: Tensor


def feature_matrix(rows: list[tuple[np.ndarray, np.ndarray]], width: int) -> Tensor:
    """From each row's columns and values; sparse if nearly all is zero."""
    offsets = torch.tensor(np.cumsum([0] + [len(columns) for columns, _ in rows]))
    columns, values = (torch.from_numpy(np.concatenate(part)) for part in zip(*rows, strict=True))
    matrix = torch.sparse_csr_tensor(offsets, columns, values, (len(rows), width))
    return matrix if 16 * len(values) < len(rows) * width else matrix.to_dense()


def read(folder: Path) -> Data:
    places: dict[int, tuple[str, int]] = {}
    counts: dict[str, int] = defaultdict(int)
    widths = {}
    nonzeros: dict[str, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
    with (folder / "node.dat").open() as lines:
        for line in lines:
            number, _, code, *values = line.rstrip("\n").split("\t")
            kind = "t" + code
            places[int(number)] = (kind, counts[kind])
            counts[kind] += 1
            if values:
                row = np.fromstring(values[0], np.float32, sep=",")
                widths[kind] = len(row)
                nonzeros[kind].append((np.flatnonzero(row), row[row != 0]))
    x = {
        t: feature_matrix(nonzeros[t], widths[t]) if t in widths else torch.eye(n)
        for t, n in counts.items()
    }
    pairs = defaultdict(list)
    for head, tail, code in np.loadtxt(folder / "link.dat", np.int64, usecols=(0, 1, 2)).tolist():
        (source, i), (destination, j) = places[head], places[tail]
        pairs[source, f"r{code}", destination].append((i, j))
    rows = [line.split("\t") for line in (folder / "label.dat").read_text().splitlines()]
    return Data(
        x,
        {triple: torch.tensor(ends).T.contiguous() for triple, ends in pairs.items()},
        places[int(rows[0][0])][0],
        torch.tensor([places[int(row[0])][1] for row in rows]),
        torch.tensor([int(row[3]) for row in rows]),
    )


def with_roots(convs: nn.Module, messages: Callable[[Typed], Typed], out: int) -> Layer:
    root = nn.Linear(WIDTH, out)
    return nn.ModuleList([convs, root]), lambda h: {
        t: m + root(h[t]) for t, m in messages(h).items()
    }


def pyg_layer(model: str, data: Data, edges: dict[Triple, Tensor], out: int) -> Layer:
    from torch_geometric.nn import HeteroConv, HGTConv, SAGEConv
    from torch_geometric.utils import to_torch_csr_tensor

    if model == "hgt":
        conv = HGTConv(WIDTH, WIDTH, (list(data.x), list(edges)), HEADS)
        return conv, lambda h: conv(h, edges)
    # This is RGCNConv's function, without its products for the vertices of other types.
    convs = HeteroConv({t: SAGEConv(WIDTH, out, root_weight=False, bias=False) for t in edges})
    matrices = {
        t: to_torch_csr_tensor(e.flip(0), size=(len(data.x[t[2]]), len(data.x[t[0]])))
        for t, e in edges.items()
    }
    return with_roots(convs, lambda h: convs(h, matrices), out)


def dgl_layer(model: str, data: Data, edges: dict[Triple, Tensor], out: int) -> Layer:
    import dgl

    types = sorted({t for source, _, destination in edges for t in (source, destination)})
    counts = {t: len(data.x[t]) for t in types}
    graph = dgl.heterograph({t: (e[0], e[1]) for t, e in edges.items()}, counts)
    if model == "rgcn":
        convs = dgl.nn.HeteroGraphConv(
            {
                t[1]: dgl.nn.GraphConv(WIDTH, out, "right", bias=False, allow_zero_in_degree=True)
                for t in edges
            }
        )
        return with_roots(convs, lambda h: convs(graph, h), out)
    # On DGL's fused kernels, since its HGTConv holds a vector for each edge.
    d = WIDTH // HEADS
    kqv = nn.ModuleDict({t: nn.Linear(WIDTH, 3 * WIDTH) for t in types})
    outputs = nn.ModuleDict({t: nn.Linear(WIDTH, WIDTH) for t in types})
    shapes = {"matrices": (len(edges), 2, HEADS, d, d), "priors": (len(edges), HEADS, 1)}
    own = nn.ParameterDict({name: torch.randn(shape) / d for name, shape in shapes.items()})
    own["skips"] = torch.ones(len(types))
    blocks = {}
    for t in {triple[2] for triple in edges}:
        arriving = [(n, triple) for n, triple in enumerate(edges) if triple[2] == t]
        firsts = np.cumsum([0] + [counts[triple[0]] for _, triple in arriving]).tolist()
        sources = torch.cat([edges[e][0] + firsts[k] for k, (_, e) in enumerate(arriving)])
        rows = torch.cat([edges[triple][1] for _, triple in arriving])
        blocks[t] = arriving, dgl.create_block((sources, rows), firsts[-1], counts[t])

    def run(h: Typed) -> Typed:
        parts = {t: kqv[t](h[t]).view(-1, 3, HEADS, d).unbind(1) for t in types}
        result = {}
        for t, (arriving, block) in blocks.items():
            keys, values = [], []
            for n, (source, _, _) in arriving:
                for_keys = own["matrices"][n, 0] * own["priors"][n, ..., None] / d**0.5
                keys.append(torch.einsum("vhi,hij->vhj", parts[source][0], for_keys))
                values.append(torch.einsum("vhi,hij->vhj", parts[source][2], own["matrices"][n, 1]))
            alpha = dgl.ops.edge_softmax(
                block, dgl.ops.u_dot_v(block, torch.cat(keys), parts[t][1])
            )
            messages = dgl.ops.u_mul_e_sum(block, torch.cat(values), alpha).flatten(1)
            fresh = outputs[t](nn.functional.gelu(messages))
            result[t] = torch.lerp(h[t], fresh, own["skips"][types.index(t)].sigmoid())
        return result

    return nn.ModuleList([kqv, outputs, own]), run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", choices=["rgcn", "hgt"])
    parser.add_argument("--peer", choices=["pyg", "dgl"], required=True)
    parser.add_argument("--layers", type=int, default=3)
    args = parser.parse_args()
    data, hgt = read(args.folder), args.model == "hgt"
    classes = int(data.labels.max()) + 1
    make_layer = pyg_layer if args.peer == "pyg" else dgl_layer
    layers: list[Layer] = []
    wanted = {data.target}
    for _ in range(args.layers):
        edges = {triple: ends for triple, ends in data.edges.items() if triple[2] in wanted}
        layers.insert(0, make_layer(args.model, data, edges, WIDTH if hgt or layers else classes))
        wanted |= {triple[0] for triple in edges}
    bags = {  # a sparse product, whose gradient needs no transposition in each step
        t: (x.col_indices(), x.crow_indices()[:-1], x.values())
        for t, x in data.x.items()
        if x.is_sparse_csr
    }
    weights = nn.ParameterDict({t: torch.randn(x.size(1), WIDTH) / 50 for t, x in data.x.items()})
    biases = nn.ParameterDict({t: torch.zeros(WIDTH) for t in data.x})
    classifier = nn.Linear(WIDTH, classes) if hgt else nn.Identity()
    model = nn.ModuleList([weights, biases, classifier, *(module for module, _ in layers)])
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)

    def project(t: str) -> Tensor:
        if t not in bags:
            return torch.addmm(biases[t], data.x[t], weights[t])
        columns, offsets, values = bags[t]
        return biases[t] + nn.functional.embedding_bag(
            columns, weights[t], offsets, mode="sum", per_sample_weights=values
        )

    seconds = []
    for _ in range(11):
        start = time.perf_counter()
        optimizer.zero_grad()
        h = {t: project(t) for t in wanted}
        for n, (_, run) in enumerate(layers):
            h = run({t: x.relu() for t, x in h.items()} if (n == 0) == hgt else h)
        logits = classifier(h[data.target][data.known])
        nn.functional.cross_entropy(logits, data.labels).backward()
        optimizer.step()
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"step_seconds": statistics.median(seconds[1:]), "peak_mib": peak}))


if __name__ == "__main__":
    main()
