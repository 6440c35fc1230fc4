"""Exceptions, warnings, threads, Ctrl-C and progress."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hgnn
import pytest


def test_exceptions_are_ordinary_ones_with_the_librarys_message(shop):
    for error, message, data, settings in [
        (OSError, "no such file", "absent.json", {}),
        (ValueError, "there is no `model` 'best'", shop.manifest(), {"model": "best"}),
        (ValueError, "`epoch` does not apply.*there is `epochs`", shop.manifest(), {"epoch": 3}),
        (ValueError, "`seed` must be a whole number", shop.manifest(), {"seed": -1}),
        (ValueError, "must be finite", shop.manifest(), {"dropout": float("nan")}),
        (ValueError, "the number of threads", shop.manifest(), {"threads": 0}),
        (ValueError, "missing values", shop.manifest(), {"strict": True}),
        (ValueError, "edges", {"vertices": {}}, {}),
        (hgnn.LimitError, "budget", shop.manifest(), {"model": "regather", "memory_budget": 100}),
    ]:
        with pytest.raises(error, match=message) as raised:
            hgnn.train(data, **settings)
        assert isinstance(raised.value, hgnn.Error)
    run = hgnn.train(shop.manifest(), epochs=1)
    with pytest.raises(hgnn.ArgumentError, match="'nobody'"):
        run.explain("nobody")
    with pytest.raises(hgnn.ArgumentError, match="`at` is for a run that was trained with times"):
        run.predict(at="2026-01-01")
    with pytest.raises(TypeError, match="a manifest as a dict"):
        run.predict(shop.customers)


def test_notes_are_warnings_at_the_callers_line(shop):
    with pytest.warns(hgnn.DataWarning, match="'age' has 40 missing values") as caught:
        run = hgnn.train(shop.manifest(), epochs=1)
    assert {warning.filename for warning in caught} == {__file__}
    with warnings.catch_warnings(action="error"):
        run.predict()
        with pytest.raises(hgnn.DataWarning):
            hgnn.train(shop.manifest(), out="run")
    assert not Path("run").exists()

    shop.customers["spend"] = shop.customers["spend"].sample(frac=1, random_state=0).to_numpy()
    with pytest.warns(hgnn.ScoreWarning, match="no better than the trivial predictor"):
        hgnn.train(shop.manifest("numbers"), epochs=1)


def test_ctrl_c_stops_a_training_that_can_be_resumed(shop):
    """The other thread could not send it if training held the interpreter."""
    settings = {"model": "rgcn", "epochs": 1500, "patience": 1500, "checkpoint_seconds": 0.01}

    def interrupt():
        while not Path("run/checkpoint.safetensors").exists() and not Path("run/run.json").exists():
            time.sleep(0.001)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        hgnn.train(shop.manifest(), out="run", **settings)
    signal.signal(signal.SIGINT, previous)
    with pytest.raises(hgnn.FileError, match="holds an unfinished run"):
        hgnn.load("run")
    hgnn.train(shop.manifest(), out="run", **settings)
    hgnn.train(shop.manifest(), out="whole", **settings)
    assert (
        Path("run/model.safetensors").read_bytes() == Path("whole/model.safetensors").read_bytes()
    )


def test_threads_share_a_run(shop):
    run = hgnn.train(shop.manifest(), epochs=2)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda id: run.predict(ids=id)["home"][0], range(100, 140)))
    assert answers == run.predict()["home"][:40].tolist()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_trains_too(shop):
    run = hgnn.train("demo", epochs=2, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(hgnn.train, ["demo"], {"epochs": 2, "threads": 2}).get(60)
    assert forked.metrics == run.metrics


def test_python_exits_while_a_daemon_thread_is_in_a_call():
    script = """
import threading, time, hgnn
def train():
    while True:
        hgnn.train("demo", epochs=3)
threading.Thread(target=train, daemon=True).start()
time.sleep(0.3)
"""
    for _ in range(3):
        assert (
            subprocess.run([sys.executable, "-W", "ignore", "-c", script], timeout=60).returncode
            == 0
        )


def test_progress_is_a_bar_on_a_terminal(shop, capsys, monkeypatch):
    hgnn.train(shop.manifest(), epochs=2)
    assert capsys.readouterr() == ("", "")
    hgnn.train(shop.manifest(), epochs=2, progress=True)
    assert "\ntraining 2/2" in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    epochs = hgnn.train(shop.manifest(), epochs=999, patience=1).metrics["epochs"]
    assert f"] {epochs}/999" in capsys.readouterr().err.split("\rtraining [")[-1]
    hgnn.train(shop.manifest(), epochs=2, progress=False)
    assert capsys.readouterr() == ("", "")


def test_the_package_is_typed_and_documented():
    assert {"py.typed", "_core.pyi"} <= {file.name for file in Path(hgnn.__file__).parent.iterdir()}
    public = [getattr(hgnn, name) for name in hgnn.__all__ if name != "__version__"]
    methods = [method for name, method in vars(hgnn.Run).items() if not name.startswith("_")]
    assert [one for one in public + methods if not one.__doc__] == []
