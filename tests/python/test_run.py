"""A run's answers, and its files."""

import html
import pickle
import re
from pathlib import Path

import hgnn
import numpy as np
import pandas as pd
import pytest


def test_classes(shop):
    run = hgnn.train(shop.manifest())
    assert (run.model, run.classes, run.folder) == ("paths", ["home", "office", "outdoor"], None)
    assert run.metrics["micro_f1"] > 90
    answers = run.predict()
    joined = shop.customers.merge(answers, left_on="customer", right_on="id")
    assert len(joined) == 120
    assert (joined["label"] == joined["segment"]).mean() > 0.9
    assert np.allclose(answers[run.classes].sum(axis=1), 1)
    assert run.predict(ids=[107], details=True).iloc[0].tolist() == [*answers.iloc[7], True]
    assert list(run.predict(ids=[]).columns) == list(answers.columns)
    assert run.explain(107, top=3)["effect"].abs().is_monotonic_decreasing


def test_a_class_may_be_named_like_a_column(shop):
    shop.customers["segment"] = shop.customers["segment"].replace({"home": "id"})
    columns = hgnn.train(shop.manifest(), epochs=1).predict().columns
    assert list(columns) == ["id", "label", "class: id", "office", "outdoor"]


def test_several_classes_at_once(shop):
    shop.customers["segment"] = [[name, "any"] for name in shop.customers["segment"]]
    assert sorted(hgnn.train(shop.manifest()).predict(ids=100)["label"][0]) == ["any", "home"]


@pytest.mark.parametrize("classes", [(False, True), (0, 10), (-1, 1), ("01", "02"), ("1", "2")])
def test_labels_keep_their_type_on_data_without_labels(shop, classes):
    shop.customers["segment"] = [classes[n % 3 == 0] for n in range(120)]
    runs = [hgnn.train(shop.manifest(), out="run")]
    runs += [] if classes == ("1", "2") else [hgnn.load("run")]
    expected = shop.customers.pop("segment")
    for run in runs:
        pd.testing.assert_series_equal(
            run.predict(shop.manifest())["label"], expected, check_names=False
        )


def test_a_run_keeps_the_data_as_it_was(shop):
    expected = hgnn.train(shop.manifest(), epochs=2).predict()
    run = hgnn.train(shop.manifest(), epochs=2)
    shop.customers.loc[:, "score"] = np.float32(5)
    pd.testing.assert_frame_equal(run.predict(), expected)


def test_a_key_is_asked_for_as_a_tuple(shop):
    manifest = shop.manifest()
    shop.customers["town"] = shop.orders["town"] = "a|b"
    for entry in (
        manifest["vertices"]["customer"],
        manifest["labels"],
        manifest["edges"]["buys"]["from"],
    ):
        entry["key"] = ["town", entry.pop("id", None) or entry.pop("column")]
    run = hgnn.train(manifest, epochs=1)
    assert run.predict(ids=[("a|b", 107)])["id"].tolist() == [r"a\|b|107"]


def test_forecasts_have_times_and_the_labels_type(shop):
    manifest = shop.manifest("forecast")
    manifest["labels"]["horizon"] = pd.Timedelta(days=20)
    manifest["split"] = {"validation": pd.Timestamp("2025-08-01"), "test": "2025-10-01"}
    answers = hgnn.train(manifest).predict(at=np.datetime64("2026-01-01"), details=True)
    assert answers["label"].dtype == bool
    assert answers["label"].tolist() == [(id - 100) % 3 == 0 for id in answers["id"]]
    assert (answers["time"] == pd.Timestamp("2026-01-01")).all()


def test_attention(shop):
    run = hgnn.train(shop.manifest(), model="regather", epochs=2, order=2)
    attention = run.attention(107, top=1000)
    assert np.allclose(attention.groupby("relation")["alpha"].sum(), 1)
    pd.testing.assert_frame_equal(run.explain(107, top=2), run.attention(107, top=2))
    with pytest.raises(hgnn.ArgumentError, match="no attention to explain"):
        hgnn.train(shop.manifest(), model="rgcn", epochs=1).explain(107)


