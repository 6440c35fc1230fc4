"""What comes next: questions that ask for a list, and links with times."""

import shutil
import sqlite3
from collections import defaultdict

from case import Case, day, edge, rows_of

ASK = "--ask 'PREDICT LIST_DISTINCT(orders.item, 0, 10, days) RANK TOP {} FOR EACH people.id'"
LINKS = {
    "edges": {"bought": edge("t/orders.csv", "person", "person", "item", "item", time="day")},
    "links": {"edge": "bought"},
    "split": {"validation": day(80), "test": day(90)},
}


def lists_of(rows):
    lists = defaultdict(list)
    for row in rows:
        lists[row["id"]].append(row["target"])
    return lists


class Lists(Case):
    def shop(self, repeats=0.5, stars=False):
        """A person buys in one of ten aisles, and often buys again. Items from 180 on never sell.

        With `stars`, only what was liked is bought again.
        """
        self.orders = []
        for person in range(200):
            liked = []
            for time in self.arrivals(0.1 + person % 3 * 0.1, 100):
                item = self.random.randrange(18) * 10 + person % 10
                item = (
                    self.random.choice(liked) if liked and self.random.random() < repeats else item
                )
                good = item in liked or not stars or self.random.random() < 0.3
                liked += [item] * (good and item not in liked)
                self.orders.append((f"p{person}", f"i{item}", day(time), 5 if good else 1))
        self.orders.append(("p0", "i0", day(99), 5))
        self.table("t/people.csv", "id,club", [(f"p{n}", f"c{n % 10}") for n in range(210)])
        self.table("t/items.csv", "id,aisle", [(f"i{n}", f"a{n % 10}") for n in range(200)])
        self.write_orders(self.orders)

    def write_orders(self, orders):
        self.table("t/orders.csv", "person,item,day,stars", orders)

    def answers(self, start, end):
        answers = defaultdict(set)
        for person, item, time, _ in self.orders:
            if day(start) <= time < day(end):
                answers[person].add(item)
        return answers

    def test_examples_equal_sql(self):
        self.shop(stars=True)
        database = sqlite3.connect(":memory:")
        database.execute("create table orders(person, item, day, stars)")
        database.executemany("insert into orders values(?, ?, ?, ?)", self.orders)
        for column in ("item", "stars"):
            ask = ASK.format(3).replace("orders.item", f'orders.{column} WHERE item != "i3"')
            ask = ask.replace('"i3"', "'\\''i3'\\''")
            listed = rows_of(self.hgnn(f"examples t {ask} --at {day(50)}"))
            query = f"select distinct person, cast({column} as text) from orders"
            query += " where item != 'i3' and day >= ? and day < ?"
            self.assertEqual(
                {(row["id"], target) for row in listed for target in row["answer"].split("|")},
                set(database.execute(query, (day(50), day(60)))),
            )

    def test_the_scores_are_those_of_the_lists_and_beat_the_rules(self):
        self.shop()
        scores = self.json(f"train t {ASK.format(10)} --no-refit --out run")
        self.assertGreater(scores["map_10"], scores["baseline"]["map_10"])
        self.assertGreater(scores["map_10_new_pairs"], 3 * scores["baseline"]["map_10_new_pairs"])
        self.assertGreater(scores["candidates"], 0.95)
        self.assertEqual(self.json("evaluate run t")["map_10"], scores["map_10"])
        rows = rows_of(self.hgnn(f"predict run t --at {day(90)}"))
        self.assertEqual(list(rows[0]), ["id", "rank", "target", "score"])
        lists, answers, precisions = lists_of(rows), self.answers(90, 100), []
        for person, wanted in answers.items():
            places = [n for n, item in enumerate(lists[person], 1) if item in wanted]
            precisions.append(sum(k / n for k, n in enumerate(places, 1)) / min(10, len(wanted)))
        self.assertAlmostEqual(scores["map_10"], sum(precisions) / len(precisions))
        hits = sum(row["target"] in answers.get(row["id"], ()) for row in rows)
        self.assertAlmostEqual(sum(float(row["score"]) for row in rows) / hits, 1, delta=0.2)

    def test_new_items_and_new_people_go_by_their_attributes(self):
        self.shop()
        self.hgnn(f"train t {ASK.format(3)} --out run")
        unsold = " ".join(f"--target i{n}" for n in range(180, 200))
        best = {}
        for row in sorted(
            rows_of(self.hgnn(f"recommend run t {unsold}")), key=lambda row: -int(row["rank"])
        ):
            best[row["id"]] = row["target"]
        self.assertGreater(sum(person[-1] == item[-1] for person, item in best.items()), 180)
        for person, items in lists_of(
            rows_of(self.hgnn("predict run t --vertex p203 --vertex p208"))
        ).items():
            self.assertEqual([item[-1] for item in items], [person[-1]] * 3)

    def test_features_of_rows_count(self):
        self.shop(stars=True)
        self.manifest(LINKS)
        without = self.json("train m.json")["map_10"]
        self.manifest(
            LINKS | {"edges": {"bought": LINKS["edges"]["bought"] | {"features": ["stars"]}}}
        )
        self.assertGreater(self.json("train m.json")["map_10"], without + 0.01)

    def test_the_future_changes_no_bit(self):
        self.shop()

        def train(arguments, file):
            shutil.rmtree(self.folder / "run", ignore_errors=True)
            self.hgnn(f"train {arguments} --epochs 2 --out run")
            return (self.folder / "run" / file).read_bytes()

        self.manifest(LINKS)
        early = [order for order in self.orders if order[2] < day(90)]
        later = [(f"p{n}", f"i{n % 7}", day(90 + n % 10), 1) for n in range(205, 100, -1)]
        for arguments, file in (("m.json", "model"), (f"t {ASK.format(5)}", "scored")):
            predict = f"predict run {arguments.split()[0]} --at {day(90)}"
            self.write_orders(self.orders)
            weights, lists = train(arguments, file + ".safetensors"), rows_of(self.hgnn(predict))
            self.write_orders([("new", "novel", day(95), 5), *later, *early])
            self.assertCountEqual(rows_of(self.hgnn(predict + " --threads 1")), lists)
            self.assertEqual(train(arguments + " --threads 3", file + ".safetensors"), weights)

    def test_timed_links_count_repeats_unless_only_new_ones_are_wanted(self):
        self.shop()
        self.manifest(LINKS)
        had, answers = self.answers(0, 90), self.answers(90, 100)
        scores = self.json("train m.json --strict --out run")
        self.assertIn("within 10 days", self.said)
        self.assertEqual(scores["examples"], sum(map(len, answers.values())))
        self.assertEqual(self.json("evaluate run m.json")["map_10"], scores["map_10"])
        self.assertEqual(
            self.json("train m.json --new-only --epochs 1")["examples"],
            sum(len(items - had[person]) for person, items in answers.items()),
        )
        for flag, repeats in (("", True), ("--new-only", False)):
            rows = rows_of(self.hgnn(f"recommend run m.json --at {day(90)} {flag}"))
            self.assertEqual(any(row["target"] in had[row["id"]] for row in rows), repeats)
        self.assertNotIn("candidates", self.json("train m.json --model walks --epochs 1"))

    def test_links_of_three_times_get_a_model_without_time(self):
        self.shop()
        self.write_orders([(*order[:2], day(n % 3 * 30), 5) for n, order in enumerate(self.orders)])
        self.manifest(LINKS | {"split": {"validation": day(30), "test": day(60)}})
        self.assertGreater(self.json("train m.json")["hits_10"], 0.3)
        self.assert_refused("train m.json --model ranker", "nothing to learn from")

    def test_reasons_tell_the_history(self):
        self.shop()
        self.orders += [("ada", "i7", day(time), 5) for time in (60, 70, 80, 88, 88)]
        self.write_orders(self.orders)
        self.manifest(LINKS)
        self.hgnn("train m.json --out run")
        reasons = self.json("explain run m.json --vertex ada")
        self.assertEqual(reasons["target"], "i7")
        self.assertEqual(reasons["reasons"][0]["text"], "bought 4 times, last 12 days ago")
        row = next(row for row in rows_of(self.hgnn("explain run m.json")) if row["id"] == "ada")
        self.assertEqual((row["answer"], row["reason"]), ("i7", reasons["reasons"][0]["text"]))

    def test_other_rows_between_the_two_are_evidence(self):
        """What is viewed is bought some days later."""
        views = [
            (f"p{person}", f"i{self.random.randrange(500)}", time)
            for person in range(200)
            for time in self.arrivals(0.1, 90)
        ]
        self.table("t/views.csv", "person,item,day", [(p, i, day(time)) for p, i, time in views])
        self.write_orders([(person, item, day(time + 10), 5) for person, item, time in views])
        viewed = edge("t/views.csv", "person", "person", "item", "item", time="day")
        self.manifest(LINKS | {"edges": LINKS["edges"] | {"viewed": viewed}})
        self.assertGreater(self.json("train m.json")["map_10"], 0.8)

    def test_a_row_of_weight_zero_is_no_link(self):
        self.shop()
        shown = [(f"p{n}", "ignored", day(n % 100), 0) for n in range(200)]
        self.write_orders(self.orders + shown)
        timed = LINKS["edges"]["bought"] | {"weight": "stars"}
        untimed = {key: value for key, value in timed.items() if key != "time"}
        for entry, model in ((timed, "ranker"), (timed, "walks"), (untimed, "walks")):
            self.manifest({"edges": {"bought": entry}, "links": {"edge": "bought"}})
            self.hgnn(f"train m.json --model {model} --epochs 2 --out {model}{len(entry)}")
            for vertex in ("new", "p1"):
                listed = self.hgnn(f"recommend {model}{len(entry)} m.json --vertex {vertex}")
                self.assertNotIn("ignored", listed)

    def test_weights_count_without_times(self):
        """Everyone has one of two groups of items with a large weight, and the rest are noise."""
        rows = [
            (f"p{n}", f"i{item}", "", 50 if item % 2 == n % 2 else 0.1)
            for n in range(200)
            for item in self.random.sample(range(60), 20)
        ]
        self.write_orders(rows)
        entry = edge("t/orders.csv", "person", "person", "item", "item", weight="stars")
        self.manifest({"edges": {"bought": entry}, "links": {"edge": "bought"}})
        for model in ("complex", "walks"):
            self.hgnn(f"train m.json --model {model} --metric loss --epochs 5 --out {model}")
            first = rows_of(self.hgnn(f"recommend {model} m.json --top 1"))
            own = sum(int(row["id"][1:]) % 2 == int(row["target"][1:]) % 2 for row in first)
            self.assertGreater(own, 150, model)

    def test_features_of_edges_count_without_times_and_leak_nothing(self):
        """What is liked is of the person's own group, and the rest is noise."""
        entry = edge("t/orders.csv", "person", "person", "item", "item")

        def mrr(model, **more):
            self.manifest({"edges": {"rated": entry | more}, "links": {"edge": "rated"}})
            return self.json(f"train m.json --model {model} --train-size 0.6")["mrr"]

        def rows(own):
            for n in range(240):
                for liked in [True] * 4 + [False] * 8:
                    item = self.random.randrange(240)
                    item = item // 24 * 24 + n % 24 if liked and own else item
                    yield f"p{n}", f"i{item}", "", 5 if liked else 1

        models = (
            "walks",
            "complex --rank 16 --epochs 20",
            "nbfnet --layers 3 --hidden 8 --epochs 2",
        )
        self.write_orders(list(rows(own=True)))
        for model in models:
            self.assertGreater(mrr(model, features=["stars"]), 1.1 * mrr(model), model)
        self.write_orders(list(rows(own=False)))
        for model in models:
            self.assertLess(mrr(model, features=["stars"]), 0.04, model)  # chance is 0.026

    def test_a_backtest_and_errors(self):
        self.shop()
        tests = self.json(f"backtest t {ASK.format(10)} --times 2 --epochs 2")["times"]
        self.assertEqual([test["time"] for test in tests], [day(80), day(90)])
        self.assert_refused("train t " + ASK.replace(" RANK TOP {}", ""), "RANK TOP 10")
        self.assert_refused("train t " + ASK.format(0), "at least one place")
        self.assert_refused("train t " + ASK.replace("RANK TOP {}", "> 1"), "the whole target")
        self.assert_refused(
            "train t " + ASK.format(3).replace("LIST", "COUNT"), "only LIST_DISTINCT"
        )
        self.assert_refused(f"train t {ASK.format(3)} --model walks", "is not for lists")
