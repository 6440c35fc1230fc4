"""The data of a call, as the files that the library's loader is given."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._call import to_json
from ._columns import UNKNOWN, Frame
from ._errors import ArgumentError

Data = str | os.PathLike[str] | Mapping[str, Any]
NAMED_DATA = ("demo", "dblp", "movie", "foursquare")


LIST_DELIMITER = "\x1f"  # which no id or class holds


def absolute(path: str | os.PathLike[str]) -> str:
    name = _core.without_password(os.fspath(path))
    return name if name.startswith("postgresql://") else os.path.abspath(os.path.expanduser(name))


def are_tables(data: Mapping[str, Any]) -> bool:
    return len(data) > 0 and all(isinstance(value, pd.DataFrame) for value in data.values())


class Source:
    """source.hpp reads it. Its paths are absolute, so that it outlasts a change of folder."""

    def __init__(
        self,
        data: Data,
        *,
        ask: str = "",
        strict: bool = False,
        seed: int = 0,
        multi_label: bool = False,
        edge_labels: bool = False,
        directed: bool = False,
        memory_budget: int | None = None,
    ) -> None:
        self.ask = ask
        self.strict = bool(strict)
        self.seed = seed
        self.multi_label = bool(multi_label)
        self.edge_labels = bool(edge_labels)
        self.directed = bool(directed)
        self.memory_budget = memory_budget
        self.files: dict[str, bytes | Frame] = {}
        # Frame.kind of the columns that hold each type's ids, and the labels.
        self.id_kinds: dict[str, set[str]] = defaultdict(set)
        self.target_kinds = self.id_kinds
        self.label_kinds: set[str] = set()
        if isinstance(data, Mapping) and are_tables(data):
            self.name = self.title = "tables"
            self._add_tables(data)
        elif isinstance(data, Mapping):
            self.name = self.title = "manifest"
            self._names: dict[int, str] = {}
            manifest = {key: self._section(key, value) for key, value in data.items()}
            self.files[self.name] = to_json(manifest).encode()
        elif isinstance(data, str | os.PathLike):
            self.title = _core.without_password(os.fspath(data))
            self.name = self.title if data in NAMED_DATA else absolute(data)
        else:
            raise TypeError(
                "the data must be a path, a dict of DataFrames, or a manifest as a dict, which "
                f"says how your tables make a graph; got a {type(data).__name__}"
                + (", of which hgnn.from_pyg makes one" if hasattr(data, "edge_types") else "")
            )

    def keep(self) -> "Source":
        """Makes it proof against later edits of the user's frames."""
        for content in self.files.values():
            if isinstance(content, Frame):
                content.keep()
        return self

    def _add_tables(self, tables: Mapping[str, pd.DataFrame]) -> None:
        frames = {str(name): Frame(frame, unnamed_index=False) for name, frame in tables.items()}
        self.files.update(frames)
        kinds = [
            {
                frame.kind(own)
                for name, frame in frames.items()
                for own in frame.header
                if (name.lower(), own.lower()) == (table.lower(), column.lower())
            }
            for table, column in (_core.id_columns(self.ask) if self.ask else [("", "")])
        ]
        self.id_kinds = defaultdict(lambda: kinds[0])
        self.target_kinds = defaultdict(lambda: kinds[-1])

    def _section(self, key: str, value: Any) -> Any:
        """Whatever does not have a manifest's shape is left for the library to refuse."""
        if not isinstance(value, Mapping):
            return value
        if key in ("vertices", "edges"):
            return {name: self._entry(key, name, entry) for name, entry in value.items()}
        if key == "links":
            return {
                part: table if part == "edge" else self._held_out(part, table)
                for part, table in value.items()
            }
        return self._entry(key, key, value)

    def _held_out(self, name: str, table: Any) -> Any:
        if isinstance(table, Mapping):
            return self._entry("links", name, table)
        return self._file(name, table)

    def _entry(self, section: str, name: str, given: Any) -> Any:
        if not isinstance(given, Mapping) or "file" not in given:
            return given
        entry = {**given, "file": self._file(name, given["file"])}
        features = entry.get("features")
        if isinstance(features, np.ndarray) and features.ndim == 2:
            features = [features]
        if isinstance(features, list | tuple):
            entry["features"] = features = [self._feature(name, item) for item in features]
        else:
            features = []
        ends = [end for end in ("from", "to") if isinstance(entry.get(end), Mapping)]
        entry |= {end: dict(entry[end]) for end in ends}
        for part in entry["file"] if isinstance(entry["file"], list) else [entry["file"]]:
            frame = self.files.get(str(part))
            kind = frame.kind if isinstance(frame, Frame) else lambda _: UNKNOWN
            if section in ("vertices", "labels"):
                self.id_kinds[str(entry.get("type", name))].add(kind(entry.get("id")))
            for item in [entry] if section == "labels" else [entry[end] for end in ends]:
                own = kind(item.get("column"))
                if own == "lists":
                    item.setdefault("delimiter", LIST_DELIMITER)
                elif section == "labels":
                    self.label_kinds.add(own)
                else:
                    self.id_kinds[str(item.get("type"))].add(own)
            for item in (entry, *(entry[end] for end in ends), *features):
                if isinstance(frame, Frame) and isinstance(item, Mapping) and "delimiter" in item:
                    frame.delimiters[str(item.get("column"))] = item["delimiter"]
        return entry

    def _file(self, name: str, file: Any) -> Any:
        if isinstance(file, list | tuple):
            return [self._file(name, part) for part in file]
        if isinstance(file, str | os.PathLike):
            return absolute(file)
        if not isinstance(file, pd.DataFrame):
            raise TypeError(
                f'the "file" of {name!r} must be a path or a pandas DataFrame, or a list of '
                f"them; got a {type(file).__name__}"
            )
        # Entries that share a table must share its name, since that shows leaks and times.
        if id(file) not in self._names:
            self._names[id(file)] = self._add(name, "DataFrame[{}]", Frame(file))
        return self._names[id(file)]

    def _feature(self, name: str, item: Any) -> Any:
        if isinstance(item, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, np.ascontiguousarray(item, np.float32))
            return self._add(name, "array[{}].npy", buffer.getvalue())
        if isinstance(item, os.PathLike) or (isinstance(item, str) and item.endswith(".npy")):
            return absolute(item)
        return item

    def _add(self, entry: str, pattern: str, content: bytes | Frame) -> str:
        """Holds the content under a name that tells messages which entry it is of."""
        stem = re.sub(r"[/*?]", "_", str(entry))
        name, count = pattern.format(stem), 1
        while name in self.files:
            count += 1
            name = pattern.format(f"{stem} {count}")
        self.files[name] = content
        return name


def split_settings(data: Data, settings: dict[str, Any]) -> Source:
    """Moves the settings that are about loading into a source. Two of them are about both."""
    own = {name: settings.pop(name, None) for name in ("multi_label", "edge_labels", "directed")}
    for name in ("seed", "memory_budget"):
        value = settings.get(name)
        if isinstance(value, int | np.integer) and 0 <= value < 2**64:  # or the library refuses it
            own[name] = int(value)
    ask = settings.pop("ask", None) or ""
    if not ask and isinstance(data, Mapping) and are_tables(data):
        raise ArgumentError("tables without a manifest need a question; give `ask`")
    return Source(data, ask=ask, strict=settings.pop("strict"), **own)
