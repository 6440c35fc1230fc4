"""from_pyg, on PyG's own HeteroData where that is installed, and always on one of arrays."""

from types import SimpleNamespace

import hgnn
import numpy as np
import pytest


class Arrays(dict):
    node_types = property(lambda self: [key for key in self if isinstance(key, str)])
    edge_types = property(lambda self: [key for key in self if isinstance(key, tuple)])


@pytest.fixture(params=["arrays", "torch"])
def make(request):
    def arrays(stores):
        return Arrays({key: SimpleNamespace(**store) for key, store in stores.items()})

    if request.param == "arrays":
        return arrays
    torch, pyg = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")

    def tensors(stores):
        data = pyg.HeteroData()
        for key, store in stores.items():
            for name, value in store.items():
                data[key][name] = value if name == "num_nodes" else torch.tensor(value.copy())
        return data

    return tensors


@pytest.fixture
def stores():
    """An author's class shows only in the features of the papers."""
    random = np.random.default_rng(0)
    authors, papers = np.arange(90), np.arange(270)
    writes = np.stack([papers % 90, papers])
    cites = np.stack([papers, (papers + 3) % 270])
    y = np.where(authors < 87, authors % 3, -1)
    masks = {"train_mask": authors < 45, "val_mask": authors // 15 == 3, "test_mask": authors >= 60}
    return {
        "author": {"num_nodes": 90, "y": y} | masks,
        "paper": {"num_nodes": 270, "x": np.eye(3)[papers % 3] + random.normal(0, 0.1, (270, 3))},
        ("paper", "rev_writes", "author"): {"edge_index": writes[::-1, ::-1]},
        ("author", "writes", "paper"): {"edge_index": writes},
        ("paper", "cites", "paper"): {
            "edge_index": np.hstack([cites, cites[::-1]]),
            "edge_attr": np.tile(random.random(270), 2),
        },
    }


def test_classes_with_the_masks(make, stores):
    manifest = hgnn.from_pyg(make(stores))
    assert list(manifest["edges"]) == ["writes", "cites"]
    assert manifest["edges"]["cites"]["symmetric"]
    run = hgnn.train(manifest)
    assert run.classes == ["0", "1", "2"]
    assert run.evaluate()["examples"] == 27
    assert run.predict()[["id", "label"]].to_numpy().tolist() == [[n, n % 3] for n in range(90)]


def test_numbers_and_several_classes(make, stores):
    stores["author"]["x"] = np.ones(90)
    stores["author"]["y"] = (np.arange(90) % 3 - 1.5)[:, None]
    assert hgnn.train(hgnn.from_pyg(make(stores)), model="rgcn").metrics["r2"] > 0.8
    stores["author"]["y"] = 1 - np.eye(3)[np.arange(90) % 3]
    assert sorted(hgnn.train(hgnn.from_pyg(make(stores))).predict()["label"][0]) == [1, 2]


def test_several_numbers_are_refused(make, stores):
    stores["author"]["y"] = np.arange(180).reshape(90, 2) / 7
    with pytest.raises(ValueError, match="a run predicts one number"):
        hgnn.from_pyg(make(stores))


def test_links_lose_the_copy_that_would_give_them_away(make, stores):
    stores["author", "writes", "paper"]["edge_weight"] = np.ones((270, 1))
    manifest = hgnn.from_pyg(make(stores), links=("paper", "rev_writes", "author"))
    assert list(manifest["edges"]) == ["rev_writes", "cites"]
    ids = make(stores)["paper", "cites", "paper"].edge_index[0, :2]
    assert hgnn.train(manifest, epochs=1).recommend(ids, top=1)["id"].tolist() == [0, 1]


def test_edges_that_differ_are_kept_under_names_of_their_own(make, stores):
    stores["author", "cites", "paper"] = {"edge_index": np.array([[0], [5]])}
    stores["paper", "rev_writes", "author"]["edge_index"] = np.array([[0], [5]])
    names = {"writes", "rev_writes", "paper.cites.paper", "author.cites.paper"}
    assert set(hgnn.from_pyg(make(stores))["edges"]) == names


def test_the_target_must_be_clear(make, stores):
    stores["paper"]["y"] = np.arange(270) % 3
    with pytest.raises(ValueError, match="`target` must be one of"):
        hgnn.from_pyg(make(stores))
    assert hgnn.from_pyg(make(stores), "paper")["labels"]["type"] == "paper"
