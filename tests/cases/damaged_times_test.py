"""Databases whose labels are coin flips, and whose later rows give them away. However their times
are spelt and damaged, `init` and `train` end near chance, or refuse."""

import json
import os
import random
from datetime import UTC, datetime, timedelta, timezone

from case import Case

DAY = 86_400
START = 1_650_000_000 // DAY * DAY


def spelt(pattern, hours=0):
    return lambda time: datetime.fromtimestamp(time, timezone(timedelta(hours=hours))).strftime(
        pattern
    )


SPELLINGS = [
    lambda time: time,
    lambda time: time * 10**3,
    lambda time: time * 10**6,
    lambda time: time * 10**9,
    lambda time: time / DAY + 2440587.5,
    lambda time: time / DAY + 25569,
    lambda time: time // DAY + 25569,
    lambda time: (time - START) // DAY,
    spelt("%F"),
    spelt("%F %T"),
    spelt("%FT%TZ"),
    spelt("%F %T +0000 UTC"),
    spelt("%F %T%z", -5),
    spelt("%F %T EST", -5),
    spelt("%F %T Asia/Tokyo", 9),
    spelt("%Y%m%d"),
    spelt("%y%m%d"),
    spelt("%d.%m.%Y %H:%M"),
    spelt("%m/%d/%Y %I:%M\u202f%p"),
    spelt("%d-%b-%y"),
    spelt("week %V of %G"),
]
DAMAGE = [
    "",
    "0",
    "NaT",
    "infinity",
    "0000-00-00",
    "1900-01-01",
    "9999-12-31",
    "0202-05-01",
    "soon",
]
TIME_NAMES = ["date", "created_at", "paid_at", "ts", "closed_on", "updated", "logged", "x7"]


class DamagedTimes(Case):
    def write(self, pick):
        """Returns what to give `init`."""
        spell = pick.choice(SPELLINGS)
        spell_label = pick.choice([spell, spell, spelt("%F"), pick.choice(SPELLINGS)])
        customers, labels, events = [], [], []
        for who in range(600):
            at = START + DAY * (100 + 9 * (who % 20))
            gone = pick.randrange(2)
            joined = datetime.fromtimestamp(START - DAY * pick.randrange(900), UTC).date()
            customers.append([f"c{who}", pick.randint(18, 80), str(joined)])
            labels.append([f"c{who}", spell_label(at), gone])
            times = [at - pick.randint(2 * DAY, 90 * DAY) for _ in range(pick.randint(0, 4))]
            times += [at + pick.randint(DAY, 9 * DAY) for _ in range(0 if gone else 3)]
            events += [[f"c{who}", spell(time), pick.randint(500, 9000) / 100] for time in times]
        pick.shuffle(events)
        for rows in (events, labels):
            for row in pick.sample(rows, pick.choice([0, 0, 1, 5, len(rows) // 8])):
                row[1] = pick.choice(DAMAGE)
        tables = {
            "customers": (["customer_id", "age", "created_at"], customers),
            "labels": (["customer_id", pick.choice(["date", "as_of", "cutoff"]), "gone"], labels),
            "events": (
                ["event_id", "customer_id", pick.choice(TIME_NAMES), "amount"],
                [[f"e{n}", *row] for n, row in enumerate(events)],
            ),
        }
        for name, column in (("customers", 2), ("events", 0), ("events", -1)):
            if pick.random() < 0.3:
                for row in [tables[name][0], *tables[name][1]]:
                    del row[column]
        if pick.random() < 0.5:
            for name, (header, rows) in tables.items():
                self.table(f"tables/{name}.csv", ",".join(header), rows)
            return "tables"
        (self.folder / "shop.db").unlink(missing_ok=True)
        script = "".join(f"create table {n}({','.join(t[0])});" for n, t in tables.items())
        self.database("shop.db", script, **{name: rows for name, (_, rows) in tables.items()})
        return "shop.db"

    def test_each_ends_near_chance_or_is_refused(self):
        seeds = range(int(os.environ.get("HGNN_DATABASES", 60)))
        trained = 0
        for seed in seeds:
            with self.subTest(seed=seed):
                tables = self.write(random.Random(seed))
                done = self.attempt(f"init {tables} --target labels.gone")
                if done.returncode == 0:
                    (self.folder / "m.json").write_text(done.stdout)
                    done = self.attempt("train m.json --order 2 --epochs 30 --json")
                self.assertIn(done.returncode, (0, 2), done.stderr)
                if done.returncode == 0:
                    self.assertLess(json.loads(done.stdout)["auc"], 72, done.stderr)
                    trained += 1
        self.assertGreater(trained, len(seeds) / 2)
