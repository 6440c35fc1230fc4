"""The tests run against the installed package, beside the programs of the release build."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = ROOT / "build/release/bin"


def pytest_configure(config):
    for category in ("DataWarning", "ScoreWarning"):
        config.addinivalue_line("filterwarnings", f"ignore::hgnn.{category}")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HGNN_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def program():
    def run(name, *arguments, stdin=""):
        command = [PROGRAMS / name, *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    return run


class Shop:
    """Customers of three segments, each of which prefers its own products and prices."""

    def __init__(self):
        random = np.random.default_rng(0)
        count, orders = 120, 1500
        segment = np.arange(count) % 3
        start = pd.Timestamp("2025-01-01")
        self.customers = pd.DataFrame(
            {
                "customer": np.arange(count) + 100,
                "age": pd.Series(random.integers(18, 80, count), dtype="Int64").mask(segment == 2),
                "score": random.normal(size=count).astype("float32"),
                "city": pd.Categorical(random.choice(["Graz", "Århus", "a,b"], count)),
                "member": random.random(count) < 0.5,
                "joined": start - pd.to_timedelta(random.integers(0, 10**8, count), "s"),
                "segment": np.array(["home", "office", "outdoor"])[segment],
                "spend": 50.0 * segment + random.normal(size=count),
            }
        )
        who = random.integers(0, count, orders)
        self.orders = pd.DataFrame(
            {
                "customer": who + 100,
                "product": [f"p{n}" for n in 20 * segment[who] + random.integers(0, 24, orders)],
                "price": (10 + 20 * segment[who] + random.random(orders)).round(2),
                "placed": start + pd.to_timedelta(random.integers(0, 300 * 86_400, orders), "s"),
            }
        )
        dates = pd.DataFrame({"date": pd.date_range("2025-02-01", periods=9, freq="MS")})
        self.churn = self.customers[["customer"]].assign(gone=segment == 0).merge(dates, "cross")

    def manifest(self, task="classes"):
        features = ["age", "score", "city", "member", "joined"]
        buys = {
            "file": self.orders,
            "from": {"type": "customer", "column": "customer"},
            "to": {"type": "product", "column": "product"},
        }
        labels = {"type": "customer", "file": self.customers, "id": "customer"}
        questions = {
            "classes": {"labels": labels | {"column": "segment"}},
            "numbers": {"labels": labels | {"column": "spend"}},
            "links": {"links": {"edge": "buys"}},
            "forecast": {
                "labels": labels
                | {"file": self.churn, "column": "gone", "time": "date", "horizon": "28d"}
            },
        }
        if task == "forecast":
            buys |= {"time": "placed", "features": ["price"]}
        customer = {"file": self.customers, "id": "customer", "features": features}
        return {"vertices": {"customer": customer}, "edges": {"buys": buys}} | questions[task]

    def save(self, task="classes"):
        """The same as CSV files, as pandas writes them."""

        def write(frame):
            name = next(f"{name}.csv" for name, own in vars(self).items() if own is frame)
            frame.to_csv(name, index=False)
            return name

        Path("shop.json").write_text(json.dumps(self.manifest(task), default=write))
        return "shop.json"


@pytest.fixture
def shop():
    return Shop()
