"""What cannot be placed in time is not seen. Most labels here are noise, so a score is a leak."""

import csv
from datetime import UTC, datetime

from case import Case, day, edge, forecast, rows_of

DAY = 86_400


class Drafts(Case):
    def assert_draft_at_chance(self, arguments):
        draft = self.init(arguments)
        self.assert_chance(self.json("train m.json"))
        return draft

    def test_a_row_dated_by_day_is_not_seen_on_that_day(self):
        self.copy("day-only-rows")
        self.assert_draft_at_chance(". --target visits.treated")

    def test_a_date_is_unknown_until_it_comes(self):
        self.copy("init-deathdate")
        self.assert_draft_at_chance(". --target labels.dies --horizon 30d")

    def test_odd_cells_do_not_cost_a_table_its_time(self):
        for name in ("epoch-zero", "narrow-space", "yymmdd", "zero-date"):
            with self.subTest(name):
                self.copy("init-" + name)
                draft = self.assert_draft_at_chance(". --target labels.gone --horizon 30d")
                self.assertIn("time", draft["vertices"]["orders"])
                self.assertIn("time", draft["labels"])
                if "zero" in name:
                    self.assertRegex(self.said, r"no time.*: 1 \(first .*orders\.csv")

    def test_times_are_read_as_databases_write_them(self):
        def iso(time):
            return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S")

        spellings = {
            "unix": lambda time: time,
            "julian": lambda time: time / DAY + 2440587.5,
            "micro": lambda time: time * 10**6,
            "nano": lambda time: time * 10**9,
            "excel": lambda time: time / DAY + 25569,
            "go": lambda time: iso(time) + " +0000 UTC",
            "zero": iso,
            "infinity": iso,
        }
        odd = {"zero": "0000-00-00 00:00:00", "infinity": "infinity"}
        labels, orders = [], []
        for customer in range(400):
            at = 1_600_000_000 + DAY * (100 + 10 * (customer % 10))
            gone = self.random.random() < 0.5
            labels.append((customer, iso(at)[:10], int(gone)))
            times = [at - self.random.randint(DAY, 90 * DAY) for _ in range(4)]
            times += [at + self.random.randint(DAY, 30 * DAY) for _ in range(0 if gone else 3)]
            orders += [(customer, time, round(self.random.uniform(5, 50), 2)) for time in times]
        for name, spell in spellings.items():
            with self.subTest(name):
                self.database(
                    name + ".db",
                    """create table customers(id integer primary key, age int);
                    create table orders(id integer primary key, customer_id references customers,
                                        created_at, total real);
                    create table churn(customer_id references customers, date text, gone int);""",
                    customers=[(n, 20 + n * 7 % 50) for n in range(400)],
                    churn=labels,
                    orders=[
                        (n, who, odd[name] if n == 7 and name in odd else spell(time), total)
                        for n, (who, time, total) in enumerate(orders)
                    ],
                )
                draft = self.init(name + ".db --target churn.gone")
                self.assertEqual(draft["vertices"]["orders"]["time"], "created_at")
                self.assert_chance(self.json("train m.json --strict"))

    def test_outcomes_are_left_out_or_dated_and_strong_predictors_stay(self):
        pick = self.random
        loans = [
            (f"l{n}", f"c{pick.randrange(500)}", pick.uniform(0, 700), pick.random() < 0.3)
            for n in range(3000)
        ]
        self.table("customers.csv", "customer_id,age", [(f"c{n}", n % 60) for n in range(500)])
        self.table(
            "loans.csv",
            "loan_id,customer_id,date,defaulted,recovery_fee,score",
            [
                (loan, who, day(time), int(lost), lost * pick.randint(10, 99), pick.gauss(3 * lost))
                for loan, who, time, lost in loans
            ],
        )
        self.table(
            "collections.csv",
            "collection_id,loan_id,customer_id,closed_at",
            [
                ("k" + n, n, who, day(time + pick.uniform(60, 200)))
                for n, who, time, y in loans
                if y
            ],
        )
        draft = self.init(". --target loans.defaulted")
        self.assertRegex(self.said, 'recovery_fee is left out.*add it to the "features"')
        self.assertEqual(
            draft["vertices"]["loans"].pop("features"), [{"column": "score", "type": "numeric"}]
        )
        self.manifest(draft)
        self.assert_chance(self.json("train m.json"))

    def test_events_keep_their_time_whatever_its_name_and_however_often_blank(self):
        paid = [self.events(1 / 40, 360) for _ in range(1500)]
        self.table("customers.csv", "customer_id,age", [(f"c{n}", n % 50) for n in range(1500)])
        self.table(
            "labels.csv",
            "customer_id,date,churn",
            [
                (f"c{n}", day(start), int(not any(start <= time < start + 30 for time in times)))
                for start in range(90, 331, 30)
                for n, times in enumerate(paid)
            ],
        )
        rows = sorted((time, f"c{n}") for n, times in enumerate(paid) for time in times)
        for column, blank in (("paid_at", 0), ("date", 0.12)):
            with self.subTest(column):
                self.table(
                    "payments.csv",
                    f"payment_id,customer_id,{column},amount",
                    [
                        (f"p{n}", who, "" if self.random.random() < blank else day(time), n % 45)
                        for n, (time, who) in enumerate(rows)
                    ],
                )
                draft = self.assert_draft_at_chance(". --target labels.churn --horizon 30d")
                self.assertEqual(draft["vertices"]["payments"]["time"], column)


