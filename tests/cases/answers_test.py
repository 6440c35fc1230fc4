"""An answer means what it says."""

import csv
import math
import re
import statistics

from case import Case, day, edge, forecast, rows_of


class Labels(Case):
    def test_bands_are_categories(self):
        self.copy("age-bands")
        self.assertEqual(self.json("train graph.json")["auc"], 100)

    def test_an_id_with_an_exponent_is_the_whole_number(self):
        self.copy("exponent-id")
        self.assertIn("491 vertices", self.hgnn("relations graph.json") + self.said)

    def test_nan_is_no_label(self):
        self.copy("label-nan-class")
        self.assertIn("120 labelled in 2 classes", self.hgnn("train graph.json") + self.said)

    def test_a_class_may_be_written_with_a_zero_fraction(self):
        self.copy("labels-as-floats")
        self.hgnn("train graph.json --out run")
        scores = self.json("evaluate run later.json")
        self.assertEqual((scores["examples"], scores["auc"]), (22, 100))

    def test_a_stray_cell_among_amounts_is_refused_by_its_line(self):
        self.copy("target-one-stray-cell")
        lines = (self.folder / "people.csv").read_text().splitlines()
        line = next(n for n, text in enumerate(lines, 1) if "<1.0" in text)
        self.assert_refused("train graph.json", "<1.0", f"people.csv:{line}")

    def test_amounts_with_a_currency_are_numbers(self):
        self.copy("target-with-currency")
        self.assertGreater(self.json("train graph.json")["r2"], 0.9)

    def test_a_test_that_is_in_the_graph_is_refused(self):
        self.copy("test-inside-train")
        self.assert_refused("train graph.json", "all 120 held-out edges are in the graph")


