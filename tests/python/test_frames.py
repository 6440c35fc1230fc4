"""What the library reads from a DataFrame."""

import datetime
import decimal

import hgnn
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

IDS = [1, 2, 3, 4, 5, 6, 7, 8]


def manifest(people, features, who=IDS):
    visits = pd.DataFrame({"who": who, "shop": ["a", "b"] * 4})
    groups = pd.DataFrame({"id": who, "group": ["x", "y"] * 4})
    ends = {"from": {"type": "person", "column": "who"}, "to": {"type": "shop", "column": "shop"}}
    return {
        "vertices": {"person": {"file": people, "id": "id", "features": features}},
        "edges": {"visits": {"file": visits} | ends},
        "labels": {"type": "person", "file": groups, "id": "id", "column": "group"},
    }


def read(values, feature="v"):
    """The features that a column gives its own vertices."""
    people = pd.DataFrame({"id": IDS, "v": values, "unread": [object()] * 8})
    table = hgnn.features(manifest(people, [feature]), order=1, dimension=4, cache=False)
    own = table.loc[:, [name == "v" or name.startswith("v=") for name in table.columns]]
    assert not own.empty
    return own


NUMBERS = [3, 1, None, 4, 1, 5, 9, 2]
TEXTS = ["é", "b", None, "b", " c", "é", "c", "b"]
DATES = [None if n is None else datetime.datetime(2025, 3, n, 12, 0, 0, 250_000) for n in NUMBERS]
FLAGS = [None if n is None else n > 2 for n in NUMBERS]
ARROW_TEXTS = pd.Series(["before", *TEXTS], dtype="string[pyarrow]")


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        *[
            (pd.Series(NUMBERS, dtype=dtype), NUMBERS)
            for dtype in ("Int8", "UInt64", "Float64", "float16", "int32[pyarrow]", "Sparse[float]")
        ],
        (pd.Series(NUMBERS, dtype=object), NUMBERS),
        ([None if n is None else decimal.Decimal(n) for n in NUMBERS], NUMBERS),
        (pd.to_timedelta(NUMBERS, "s"), NUMBERS),
        *[
            (pd.Series(TEXTS, dtype=dtype), TEXTS)
            for dtype in (object, "string[python]", "category", pd.ArrowDtype(pa.string()))
        ],
        (ARROW_TEXTS[1:].array, TEXTS),
        (pd.concat([ARROW_TEXTS[1:4], ARROW_TEXTS[4:]]).array, TEXTS),
        (pd.arrays.ArrowExtensionArray(pa.array(TEXTS).dictionary_encode()), TEXTS),
        *[(pd.Series(FLAGS, dtype=dtype), FLAGS) for dtype in ("boolean", object, "bool[pyarrow]")],
        *[
            (pd.Series(DATES, dtype=dtype), DATES)
            for dtype in ("datetime64[ns]", "datetime64[ms]", "timestamp[us][pyarrow]", object)
        ],
        (pd.to_datetime(DATES, utc=True).tz_convert("Asia/Tokyo"), DATES),
        (pd.PeriodIndex(DATES, freq="D"), [date and date.date() for date in DATES]),
        (pd.Series(DATES, dtype="date32[pyarrow]"), [date and date.date() for date in DATES]),
        ([np.array([n, n * n]) for n in IDS], [f"[{n}, {n * n}]" for n in IDS]),
    ],
)
def test_a_dtype_gives_what_its_text_gives(values, cells):
    texts = ["" if cell is None else str(cell) for cell in cells]
    pd.testing.assert_frame_equal(read(values), read(texts), check_exact=True)


def test_categories_of_numbers_stay_categories():
    codes = pd.Categorical([10, 20, 10, 30] * 2)
    assert list(read(codes).columns) == ["v=10", "v=20", "v=30"]
    assert list(read(codes, {"column": "v", "type": "numeric"}).columns) == ["v"]
    with pytest.warns(hgnn.DataWarning, match="'v' is text, and is read as numbers"):
        read(["01", "02"] * 4)


def test_lists_are_split_by_the_delimiter():
    tags = read([[1, 2], [2], [], None] * 2, {"column": "v", "delimiter": ";"})
    assert (tags[["v=1", "v=2"]][:4] > 0).to_numpy().tolist() == [[1, 1], [0, 1], [0, 0], [0, 0]]


def test_a_list_of_ids_gives_an_edge_for_each(shop):
    expected = hgnn.wl_hashes(shop.manifest("links"))
    shop.orders = shop.orders.groupby("customer")["product"].agg(list).to_frame()
    pd.testing.assert_frame_equal(hgnn.wl_hashes(shop.manifest("links")), expected)


def test_ids_keep_every_digit_and_their_type():
    ids = pd.array([2**63 + n for n in IDS], "UInt64")
    people = pd.DataFrame({"v": IDS}, pd.Index(ids, name="id"))
    run = hgnn.train(manifest(people, ["v"], ids), epochs=1, train_size=0.5, validation_size=0)
    assert run.predict()["id"].tolist() == list(ids)
    assert run.predict(ids=ids[3])["id"].tolist() == [ids[3]]


def test_frames_and_files_mix(shop, monkeypatch):
    expected = hgnn.train(shop.manifest(), epochs=3).predict()
    shop.orders[700:].to_csv("later.csv", index=False)
    mixed = shop.manifest()
    mixed["edges"]["buys"]["file"] = [shop.orders[:700], "later.csv"]
    run = hgnn.train(mixed, epochs=3)
    monkeypatch.chdir("..")
    pd.testing.assert_frame_equal(run.predict().astype({"id": int}), expected)


def test_a_label_cannot_be_a_feature_of_its_frame(shop):
    leaking = shop.manifest()
    leaking["vertices"]["customer"]["features"].append("segment")
    with pytest.raises(hgnn.DataError, match="would show the model its answers"):
        hgnn.train(leaking)


def test_errors_name_the_entry_and_the_row():
    with pytest.raises(hgnn.DataError, match=r"DataFrame\[person\]:3: 'inf' in the column 'v'"):
        read([1, 2, np.inf, 4] * 2)
    with pytest.raises(hgnn.DataError, match=r"DataFrame\[person\] has no column 'w'"):
        read(IDS, "w")
    with pytest.raises(TypeError, match="must be a path or a pandas DataFrame"):
        hgnn.train(manifest({"id": IDS}, []))


def test_a_column_of_lists_may_start_with_many_blanks():
    who = range(1100)
    shops = [None] * 1098 + [["a", "b"], ["b"]]
    visits = {"file": pd.DataFrame({"who": who, "shop": shops})}
    ends = {"from": {"type": "person", "column": "who"}, "to": {"type": "shop", "column": "shop"}}
    vectors = hgnn.embed({"edges": {"visits": visits | ends}}, dimension=4, cache=False)
    assert sorted(vectors.loc["shop"].index) == ["a", "b"]