def test_links(shop):
    run = hgnn.train(shop.manifest("links"), epochs=3)
    best = run.recommend(107, top=4)
    assert best[["id", "rank"]].to_numpy().tolist() == [[107, rank] for rank in (1, 2, 3, 4)]
    assert set(best["target"]).isdisjoint(shop.orders.query("customer == 107")["product"])
    second = best["target"][1]
    assert run.recommend(107, targets=second).iloc[0].tolist() == best.iloc[1].tolist()
    assert {(ids[0], ids[-1]) for ids in run.explain(107, target=second)["ids"]} == {
        ("107", second)
    }
    with pytest.warns(hgnn.DataWarning, match="nothing to go by"):
        assert run.recommend("stranger", details=True)["popular"].all()
    with pytest.raises(hgnn.ArgumentError, match=r"use recommend\(\)"):
        run.predict()
    with pytest.raises(TypeError, match="give tables as `data=`"):
        run.recommend(shop.manifest("links"))


def test_whole_graphs():
    folder = Path("G")
    folder.mkdir()
    edges = [(3 * g + a, 3 * g + a % 3 + 1) for g in range(40) for a in range(1, 3 + g % 2)]
    (folder / "G_A.txt").write_text("".join(f"{a}, {b}\n" for a, b in edges))
    (folder / "G_graph_indicator.txt").write_text("".join(f"{v // 3 + 1}\n" for v in range(120)))
    (folder / "G_graph_labels.txt").write_text("0\n1\n" * 20)
    assert hgnn.train(folder).predict()["label"].tolist() == [0, 1] * 20
    assert hgnn.wl_hashes(folder)["hash"].nunique() == 2


def test_trials(shop):
    metrics = hgnn.train(shop.manifest("numbers"), trials=2, seed=5, epochs=2).metrics
    assert [trial["seed"] for trial in metrics["trials"]] == [5, 6]
    assert metrics["mae"] == pytest.approx(np.mean([trial["mae"] for trial in metrics["trials"]]))


def test_a_run_outlives_its_folder(shop):
    run = hgnn.train(shop.manifest(), out="run", epochs=2)
    expected = hgnn.load("run", shop.manifest()).predict()
    assert not hgnn.train(shop.manifest(), out="run", epochs=2, seed=1).predict().equals(expected)
    run.save("copy")
    for same in (run, hgnn.load("copy"), pickle.loads(pickle.dumps(run))):
        pd.testing.assert_frame_equal(same.predict(shop.manifest()), expected, check_exact=True)
        assert same.report == run.report != ""
    with pytest.raises(hgnn.ArgumentError, match="give `data`"):
        hgnn.load("copy").predict()


@pytest.mark.parametrize("name", ["regather", "paths", "just"])
def test_a_run_of_version_1_is_loaded_and_saved(root, name):
    fixtures = root / "tests/fixtures"
    hgnn.load(fixtures / "v1" / name).save("copy")
    answers = hgnn.load("copy").predict(fixtures / "shop/shop.json")
    expected = pd.read_csv(fixtures / "v1" / name / "predictions.csv")
    pd.testing.assert_frame_equal(answers, expected, check_dtype=False, atol=1e-4)


def test_a_notebook_shows_the_report(shop):
    shop.customers["segment"] = shop.customers["segment"].replace({"home": '"><b>'})
    run = hgnn.train(shop.manifest(), out="run", epochs=2)
    shown = re.fullmatch(r'<iframe [^<]*srcdoc="([^"<]*)"[^<]*</iframe>', run._repr_html_())
    assert html.unescape(shown[1]) == Path("run/report.html").read_text(encoding="utf-8")


def test_a_drafted_manifest_trains(root):
    with pytest.warns(hgnn.DataWarning, match="orders.customer refers to customers"):
        manifest = hgnn.init(root / "tests/fixtures/shop", "customers.segment")
    assert hgnn.train(manifest, train_size=0.6).metrics["micro_f1"] > 80


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_code_of_the_manual_runs(root, shop, page):
    shop.customers["customer"] = [f"c{n}" for n in range(120)]
    shop.orders["customer"] = [f"c{n - 100}" for n in shop.orders["customer"]]
    shop.churn["customer"] = [f"c{n - 100}" for n in shop.churn["customer"]]
    shop.save("forecast"), shop.save()
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
    names = {}
    exec("\n".join(block for block in blocks if "from_pyg" not in block), names)
    assert names["run"].metrics["micro_f1"] > 90
