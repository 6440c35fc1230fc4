"""Rows that come while a run answers: from the package, and from Python through libhgnn."""

import ctypes
import json

import hgnn
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

ASK = "PREDICT SUM(orders.total, 0, 14, days) FOR EACH customers.id"


@pytest.fixture
def tables():
    random = np.random.default_rng(0)
    customers = {
        "id": np.arange(40),
        "age": random.integers(18, 80, 40),
        "town": pd.Categorical(random.choice(["Graz", "a town with a long name"], 40)),
    }
    orders = {
        "customer_id": random.integers(0, 40, 900),
        "placed": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(900) * 6, "h"),
        "total": random.integers(1, 900, 900).astype("float32") / 10,
    }
    return {"customers": pd.DataFrame(customers), "orders": pd.DataFrame(orders)}


def test_a_service_answers_as_the_final_tables_do(tables):
    early = tables | {"orders": tables["orders"][:880]}
    run = hgnn.train(early, ask=ASK, epochs=1)
    service = hgnn.serve(run, journal="journal")
    assert service.append({"orders": tables["orders"][880:]}, key="late")
    assert not service.append({"orders": tables["orders"][880:]}, key="late")
    service.append({"customers": {"id": 3, "age": 99}}, remove={"orders": tables["orders"][:1]})
    with pytest.raises(hgnn.DataError, match="no column 'years'"):
        service.append({"customers": [{"id": 4, "years": 1}]})
    final = {"customers": tables["customers"].copy(), "orders": tables["orders"][1:]}
    final["customers"].loc[3, "age"] = 99
    for at in (None, "2025-08-10"):
        pd.testing.assert_frame_equal(service.predict(at=at), run.predict(final, at=at))
    other = hgnn.train(early, ask=ASK, epochs=1, seed=1)
    service.replace(other)
    pd.testing.assert_frame_equal(service.explain(3), other.explain(3, final))
    del service
    pd.testing.assert_frame_equal(hgnn.serve(run, journal="journal").predict(), run.predict(final))


class Table(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("schema", ctypes.c_void_p), ("array", ctypes.c_void_p))


def exported(name, batch, alive):
    capsules = batch.__arrow_c_array__()
    alive.append(capsules)
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype, pointer.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
    return Table(name, *map(pointer, capsules, (b"arrow_schema", b"arrow_array")))


@pytest.mark.parametrize("text", [pa.string_view(), pa.large_string(), None])
def test_libhgnn_takes_the_batches_of_pyarrow(tables, root, text):
    run = hgnn.train(tables, ask=ASK, epochs=1, out="run")
    library = ctypes.CDLL(root / "build/release/lib/libhgnn.so")
    library.hgnn_error.restype = ctypes.c_char_p

    def call(name, *arguments):
        assert getattr(library, name)(*arguments) == 0, library.hgnn_error()

    customers, orders = (pa.RecordBatch.from_pandas(frame) for frame in tables.values())
    if text is not None:
        customers = customers.set_column(2, "town", pa.array(customers["town"].to_pylist(), text))
    alive, service, answer = [], ctypes.c_void_p(), ctypes.c_char_p()
    first = (exported(b"customers", customers, alive), exported(b"orders", orders[:870], alive))
    two, one = ctypes.c_size_t(2), ctypes.c_size_t(1)
    call("hgnn_open_arrow", b"run", None, (Table * 2)(*first), two, None, ctypes.byref(service))
    alive.clear()
    rest = exported(b"orders", orders[870:], alive)
    call("hgnn_append_arrow", service, ctypes.byref(rest), one, None)
    call("hgnn_replace_run", service, b"run")
    call("hgnn_request", service, b"predict", b"{}", ctypes.byref(answer))
    values = [own["value"] for own in json.loads(answer.value)["predictions"]]
    library.hgnn_free(answer)
    library.hgnn_close(service)
    assert values == run.predict()["value"].tolist()
