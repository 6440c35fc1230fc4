"""The same tables in CSV, Parquet, SQLite and PostgreSQL."""

from unittest import mock

from case import Case, day, edge, rows_of
from stores import PASSWORD, PASSWORD_IN_URL, Postgres, duckdb

ASK = "--ask 'PREDICT SUM(orders.total, 0, 14, days) FOR EACH customers.id' --epochs 2"
COLUMNS = {
    "customers": "id bigint primary key, town text, joined date, score double precision",
    "orders": "id bigint primary key, customer_id bigint references customers(id), "
    "placed timestamp, total numeric(8, 2), gift boolean",
}


class Stores(Case):
    @classmethod
    def setUpClass(cls):
        cls.server = Postgres()
        cls.addClassCleanup(cls.server.stop)

    def setUp(self):
        super().setUp()
        self.name = self._testMethodName[:60]
        self.server.sql(f"create database {self.name}")
        self.url = self.server.url(self.name)
        draw = self.random.randrange
        towns = ["Århus", "a,b", "O'Neil", None]
        self.tables = {
            "customers": [[n, towns[n % 4], day(-draw(99)), draw(99) / 7] for n in range(40)],
            "orders": [
                [
                    1000 + n,
                    draw(40) if n % 50 else None,
                    day(n / 4, "%Y-%m-%d %H:%M:%S"),
                    draw(1, 900) / 4,
                    ["true", "false"][draw(2)],
                ]
                for n in range(900)
            ],
        }
        script = "".join(f"create table {name}({own});" for name, own in COLUMNS.items())
        self.database("shop.db", script, **self.tables)
        self.server.sql(script, self.name)
        (self.folder / "parquet").mkdir()
        for name, rows in self.tables.items():
            header = ",".join(own.split()[0] for own in COLUMNS[name].replace(", 2", "").split(","))
            self.table(f"csv/{name}.csv", header, rows)
            file = self.folder / f"csv/{name}.csv"
            self.server.sql(f"copy {name} from stdin csv header;\n{file.read_text()}", self.name)
            script += f"copy {name} from '{file}' (header);"
            script += f"copy {name} to '{self.folder}/parquet/{name}.parquet';"
        duckdb(script)

    def test_all_four_give_the_same_weights_and_answers(self):
        self.hgnn(f"train csv {ASK} --out from-csv")
        weights = (self.folder / "from-csv/model.safetensors").read_bytes()
        answers = self.hgnn("predict from-csv csv")
        for number, source in enumerate(("parquet", "shop.db", self.url)):
            self.hgnn(f"train {source} {ASK} --out run{number}")
            self.assertEqual((self.folder / f"run{number}/model.safetensors").read_bytes(), weights)
            self.assertEqual(self.hgnn(f"predict from-csv {source}"), answers)

    def test_a_password_reaches_no_run_draft_or_message(self):
        in_query = self.url.replace(f":{PASSWORD_IN_URL}", "") + f"?password={PASSWORD_IN_URL}"
        said = ""
        for command in (
            f"train {self.url} {ASK} --out run",
            f"init {in_query} --out m.json",
            f"predict run {in_query}",
            f"predict run jdbc:{self.url}?application_name=a@b",
        ):
            said += self.hgnn(command) + self.said
        for command in (
            f"init {self.url}x",
            f"init {self.url} {self.url}",
            f"train {self.url}",
            "init 'host=127.0.0.1 password=s3cr'",
            "init mysql://shop:s3cr@127.0.0.1/shop",
            f"init {self.server.url(self.name, PASSWORD)}",
            f"init {self.server.url(self.name, 's3cr%zz')}",
            f"init {self.server.url(self.name, 's3cr-wrong')}",
            f"train m.json {ASK}",
        ):
            done = self.attempt(command)
            self.assertEqual(done.returncode, 2, command)
            said += done.stdout + done.stderr
        files = [self.folder / "m.json", *(self.folder / "run").iterdir()]
        for text in (said.encode(), *(file.read_bytes() for file in files)):
            self.assertNotIn(b"s3cr", text)
            self.assertNotIn(b"et@pw", text)
        with mock.patch.dict("os.environ", PGPASSWORD=PASSWORD):
            self.assertEqual(self.hgnn("predict run m.json"), self.hgnn(f"predict run {self.url}"))

    def test_declared_keys_and_odd_names_are_read_and_other_columns_are_not(self):
        self.server.sql(
            """create table "Shelf ""A"" ?"(n serial primary key, code text unique, size real);
            insert into "Shelf ""A"" ?"(code, size)
                select 's' || n, n / 2.0 from generate_series(1, 9) n;
            alter table orders add "it's on" text references "Shelf ""A"" ?"(code);
            update orders set "it's on" = 's' || (1 + id % 9);
            create view risky as select *, 1 / (id - id) as unread from customers;""",
            self.name,
        )
        self.init(self.url)
        self.assertIn('refers to Shelf "A" ?: the database says so', self.said)
        people = {"file": self.url, "table": "risky", "id": "id", "features": ["score"]}
        orders = edge(self.url, "order", "id", "person", "customer_id", table="orders")
        self.manifest({"vertices": {"person": people}, "edges": {"by": orders}})
        self.hgnn("relations m.json")
        people["features"].append("unread")
        self.manifest({"vertices": {"person": people}, "edges": {"by": orders}})
        self.assert_refused("relations m.json", "risky", "division by zero")

    def test_the_primary_key_of_edges_and_of_partitions_names_their_rows(self):
        self.server.sql(
            """create table lines(order_id bigint references orders, n int,
                customer_id bigint references customers, primary key(order_id, n));
            insert into lines select id, n, id % 40 from orders, generate_series(1, 2) n;
            create table calls(id int, at date, customer_id bigint references customers,
                length int, primary key(id, at)) partition by range(at);
            create table all_calls partition of calls default;
            insert into calls select id, placed, id % 40, id % 7 from orders;""",
            self.name,
        )
        draft = self.init(self.url)
        self.assertEqual(draft["edges"]["lines"]["key"], ["order_id", "n"])
        self.assertEqual(draft["vertices"]["calls"]["id"], "id")

    def test_a_folder_of_partitions_is_one_table(self):
        whole = self.folder / "parquet/orders.parquet"
        whole.rename(self.folder / "whole.parquet")
        source = f"(from '{self.folder}/whole.parquet')"
        duckdb(f"copy {source} to '{whole}' (format parquet, partition_by gift)")
        orders = self.init("parquet")["vertices"]["orders"]
        self.assertEqual(len(orders["file"]), 2)
        self.assertIn("gift", str(orders["features"]))
        self.hgnn(f"train parquet {ASK} --out run")
        self.assertEqual(len(rows_of(self.hgnn("predict run parquet"))), 40)
        (self.folder / "parquet/customers.parquet").write_bytes(b"")
        self.assert_refused(f"train parquet {ASK}", "customers.parquet is left out")

    def test_predict_writes_parquet(self):
        self.hgnn(f"train parquet {ASK} --out run")
        printed = rows_of(self.hgnn("predict run parquet"))
        self.hgnn('predict run parquet --out "it\'s [1].parquet"')
        (self.folder / "it's [1].parquet").rename(self.folder / "out.parquet")
        duckdb(f"copy (from '{self.folder}/out.parquet') to '{self.folder}/out.csv' (header)")
        saved = rows_of((self.folder / "out.csv").read_text())
        self.assertEqual(len(saved), 40)
        for one, other in zip(printed, saved, strict=True):
            self.assertEqual(*({k: float(v) for k, v in row.items()} for row in (one, other)))
        self.assert_refused("predict run parquet --out out.parquet", "will not replace")

    def test_parquet_in_parts_with_odd_names_and_damaged(self):
        whole = self.folder / "parquet/orders.parquet"
        self.hgnn(f"train parquet {ASK} --out run")
        answers = self.hgnn("predict run parquet")
        (self.folder / "parquet/orders").mkdir()
        for part, rows in enumerate(("id < 1400", "id >= 1400")):
            file = self.folder / f"parquet/orders/part-{part}.snappy.parquet"
            duckdb(f"copy (from '{whole}' where {rows}) to '{file}'")
        damaged = whole.read_bytes()[:-9]
        whole.unlink()
        (self.folder / "parquet").rename(self.folder / "it's [1]")
        self.hgnn(f'train "it\'s [1]" {ASK} --out parts')
        self.assertEqual(self.hgnn('predict parts "it\'s [1]"'), answers)
        (self.folder / "bad.parquet").write_bytes(damaged)
        self.manifest({"edges": {"by": edge("bad.parquet", "a", "id", "b", "customer_id")}})
        self.assert_refused("relations m.json", "bad.parquet")
