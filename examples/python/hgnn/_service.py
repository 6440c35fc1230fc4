"""A run that takes new rows, and new runs, while it answers."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._call import time_text
from ._columns import cell_text
from ._errors import ArgumentError, warn
from ._run import Run, Time
from ._source import Data, Source

Rows = pd.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]]


def cell(value: Any) -> str | float:
    """A fraction stays a number, since its text depends on the table's decimal mark."""
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, float | np.floating) and math.isfinite(value) and not value.is_integer():
        return float(str(value))
    return cell_text(value)


def records(rows: Rows) -> list[dict[str, str | float]]:
    if isinstance(rows, pd.DataFrame):
        named = [name for name in rows.index.names if name is not None and name not in rows]
        frame = rows.reset_index(named) if named else rows
        columns = [frame.iloc[:, n].array for n in range(frame.shape[1])]
        rows = [dict(zip(frame.columns, own, strict=True)) for own in zip(*columns, strict=True)]
    listed = [rows] if isinstance(rows, Mapping) else rows
    return [{str(name): cell(value) for name, value in row.items()} for row in listed]


class Service(Run):
    """A run with its tables in memory. `hgnn.serve` makes one.

    It answers as a `Run` does, from the tables with all the rows that it has taken. Any threads
    may use it at once, and no answer waits for a change.
    """

    __module__ = "hgnn"

    def __init__(self, run: Run, data: Data | None, journal: str | os.PathLike[str] | None) -> None:
        vars(self).update(vars(run))
        self._source = run._source_of(data)
        self._live = _core.Live(run._run, self._source, journal or "", self._call())
        notes = self._live.predictor(None, self._call()).notes() + self._live.notes()
        warn(note for note in notes if data is not None or note not in self._noted)

    def append(
        self,
        tables: Mapping[str, Rows] | None = None,
        *,
        remove: Mapping[str, Rows] | None = None,
        key: str = "",
    ) -> bool:
        """Add rows to the tables of these names: all of them or, after an error, none.

        The rows are a DataFrame, a dict, or a list of dicts. One whose id its table has corrects
        that row. Each row of `remove` first takes out one that has its cells. If the `key` has
        come before, nothing changes, and the result is False.
        """
        batch = [
            {"table": name, what: records(rows)}
            for what, given in (("remove", remove), ("rows", tables))
            for name, rows in (given or {}).items()
        ]
        answer = self._live.append(json.dumps({"tables": batch, "key": key}), self._call())
        return not json.loads(answer)["repeated"]

    def replace(self, run: Run | str | os.PathLike[str]) -> None:
        """Go on with another run, or the one in this folder."""
        run = run if isinstance(run, Run) else Run(run)
        self._live.replace(run._run, self._call())
        own = ("_source", "_options", "_live", "threads", "progress")
        vars(self).update({name: value for name, value in vars(run).items() if name not in own})

    def evaluate(self, data: Data | None = None) -> dict[str, Any]:
        """Score the run on `data`. The rows that it has taken are only for answers."""
        if data is None:
            raise ArgumentError("give the `data` to score the run on")
        return super().evaluate(data)

    def _predictor(
        self, data: Data | None, at: Time | None, many: bool = True
    ) -> tuple[_core.Predictor, Source]:
        if data is not None:
            return super()._predictor(data, at, many)
        time = None if at is None else time_text(at)
        return self._live.predictor(time, self._call()), self._source_of(None)


def serve(
    run: Run | str | os.PathLike[str],
    data: Data | None = None,
    *,
    journal: str | os.PathLike[str] | None = None,
) -> Service:
    """Load a run's tables once, so that they can take rows.

    `run` may be its folder. `data` is as for `train`; without it, that of the run is used. With
    a `journal`, rows are written to that file before they count, and added again at the start.
    """
    return Service(run if isinstance(run, Run) else Run(run), data, journal)
