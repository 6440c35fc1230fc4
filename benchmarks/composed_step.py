"""Time a step of the example's composed model in PyG or DGL, and print a JSON object.

It takes the data and the weights from the file of hgnn_bench_composed, and first compares its
outputs and gradients with those in the file. The peer gets its fused sparse kernels, and computes
the films only in the first layer.
"""

import argparse
import json
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

Reduce = Callable[[Tensor], list[Tensor]]


def reducer(peer: str, matrix: Tensor) -> Reduce:
    """The weighted mean and maximum over the rows of a sparse matrix."""
    if peer == "pyg":
        from torch_geometric.utils import spmm

        rows = matrix.to_sparse_csr()
        return lambda h: [spmm(rows, h, "mean"), spmm(rows, h, "max")]
    import dgl

    to, source = matrix.indices()
    block = dgl.create_block((source, to), matrix.size(1), matrix.size(0))
    ratings = matrix.values()[:, None]
    return lambda h: [op(block, h, ratings) for op in (dgl.ops.u_mul_e_mean, dgl.ops.u_mul_e_max)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--peer", choices=["pyg", "dgl"], required=True)
    args = parser.parse_args()
    saved = load_file(args.file)
    weights = {name: saved[name].requires_grad_() for name in saved if "gradient." + name in saved}
    size = len(saved["x.person"]), len(saved["x.film"])
    parts = saved["offsets"].long(), saved["films"].long(), saved["ratings"][0]
    rates = torch.sparse_csr_tensor(*parts, size).to_sparse_coo().coalesce()
    into = {
        "person": ("rates", "film", reducer(args.peer, rates)),
        "film": ("~rates", "person", reducer(args.peer, rates.t().coalesce())),
    }
    labels = torch.arange(size[0]) % saved["outputs"].size(1)

    def linear(name: str, x: Tensor) -> Tensor:
        return torch.addmm(weights[name + ".bias"], x, weights[name + ".weight"])

    def layer(h: dict[str, Tensor], kind: str, number: str) -> Tensor:
        edge, source, reduce = into[kind]
        message = linear(f"{edge}.message{number}", torch.cat(reduce(h[source]), 1))
        gate = linear(f"gate{number}", torch.cat([h[kind], message], 1)).sigmoid()
        scale, shift = (weights[f"norm{number}.{part}"][0] for part in ("scale", "shift"))
        return functional.layer_norm(h[kind] + gate * message.relu(), scale.shape, scale, shift)

    def passes() -> Tensor:
        h = {kind: linear("input." + kind, saved["x." + kind]) for kind in into}
        h = {kind: layer(h, kind, "") for kind in into}
        outputs = linear("out", layer(h, "person", ".1"))
        functional.cross_entropy(outputs, labels).backward()
        return outputs

    result = {"output_gap": float((passes() - saved["outputs"]).abs().max())}
    result["gradient_gap"] = max(
        float((saved["gradient." + name] - (0 if own.grad is None else own.grad)).abs().max())
        for name, own in weights.items()
    )
    optimizer = torch.optim.Adam(weights.values(), lr=0.005)
    seconds = []
    for _ in range(8):
        start = time.perf_counter()
        optimizer.zero_grad()
        passes()
        optimizer.step()
        seconds.append(time.perf_counter() - start)
    result["step_seconds"] = statistics.median(seconds[1:])
    result["peak_mib"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps(result))


if __name__ == "__main__":
    main()
