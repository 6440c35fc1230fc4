"""Predictive questions about DataFrames."""

import io

import hgnn
import pandas as pd
import pytest

ASK = "PREDICT COUNT(orders.*, 0, 14, days) = 0 FOR EACH customers.customer"


@pytest.fixture
def tables(shop):
    return {"customers": shop.customers, "orders": shop.orders}


def test_frames_give_what_the_command_gives_for_files(tables, program, tmp_path):
    (tmp_path / "shop").mkdir()
    for name, frame in tables.items():
        frame.to_csv(f"shop/{name}.csv", index=False)
    run = hgnn.train(tables, ask=ASK, epochs=2, out="frames")
    program("hgnn", "train", "shop", "--ask", ASK, "--epochs", 2, "--out", "files")
    for folder in ("files", "frames"):
        printed = pd.read_csv(io.StringIO(program("hgnn", "predict", folder, "shop")))
        pd.testing.assert_frame_equal(run.predict(), printed, check_dtype=False, atol=1e-4)
    loaded = hgnn.load("files", tables)
    assert loaded.question == ASK
    assert loaded.predict()["id"].tolist() == list(range(100, 220))
    assert loaded.predict()["label"].dtype == bool


def test_examples_equal_pandas(tables):
    start, orders = pd.Timestamp("2025-06-01"), tables["orders"]
    within = orders[orders.placed.between(start, start + pd.Timedelta(days=14), inclusive="left")]
    listed = hgnn.examples(tables, ASK, at=start)
    assert set(listed.id[~listed.answer]) == set(within.customer)
    assert (len(listed), set(listed.time)) == (120, {start})


def test_reasons_for_all_are_those_for_each(tables):
    run = hgnn.train(tables, ask=ASK, epochs=2)
    reasons = run.explain(top=2)
    assert reasons["rank"].tolist() == [1, 2] * 120
    assert reasons.text[reasons.id == 107].tolist() == run.explain(107, top=2).text.tolist()


def test_a_backtest_and_a_draft_agree_with_training(tables):
    auc = hgnn.train(tables, ask=ASK, epochs=2).metrics["auc"]
    tests = hgnn.backtest(tables, ASK, times=2, epochs=2)
    assert tests.time.diff()[1] == pd.Timedelta(days=28)  # so few customers take two windows
    assert tests.auc[1] == auc
    assert hgnn.train(hgnn.init(tables, ask=ASK), epochs=2).metrics["auc"] == auc


def test_errors_name_the_cause(tables):
    with pytest.raises(hgnn.ArgumentError, match="need a question"):
        hgnn.train(tables)
    with pytest.raises(hgnn.ArgumentError, match="did you mean 'orders'"):
        hgnn.train(tables, ask=ASK.replace("orders", "order"))


def test_a_list_keeps_the_types_of_its_ids(tables):
    orders = tables["orders"].assign(size=lambda rows: (rows.customer % 3 + 7).astype(str))
    ask = "PREDICT LIST_DISTINCT(orders.size, 0, 14, days) RANK TOP 1 FOR EACH customers.customer"
    run = hgnn.train(tables | {"orders": orders}, ask=ask)
    lists = run.predict()
    assert lists.target.tolist() == (lists.id % 3 + 7).astype(str).tolist()
    assert run.recommend(107, new_only=True).target[0] != "9"
    reasons = run.explain(top=1)
    assert reasons.target.tolist() == lists.target.tolist()
    assert reasons.text[reasons.id == 107].tolist() == run.explain(107, top=1).text.tolist()
