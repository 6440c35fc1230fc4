"""The columns of a DataFrame as the arrays that the library reads, and its texts back as values."""

import datetime
import numbers
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LISTS = (list, tuple, set, frozenset, np.ndarray)
UNKNOWN = "unknown"  # the kind of a column that is absent, or in a file


def cell_text(value: Any, delimiter: str | None = None) -> str:
    """What a file would hold for one Python object. A blank is a missing value."""
    if isinstance(value, str):
        return value
    if isinstance(value, LISTS):
        parts = sorted(value) if isinstance(value, set | frozenset) else list(value)
        if delimiter is None and parts and all(isinstance(part, numbers.Real) for part in parts):
            return "[" + ", ".join(map(str, parts)) + "]"
        return (delimiter or "|").join(map(cell_text, parts))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    return value.hex() if isinstance(value, bytes) else str(value)


@dataclass(frozen=True)
class Column:
    """source.hpp makes an hgnn::TypedColumn of it."""

    kind: str  # a NumPy type of numbers, "dates", "utf8" or "objects"
    values: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    codes: NDArray[np.int32] | None = None
    offsets: NDArray[np.int64] | None = None  # for "utf8"
    text_of: Callable[[Any], str] = cell_text  # for "objects"


def arrow_texts(series: Any) -> Column:
    array = series.array.__arrow_array__().cast("large_string")
    array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    _, offsets, data = array.buffers()
    return Column(
        "utf8",
        np.frombuffer(data or b"", np.uint8),
        series.isna().to_numpy() if array.null_count else None,
        offsets=np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset),
    )


def to_column(series: Any, delimiter: str | None = None) -> Column:
    def array(of: Any, dtype: str, **options: Any) -> NDArray[Any]:
        return np.require(of.to_numpy(dtype, **options), requirements=("C", "A"))

    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.ArrowDtype) and series.dtype.name.startswith("dictionary"):
        series = series.astype(object).astype("category")
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        names = (
            dtype.categories.astype(str) if dtype.categories.dtype.kind == "b" else dtype.categories
        )
        values = to_column(pd.Series(names), delimiter)
        return replace(values, codes=array(series.cat.codes, "int32"))
    if dtype.kind == "b":
        codes = array(series.astype("boolean").astype("Int8"), "int32", na_value=-1)
        return Column("objects", np.array(["False", "True"], object), codes=codes)
    if dtype.kind in "iu":
        kind = "uint64" if dtype.kind == "u" else "int64"
        if not series.hasnans:
            return Column(kind, array(series, kind))
        return Column(kind, array(series, kind, na_value=0), array(series.isna(), "bool"))
    if dtype.kind == "f":
        kind = "float32" if dtype.itemsize <= 4 else "float64"
        return Column(kind, array(series, kind, na_value=np.nan))
    if dtype.kind == "m":
        return to_column(series.dt.total_seconds())
    if dtype.kind == "M":
        moments = pd.DatetimeIndex(pd.to_datetime(series, utc=True)).tz_localize(None).to_numpy()
        return Column("dates", (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    in_arrow = getattr(dtype, "storage", "").startswith("pyarrow")
    if dtype.type is str and in_arrow and len(series) > 0:
        return arrow_texts(series)
    objects = np.require(np.asarray(series, object), requirements=("C", "A"))
    return Column("objects", objects, text_of=partial(cell_text, delimiter=delimiter))


class Frame:
    """A DataFrame as a table. Its index follows its columns, under its name or as "index"."""

    def __init__(self, frame: pd.DataFrame, unnamed_index: bool = True) -> None:
        self.frame = frame.copy(deep=False)
        self.header = [str(name) for name in frame.columns]
        self.levels: list[int] = []
        for level, name in enumerate(frame.index.names):
            text = "index" if name is None else str(name)
            if text not in self.header and (unnamed_index or name is not None):
                self.header.append(text)
                self.levels.append(level)
        self.delimiters: dict[str, str] = {}  # with which the manifest splits a column's cells

    def __len__(self) -> int:
        return len(self.frame)

    def series(self, place: int) -> "pd.Series[Any]":
        if place < self.frame.shape[1]:
            return self.frame.iloc[:, place]
        level = self.levels[place - self.frame.shape[1]]
        return pd.Series(self.frame.index.get_level_values(level))

    def column(self, place: int) -> Column:
        return to_column(self.series(place), self.delimiters.get(self.header[place]))

    def kind(self, name: object) -> str:
        """What a column holds: "numbers", "booleans", "lists" or "text", or UNKNOWN."""
        if not isinstance(name, str | int) or str(name) not in self.header:
            return UNKNOWN
        series = self.series(self.header.index(str(name)))
        sample = series.dropna().head(1000).tolist()
        for kind, types in (
            ("booleans", (bool, np.bool_)),
            ("numbers", (numbers.Real,)),
            ("lists", LISTS),
        ):
            if sample and all(isinstance(value, types) for value in sample):
                return kind
        return "text" if sample else UNKNOWN

    def keep(self) -> None:
        """Before pandas 3, an edit of the user's frame would reach this one."""
        if int(pd.__version__.split(".")[0]) < 3:
            self.frame = self.frame.copy()


def to_number(text: str) -> int | float:
    """Exactly, which pandas.to_numeric is not."""
    return int(text) if text.removeprefix("-").isdigit() else float(text)


def to_values(texts: Sequence[str], kinds: Set[str]) -> "pd.Series[Any]":
    """Ids or labels as numbers or booleans, if all their columns are of that kind."""
    read: Callable[[str], Any] = str
    if kinds == {"booleans"}:
        read = {"False": False, "True": True, "false": False, "true": True}.__getitem__
    elif kinds == {"numbers"}:
        read = to_number
    try:
        values = [read(text) if text else None for text in texts]
    except (KeyError, ValueError):  # such as an unknown id that was asked about
        return to_values(texts, set())
    return pd.Series(pd.array(values) if read is not str and None in values else values)


def answer_kinds(names: Iterable[str]) -> set[str]:
    """Of a question's classes, which for a comparison are "false" and "true"."""
    distinct = set(names)
    return {"booleans"} if distinct <= {"false", "true"} else class_kinds(distinct, set())


def class_kinds(names: Iterable[str], columns: Set[str]) -> set[str]:
    """New data has no labels to go by, so unless a column says text, the names decide."""
    distinct = set(names) - {""}
    if "text" not in columns:
        for kind in ("booleans", "numbers"):
            values = to_values(list(distinct), {kind})
            if values.dtype.kind in "biuf" and {cell_text(value) for value in values} == distinct:
                return {kind}
    return {"text"}


def to_times(texts: Sequence[str]) -> "pd.Series[Any]":
    """The library's times are all plain numbers, or all dates in UTC."""
    try:
        return pd.Series([to_number(text) for text in texts])
    except ValueError:
        moments = pd.Series([text.removesuffix("Z") for text in texts])
        return pd.to_datetime(moments, format="ISO8601")
