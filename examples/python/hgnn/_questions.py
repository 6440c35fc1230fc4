"""A predictive question beside training on it: its examples, and its tests at several times."""

import json
import operator
import os
from typing import Any

import pandas as pd

from . import _core
from ._call import make_call, settings_json, time_text
from ._columns import answer_kinds, to_times, to_values
from ._errors import ScoreWarning, warn
from ._run import Time
from ._source import Data, split_settings


def examples(
    data: Data,
    ask: str | None = None,
    *,
    at: Time | None = None,
    strict: bool = False,
    threads: int | None = None,
) -> pd.DataFrame:
    """List the examples that training on a question has, or with `at` all those of that time.

    The columns are `id`, `time` and `answer`. A list is text, with | between its ids. The other
    arguments are as for `train`.
    """
    source = split_settings(data, {"ask": ask, "strict": strict})
    time = None if at is None else time_text(at)
    rows = _core.list_examples(source, time, make_call(threads, None))
    warn(rows["notes"])
    kinds = {"numbers"} if rows["numeric"] else answer_kinds(rows["answer"])
    kinds = {"text"} if ask and len(_core.id_columns(ask)) > 1 else kinds
    return pd.DataFrame(
        {
            "id": to_values(rows["id"], source.id_kinds[rows["type"]]),
            "time": to_times(rows["time"]),
            "answer": to_values(rows["answer"], kinds),
        }
    )


def backtest(
    data: Data,
    ask: str | None = None,
    *,
    times: int = 4,
    out: str | os.PathLike[str] | None = None,
    strict: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train and score a question at each of the last `times` times, a window apart.

    A row has the `time`, the scores on the window after it, and the rule's as `baseline.auc` and
    so on. `out` gets the latest run, whose report charts them all. The rest is as for `train`.
    """
    settings.update(ask=ask, strict=strict)
    source, call = split_settings(data, settings), make_call(threads, progress)
    text = _core.backtest(source, settings_json(settings), operator.index(times), out or "", call)
    tests = json.loads(text)
    warn((f"{test['time']}: {doubt}" for test in tests for doubt in test["doubts"]), ScoreWarning)
    scores = pd.json_normalize([test["metrics"] for test in tests])
    scores.insert(0, "time", to_times([test["time"] for test in tests]))
    return scores
