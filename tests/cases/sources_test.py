"""Files are read as their own tools read them."""

import gzip
import os
import shutil
import sqlite3
import threading
from unittest import mock

from case import COMMAND, Case, edge


class Files(Case):
    def test_a_zeroed_gzip_file_is_refused(self):
        (self.folder / "p1.csv.gz").write_bytes(gzip.compress(b"a,b\n1,2\n"))
        (self.folder / "p2.csv.gz").write_bytes(bytes(4096))
        self.manifest({"edges": {"e": edge("p*.csv.gz", "a", "a", "b", "b")}})
        self.assert_refused("relations m.json", "p2.csv.gz")

    def test_init_reads_a_named_file_and_says_what_it_passes_over(self):
        self.copy("init-inter-file")
        self.assertTrue(self.init("shop.inter")["edges"])
        self.hgnn("relations m.json")
        self.copy("init-shared-id-column")
        self.init(".")
        self.assertRegex(self.said, "passed over.*shop.inter")

    def test_two_columns_of_the_same_ids_lead_to_one_type(self):
        self.copy("init-shared-id-column")
        edges = self.init(". --target trips.late")["edges"].values()
        ends = {e["file"]: e["to"]["type"] for e in edges if e["to"]["column"] == "shape_id"}
        self.assertEqual((len(ends), len(set(ends.values()))), (2, 1))

    def test_lazy_rows_may_have_a_level(self):
        self.copy("lp-lazy-level")
        for file, optimum in (("lazy.lp", 4), ("lazy.mps", -4)):
            self.assertAlmostEqual(self.json("lp " + file)["objective"], optimum, places=2)


class Sqlite(Case):
    def counts(self, **options):
        return self.hgnn("relations m.json --order 1 --strict", **options) + self.said

    def test_keys_join_by_their_collation(self):
        self.database(
            "shop.db",
            """create table users(email text primary key collate nocase, age int, plan text);
            create table orders(id integer primary key, email text references users, total);""",
            users=[(f"u{n}@x.org", 20 + n * 7 % 50, "ab"[n % 2]) for n in range(100)],
            orders=[(n, f"{'Uuu'[n % 3]}{n % 100}@x.org", n % 41 / 7) for n in range(300)],
        )
        self.init("shop.db --target users.plan")
        self.assertIn("400 vertices, 300 edges", self.counts())

    def test_keys_may_lead_to_a_unique_column(self):
        pick = self.random
        self.database(
            "shop.db",
            """create table customers(id integer primary key, age int, segment text);
            create table products(id integer primary key, sku text unique not null, price real);
            create table orders(id integer primary key, customer_id references customers,
                                sku text references products(sku), qty int);""",
            customers=[(n, pick.randint(20, 70), "ab"[n % 2]) for n in range(300)],
            products=[(n, f"S{n:04}", 10 + 50 * (n % 2) + pick.random()) for n in range(1000)],
            orders=[
                (n, n % 300, f"S{2 * pick.randrange(500) + n % 2:04}", n % 5) for n in range(900)
            ],
        )
        self.init("shop.db --target customers.segment")
        self.assertEqual(self.json("train m.json")["auc"], 100)

    def test_a_schema_may_use_json(self):
        self.database(
            "a.db",
            """create table log(customer, doc text check(json_valid(doc)));
            create index by_item on log(json_extract(doc, '$.item'));
            create view buys as select customer, json_extract(doc, '$.item') item from log;
            create table other(doc text, item text as (json_extract(doc, '$.item')));""",
            log=[(n % 5, f'{{"item": {n % 3}}}') for n in range(15)],
        )
        self.manifest({"edges": {"e": edge("a.db", "c", "customer", "i", "item", table="buys")}})
        self.assertIn("8 vertices, 15 edges", self.counts())

    def test_shadow_tables_are_no_tables(self):
        self.database(
            "a.db",
            """create table u(id integer primary key, age, k);
            create table o(id integer primary key, u references u);
            create virtual table box using rtree(id, a, b);""",
            u=[(n, n * 7 % 50, "ab"[n % 2]) for n in range(100)],
            o=[(n, n // 2) for n in range(100)],
            box=[(n, n, n + 1) for n in range(100)],
        )
        self.assertNotIn("box_", self.hgnn("init a.db --target u.k") + self.said)

    def test_all_tables_are_of_one_moment(self):
        self.database(
            "live.db",
            """pragma journal_mode = wal;
            create table customers(id integer primary key, age);
            create table orders(customer, item);""",
            customers=[(n, n % 50) for n in range(30_000)],
            orders=[(n, n % 7) for n in range(30_000)],
        )
        customers = {"file": "live.db", "table": "customers", "id": "id", "features": ["age"]}
        orders = edge("live.db", "c", "customer", "i", "item", table="orders")
        self.manifest({"vertices": {"c": customers}, "edges": {"e": orders}})
        stop = threading.Event()

        def add_customers_with_orders():
            connection = sqlite3.connect(self.folder / "live.db")
            connection.execute("pragma synchronous = off")
            while not stop.wait(0.001):
                added = connection.execute("insert into customers values(null, 30)").lastrowid
                connection.execute("insert into orders values(?, 1)", (added,))
                connection.commit()
            connection.close()

        writer = threading.Thread(target=add_customers_with_orders)
        writer.start()
        self.addCleanup(writer.join)
        self.addCleanup(stop.set)
        for _ in range(3):
            self.counts()  # which is strict about orders without a customer

    def test_a_database_with_a_log_may_be_in_a_folder_that_cannot_be_written(self):
        script = "pragma journal_mode = wal; create table e(a, b);"
        self.database("w.db", script, e=[(1, 2), (2, 3), (3, 4)])
        self.manifest({"edges": {"e": edge("w.db", "a", "a", "b", "b", table="e")}})
        self.assertIn("3 edges", self.counts())
        self.assertEqual(list(self.folder.glob("w.db-*")), [])
        # No folder is closed to root, who therefore reads it as nobody.
        options = {"user": 65534, "command": shutil.copy(COMMAND, self.folder)}
        if "HGNN_DUCKDB" in os.environ:  # which may be in root's home
            shutil.copy(os.environ["HGNN_DUCKDB"], self.folder)
            self.enterContext(mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(self.folder)))
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        self.assertIn("3 edges", self.counts(**options if os.getuid() == 0 else {}))
