"""Write the tables of an imaginary shop into a folder, to try questions on.

Each customer has a favourite department, orders at a pace of their own, and stops for good at some
time. A late delivery makes that more likely. It needs nothing but Python.
"""

import argparse
import csv
import random
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path

DAYS = 730
DEPARTMENTS = {
    "garden": ("spade", "hose", "seeds", "gloves"),
    "kitchen": ("pan", "knife", "kettle", "bowl"),
    "office": ("lamp", "paper", "stapler", "binder"),
}
KINDS = ("small", "large", "steel", "wooden", "plain", "painted")
CITIES = ("Bergen", "Graz", "Lyon", "Porto", "Turin")


def moment(day: float) -> str:
    return (datetime(2024, 1, 1) + timedelta(days=day)).strftime("%Y-%m-%d %H:%M")


def write(file: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with file.open("x", newline="", encoding="utf-8") as out:
        csv.writer(out, lineterminator="\n").writerows([header.split(), *rows])


def make_shop(folder: Path, count: int) -> None:
    chance = random.Random(0)
    products = [
        (f"{thing}-{kind}", department, round(chance.lognormvariate(2.5, 0.6), 2))
        for department, things in DEPARTMENTS.items()
        for thing in things
        for kind in KINDS
    ]
    customers, orders = [], []
    for number in range(count):
        day, favourite = chance.uniform(0, DAYS - 30), chance.choice(list(DEPARTMENTS))
        customers.append((f"c{number}", chance.choice(CITIES), moment(day)))
        weights = [8 if department == favourite else 1 for _, department, _ in products]
        pace, size = chance.lognormvariate(3, 0.7), chance.lognormvariate(0, 0.5)
        while (day := day + chance.gammavariate(2, pace / 2)) < DAYS:
            product, _, price = chance.choices(products, weights)[0]
            total = round(price * (1 + int(chance.expovariate(1 / size))), 2)
            late = chance.random() < 0.1
            orders.append(
                (moment(day), f"c{number}", product, total, "late" if late else "on time")
            )
            if chance.random() < (0.3 if late else 0.02):
                break
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "customers.csv", "id city joined", customers)
    write(folder / "products.csv", "id department price", products)
    numbered = ((number, *order) for number, order in enumerate(sorted(orders), 1))
    write(folder / "orders.csv", "id placed customer_id product_id total delivery", numbered)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--customers", type=int, default=3000)
    arguments = parser.parse_args()
    make_shop(arguments.folder, arguments.customers)