class Manifests(Case):
    def churn(self, rate, end, starts, horizon, spell=day, spell_label=None):
        """Orders at one rate for all, and whether a customer has none within the horizon."""
        events = [self.events(rate, end) for _ in range(400)]
        rows = sorted((time, f"c{n}") for n, times in enumerate(events) for time in times)
        self.table(
            "orders.csv", "id,customer,date", [(n, c, spell(t)) for n, (t, c) in enumerate(rows)]
        )
        self.table(
            "labels.csv",
            "customer,date,churn",
            [
                (
                    f"c{n}",
                    (spell_label or spell)(at),
                    int(not any(0 <= t - at < horizon for t in own)),
                )
                for at in starts
                for n, own in enumerate(events)
            ],
        )

    def test_examples_before_their_own_vertex_are_refused(self):
        self.copy("cutoff-before-own-row")
        self.assert_refused("train graph.json", "300 of the 300 examples are before their own")

    def test_short_years_with_slashes_are_ambiguous(self):
        self.copy("dates-ymd-slashes")
        self.assert_refused("relations m.json", "%y/%m/%d")

    def test_placeholders_in_a_column_of_dates_are_blank(self):
        self.copy("placeholder-date-feature")
        self.assertGreater(self.json("train graph.json")["auc"], 90)
        self.assertIn("has 6 cells that are no date", self.said)

    def test_a_placeholder_does_not_set_the_time_of_a_forecast(self):
        self.copy("placeholder-time")
        self.hgnn("train graph.json --model paths --out paths")
        labels = [row["label"] for row in rows_of(self.hgnn("predict paths graph.json"))]
        self.assertEqual((len(labels), labels.count("1")), (40, 20))
        self.hgnn("train graph.json --out run")
        self.assertIn("9999-12-31", self.said)
        forecasts = self.hgnn("predict run graph.json")
        orders = (self.folder / "orders.csv").read_text().splitlines(keepends=True)
        (self.folder / "orders.csv").write_text("".join(o for o in orders if "9999-" not in o))
        self.assertEqual(self.hgnn("predict run graph.json"), forecasts)

    def test_times_in_two_units_are_refused(self):
        self.copy("seconds-and-milliseconds")
        self.assert_refused("train graph.json", "different units", "orders.csv", "labels.csv")

    def test_nobody_is_born_in_the_future(self):
        self.copy("two-digit-birth-year")
        self.assertEqual(self.json("train graph.json")["auc"], 100)

    def test_a_test_table_older_than_the_edges_is_refused(self):
        self.copy("test-table-earlier")
        self.assert_refused("train graph.json", "test.csv", "their own future")

    def test_several_examples_of_a_vertex_need_a_horizon(self):
        self.churn(1 / 130, 1100, range(200, 900, 14), 90)
        manifest = forecast("churn", "90d")
        self.manifest(manifest)
        scores = self.json("train m.json --strict")
        self.assertLess(abs(scores["auc"] - 50), 5)
        self.assertIn("training examples left out", self.said)
        del manifest["labels"]["horizon"]
        self.manifest(manifest)
        self.assert_refused("train m.json", "several examples", '"horizon"')

    def test_a_horizon_may_name_a_column_of_times_or_of_durations(self):
        self.churn(1 / 43, 420, range(60, 360, 14), 30)
        self.manifest(forecast("churn", "30d"))

        def inputs():
            self.hgnn("features m.json --order 1 --out f.csv")
            return rows_of((self.folder / "f.csv").read_text())

        def ageless(rows):
            return [{key: row[key] for key in row if "days" not in key} for row in rows]

        expected = inputs()
        with open(self.folder / "labels.csv") as file:
            rows = list(csv.reader(file))[1:]
        end = {day(at): day(at + 29) for at in range(400)}
        self.table(
            "labels.csv", "customer,date,churn,wait,end", [[*r, "30d", end[r[1]]] for r in rows]
        )
        self.manifest(forecast("churn", "wait"))
        self.assertEqual(inputs(), expected)
        # The same labels are known to each example, but are dated by the last day of their window.
        self.manifest(forecast("churn", "end"))
        self.assertEqual(ageless(inputs()), ageless(expected))

    def test_numbers_that_look_like_dates_are_asked_about(self):
        self.churn(1 / 43, 420, range(60, 360, 7), 30, lambda time: day(time, "%Y%m%d"))
        self.manifest(forecast("churn", 30))
        self.assert_refused("train m.json", "look like dates", '"date_format": "%Y%m%d"')
        self.manifest(forecast("churn", "30d") | {"date_format": "%Y%m%d"})
        self.assert_chance(self.json("train m.json"))

    def test_zoned_beside_unzoned_times_need_the_zone(self):
        starts = [at + 0.5 for at in range(20, 60, 2)]  # in winter, 5 hours from UTC
        self.churn(
            1 / 2, 62, starts, 0.5, lambda t: day(t - 5 / 24, "%F %T"), lambda t: day(t, "%F %TZ")
        )
        manifest = forecast("churn", "12h")
        self.manifest(manifest)
        self.assert_refused("train m.json", "orders.csv", '"zone"')
        losses = set()
        for zone in ("-05:00", "America/New_York"):
            manifest["vertices"]["order"]["zone"] = zone
            self.manifest(manifest)
            self.assert_chance(scores := self.json("train m.json --strict"))
            losses.add(scores["log_loss"])
        self.assertEqual(len(losses), 1)

    def test_a_value_is_hidden_until_it_is_known(self):
        gone = [self.random.randrange(2) for _ in range(900)]
        at = [100 + 10 * (n % 20) for n in range(900)]
        self.table(
            "labels.csv", "customer,date,gone", zip(range(900), map(day, at), gone, strict=True)
        )
        self.table(
            "orders.csv",
            "id,customer,date,status,closed",
            [(n, n, day(at[n] - 3), "ab"[gone[n]], day(at[n] + 4)) for n in range(900)],
        )
        for known, seen in (("closed", False), ("7d", False), ("1d", True)):
            with self.subTest(known):
                self.manifest(forecast("gone", "7d", [{"column": "status", "known": known}]))
                scores = self.json("train m.json")
                self.assertEqual(scores["auc"], 100) if seen else self.assert_chance(scores)

    def test_a_planned_date_is_known_with_its_row(self):
        late = [self.random.randrange(2) for _ in range(900)]
        at = [100 + 10 * (n % 20) for n in range(900)]
        self.table(
            "labels.csv", "customer,date,late", zip(range(900), map(day, at), late, strict=True)
        )
        self.table(
            "orders.csv",
            "id,customer,date,due",
            [(n, n, day(at[n] - 3), day(at[n] + 2 + 40 * late[n])) for n in range(900)],
        )
        self.manifest(forecast("late", "7d", ["due"]))
        self.assert_chance(self.json("train m.json"))
        self.manifest(forecast("late", "7d", [{"column": "due", "known": 0}]))
        self.assertGreater(self.json("train m.json")["auc"], 99)

    def test_a_forecast_of_data_by_day_is_as_of_the_next_midnight(self):
        active = [[self.random.random() < 0.3] for _ in range(300)]
        for days in active:
            for _ in range(80):
                days.append(self.random.random() < (0.9 if days[-1] else 0.05))
        cells = [(f"u{n}", at, own[at]) for at in range(80) for n, own in enumerate(active)]
        self.table(
            "orders.csv", "id,customer,date", [(f"{u}.{d}", u, day(d)) for u, d, y in cells if y]
        )
        self.table(
            "labels.csv", "customer,date,y", [(u, day(d), int(y)) for u, d, y in cells if d > 39]
        )
        self.manifest(forecast("y", "1d"))
        self.hgnn("train m.json --out run")
        answers = self.hgnn("predict run m.json")
        self.assertEqual(answers, self.hgnn(f"predict run m.json --at {day(80)}"))
        for row in rows_of(answers):
            self.assertEqual(row["label"], str(int(active[int(row["id"][1:])][79])))

    def test_the_extremes_of_a_hub_are_of_all_its_rows(self):
        # Both have the same first day, least and most. The hub has them among 3,000 rows.
        rows = [("hub", day(n), 1000 if n == 0 else 0.5 if n == 9 else 100) for n in range(3000)]
        rows += [("small", day(0), 1000), ("small", day(9), 0.5), ("small", day(2999), 100)]
        rows += [(f"c{n % 200}", day(n), self.random.randint(1, 200)) for n in range(3000)]
        self.table(
            "orders.csv", "id,customer,date,amount", [(n, *row) for n, row in enumerate(rows)]
        )
        self.table(
            "labels.csv",
            "customer,date,y",
            [
                (who, day(at), self.random.randrange(2))
                for at in (3000, 3030, 3060, 3090)
                for who in ["hub", "small", *(f"c{n}" for n in range(200))]
            ],
        )
        self.manifest(forecast("y", "30d", ["amount"]))
        self.hgnn("features m.json --order 1 --out f.csv")
        all_rows = rows_of((self.folder / "f.csv").read_text())
        hub, small = (next(r for r in all_rows if r["id"] == who) for who in ("hub", "small"))
        for word in ("first", "minimum", "maximum"):
            names = [name for name in hub if word in name and "~by" in name]
            self.assertTrue(names, list(hub))
            self.assertEqual([hub[name] for name in names], [small[name] for name in names])


