"""Python, the command and the C++ example agree, to the bit."""

import io
import json
from importlib.metadata import version
from pathlib import Path

import hgnn
import numpy as np
import pandas as pd
import pytest


def table(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def assert_same(ours, theirs):
    assert list(ours.columns) == list(theirs.columns)
    for name in ours.columns:
        assert ours[name].tolist() == theirs[name].astype(ours[name].dtype).tolist(), name


@pytest.mark.parametrize(
    ("task", "model"),
    [
        *[("classes", model) for model in ("paths", "regather", "hgt")],
        ("numbers", "rgcn"),
        ("forecast", "paths"),
        ("links", "walks"),
    ],
)
def test_data_frames_give_the_weights_of_csv_files(shop, program, task, model):
    run = hgnn.train(shop.manifest(task), model=model, out="py", seed=3, epochs=8, cache=False)
    flags = ["--model", model, "--seed", 3, "--epochs", 8, "--no-cache", "--threads", 1]
    printed = json.loads(
        program("hgnn", "train", shop.save(task), "--out", "cli", "--json", *flags)
    )

    assert Path("py/model.safetensors").read_bytes() == Path("cli/model.safetensors").read_bytes()
    del printed["seconds"], printed["trials"]
    assert run.metrics == printed == hgnn.load("cli").metrics
    assert run.evaluate() == json.loads(program("hgnn", "evaluate", "py", "shop.json", "--json"))
    if task == "links":
        ours = run.recommend(top=3).astype({"score": "float32"})
        assert_same(ours, table(program("hgnn", "recommend", "py", "shop.json", "--top", 3)))
    else:
        assert_same(run.predict(), table(program("hgnn", "predict", "py", "shop.json")))


@pytest.mark.parametrize(("task", "column"), [("classes", "label"), ("numbers", "value")])
def test_the_cpp_example_serves_a_run_from_python(shop, program, task, column):
    run = hgnn.train(shop.manifest(task))
    run.save("run")
    expected = run.predict(ids=[107, 108]).set_index("id")[column]
    shop.customers = shop.customers.drop(columns=["segment", "spend"]).astype({"member": int})
    served = program("hgnn_serve", "run", shop.save(task), stdin="107\n108\n")
    assert served.splitlines() == [f"{id}\t{answer}" for id, answer in expected.items()]


def test_forecasts_and_reasons_as_of_a_time(shop, program):
    hgnn.train(shop.manifest("forecast"), out="run", epochs=8)
    run, at = hgnn.load("run"), ["run", shop.save("forecast"), "--at", "2025-06-01"]
    forecasts = run.predict(shop.manifest("forecast"), at=pd.Timestamp("2025-06-01"))
    assert_same(forecasts, table(program("hgnn", "predict", *at)))
    assert not forecasts.equals(run.predict(shop.manifest("forecast")))

    reasons = run.explain(107, "shop.json", at="2025-06-01", top=5)
    printed = json.loads(program("hgnn", "explain", *at, "--vertex", 107, "--json"))["reasons"]
    assert len(reasons) == 5
    assert_same(reasons[["text", "effect"]], pd.DataFrame(printed)[["text", "effect"]])


@pytest.mark.parametrize("task", ["classes", "numbers", "forecast"])
def test_features(shop, program, task):
    program("hgnn", "features", shop.save(task), "--out", "f.csv", "--order", 2)
    ours = hgnn.features(shop.manifest(task), order=2)
    assert_same(ours, pd.read_csv("f.csv", float_precision="round_trip"))


def test_embeddings(shop, program):
    program("hgnn", "embed", shop.save(), "--out", "e.npy", "--dimension", 8, "--no-cache")
    vectors = hgnn.embed(shop.manifest(), dimension=8, cache=False)
    assert np.array_equal(vectors.to_numpy(), np.load("e.npy"))
    assert vectors.loc["customer"].index.tolist() == shop.customers["customer"].tolist()


def test_hashes(shop, program):
    Path("g.g6").write_bytes(graphs := b"EhEG\nEwCW\nE~~w\n")  # a hexagon, two triangles, a clique
    hashes = hgnn.wl_hashes(graphs)["hash"].tolist()
    assert hashes[0] == hashes[1] != hashes[2]
    for ours, file in [("g.g6", "g.g6"), (shop.manifest(), shop.save())]:
        printed = json.loads(program("hgnn", "wl", file, "--hashes", "--json", "--rounds", 2))
        assert hgnn.wl_hashes(ours, rounds=2)["hash"].tolist() == printed["hashes"]


def test_version(program):
    assert version("hgnn") == hgnn.__version__ == program("hgnn", "--version").split()[0]
    assert hgnn.instruction_set() == program("hgnn", "--version").split()[-1]