class Predictions(Case):
    def test_new_customers_get_the_same_answers_without_the_old(self):
        pick = self.random
        customers = [(f"c{n}", pick.randint(18, 80), n % 3) for n in range(3000)]
        orders = [
            (
                who,
                f"p{3 * pick.randrange(60) + (kind if pick.random() < 0.6 else pick.randrange(3))}",
            )
            for who, _, kind in customers
            for _ in range(6)
        ]
        for name, (first, last) in {
            "old": (0, 2500),
            "new": (2500, 3000),
            "both": (0, 3000),
        }.items():
            self.table(f"{name}/customers.csv", "customer_id,age,segment", customers[first:last])
            self.table(
                f"{name}/products.csv",
                "product_id,price",
                [(f"p{n}", n * 37 % 91) for n in range(180)],
            )
            self.table(f"{name}/orders.csv", "customer_id,product_id", orders[6 * first : 6 * last])
            self.hgnn(f"init {name} --target customers.segment --out {name}.json")
        self.hgnn("train old.json --out run")
        alone = rows_of(self.hgnn("predict run new.json"))
        beside = rows_of(self.hgnn("predict run both.json"))[2500:]
        self.assertEqual([row["id"] for row in alone], [row["id"] for row in beside])
        for one, other in zip(alone, beside, strict=True):
            self.assertAlmostEqual(float(one["0"]), float(other["0"]), delta=1e-4)
        right = sum(int(row["label"]) == int(row["id"][1:]) % 3 for row in alone)
        self.assertGreater(right, 450)

    def test_ids_stay_apart_and_stay_text(self):
        ids = ["007", "7", "-5", "-a1", "+49 30 1234", "@bob", "=1+1", "'=1+1", "''=1", "'a", "a,b"]
        ids += [f"c{n}" for n in range(90)]
        rows = [
            (name, n % 3 + self.random.random(), n % 7, "abc"[n % 3]) for n, name in enumerate(ids)
        ]
        self.table("c.csv", "id,x,shop,y", rows, quoting=csv.QUOTE_ALL)
        self.manifest(
            {
                "vertices": {"c": {"file": "c.csv", "id": "id", "features": ["x"]}},
                "edges": {"at": edge("c.csv", "c", "id", "shop", "shop")},
                "labels": {"type": "c", "file": "c.csv", "id": "id", "column": "y"},
            }
        )
        self.hgnn("train m.json --out run")
        printed = [row["id"] for row in rows_of(self.hgnn("predict run m.json"))]
        self.assertEqual([name for name in printed if name[0] in "=+-@"], ["-5"])
        # The rule that the manual gives.
        self.assertEqual([re.sub(r"^'(?='*[-=+@\t\r])", "", name) for name in printed], ids)

    def test_every_model_learns_from_long_rows_of_features_and_from_hubs(self):
        """Authors and subjects have their papers' word counts. Subjects and words are hubs."""
        pick, papers, words = self.random, 600, 300

        def of_class(paper, count, share):
            return (
                3 * pick.randrange(count)
                + (paper if pick.random() < share else pick.randrange(3)) % 3
            )

        bags = [{of_class(p, words // 3, 0.3) for _ in range(70)} for p in range(papers)]
        authors = [{of_class(p, 350, 1) for _ in range(3)} for p in range(papers)]
        subjects = [of_class(p, 3, 0.7) for p in range(papers)]
        groups = [(0, [p]) for p in range(papers)]
        groups += [(1, [p for p in range(papers) if n in authors[p]]) for n in range(1050)]
        groups += [(2, [p for p in range(papers) if subjects[p] == n]) for n in range(9)]
        nodes = [
            f"{kind}\t" + ",".join(str(sum(word in bags[p] for p in own)) for word in range(words))
            for kind, own in groups
        ]
        links = [(p, papers + n, 0) for p in range(papers) for n in authors[p]]
        links += [(p, papers + 1050 + subjects[p], 1) for p in range(papers)]
        links += [(p, len(groups) + word, 2) for p in range(papers) for word in bags[p]]
        files = {
            "node.dat": [f"{n}\tv{n}\t{line}" for n, line in enumerate(nodes + ["3"] * words)],
            "link.dat": [f"{a}\t{b}\t{kind}\t1.0" for a, b, kind in links],
            "label.dat": [f"{p}\tv{p}\t0\t{p % 3}" for p in range(300)],
            "label.dat.test": [f"{p}\tv{p}\t0\t{p % 3}" for p in range(300, papers)],
        }
        for name, lines in files.items():
            (self.folder / name).write_text("\n".join(lines) + "\n")
        for model in (
            "paths",
            "regather",
            "gat",
            "han --meta-path link0/~link0",
            "rgcn",
            "hgt",
            "simple-hgn",
            "gtn",
            "hetgnn",
        ):
            with self.subTest(model):
                self.assertGreater(self.json(f"train . --model {model}")["macro_f1"], 85)


class Evaluation(Case):
    def test_rows_without_ids_are_known_by_their_cells(self):
        names = [f"x{n}" for n in range(10)]
        rows = [
            [
                f"g{n % 50}",
                self.random.randrange(2),
                *(round(self.random.gauss(), 3) for _ in names),
            ]
            for n in range(600)
        ]
        self.table("rows.csv", ",".join(["shop", "y", *names]), rows)
        self.manifest(
            {
                "vertices": {"row": {"file": "rows.csv", "id": "#row", "features": names}},
                "edges": {"at": edge("rows.csv", "row", "#row", "shop", "shop")},
                "labels": {"type": "row", "file": "rows.csv", "id": "#row", "column": "y"},
            }
        )
        trained = self.json("train m.json --out run")
        self.table("rows.csv", ",".join(["shop", "y", *names]), sorted(rows))
        later = self.json("evaluate run m.json --strict")
        self.assertEqual(later["examples"], trained["examples"])
        self.assertAlmostEqual(later["auc"], trained["auc"], delta=0.1)

    def test_a_run_repeats_its_test_scores(self):
        events = [self.events(math.exp(self.random.gauss(-3.5, 1)), 400) for _ in range(500)]
        rows = sorted((time, f"c{n}") for n, own in enumerate(events) for time in own)
        self.table(
            "orders.csv", "id,customer,date", [(n, c, day(t)) for n, (t, c) in enumerate(rows)]
        )
        self.manifest(forecast("churn", "30d"))
        many = range(100, 370, 20)
        for starts, flags in (([200], ""), (many, ""), (many, f"--frozen-at {day(330)}")):
            with self.subTest(starts=starts, flags=flags):
                self.table(
                    "labels.csv",
                    "customer,date,churn",
                    [
                        (f"c{n}", day(at), int(not any(0 <= time - at < 30 for time in own)))
                        for at in starts
                        for n, own in enumerate(events)
                    ],
                )
                run = f"run{len(starts)}{len(flags)}"
                trained = self.json(f"train m.json --out {run} {flags}")
                again = self.json(f"evaluate {run} m.json")
                for name in ("examples", "auc", "log_loss"):
                    self.assertAlmostEqual(again[name], trained[name], places=4)


class Numbers(Case):
    def test_forecasts_of_spending_add_up(self):
        pick = self.random
        rates = [math.exp(pick.gauss(-4.6, 0.8)) for _ in range(2000)]
        spent = [
            [(t, round(pick.lognormvariate(3.5, 1), 2)) for t in self.arrivals(r, 600)]
            for r in rates
        ]
        rows = sorted(
            (time, f"c{n}", amount) for n, own in enumerate(spent) for time, amount in own
        )
        labels = [
            (f"c{n}", day(at), round(sum(amount for time, amount in own if 0 <= time - at < 30), 2))
            for at in range(360, 571, 30)
            for n, own in enumerate(spent)
        ]
        self.table(
            "orders.csv",
            "id,customer,date,amount",
            [(n, c, day(t), a) for n, (t, c, a) in enumerate(rows)],
        )
        self.table("labels.csv", "customer,date,spend", labels)
        self.manifest(forecast("spend", "30d", ["amount"]))
        self.assertRegex(self.hgnn("train m.json --out run"), "predicted total.*true total")
        answers = rows_of(self.hgnn(f"predict run m.json --at {day(570)}"))
        self.assertEqual(list(answers[0]), ["id", "value", "p10", "p50", "p90"])
        total = sum(float(row["value"]) for row in answers)
        self.assertAlmostEqual(total / sum(row[2] for row in labels[-2000:]), 1, delta=0.15)

    def test_totals_and_intervals_hold_for_all_shapes(self):
        pick = self.random
        shapes = {
            "zero-inflated": lambda x: (
                (pick.random() < 0.1 + 0.4 * x) * pick.lognormvariate(3 + x, 0.8)
            ),
            "log-normal": lambda x: pick.lognormvariate(2 * x, 1),
            "counts": lambda x: len(self.events(math.exp(2 * x - 0.5), 1)),
        }
        self.manifest(
            {
                "vertices": {"c": {"file": "c.csv", "id": "id", "features": ["x"]}},
                "edges": {"at": edge("c.csv", "c", "id", "shop", "shop")},
                "labels": {
                    "type": "c",
                    "file": "c.csv",
                    "id": "id",
                    "column": "y",
                    "task": "regression",
                },
            }
        )
        for name, draw in shapes.items():
            with self.subTest(name):
                runs = []
                for seed in range(5):
                    xs = [pick.random() for _ in range(5000)]
                    self.table(
                        "c.csv", "id,x,shop,y", [(n, x, n % 40, draw(x)) for n, x in enumerate(xs)]
                    )
                    runs.append(self.json(f"train m.json --seed {seed}"))
                total = statistics.mean(run["total"] / run["true_total"] for run in runs)
                coverage = statistics.mean(run["coverage"] for run in runs)
                print(f"{name}: total {total:.3f} of the true one, coverage {coverage:.1f}%")
                self.assertAlmostEqual(total, 1, delta=0.1)
                self.assertGreaterEqual(coverage, 75)
                if name == "log-normal":  # the others tie
                    self.assertLessEqual(coverage, 85)
