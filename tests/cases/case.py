"""A folder in which a test writes tables and runs the command on them, as a user would."""

import csv
import io
import json
import os
import random
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from datetime import datetime, timedelta
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures/cases"
COMMAND = os.environ.get("HGNN_COMMAND", "hgnn")


def day(days, spelling="%Y-%m-%d"):
    return (datetime(2023, 1, 1) + timedelta(days=days)).strftime(spelling)


def edge(file, start, start_column, end, end_column, **more):
    ends = {"from": {"type": start, "column": start_column}}
    return {"file": file, **ends, "to": {"type": end, "column": end_column}, **more}


def forecast(column, horizon, features=(), time="date", **vertices):
    """The manifest for orders.csv and labels.csv."""
    order = {"file": "orders.csv", "id": "id", "time": time, "features": list(features)}
    labels = {"type": "customer", "file": "labels.csv", "id": "customer", "column": column}
    return {
        "vertices": {"order": order, **vertices},
        "edges": {"by": edge("orders.csv", "order", "id", "customer", "customer")},
        "labels": labels | {"time": time, "horizon": horizon},
    }


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.random = random.Random(1)

    def copy(self, fixture):
        shutil.copytree(FIXTURES / fixture, self.folder, dirs_exist_ok=True)

    def table(self, name, header, rows, **dialect):
        (self.folder / name).parent.mkdir(exist_ok=True)
        with open(self.folder / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n", **dialect).writerows([header.split(","), *rows])

    def database(self, name, script, **tables):
        connection = sqlite3.connect(self.folder / name)
        connection.executescript(script)
        for table, rows in tables.items():
            marks = ",".join("?" * len(rows[0]))
            connection.executemany(f"insert into {table} values({marks})", rows)
        connection.commit()
        connection.close()

    def manifest(self, content, name="m.json"):
        (self.folder / name).write_text(json.dumps(content))

    def read_manifest(self, name):
        return json.loads((self.folder / name).read_text())

    def arrivals(self, rate, end):
        """The times of a Poisson process, whose past says nothing of its future."""
        time = self.random.expovariate(rate)
        while time < end:
            yield time
            time += self.random.expovariate(rate)

    def events(self, rate, end):
        return list(self.arrivals(rate, end))

    def attempt(self, arguments, **options):
        return subprocess.run(
            [options.pop("command", COMMAND), *shlex.split(arguments)],
            cwd=self.folder,
            env=os.environ | {"HGNN_CACHE_DIR": str(self.folder / ".cache")},
            capture_output=True,
            encoding="utf-8",
            **options,
        )

    def hgnn(self, arguments, **options):
        done = self.attempt(arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr
        return done.stdout

    def json(self, arguments):
        return json.loads(self.hgnn(arguments + " --json"))

    def init(self, arguments):
        """Drafts m.json."""
        self.manifest(draft := json.loads(self.hgnn("init " + arguments)))
        return draft

    def assert_refused(self, arguments, *causes):
        done = self.attempt(arguments)
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        for cause in causes:
            self.assertIn(cause, done.stderr)

    def assert_chance(self, scores):
        """Within three standard errors of an AUC of 50, for classes of about one size."""
        error = 100 / (3 * scores["examples"]) ** 0.5
        self.assertLess(abs(scores["auc"] - 50), max(3 * error, 4), scores)
