"""What every call hands the library: its threads, where progress goes, and values as JSON."""

import atexit
import datetime
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._errors import ArgumentError

atexit.register(_core.before_exit)


def make_call(threads: int | None, progress: bool | None) -> _core.Call:
    stream = sys.stderr
    if stream is None:
        return _core.Call(threads, None, False)
    terminal = "ipykernel" in sys.modules or stream.isatty()

    def write(text: str) -> None:
        stream.write(text)
        stream.flush()

    shown = terminal if progress is None else progress
    return _core.Call(threads, write if shown else None, terminal)


def plain(value: object) -> object:
    """What a manifest or a setting would hold for a value that JSON lacks."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, pd.Period):
        return value.start_time.isoformat()
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value).isoformat()
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return f"{pd.Timedelta(value).total_seconds()}s"
    if isinstance(value, np.generic | np.ndarray | pd.Index):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a manifest or a setting cannot hold a {type(value).__name__} here")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except ValueError as error:
        raise ArgumentError(
            f"the numbers of a manifest or a setting must be finite: {error}"
        ) from None


def time_text(time: object) -> str:
    return str(time if isinstance(time, str | int | float) else plain(time))


def settings_json(settings: Mapping[str, Any]) -> str:
    """None stands for a setting that is not given."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "frozen_at" in given:
        given["frozen_at"] = time_text(given["frozen_at"])
    return to_json(given)