class Links(Case):
    """Purchases are random, and side tables repeat most of them."""

    def setUp(self):
        super().setUp()
        pairs = sorted(
            {(self.random.randrange(600), self.random.randrange(300)) for _ in range(7000)}
        )
        self.random.shuffle(pairs)
        rows = [(n, f"u{u}", f"p{p}", day(n * 300 // len(pairs))) for n, (u, p) in enumerate(pairs)]
        self.table("buys.csv", "id,user,product,date", rows)
        self.table(
            "most.csv", "id,user,product", [r[:3] for r in rows if self.random.random() < 0.8]
        )
        self.buys = edge("buys.csv", "user", "user", "product", "product")
        self.rated = edge("most.csv", "user", "user", "product", "product")

    def links(self, **edges):
        self.manifest({"edges": {"buys": self.buys} | edges, "links": {"edge": "buys"}})

    def test_an_undated_table_beside_times_is_refused_until_it_is_called_timeless(self):
        self.buys["time"] = "date"
        self.links(rated=self.rated)
        self.assert_refused("train m.json", "edges.rated", '"time": false')
        self.links(rated=self.rated | {"time": False})
        self.assertGreater(self.json("train m.json")["mrr"], 0.5)

    def test_copies_and_chance_are_warned_of(self):
        invoices = {
            end: edge("most.csv", "invoice", "id", end + "s", end) for end in ("user", "product")
        }
        for entry in invoices.values():
            entry["to"]["type"] = entry["to"]["column"]
        for edges, warning in (
            ({"rated": self.rated}, "only repeats the link"),
            (invoices, "only repeats the link"),
            ({}, "no better than popularity"),
        ):
            self.links(**edges)
            self.assertIn(warning, self.hgnn("train m.json") + self.said)
