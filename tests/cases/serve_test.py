"""hgnn serve, as a client on the same machine sees it."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time

from case import COMMAND, Case, day

ASK = "PREDICT SUM(orders.total, 0, 14, days) FOR EACH customers.id"


class Served(Case):
    def setUp(self):
        super().setUp()
        self.customers = [[f"c{n}", 20 + n] for n in range(30)]
        self.orders = [
            [f"c{self.random.randrange(30)}", f"p{n % 9}", day(n // 4), self.random.randrange(9)]
            for n in range(800)
        ]
        self.write_tables()
        self.hgnn(f"train shop --ask '{ASK}' --epochs 1 --out run")

    def write_tables(self):
        self.table("shop/customers.csv", "id,age", self.customers)
        self.table("shop/products.csv", "id,price", [[f"p{n}", n % 4] for n in range(9)])
        self.table("shop/orders.csv", "customer_id,product_id,date,total", self.orders)

    def start(self, *options, run="run", **environment):
        with open(self.folder / "said", "w") as said:
            self.server = subprocess.Popen(
                [COMMAND, "serve", run, "shop", "--port", "0", *options],
                cwd=self.folder,
                env=os.environ | environment,
                stdout=subprocess.PIPE,
                stderr=said,
                text=True,
            )
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)
        with self.server.stdout as printed:
            line = printed.readline()
        self.said = (self.folder / "said").read_text()
        self.assertIn("listening on http://127.0.0.1:", line, self.said)
        self.port = int(line.rsplit(":", 1)[1])

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(20), 0)

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)
        self.addCleanup(connection.close)
        return connection

    def send(self, path, body=None, headers=None):
        connection = self.connect()
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, text, headers or {})
        response = connection.getresponse()
        content = response.read()
        connection.close()
        return response.status, content.decode() if path == "/metrics" else json.loads(content)

    def ask(self, path, body=None, headers=None):
        status, answer = self.send(path, body, headers)
        self.assertEqual(status, 200, answer)
        return answer

    def assert_status(self, status, cause, *request):
        given, answer = self.send(*request)
        self.assertEqual(given, status, answer)
        self.assertIn(cause, answer["error"])


def order(customer="c1", total=5):
    row = {"customer_id": customer, "product_id": "p1", "date": day(200), "total": total}
    return {"table": "orders", "rows": [row]}


class Serve(Served):
    def test_the_answers_are_the_commands(self):
        self.start()
        at = day(150)
        self.assertEqual(self.ask("/predict", {}), self.json("predict run shop"))
        self.assertEqual(
            self.ask("/predict", {"ids": ["c3", "c1"], "at": at}),
            self.json(f"predict run shop --vertex c3 --vertex c1 --at {at}"),
        )
        self.assertEqual(
            self.ask("/explain", {"ids": ["c3"], "top": 2}),
            self.json("explain run shop --vertex c3 --top 2"),
        )
        self.assertIn('path="/predict",status="2xx"} 2\n', self.ask("/metrics"))
        for path, methods in self.ask("/openapi.json")["paths"].items():
            status, _ = self.send(path, {} if "post" in methods else None)
            self.assertNotIn(status, (404, 405), path)

    def test_a_run_of_lists_replaces_it_and_keeps_the_rows(self):
        self.start("--journal", "journal")
        self.ask("/rows", order())
        (self.folder / "run/run.json").write_text("{")
        self.assert_status(409, "the old run goes on", "/reload", "")
        self.ask("/predict", {"ids": ["c1"]})
        ask = (
            "PREDICT LIST_DISTINCT(orders.product_id, 0, 14, days) RANK TOP 3 FOR EACH customers.id"
        )
        self.hgnn(f"train shop --ask '{ask}' --epochs 1 --out lists")
        (self.folder / "run").rename(self.folder / "old")
        (self.folder / "lists").rename(self.folder / "run")
        self.orders.append(["c1", "p1", day(200), 5])
        self.write_tables()
        self.server.send_signal(signal.SIGHUP)
        while "hgnn_runs_total 2" not in self.ask("/metrics"):
            time.sleep(0.01)
        for request, options in (({}, ""), ({"at": day(99), "top": 2}, f"--at {day(99)} --top 2")):
            self.assertEqual(
                self.ask("/recommend", {"ids": ["c1"], **request}),
                self.json(f"recommend run shop --vertex c1 {options}"),
            )

    def test_rows_count_once_and_outlast_a_stop(self):
        self.start("--journal", "journal")
        newcomer = {
            "table": "customers",
            "rows": [{"id": "new", "age": 33}, {"id": "c2", "age": 9}],
        }
        batch = {"tables": [newcomer, order("new", 2.5)], "key": "one"}
        self.assertEqual(self.ask("/rows", batch), {"rows": 3, "repeated": False})
        self.assertTrue(self.ask("/rows", batch)["repeated"])
        self.assertFalse(self.ask("/rows", order(), {"Idempotency-Key": "two"})["repeated"])
        self.assert_status(400, "'soon'", "/rows", {"tables": [order(), order(total="soon")]})
        live = self.ask("/predict", {})
        self.stop()
        self.start("--journal", "journal")
        self.assertIn("added its 4 rows again", self.said)
        self.assertTrue(self.ask("/rows", order() | {"key": "two"})["repeated"])
        self.assertEqual(self.ask("/predict", {}), live)
        self.stop()
        self.customers[2][1] = 9
        self.customers.append(["new", 33])
        self.orders += [["new", "p1", day(200), 2.5], ["c1", "p1", day(200), 5]]
        self.write_tables()
        self.assertEqual(self.json("predict run shop"), live)
        self.assert_refused("serve run shop --port 0 --journal journal", "might count twice")
        del self.orders[:2]
        self.write_tables()
        self.assert_refused("serve run shop --port 0 --journal journal", "might count twice")

    def test_a_key_that_only_a_collation_joins_is_refused(self):
        shutil.rmtree(self.folder / "shop")
        self.database(
            "shop",
            """create table customers(id text primary key collate nocase, age int);
            create table orders(customer_id text references customers, product_id, date, total);""",
            customers=self.customers,
            orders=[[row[0].upper(), *row[1:]] for row in self.orders],
        )
        self.hgnn(f"train shop --ask '{ASK}' --epochs 1 --out collated")
        self.start("--journal", "journal", run="collated")
        self.assert_status(400, "'C1', which the database has as 'c1'", "/rows", order("C1"))
        self.assertEqual(self.ask("/rows", order("c1"))["rows"], 1)
        self.assertEqual(self.ask("/rows", order("Stranger"))["rows"], 1)

    def test_without_rows_a_reload_reads_the_tables_anew(self):
        self.start("--journal", "journal")
        self.ask("/rows", {"table": "orders", "rows": []})
        del self.orders[700:]
        self.write_tables()
        self.ask("/reload", "")
        self.assertEqual(self.ask("/predict", {}), self.json("predict run shop"))

    def test_bad_requests_are_told_the_cause(self):
        self.start("--largest-request", "20KB")
        self.assert_status(403, "--journal", "/rows", order())
        self.assert_status(400, "not valid JSON", "/predict", "{")
        self.assert_status(400, "unknown key 'id'", "/predict", {"id": "c1"})
        self.assert_status(400, "must be a list", "/predict", {"ids": "c1"})
        self.assert_status(400, "'nobody'", "/predict", {"ids": ["nobody"]})
        self.assert_status(400, "must be a date", "/predict", {"at": "noon"})
        self.assert_status(400, "does not predict links", "/recommend", {})
        self.assert_status(404, "/openapi.json", "/forecast", {})
        self.assert_status(405, "takes POST", "/predict")
        self.assert_status(413, "--largest-request", "/predict", {"ids": ["c1"] * 5000})
        self.assert_status(403, "no web page", "/predict", {}, {"Origin": "http://localhost:1"})
        self.assert_status(403, "name of loopback", "/predict", {}, {"Host": "shop.invalid"})
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        self.assertEqual(
            len(self.ask("/predict", {"ids": ["c1"] * 2000}, form)["predictions"]), 2000
        )
        self.assert_refused(f"serve run shop --port {self.port}", "in use")

    def test_another_address_needs_a_token(self):
        self.assert_refused("serve run shop --host 0.0.0.0", "HGNN_TOKEN")
        self.start(HGNN_TOKEN="sesame")
        self.ask("/health")
        for wrong in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Bearer sesamf"}):
            self.assert_status(401, "Authorization", "/predict", {}, wrong)
        self.ask("/predict", {}, {"Authorization": "Bearer sesame"})

    def test_connections_are_limited_and_sigterm_lets_a_request_finish(self):
        self.start("--connections", "1", "--journal", "journal")
        body = json.dumps(order()).encode()
        with socket.create_connection(("127.0.0.1", self.port)) as slow:
            slow.sendall(b"POST /rows HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(body))
            self.assert_status(503, "--connections", "/health")
            time.sleep(0.2)
            self.server.terminate()
            time.sleep(0.2)
            slow.sendall(body)
            self.assertIn(b"200 OK", slow.recv(4096))
        self.assertEqual(self.server.wait(20), 0)

    def test_no_kill_loses_or_doubles_an_acknowledged_row(self):
        sent = 0

        def send_on():
            nonlocal sent
            try:
                while True:  # what got no answer is sent again
                    batch = order(f"c{sent % 30}", sent % 7) | {"key": str(sent)}
                    self.ask("/rows", batch)
                    sent += 1
            except (OSError, http.client.HTTPException, json.JSONDecodeError):
                return

        for _ in range(100):
            self.start("--journal", "journal")
            rows = int(self.ask("/metrics").split("\nhgnn_rows_total ")[1].split()[0])
            self.assertIn(rows, (sent, sent + 1))
            killer = threading.Timer(self.random.uniform(0, 0.02), self.server.kill)
            killer.start()
            send_on()
            killer.join()
            self.server.wait()
        with open(self.folder / "journal", "a") as journal:
            journal.write('0123456789abcdef {"batches":[{"ke')
        self.start("--journal", "journal")
        self.assertIn("dropped its torn end", self.said)
        self.ask("/rows", order(f"c{sent % 30}", sent % 7) | {"key": str(sent)})
        self.assertGreater(sent, 10)
        self.orders += [[f"c{n % 30}", "p1", day(200), n % 7] for n in range(sent + 1)]
        self.write_tables()
        self.assertEqual(self.ask("/predict", {}), self.json("predict run shop"))
