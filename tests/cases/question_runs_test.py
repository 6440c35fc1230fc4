"""From untouched tables and a question to a run, its answers and its reasons."""

import csv
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from case import Case, day, rows_of

ROOT = Path(__file__).parents[2]
ACTIVE = "FOR EACH customers.id WHERE COUNT(orders.*, -90, 0, days) > 0"
CHURN = f"--ask 'PREDICT COUNT(orders.*, 0, 30, days) = 0 {ACTIVE}'"
SPEND = f"--ask 'PREDICT SUM(orders.total, 0, 30, days) {ACTIVE}'"


class Runs(Case):
    def shop(self, customers=400):
        script = [
            sys.executable,
            ROOT / "examples/make_shop.py",
            "shop",
            f"--customers={customers}",
        ]
        subprocess.run(script, cwd=self.folder, check=True)

    def rows(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def rewrite(self, name, rows):
        self.table(name, ",".join(rows[0]), [row.values() for row in rows])

    def test_the_readme(self):
        blocks = (ROOT / "README.md").read_text().split("```")
        lines = next(block for block in blocks if "--ask" in block).replace("\\\n", "").splitlines()
        self.shop()
        commands = [
            line.removeprefix("$ ").partition(" ")[2]
            for line in lines
            if line.startswith(("$ hgnn", "$ examples/run.sh"))
        ]
        self.assertGreaterEqual(len(commands), 2)
        for number, command in enumerate(commands):
            self.assertNotEqual(self.hgnn(("train " if number == 0 else "") + command), "")

    def test_a_comparison_beats_the_rule_and_is_explained(self):
        self.shop(1500)
        scores = self.json(f"train shop {CHURN} --out run")
        self.assertGreater(scores["auc"], scores["baseline"]["auc"] + 2)
        self.assertGreater(scores["baseline"]["auc"], 55)
        self.assertEqual(self.json("evaluate run shop")["auc"], scores["auc"])
        answers = rows_of(self.hgnn("predict run shop"))
        self.assertEqual(list(answers[0]), ["id", "label", "false", "true"])
        recent = {
            row["customer_id"]
            for row in self.rows("shop/orders.csv")
            if row["placed"] >= "2025-03-03" and row["placed"] < "2025-06-01"
        }
        self.assertEqual(
            {row["id"] for row in rows_of(self.hgnn("predict run shop --at 2025-06-01"))}, recent
        )

        reasons = rows_of(self.hgnn("explain run shop --top 2"))
        self.assertEqual([row["id"] for row in reasons[::2]], [row["id"] for row in answers])
        self.assertIn(
            reasons[0]["reason"], self.hgnn(f"explain run shop --vertex {reasons[0]['id']}")
        )
        self.assertTrue(
            any("days since the latest of its orders" in row["reason"] for row in reasons)
        )
        self.assertFalse(any("(" in row["reason"] or "~" in row["reason"] for row in reasons))
        self.assertIn("What the forecasts go by", (self.folder / "run/report.html").read_text())

    def test_numbers_add_up(self):
        self.shop(1500)
        scores = self.json(f"train shop {SPEND} --out run")
        self.assertAlmostEqual(scores["total"] / scores["true_total"], 1, delta=0.15)
        self.assertGreater(scores["r2"], scores["baseline"]["r2"])
        self.assertEqual(
            list(rows_of(self.hgnn("predict run shop"))[0]), ["id", "value", "p10", "p50", "p90"]
        )

    def test_the_test_window_reaches_only_the_second_model(self):
        self.shop()

        def weights():
            shutil.rmtree(self.folder / "run", ignore_errors=True)
            self.hgnn(f"train shop {SPEND} --epochs 2 --out run")
            return [
                (self.folder / "run" / name).read_bytes()
                for name in ("scored.safetensors", "model.safetensors")
            ]

        before = weights()
        orders = self.rows("shop/orders.csv")
        for order in orders[-100:]:
            order.update(total=float(order["total"]) * 3, delivery="late")
        self.rewrite("shop/orders.csv", orders)
        after = weights()
        self.assertEqual(after[0], before[0])
        self.assertNotEqual(after[1], before[1])

    def test_later_rows_change_no_forecast_and_a_run_finds_moved_tables(self):
        self.shop()
        self.hgnn(f"train shop {CHURN} --epochs 2 --out run")
        forecasts = self.hgnn("predict run shop --at 2025-06-01")
        (self.folder / "shop").rename(self.folder / "export")
        self.rewrite(
            "export/orders.csv",
            [row for row in self.rows("export/orders.csv") if row["placed"] < "2025-06-01"],
        )
        self.assertEqual(self.hgnn("predict run export --at 2025-06-01"), forecasts)
        (self.folder / "export/products.csv").unlink()
        self.assert_refused("predict run export", "has no table 'products'")

    def test_the_draft_trains_as_the_folder_does(self):
        self.shop()
        self.assertIn("PREDICT", self.init(f"shop {CHURN}")["ask"])
        self.assertEqual(
            self.json("train m.json --epochs 2")["log_loss"],
            self.json(f"train shop {CHURN} --epochs 2")["log_loss"],
        )

    def test_a_backtest_ends_with_the_ordinary_test(self):
        self.shop()
        tests = self.json(f"backtest shop {CHURN} --epochs 2 --times 3 --out run")["times"]
        self.assertEqual(
            [test["time"] for test in tests], ["2025-10-01", "2025-10-31", "2025-11-30"]
        )
        self.assertEqual(tests[-1]["auc"], self.json(f"train shop {CHURN} --epochs 2")["auc"])
        self.assertIn("The score at each time", (self.folder / "run/report.html").read_text())

    def test_totals_as_of_the_export_are_left_out(self):
        self.shop()
        orders, customers = self.rows("shop/orders.csv"), self.rows("shop/customers.csv")
        for customer in customers:
            own = [
                float(order["total"]) for order in orders if order["customer_id"] == customer["id"]
            ]
            customer.update(k=len(own), m=round(sum(own), 2), age=self.random.randrange(18, 80))
            customer.update(num_orders=len(own))
        self.rewrite("shop/customers.csv", customers)
        features = str(self.init(f"shop {CHURN}")["vertices"]["customers"]["features"])
        self.assertEqual(
            [f"'{name}'" in features for name in ("k", "m", "age")], [False, False, True]
        )
        self.assertNotIn("num_orders", (self.folder / "m.json").read_text())
        self.assertIn("price", str(self.init(f"shop {SPEND}")["vertices"]["products"]))
        self.hgnn(f"train shop {CHURN} --epochs 1")
        self.assertIn(
            "it agrees with the number of all its orders, so it may hold the future. "
            'If it does not, add it to the "features"',
            self.said,
        )

    def visits(self, rate_of, count=300):
        return [(n, day(time)) for n in range(count) for time in self.arrivals(rate_of(n), 200)]

    def test_the_question_shows_a_key_and_a_type_without_a_table(self):
        self.table(
            "t/lines.csv",
            "who,when",
            [(n + 500, time) for n, time in self.visits(lambda n: 0.02 + n % 2 * 0.2)],
        )
        ask = "train t --ask 'PREDICT COUNT(lines.*, 0, 10, days) > 0 FOR EACH {}'"
        self.assertGreater(self.json(ask.format("lines.who"))["auc"], 75)
        self.table("t/homes.csv", "number,rooms", [(n + 500, n % 5) for n in range(300)])
        self.assertGreater(self.json(ask.format("homes.number"))["auc"], 75)

    def test_free_text_and_keys_of_two_columns_are_read(self):
        """Each thing has rows only once, so that nothing but its description tells how many."""
        words = ["red", "blue", "green", "round", "flat", "tall", "small", "old", "new", "plain"]
        things, sales = [], []
        for n in range(1500):
            start, good = self.random.uniform(0, 190), self.random.random() < 0.5
            text = " ".join([*self.random.sample(words, 3), "bargain" if good else "leftover"])
            things.append((n, n % 3, n % 2, day(start), text))
            sales += [(n, day(start + 11 + self.random.random() * 8))] * good
        self.table("t/things.csv", "id,site,aisle,created,description", things)
        self.table("t/sales.csv", "thing_id,sold", sales)
        self.table(
            "t/places.csv",
            "site,aisle,width",
            [(a, b, a + b / 2) for a in range(3) for b in range(2)],
        )
        ask = "PREDICT COUNT(sales.*, 0, 20, days) > 0 FOR EACH things.id"
        ask += " WHERE COUNT(sales.*, -999, 0, days) = 0"
        draft = self.init(f"t --ask {shlex.quote(ask)}")
        self.assertEqual(draft["vertices"]["places"]["key"], ["site", "aisle"])
        self.assertIn(
            {"column": "description", "type": "text"}, draft["vertices"]["things"]["features"]
        )
        self.assertGreater(self.json("train m.json")["auc"], 98)

    def test_a_column_is_predicted_as_of_its_row(self):
        self.shop()
        scores = self.json(
            "train shop --ask 'PREDICT orders.delivery FOR EACH orders.id' --epochs 3"
        )
        self.assertLess(abs(scores["auc"] - 50), 12)  # deliveries are late by chance
