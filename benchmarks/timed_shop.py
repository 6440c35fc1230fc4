"""Generates a shop with timed orders, whose task is each customer's spending in the next 60 days.

Customers buy at their own rates and stop for good at a random time, and amounts have a heavy tail.
There is a customer for every 50 orders and a product for every 200, and each customer gives
five examples.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

START = np.datetime64("2020-01-01T00:00:00")
DAY = 86_400
ASKED_ON_DAYS = (420, 480, 540, 600, 660)
HORIZON_DAYS = 60


def write_shop(folder: Path, orders: int) -> Path:
    """Returns the manifest."""
    random = np.random.default_rng(0)
    customers, products = orders // 50, orders // 200
    age = random.integers(18, 80, customers)
    first = random.uniform(0, 400, customers)
    active = np.minimum(random.exponential(200 + 6 * age), 720 - first)
    volume = random.gamma(2, 1, customers) * active
    buyer = random.choice(customers, orders, p=volume / volume.sum())
    day = first[buyer] + random.random(orders) * active[buyer]
    product = (products * random.random(orders) ** 2).astype(int)
    price = random.lognormal(2.5, 0.7, products).round(2)
    wealth = random.lognormal(0, 0.8, customers)
    total = (price[product] * wealth[buyer] * random.lognormal(0, 0.4, orders)).round(2)

    def date(days: float) -> str:
        return str((START + np.timedelta64(int(days * DAY), "s")).astype("datetime64[D]"))

    def spending(since: int) -> np.ndarray:
        within = (day >= since) & (day < since + HORIZON_DAYS)
        return np.bincount(buyer[within], total[within], customers).round(2)

    examples = (
        pd.DataFrame({"customer": range(customers), "date": date(asked), "spend": spending(asked)})
        for asked in ASKED_ON_DAYS
    )
    when = np.datetime_as_string(START + (day * DAY).astype("timedelta64[s]"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {
        "customers": pd.DataFrame({"customer": range(customers), "age": age}),
        "products": pd.DataFrame({"product": range(products), "price": price}),
        "orders": pd.DataFrame({"customer": buyer, "product": product, "at": when, "total": total}),
        "spend": pd.concat(examples),
    }.items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    manifest = {
        "vertices": {
            "customer": {"file": "customers.csv", "id": "customer", "features": ["age"]},
            "product": {"file": "products.csv", "id": "product", "features": ["price"]},
        },
        "edges": {
            "buys": {
                "file": "orders.csv",
                "from": {"type": "customer", "column": "customer"},
                "to": {"type": "product", "column": "product"},
                "time": "at",
                "features": ["total"],
            }
        },
        "labels": {
            "type": "customer",
            "file": "spend.csv",
            "id": "customer",
            "time": "date",
            "column": "spend",
            "task": "regression",
            "horizon": f"{HORIZON_DAYS}d",
        },
        "split": {"validation": date(ASKED_ON_DAYS[-2]), "test": date(ASKED_ON_DAYS[-1])},
    }
    (folder / "shop.json").write_text(json.dumps(manifest, indent=2))
    return folder / "shop.json"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("orders", type=int)
    args = parser.parse_args()
    print(write_shop(args.folder, args.orders))
