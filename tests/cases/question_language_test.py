"""What a question means: its examples beside SQL's, and the errors of those that mean nothing."""

import os
import shlex
import sqlite3
import unittest
from pathlib import Path

from case import Case, day, rows_of

SCHEMA = """
create table customers(id integer primary key, city text, joined text);
create table products(id integer primary key, colour text, weight real);
create table orders(id integer primary key, customer_id references customers,
                    payer_id references customers, placed text);
create table lines(id integer primary key, order_id references orders,
                   product_id references products, sold text, quantity integer, price real,
                   way text);
"""
AT = "2023-03-31"


def lines(what, start, end, unit="days", where="1", tail=""):
    """SQL for a window over the lines of the customer c."""
    return f"""(select {what} from lines l join orders o on o.id = l.order_id
        left join products p on p.id = l.product_id where o.customer_id = c.id and ({where})
        and l.sold >= datetime('{AT}', '{start} {unit}')
        and l.sold < datetime('{AT}', '{end} {unit}') {tail})"""


class Language(Case):
    def shop(self, seed=0):
        """Many rows are at midnight, and so on the edge of a window."""
        self.random.seed(seed)
        pick = self.random.choice

        def time(days):
            return day(self.random.randrange(2 * days) / 2, "%Y-%m-%d %H:%M:%S")

        orders = [(n, pick(range(40)), pick(range(40)), time(200)) for n in range(900)]
        tables = {
            "customers": [(n, pick(["Graz", "O'Hare", None]), time(120)) for n in range(45)],
            "products": [(n, pick(["red", "blue", None]), pick(range(9))) for n in range(12)],
            "orders": orders,
            "lines": [
                (
                    n,
                    (order := pick(orders))[0],
                    pick([*range(12), None]),
                    order[3],
                    pick([-1, 1, 2, 5, None]),
                    pick(range(1, 400)) / 4,
                    pick(["card", "cash", "gift", None]),
                )
                for n in range(1500)
            ],
        }
        joined = {number: since for number, _, since in tables["customers"]}
        tables["orders"] = [order for order in orders if order[3] >= joined[order[1]]]
        kept = {order[0] for order in tables["orders"]}
        tables["lines"] = [line for line in tables["lines"] if line[1] in kept]
        self.database(name := f"shop{seed}.db", SCHEMA, **tables)
        return name

    def assert_as_sql(self, name, target, answer, condition="", where="1"):
        ask = f"PREDICT {target} FOR EACH customers.id" + (condition and " WHERE " + condition)
        listed = rows_of(self.hgnn(f"examples {name} --at {AT} --ask {shlex.quote(ask)}"))
        connection = sqlite3.connect(self.folder / name)
        query = f"select c.id, {answer} from customers c where joined < '{AT}' and ({where})"
        known = {str(id): own for id, own in connection.execute(query) if own is not None}
        connection.close()
        self.assertGreater(len(set(known.values())), 1, ask)
        self.assertCountEqual([row["id"] for row in listed], known, ask)
        for row in listed:
            own, expected = (
                {"false": 0, "true": 1}.get(row["answer"], row["answer"]),
                known[row["id"]],
            )
            if isinstance(expected, str):
                self.assertEqual(own, expected, ask)
            else:
                self.assertAlmostEqual(float(own), expected, 9, ask)

    def test_every_aggregate_equals_sql(self):
        def ends(column, way):
            order = f"order by l.sold {way}, l.id {way} limit 1"
            return lines(column, 0, 10, where=f"{column} is not null", tail=order)

        answers = {
            "COUNT(lines.* @, 0, 10, days)": lines("count(*)", 0, 10),
            "count(lines.way @, 3, 10, DAYS)": lines("count(way)", 3, 10),
            "COUNT_DISTINCT(lines.product_id @, 0, 2, weeks)": lines(
                "count(distinct product_id)", 0, 14
            ),
            "SUM(lines.quantity @, 0, 36, hours)": lines("total(quantity)", 0, 36, "hours"),
            "SUM(lines.quantity * lines.price @, 0, 2, months)": lines(
                "total(quantity * price)", 0, 2, "months"
            ),
            "AVG(lines.quantity @, 0, 10, days)": lines("avg(quantity)", 0, 10),
            "MIN(lines.price @, 0, 9000, minutes)": lines("min(price)", 0, 9000, "minutes"),
            "MAX(lines.quantity @, 0, 10, days)": lines("max(quantity)", 0, 10),
            "FIRST(lines.way @, 0, 10, days)": ends("way", "asc"),
            'LAST("lines"."price" @, 0, 10, days)': ends("price", "desc"),
        }
        for seed in range(3):
            name = self.shop(seed)
            for target, answer in answers.items():
                self.assert_as_sql(name, target.replace("@", "VIA customer_id"), answer)

    def test_filters_and_conditions_equal_sql(self):
        name = self.shop()
        for where in (
            "lines.quantity > 0 AND NOT lines.way = 'gift'",
            "lines.way IN ('card', 'cash') OR lines.quantity <= -1",
            "lines.way NOT IN ('card') AND (lines.price < 20.5 OR lines.price >= 70)",
            "lines.quantity IS NULL OR products.colour <> 'red'",
            "products.colour IS NOT NULL AND products.weight != 3",
        ):
            sql = where.replace("lines.", "l.").replace("products.", "p.")
            target = f"COUNT(lines.* VIA customer_id WHERE {where}, 0, 20, days)"
            self.assert_as_sql(name, target, lines("count(*)", 0, 20, where=sql))
        paid = f"""(select count(*) from orders
            where payer_id = c.id and placed >= '{AT}' and placed < '2023-04-10')"""
        self.assert_as_sql(
            name,
            "COUNT(orders.* VIA payer_id, 0, 10, days) = 0 "
            "OR NOT AVG(lines.price VIA customer_id, 0, 15, days) < 50",
            f"{paid} = 0 or not {lines('avg(price)', 0, 15)} < 50",
            "customers.city = 'O''Hare' OR COUNT(lines.* VIA customer_id, -7, 0, days) > 1",
            f"city = 'O''Hare' or {lines('count(*)', -7, 0)} > 1",
        )

    def test_no_window_is_open_across_a_split_or_the_end(self):
        ask = "--ask 'PREDICT COUNT(orders.* VIA customer_id, 0, 20, days) FOR EACH customers.id'"
        name = self.shop()
        times = sorted({row["time"] for row in rows_of(self.hgnn(f"examples {name} {ask}"))})
        self.assertEqual(times[-1], day(199 - 20))
        for part in (
            f"train on up to {day(139)}",
            f"validation from {day(159)}",
            f"test from {day(179)}",
        ):
            self.assertIn(part, self.said)
        self.assert_refused(f"examples {name} {ask} --at {day(180)}", "past the data's end")
        self.assert_refused(f"train {name} {ask.replace('20', '70')}", "a shorter window")

    def test_few_entities_are_scored_on_several_windows(self):
        ask = "--ask 'PREDICT COUNT(orders.* VIA customer_id, 0, 8, days) FOR EACH customers.id'"
        self.hgnn(f"examples {self.shop()} {ask}")
        self.assertIn(f"train on up to {day(199 - 5 * 8)}", self.said)
        self.assertIn(f"validation from {day(199 - 4 * 8)}", self.said)
        self.assertIn(f"test from {day(199 - 2 * 8)}", self.said)

    def test_errors_point_at_the_word(self):
        name = self.shop()
        each = ", 0, 7, days) FOR EACH customers.id"
        for text, *causes in (
            ("COUNT(ordres.*" + each, "'ordres' (character 15)", "did you mean 'orders'?"),
            ("SUM(lines.prise VIA customer_id" + each, "did you mean 'price'?"),
            ("CUONT(orders.*" + each, "did you mean 'COUNT'?"),
            ("COUNT(orders.*" + each, "VIA customer_id", "VIA payer_id"),
            ("SUM(lines.way VIA customer_id" + each, "it needs numbers"),
            ("SUM(lines.*" + each, "only COUNT takes *"),
            ("COUNT(lines.* WHERE way = 'card" + each, "never closed"),
            ("COUNT(orders.*, -1, 7, days) FOR EACH customers.id", "must not start before 0"),
            ("COUNT(orders.*, 7, 7, days) FOR EACH customers.id", "must end after it starts"),
            ("COUNT(orders.*" + each + " WHERE COUNT(orders.*, 0, 1, days) > 0", "must end by 0"),
            ("COUNT(orders.*, 0, 7, days)", "at its end", "expected FOR"),
        ):
            self.assert_refused(f"examples {name} --ask {shlex.quote('PREDICT ' + text)}", *causes)

    @unittest.skipUnless(os.environ.get("HGNN_DATA_DIR"), "HGNN_DATA_DIR is not set")
    def test_the_known_answers_of_real_databases(self):
        for name, at, count, mean, ask in (
            (
                "retail",
                "2011-11-01",
                2494,
                0.5541,
                "COUNT(invoices.*, 0, 30, days) = 0 FOR EACH customers.CustomerID "
                "WHERE COUNT(invoices.*, -90, 0, days) > 0",
            ),
            (
                "baskets",
                "2016-06-02",
                15195,
                0.9156,
                "COUNT(lines.*, 0, 7, days) FOR EACH products.product_id "
                "WHERE COUNT(lines.*, -28, 0, days) > 0",
            ),
        ):
            folder = Path(os.environ["HGNN_DATA_DIR"], "questions", name)
            rows = rows_of(
                self.hgnn(f"examples {shlex.quote(str(folder))} --at {at} --ask 'PREDICT {ask}'")
            )
            answers = [
                float({"false": 0, "true": 1}.get(row["answer"], row["answer"])) for row in rows
            ]
            self.assertEqual((len(answers), round(sum(answers) / count, 4)), (count, mean))
