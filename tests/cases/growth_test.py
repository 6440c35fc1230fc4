"""The work grows no faster than the job."""

import gzip
import resource

from case import Case, edge


def within(mebibytes):
    return lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))


class Growth(Case):
    def test_an_oversized_gzip_file_is_refused_before_it_is_held(self):
        (self.folder / "e.csv.gz").write_bytes(60 * gzip.compress(b"1,2\n" * (10 << 18)))
        self.manifest({"edges": {"e": edge("e.csv.gz", "a", "1", "b", "2")}})
        done = self.attempt("relations m.json --threads 1", preexec_fn=within(200))
        self.assertIn("unpacks to more than", done.stderr)

    def test_past_labels_of_many_classes_take_no_column_each(self):
        labels = {"type": "user", "file": "rows.csv", "id": "user", "column": "next"}
        self.manifest(
            {
                "edges": {"e": edge("rows.csv", "user", "user", "shop", "shop", time="t")},
                "labels": labels | {"time": "t", "horizon": 1},
            }
        )
        columns = set()
        for classes in (100, 1000):
            rows = [
                (n % 200, n % 7, f"k{self.random.randrange(classes)}", n // 200)
                for n in range(6000)
            ]
            self.table("rows.csv", "user,shop,next,t", rows)
            columns.add(self.json("features m.json --order 1 --out f.npy")["columns"])
        self.assertEqual(len(columns), 1)
