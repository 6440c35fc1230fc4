"""Tables in shares and blocks give what one process gives that loads them whole."""

import csv
import gzip
import json
import os
import shlex
import signal
import struct
import subprocess
import time
import unittest
from collections import Counter
from pathlib import Path

from case import COMMAND, Case, day, edge, rows_of
from stores import duckdb

MPI = str(Path(COMMAND).with_name("hgnn-mpi"))
# Containers run as root, and may show fewer cores than there are processes.
os.environ |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
MPIRUN = "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -x OMP_NUM_THREADS=1"
EACH = "FOR EACH customers.id"
SPEND = f"PREDICT SUM(lines.amount, 0, 30, days) {EACH}"
NEXT = f"PREDICT LIST_DISTINCT(lines.product_id, 0, 30, days) RANK TOP 5 {EACH}"
SAMPLED = "--memory-budget 100MB"  # so that a sample has about 800 kB


def ask(question, epochs=2):
    return f"--ask {shlex.quote(question)} --epochs {epochs}"


class Shares(Case):
    def mpi(self, processes, arguments):
        return self.hgnn(
            f"{MPIRUN} -n {processes} {MPI} {arguments}", command="mpirun", timeout=200
        )

    def refused(self, processes, arguments):
        done = self.attempt(
            f"{MPIRUN} -n {processes} {MPI} {arguments}", command="mpirun", timeout=99
        )
        self.assertEqual(done.returncode, 2, done.stderr)
        return done.stderr

    def weights(self, run):
        return (self.folder / run / "model.safetensors").read_bytes()

    def assert_same_draft(self, *runs):
        one, other = (self.read_manifest(f"{run}/run.json")["settings"] for run in runs)
        self.assertEqual(one["recipe"], other["recipe"])

    def assert_same_encoding(self, *runs):
        """But for the rounding of sums."""
        numbers = ([], [])
        one, other = (
            json.loads(
                json.dumps(self.read_manifest(f"{run}/run.json")["schema"]), parse_float=own.append
            )
            for run, own in zip(runs, numbers, strict=True)
        )
        self.assertEqual(other, one)
        self.assertTrue(numbers[0])
        for first, second in zip(*numbers, strict=True):
            self.assertAlmostEqual(float(second), float(first), delta=1e-6 * abs(float(first)))

    def parts(self, folder):
        files = sorted((self.folder / folder).iterdir())
        return [row for file in files for row in rows_of(file.read_text())]

    def assert_same_answers(self, run, source, processes=3, flags=""):
        whole = rows_of(self.hgnn(f"predict {run} {source} {flags}"))
        out = f"answers{len(list(self.folder.glob('answers*')))}"
        self.mpi(processes, f"predict {run} {source} {flags} --out {out}")
        self.assertEqual(len(list((self.folder / out).iterdir())), processes)
        self.assertTrue(whole)
        self.assertEqual(sorted(map(repr, self.parts(out))), sorted(map(repr, whole)))

    def shop(self, customers=150, orders=1500):
        """Lines have their orders' times, notes span lines, and a few keys are blank or unknown."""
        draw = self.random.randrange
        skewed = lambda count: int(count * self.random.random() ** 2)  # noqa: E731
        buyers = [skewed(customers) for _ in range(orders)]
        lines = [(n, skewed(40)) for n in range(orders) for _ in range(1 + draw(3))]
        self.table("shop/regions.csv", "id,size", [[f"r{n}", draw(9)] for n in range(7)])
        people = [[n, f"r{draw(7)}", draw(18, 80), "abc"[n % 3]] for n in range(customers)]
        self.table("shop/customers.csv", "id,region_id,age,kind", people)
        products = [[f"p{n}", draw(1, 50), f"brand{n % 6}"] for n in range(40)]
        self.table("shop/products.csv", "id,price,brand", products)
        times = [400 * n / orders for n in range(orders)]
        self.table(
            "shop/orders.csv",
            "id,customer_id,placed,channel,shipped,note",
            [
                [
                    n,
                    buyer if n % 97 else ["", 10**6][n % 2],
                    day(times[n], "%Y-%m-%d %H:%M:%S"),
                    ["web", "shop", "phone"][(buyer + draw(2)) % 3],
                    day(times[n] + draw(1, 9)) if n % 5 else "",
                    '1,2\n3,"4",5' if n % 3 else "",
                ]
                for n, buyer in enumerate(buyers)
            ],
        )
        amounts = [[n, f"p{own}", round(self.random.lognormvariate(2, 1), 2)] for n, own in lines]
        self.table("shop/lines.csv", "order_id,product_id,amount", amounts)
        return buyers

    def test_questions_give_the_weights_and_the_answers_of_one_process(self):
        self.shop()
        questions = (
            SPEND,
            f"PREDICT COUNT(orders.*, 0, 30, days) = 0 {EACH} "
            "WHERE COUNT(orders.*, -90, 0, days) > 0",
            f"PREDICT LAST(orders.channel, 0, 30, days) {EACH}",
            "PREDICT SUM(lines.amount, 0, 14, days) FOR EACH products.id",
            "PREDICT orders.channel FOR EACH orders.id",
        )
        for number, question in enumerate(questions):
            if question == questions[-1]:
                (self.folder / "shop/lines.csv").rename(self.folder / "lines.csv")
            with self.subTest(question):
                printed = self.hgnn(f"train shop {ask(question)} --out one{number}")
                together = self.mpi(3, f"train shop {ask(question)} --out many{number}")
                self.assertEqual(together.replace("many", "one"), printed)
                self.assertEqual(self.weights(f"many{number}"), self.weights(f"one{number}"))
                self.assert_same_answers(f"many{number}", "shop", flags="--memory-budget 1MB")
        (self.folder / "lines.csv").rename(self.folder / "shop/lines.csv")
        self.assert_same_answers("one0", "shop", 2, "--at 2023-09-01")

    def test_labels_with_times_on_edges_with_features(self):
        draw = self.random.randrange
        buys = [[draw(80), draw(30), day(n / 9), draw(99)] for n in range(2700)]
        buys = [[*row, day(n / 9 + (20 if row[0] < 3 else 0))] for n, row in enumerate(buys)]
        self.table("buys.csv", "customer,product,date,total,paid", buys)
        self.table("knows.csv", "one,other", [[draw(80), draw(80)] for _ in range(150)])
        rows = [[n, day(30 * month), "abcd"[draw(4)]] for n in range(80) for month in range(2, 9)]
        self.table("labels.csv", "customer,date,tier", rows)
        bought = edge("buys.csv", "customer", "customer", "product", "product", time="date")
        total = {"column": "total", "known": "paid"}
        knows = edge(
            "knows.csv", "customer", "one", "customer", "other", symmetric=True, time=False
        )
        labels = {"type": "customer", "file": "labels.csv", "id": "customer", "column": "tier"}
        self.manifest(
            {
                "edges": {"buys": bought | {"features": [total]}, "knows": knows},
                "labels": labels | {"time": "date", "horizon": "30d"},
            }
        )
        self.hgnn("train m.json --epochs 2 --out one")
        self.mpi(3, "train m.json --epochs 2 --out many")
        self.assertEqual(self.weights("many"), self.weights("one"))
        self.assert_same_answers("one", "m.json", flags="--memory-budget 300kB")
        (self.folder / "labels.csv").unlink()
        self.assert_same_answers("one", "m.json")

    def test_a_sample_decides_alike_for_any_team_and_hides_no_future_and_no_extreme(self):
        buyers = self.shop(4000, 30_000)
        with open(self.folder / "shop/lines.csv", newline="") as file:
            lines = list(csv.reader(file))[1:]
        lines[len(lines) // 3][2] = 10**6
        self.table("shop/lines.csv", "order_id,product_id,amount", lines)
        counts = [0] * 4000
        for buyer in buyers:
            counts[buyer] += 1
        self.table(
            "shop/customers.csv", "id,age,score", [[n, n % 61, counts[n]] for n in range(4000)]
        )
        whole = self.json(f"train shop {ask(SPEND)} --out whole")
        for processes in (1, 3):
            self.mpi(processes, f"train shop {ask(SPEND)} {SAMPLED} --out run{processes}")
            self.assertRegex(self.said, r"a sample with [\d.]+% of the customers")
            self.assertIn("customers.score", self.said)
        self.assertEqual(self.weights("run1"), self.weights("run3"))
        self.assert_same_encoding("whole", "run3")
        one, other = (self.read_manifest(f"{run}/run.json")["rules"] for run in ("whole", "run3"))
        self.assertEqual(other["scale"], one["scale"])
        scores = self.json("evaluate run3 shop")
        self.assertNotIn("outside the training range", self.said.split("'shipped'")[0])
        self.assertEqual(scores["examples"], whole["examples"])
        self.assertLess(abs(scores["mae"] / whole["mae"] - 1), 0.05)
        self.assert_same_answers("run3", "shop", 2, "--memory-budget 4MB")

    def test_scales_and_categories_are_those_of_all_rows_that_were_known_in_time(self):
        draw = self.random.randrange
        people = [
            [n, draw(90), "ab"[n % 2], f"t{draw(1500)}|t{draw(9)}", "", "", f"[{draw(5)} {n}]"]
            for n in range(4000)
        ]
        people[17][1], people[29][2], people[31][4], people[37][5] = "", "rare", 7.5, "word"
        people += [[n, 10**4, "repeated", "", "", "", "[1 2]"] for n in range(0, 4000, 7)]
        self.table("people.csv", "id,age,kind,tags,bonus,remark,pair", people)
        orders = [
            [n, draw(4000), day(n / 40), n % 13 + n // 99, day(n / 40 + n % 3 * 70), 1e9 + n % 7]
            for n in range(12_000)
        ]
        self.table("orders.csv", "id,who,date,total,paid,serial", orders)
        lines = [[n // 2, n % 9 + n // 999, f"c{n // 2000}"] for n in range(25_000)]
        self.table("lines.csv", "order,amount,colour", lines)
        notes = [[draw(12_000) if n % 9 else "", draw(4000), n % 11] for n in range(9000)]
        self.table("notes.csv", "order,who,stars", notes)
        labels = [[n, day(30 * month), "ab"[draw(2)]] for n in range(4000) for month in (3, 5, 7)]
        self.table("labels.csv", "who,date,y", labels)
        tags = {"column": "tags", "delimiter": "|"}
        known = [{"column": "total", "known": "paid"}, "serial"]
        self.manifest(
            {
                "vertices": {
                    "person": {"file": "people.csv", "id": "id"}
                    | {"features": ["age", "kind", tags, "bonus", "remark", "pair"]},
                    "order": {"file": "orders.csv", "id": "id", "time": "date", "features": known},
                    "line": {"file": "lines.csv", "id": "#row", "time": {"via": "of"}}
                    | {"features": [{"column": "amount", "log": True}, "colour"]},
                },
                "edges": {
                    "by": edge("orders.csv", "order", "id", "person", "who"),
                    "of": edge("lines.csv", "line", "#row", "order", "order"),
                    "rated": edge(
                        "notes.csv", "person", "who", "order", "order", features=["stars"]
                    ),
                },
                "labels": {"type": "person", "file": "labels.csv", "id": "who", "column": "y"}
                | {"time": "date", "horizon": "30d"},
                "split": {"validation": day(150), "test": day(210)},
            }
        )
        flags = "m.json --epochs 1 --order 1"
        self.hgnn(f"train {flags} --out one")
        self.mpi(3, f"train {flags} --memory-budget 8MB --out many")
        self.assertIn("a sample with", self.said)
        self.assertNotIn("training never saw", self.said)
        self.assert_same_encoding("one", "many")

    def test_a_total_is_found_although_other_keys_bring_its_rows_into_the_sample(self):
        draw = self.random.randrange
        orders = [[draw(6000), draw(5000), day(n / 100), draw(99)] for n in range(40_000)]
        bought, sold = (Counter(row[at] for row in orders) for at in (0, 1))
        self.table("shop/orders.csv", "customer_id,product_id,placed,total", orders)
        self.table("shop/products.csv", "id,fame", [[n, sold[n]] for n in range(5000)])
        people = [[n, draw(80), draw(6000), draw(5000), bought[n]] for n in range(6000)]
        self.table("shop/customers.csv", "id,age,host_customer_id,best_product_id,worth", people)
        question = ask(f"PREDICT SUM(orders.total, 0, 30, days) {EACH}", 1)
        self.mpi(2, f"train shop {question} --memory-budget 48MB")
        self.assertIn("a sample with", self.said)
        for column in ("customers.worth", "products.fame"):
            self.assertIn(f"{column} is left out: it agrees with", self.said)
        self.assertNotIn("customers.age", self.said)

    def test_only_rows_that_came_with_a_sampled_parent_get_its_time(self):
        self.shop(3000, 12_000)
        batches = [[n, f"p{n % 40}", day(n / 20), n % 9, "x" * 200] for n in range(8000)]
        self.table("shop/batches.csv", "id,product_id,made,size,remark", batches)
        self.table("shop/checks.csv", "batch_id,grade", [[n // 2, n % 5] for n in range(16_000)])
        self.table(
            "shop/recalls.csv", "batch_id,cost", [[n // 3 * 2, n % 7] for n in range(12_000)]
        )
        self.hgnn(f"train shop {ask(SPEND, 1)} --out one")
        self.mpi(2, f"train shop {ask(SPEND, 1)} --memory-budget 64MB --out many")
        self.assertIn("recalls is left out", self.said)
        self.assertNotIn("checks is left out", self.said)
        self.assert_same_draft("one", "many")

    def test_a_hub_gets_a_block_of_its_own_or_is_left_out(self):
        draw = self.random.randrange
        stores = [0 if n % 2 else draw(200) for n in range(150_000)]
        rows = [[n, draw(1500), own, day(n / 600)] for n, own in enumerate(stores)]
        self.table("shop/orders.csv", "id,customer_id,store_id,placed", rows)
        self.table("shop/stores.csv", "id,size", [[n, draw(9)] for n in range(200)])
        self.table("shop/customers.csv", "id,age", [[n, draw(70)] for n in range(1500)])
        question = ask(f"PREDICT COUNT(orders.*, 0, 60, days) {EACH}", 1)
        for budget, fits in (("20MB", True), ("10MB", False)):
            self.mpi(2, f"train shop {question} --memory-budget {budget} --out {budget}")
            self.assertEqual("no path goes on from stores" not in self.said, fits)
            self.assertEqual("blocks of stores" in self.said, fits)
        self.assert_same_answers("20MB", "shop", 2, "--memory-budget 10MB")

    def test_a_draft_finds_keys_and_odd_cells_that_a_sample_may_lack(self):
        self.shop(3000, 12_000)
        orders = self.random.sample(range(12_000), 9000)
        returns = [[n, own, day(own / 30 + 2), n % 5, n % 7] for n, own in enumerate(orders)]
        returns[5000][3] = "unknown"
        returns[7000][4] = "NULL"
        returns[8000][4] = 900
        self.table("shop/returns.csv", "id,order_id,returned,reason,count", returns)
        self.hgnn(f"train shop {ask(SPEND, 1)} --out one")
        self.mpi(2, f"train shop {ask(SPEND, 1)} --memory-budget 32MB --out many")
        self.assertIn("returns.order_id refers to orders", self.said)
        self.assertIn(
            '"log": true',
            json.dumps(
                self.read_manifest("many/run.json")["settings"]["recipe"]["manifest"]["vertices"][
                    "returns"
                ]
            ),
        )
        self.assert_same_draft("one", "many")

    def test_the_data_ends_where_it_does_for_one_process(self):
        self.shop(1200, 12_000)
        lines = self.folder / "shop/lines.csv"
        rows = lines.read_text().splitlines(keepends=True)
        lines.write_text("".join([*rows[: len(rows) // 2], "7000,p1,5\n"]))
        whole = self.json(f"train shop {ask(SPEND)}")
        together = json.loads(self.mpi(2, f"train shop {ask(SPEND)} --memory-budget 16MB --json"))
        self.assertEqual(together["baseline"], whole["baseline"])

        draw = self.random.randrange
        buys = [[draw(30), draw(20), day(n / 10), draw(99)] for n in range(3000)]
        buys = [[*row, day(n / 10 + (n == 1500) * 50)] for n, row in enumerate(buys)]
        self.table("buys.csv", "who,what,date,total,paid", [*buys, ["", 1, day(330), 5, day(330)]])
        labels = [[n, day(30 * month), draw(9) / 4] for n in range(3) for month in range(1, 9)]
        self.table("labels.csv", "who,date,y", labels)
        total = {"column": "total", "known": "paid"}
        edges = edge(
            "buys.csv", "customer", "who", "product", "what", time="date", features=[total]
        )
        about = {"type": "customer", "file": "labels.csv", "id": "who", "column": "y"}
        labels = about | {"time": "date", "horizon": "30d", "task": "regression"}
        self.manifest({"edges": {"buys": edges}, "labels": labels})
        self.hgnn("train m.json --epochs 2 --out run")
        self.assert_same_answers("run", "m.json", 2, "--memory-budget 60kB")
        self.assertNotIn("the data has none", self.said)

    def test_a_packed_file_is_read_a_part_at_a_time(self):
        filler = "x" * 900
        rows = [f'{n % 50},{day(n / 60)},"{filler}\n{n},1"\n' for n in range(20_000)]
        self.table("shop/customers.csv", "id,age", [[n, n % 7] for n in range(50)])
        file = self.folder / "shop/orders.csv.gz"
        file.write_bytes(gzip.compress("".join(["customer_id,placed,note\n", *rows]).encode(), 1))
        question = ask(f"PREDICT COUNT(orders.*, 0, 30, days) {EACH}")
        self.hgnn(f"train shop {question} --out one")
        self.mpi(2, f"train shop {question} --out many")
        self.assertEqual(self.weights("many"), self.weights("one"))
        rows[19_000] = "1,2023-01-01,a,b\n"
        file.write_bytes(gzip.compress("".join(["customer_id,placed,note\n", *rows]).encode(), 1))
        self.assertIn(
            "orders.csv.gz:38002: the row has 4", self.refused(2, f"train shop {question}")
        )

    def test_lists(self):
        self.shop()
        brands = f"PREDICT LIST_DISTINCT(orders.channel, 0, 30, days) RANK TOP 2 {EACH}"
        for number, question in enumerate((NEXT, brands)):
            whole = self.json(f"train shop {ask(question)} --out one{number}")
            self.mpi(3, f"train shop {ask(question)} --out many{number}")
            scores = self.json(f"evaluate many{number} shop")
            self.assertAlmostEqual(scores["map_10"], whole["map_10"], delta=0.1)
            alone = rows_of(self.hgnn(f"predict one{number} shop"))
            self.mpi(2, f"predict one{number} shop --memory-budget 1MB --out lists{number}")
            together = {(row["id"], row["rank"]): row for row in self.parts(f"lists{number}")}
            self.assertEqual(len(together), len(alone))
            for row in alone:  # the sums over all customers are rounded in another order
                score = together[row["id"], row["rank"]]["score"]
                self.assertAlmostEqual(float(score), float(row["score"]), delta=1e-4)

    def graph(self, papers=3000):
        draw = self.random.randrange
        rows = [[f"p{n}", n % 4, draw(9) + n % 4, f"v{draw(1200)}"] for n in range(papers)]
        self.table("papers.csv", "id,area,pages,venue", rows)
        self.table("authors.csv", "id", [[n] for n in range(papers)])
        header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({papers}, 3), }}\n".encode()
        numbers = [self.random.gauss(n % 4 == at, 1) for n in range(papers) for at in range(3)]
        start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header
        (self.folder / "authors.npy").write_bytes(
            start + struct.pack(f"<{len(numbers)}f", *numbers)
        )
        pairs = [(own := draw(papers), own % 4 + 4 * draw(papers // 4)) for _ in range(4 * papers)]
        self.table("writes.csv", "author,paper", [[one, f"p{other}"] for one, other in pairs])
        self.table("cites.csv", "from,to", [[f"p{draw(papers)}", f"p{draw(99)}"] for _ in rows])
        venue = {"column": "venue", "type": "categorical", "width": 4}
        self.manifest(
            {
                "vertices": {
                    "paper": {"file": "papers.csv", "id": "id", "features": ["pages", venue]},
                    "author": {"file": "authors.csv", "id": "id", "features": ["authors.npy"]},
                },
                "edges": {
                    "writes": edge("writes.csv", "author", "author", "paper", "paper"),
                    "cites": edge("cites.csv", "paper", "from", "paper", "to"),
                },
                "labels": {"type": "paper", "file": "papers.csv", "id": "id", "column": "area"},
            }
        )

    def test_the_path_model(self):
        self.graph()
        flags = "m.json --order 2 --epochs 3 --memory-budget 32MB"
        whole = self.json(f"train {flags} --no-landmarks --out one")
        self.mpi(3, f"train {flags} --out run")
        self.assertNotIn("loaded whole", self.said)
        self.assertGreater(whole["micro_f1"], 60)
        self.assert_same_encoding("one", "run")
        self.assertAlmostEqual(
            self.json("evaluate run m.json")["micro_f1"], whole["micro_f1"], delta=1
        )
        self.assert_same_answers("run", "m.json", 2)
        self.assertNotIn("loaded whole", self.said)

    def test_what_needs_the_whole_graph_gets_it(self):
        self.mpi(2, "train demo --model regather --epochs 2 --out run")
        self.assertEqual(self.said.count("the data is loaded whole"), 1)
        self.mpi(2, "predict run demo --out answers")
        self.assertEqual(self.parts("answers"), rows_of(self.hgnn("predict run demo")))
        self.assertIn("will not replace", self.refused(2, "predict run demo --out answers"))
        self.shop()
        self.mpi(2, f"train shop {ask(SPEND)} --model paths --order 1")
        self.assertIn("loaded whole, since --model paths reads more than summaries", self.said)

    def test_an_error_is_told_once_and_names_its_line(self):
        self.shop()
        said = self.refused(3, f"train shop {ask('PREDICT COUNT(order.*, 0, 9, days) ' + EACH)}")
        self.assertEqual(said.count("did you mean 'orders'"), 1)
        self.init(f"shop --ask {shlex.quote(SPEND)}")
        file = self.folder / "shop/lines.csv"
        good = file.read_text().splitlines()
        for row, cause in (("5,p1,3,4", "the row has 4 cells"), ("5,p1,much", "'much'")):
            file.write_text("\n".join([*good[:2499], row, *good[2499:]]))
            said = self.refused(3, "train m.json")
            self.assertIn("lines.csv:2500", said)
            self.assertIn(cause, said)

    def test_parts_that_only_one_process_sees_and_a_kill(self):
        self.shop()
        self.hgnn(f"train shop {ask(SPEND)} --out one")
        header, *lines = (self.folder / "shop/lines.csv").read_text().splitlines(keepends=True)
        for side in (0, 1):
            (self.folder / f"side{side}/shop").mkdir(parents=True)
            text = header + "".join(lines[:1000] if side == 0 else lines[1000:])
            part = self.folder / f"side{side}/shop/lines-{side}.csv.gz"
            part.write_bytes(gzip.compress(text.encode()))
        for side, name in enumerate(("customers", "orders", "products", "regions")):
            (self.folder / f"shop/{name}.csv").rename(
                self.folder / f"side{side % 2}/shop/{name}.csv"
            )

        def job(flags):
            sides = (f"-n 1 --wdir side{side} {MPI} train shop {flags}" for side in (0, 1))
            return f"{MPIRUN} {' : '.join(sides)}"

        self.hgnn(job(f"{ask(SPEND)} --out run"), command="mpirun")
        self.assertEqual(self.weights("side0/run"), self.weights("one"))

        long = f"{ask(SPEND, 10**6)} --patience 1000000 --out long"
        with subprocess.Popen(
            ["mpirun", *shlex.split(job(long))], cwd=self.folder, stderr=subprocess.PIPE, text=True
        ) as running:
            while running.poll() is None and not list(self.folder.glob("side0/long/check*tensors")):
                time.sleep(0.05)
            last = subprocess.check_output(["pgrep", "-nP", str(running.pid)])
            os.kill(int(last), signal.SIGKILL)
            self.assertRegex(running.communicate()[1], "rank 1 .* exited on signal 9")
        for file in self.folder.glob("side1/shop/*"):
            file.rename(self.folder / "side0/shop" / file.name)
        again = ["mpirun", *shlex.split(f"{MPIRUN} -n 3 {MPI} train shop {long}")]
        with subprocess.Popen(again, cwd=self.folder / "side0", stderr=subprocess.PIPE) as running:
            resumed = any(line.startswith(b"resuming") for line in running.stderr)
            running.terminate()
        self.assertTrue(resumed)

    def test_two_files_of_one_name_are_refused(self):
        for side in (0, 1):
            self.table(f"side{side}/orders.csv", "customer_id,placed", [[side, day(side)]])
        sides = (f"-n 1 --wdir side{n} {MPI} train orders.csv {ask(SPEND)}" for n in (0, 1))
        done = self.attempt(f"{MPIRUN} {' : '.join(sides)}", command="mpirun")
        self.assertIn("see different files named orders.csv", done.stderr)

    @unittest.skipUnless("HGNN_DUCKDB" in os.environ, "the command reads no Parquet")
    def test_row_groups_and_a_database(self):
        self.shop()
        (self.folder / "parquet").mkdir()
        tables = {}
        for file in (self.folder / "shop").iterdir():
            target = self.folder / f"parquet/{file.stem}.parquet"
            duckdb(f"copy (from read_csv('{file}', all_varchar = true)) to '{target}'")
            with open(file, newline="") as text:
                tables[file.stem] = list(csv.reader(text))
        script = "".join(
            f"create table {name}({','.join(rows[0])});" for name, rows in tables.items()
        )
        self.database("shop.db", script, **{name: rows[1:] for name, rows in tables.items()})
        for source in ("parquet", "shop.db"):
            self.hgnn(f"train {source} {ask(SPEND)} --out one-{source}")
            self.mpi(3, f"train {source} {ask(SPEND)} --out many-{source}")
            self.assertEqual(self.weights(f"many-{source}"), self.weights(f"one-{source}"))
        self.mpi(2, "predict one-parquet parquet --out answers.parquet")
        self.assertTrue((self.folder / "answers.parquet/part-00001.parquet").exists())
