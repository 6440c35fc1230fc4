"""What an analyst would do with a manifest's tables: aggregates by window, and LightGBM.

For each table with times that names the labelled vertices, it takes the count, mean, minimum and
maximum of every numeric feature over the last 30, 90 and 365 days and over all time, the latest
values, and the days since the first and the latest row. It prints one JSON object.
"""

import argparse
import json
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, roc_auc_score

Entry = dict[str, Any]
WINDOWS = (30, 90, 365, np.inf)


def days(dates: Any) -> Any:
    return (pd.to_datetime(dates) - pd.Timestamp(0)) / pd.Timedelta(days=1)


class Tables:
    def __init__(self, manifest: Path) -> None:
        self.folder = manifest.parent
        self.manifest = json.loads(manifest.read_text())

    def read(self, entry: Entry) -> pd.DataFrame:
        return pd.read_csv(self.folder / entry["file"], na_values=["\\N"])

    def times(self, entry: Entry, rows: pd.DataFrame) -> Any:
        if isinstance(entry["time"], str):
            return days(rows[entry["time"]])
        link = self.manifest["edges"][entry["time"]["via"]]["to"]
        parent = self.manifest["vertices"][link["type"]]
        parents = self.read(parent).set_index(parent["id"])
        return rows[link["column"]].map(self.times(parent, parents))

    def histories(self, labelled: str) -> Iterator[tuple[Entry, str]]:
        """Each entry with times whose rows name a labelled vertex, and the column that does."""
        for edges in self.manifest["edges"].values():
            for own, other in (("from", "to"), ("to", "from")):
                entry = edges
                if "time" not in entry:
                    entry = self.manifest["vertices"].get(edges[other]["type"], {})
                if edges[own]["type"] == labelled and "time" in entry:
                    yield entry, edges[own]["column"]


def summarise(times: np.ndarray, values: np.ndarray, now: float) -> list[np.ndarray]:
    """`times` ascend, and are all before `now`."""
    parts = [now - times[[0, -1]], values[-1]]
    for window in WINDOWS:
        recent = values[np.searchsorted(times, now - window) :]
        parts.append(np.array([len(recent)]))
        recent = recent if len(recent) else np.full_like(values[:1], np.nan)
        parts += [np.nanmean(recent, 0), np.nanmin(recent, 0), np.nanmax(recent, 0)]
    return parts


def aggregates(tables: Tables, entry: Entry, key: str, ids: Any, nows: np.ndarray) -> np.ndarray:
    rows = tables.read(entry)
    rows = rows.assign(when=tables.times(entry, rows)).sort_values("when", kind="stable")
    names = [name if isinstance(name, str) else name["column"] for name in entry["features"]]
    values = rows[names].select_dtypes("number").to_numpy(float)
    times = rows["when"].to_numpy()
    places = rows.groupby(key).indices
    width = sum(map(len, summarise(times[:1], values[:1], 0)))
    result = np.full((len(nows), width), np.nan)
    for n, (vertex, now) in enumerate(zip(ids, nows, strict=True)):
        own = places.get(vertex, np.array([], int))
        own = own[: np.searchsorted(times[own], now)]
        if len(own):
            result[n] = np.concatenate(summarise(times[own], values[own], now))
    return result


def own_features(tables: Tables, entry: Entry, ids: Any, nows: np.ndarray) -> pd.DataFrame:
    rows = tables.read(entry).set_index(entry["id"]).reindex(ids)[list(entry["features"])]
    for name in rows.select_dtypes(exclude="number"):
        dated = rows[name].str.fullmatch(r"\d{4}-\d\d-\d\d").all()
        rows[name] = nows - days(rows[name]) if dated else rows[name].astype("category")
    return rows.reset_index(drop=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--frozen-at")
    parser.add_argument("--trials", type=int, default=5)
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "(Mean of empty|All-NaN) slice")

    start = time.perf_counter()
    tables = Tables(args.manifest)
    labels, split = tables.manifest["labels"], tables.manifest["split"]
    examples = tables.read(labels)
    ids, truth = examples[labels["id"]], examples[labels["column"]]
    when = days(examples[labels["time"]]).to_numpy()
    nows = np.minimum(when, days(args.frozen_at)) if args.frozen_at else when
    parts = [aggregates(tables, *found, ids, nows) for found in tables.histories(labels["type"])]
    own = own_features(tables, tables.manifest["vertices"][labels["type"]], ids, when)
    features = own.join(pd.DataFrame(np.hstack(parts)).add_prefix("x"))
    preparation = time.perf_counter() - start

    train, test = when < days(split["validation"]), when >= days(split["test"])
    validation = ~train & ~test
    numeric = labels.get("task") == "regression"
    scores = []
    for seed in range(args.trials):
        # Both settings are tried on validation data, as hgnn tries its orders.
        models = [
            lightgbm.train(
                {
                    "objective": "l1" if numeric else "binary",
                    "learning_rate": 0.03,
                    "num_leaves": leaves,
                    "feature_fraction": 0.5,
                    "bagging_fraction": 0.8,
                    "bagging_freq": 1,
                    "seed": seed,
                    "verbose": -1,
                },
                lightgbm.Dataset(features[train], truth[train]),
                num_boost_round=2000,
                valid_sets=[lightgbm.Dataset(features[validation], truth[validation])],
                callbacks=[lightgbm.early_stopping(50, verbose=False)],
            )
            for leaves in (7, 31)
        ]
        best = min(models, key=lambda model: min(model.best_score["valid_0"].values()))
        score = mean_absolute_error if numeric else roc_auc_score
        scores.append(score(truth[test], best.predict(features[test])) * (1 if numeric else 100))
    seconds = preparation + (time.perf_counter() - start - preparation) / args.trials
    print(json.dumps({"mae" if numeric else "auc": float(np.mean(scores)), "seconds": seconds}))


if __name__ == "__main__":
    main()
