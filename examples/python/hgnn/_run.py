"""Training a run, loading one, and asking it questions."""

import contextlib
import datetime
import html
import json
import operator
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd

from . import _core
from ._call import make_call, settings_json, time_text
from ._columns import answer_kinds, cell_text, class_kinds, to_times, to_values
from ._errors import ArgumentError, ScoreWarning, warn
from ._source import Data, Source, split_settings

Id = str | SupportsFloat | tuple[Any, ...]
Ids = Id | Iterable[Id]
Time = str | SupportsFloat | datetime.date | np.datetime64
REPORT = "report.html"


def id_text(id: Any) -> str:
    """A tuple has the parts of a "key"."""
    if isinstance(id, tuple):
        parts = (id_text(part).replace("\\", "\\\\").replace("|", "\\|") for part in id)
        return "|".join(parts) if len(id) > 1 else id_text(*id)
    id = id.tolist() if hasattr(id, "detach") else id  # a tensor
    if isinstance(id, Iterable) and not isinstance(id, str | bytes):
        raise TypeError(f"expected one id, got a {type(id).__name__}")
    return cell_text(id)


def id_texts(ids: Any) -> list[str] | None:
    if isinstance(ids, Mapping | pd.DataFrame):
        raise TypeError(f"expected ids, got a {type(ids).__name__}; give tables as `data=`")
    ids = ids.tolist() if hasattr(ids, "detach") else ids
    if isinstance(ids, Iterable) and not isinstance(ids, str | bytes):
        return [id_text(one) for one in ids]
    return None if ids is None else [id_text(ids)]


class Run:
    """A trained model, with everything that predicting needs. `train` and `load` make one.

    Its methods take `data` as `train` does: the same tables, or later ones. Without it they use
    the data that the run was trained or loaded with. `at` is the time of the answers, for data
    with times; without it, that is just after the last row. Threads may share a run.

    Attributes:
        model: Its name, such as "paths".
        question: The one that it was trained on, or "".
        classes: Their names, in the order of the probabilities. Empty for numbers and links.
        metrics: The test and validation scores, under the keys of `hgnn train --json`. After
            several trials they are means, but the run is the first trial, and saves its own.
        decisions: For people: what hgnn chose, and why.
        folder: Where it is saved, or None.
        report: An HTML page about the training. A notebook shows it for the run.
        threads, progress: As for `train`. They apply to later calls, and may be changed.
    """

    __module__ = "hgnn"

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._run = _core.Run(folder)
        about = json.loads(self._run.describe())
        self.model: str = about["model"]
        self.question: str = about["question"]
        self.classes: list[str] = about["classes"]
        self.metrics: dict[str, Any] = about["metrics"]
        self.decisions: list[str] = about["decisions"]
        self.folder: Path | None = Path(folder)
        report = Path(folder, REPORT)
        self.report: str = report.read_text(encoding="utf-8") if report.is_file() else ""
        self.threads: int | None = None
        self.progress: bool | None = None
        self._multi_label: bool = about["multi_label"]
        self._top: int = about["top"]
        self._source: Source | None = None
        self._options: dict[str, Any] = {}
        self._noted: set[str] = set()
        self._kept: tuple[str | None, _core.Predictor] | None = None

    def predict(
        self,
        data: Data | None = None,
        *,
        ids: Ids | None = None,
        at: Time | None = None,
        details: bool = False,
    ) -> pd.DataFrame:
        """Answer for the `ids`, or for all vertices of the labelled type.

        The columns are `id`, and then `value`, or `label` and each class's probability. With
        several classes at once, a label is a list. `details` adds `evidence`, which is false
        where nothing is known of the vertex, and for forecasts `time`. A run of lists answers
        as `recommend` does.
        """
        if self._top:
            return self.recommend(ids, data, at=at, details=details)
        predictor, source = self._predictor(data, at, many=ids is None)
        answers = predictor.predict(id_texts(ids), self._call())
        columns: dict[str, Any] = {"id": to_values(answers["id"], source.id_kinds[answers["type"]])}
        if not self.classes:
            columns["value"] = np.array(answers["value"], float)
            for name in ("p10", "p50", "p90"):
                if None not in answers[name]:  # as it is from a run of an earlier format
                    columns[name] = np.array(answers[name], float)
        else:
            seen = source.label_kinds | (self._source or source).label_kinds
            kinds = answer_kinds(self.classes) if self.question else class_kinds(self.classes, seen)
            values = to_values(self.classes, kinds).tolist()
            value_of = dict(zip(self.classes, values, strict=True))
            labels = [[value_of[name] for name in own] for own in answers["labels"]]
            columns["label"] = pd.Series(
                labels if self._multi_label else [own[0] for own in labels]
            )
        extra: dict[str, Any] = {}
        if details:
            extra["evidence"] = np.array(answers["evidence"], bool)
            if any(answers["time"]):
                extra["time"] = to_times(answers["time"])
        names = [f"class: {name}" if name in columns | extra else name for name in self.classes]
        probabilities = pd.DataFrame(answers["probabilities"], columns=names)
        return pd.concat([pd.DataFrame(columns), probabilities, pd.DataFrame(extra)], axis=1)

    def recommend(
        self,
        ids: Ids | None = None,
        data: Data | None = None,
        *,
        top: int | None = None,
        edge: str | None = None,
        targets: Ids | None = None,
        at: Time | None = None,
        new_only: bool = False,
        details: bool = False,
    ) -> pd.DataFrame:
        """List the `top` likeliest links of these ids, or of all, or else score `targets`.

        The columns are `id`, `rank`, `target` and `score`. `top` is 10, or as the run's question
        says. `edge` is needed if the run predicts several types, and "~NAME" asks backwards. Only
        the ranker lists what a vertex has had already, unless `new_only`. `details` adds
        `popular`, which is true where the model has nothing to go by.
        """
        predictor, source = self._predictor(data, at)
        chosen = id_texts(targets)
        top = (self._top or 10) if top is None else operator.index(top)
        options = _core.RecommendOptions(edge or "", top, chosen or [], new_only)
        rows = predictor.recommend([] if chosen == [] else id_texts(ids), options, self._call())
        frame = pd.DataFrame(rows, columns=["id", "rank", "target", "score", "popular"])
        if len(popular := frame["id"][frame["popular"].astype(bool)].unique()):
            note = "ids that give the model nothing to go by, which get the popular targets"
            warn([f"{note}: {len(popular)} (first {popular[0]!r})"])
        start, end = predictor.ends(edge or "")
        frame["id"] = to_values(frame["id"].tolist(), source.id_kinds[start])
        frame["target"] = to_values(frame["target"].tolist(), source.target_kinds[end])
        return frame if details else frame.drop(columns="popular")

    def explain(
        self,
        id: Id | None = None,
        data: Data | None = None,
        *,
        top: int = 10,
        at: Time | None = None,
        edge: str | None = None,
        target: Id | None = None,
    ) -> pd.DataFrame:
        """Give the `top` reasons for one answer, strongest first, or without `id` for all.

        A row is one column along one path. Its `effect` is how far it moved the value, or the
        probability of the label. A model without such reasons gives its `attention`. For all
        answers, `id` and `rank` come first.

        For a link to `target`, or to the best one, a row is a path between the two. Its `weight`
        is what it added to the score, unless `from_model` is false. The ranker gives reasons
        instead, with their `target`.
        """
        if top < 1:
            raise ArgumentError(f"`top` must be at least 1, got {top}")
        predictor, source = self._predictor(data, at, many=id is None)
        links = self.metrics["task"] == "links"
        if not links and (edge or target is not None):
            raise ArgumentError("`edge` and `target` are for a run that predicts links")
        if id is None and links and not self._top:
            raise ArgumentError("give `id`, whose link is to be explained")
        if id is None or links:
            targets = [] if target is None else [id_text(target)]
            options = _core.RecommendOptions(edge or "", operator.index(top), targets, False)
            if id is None:
                columns = predictor.all_reasons(operator.index(top), self._call())
                ids = to_values(columns.pop("id"), source.id_kinds[columns.pop("type")])
                frame = pd.DataFrame({"id": ids, "rank": columns.pop("rank"), **columns})
            elif self._top:
                frame = pd.DataFrame(predictor.link_reasons(id_text(id), options, self._call()))
            else:
                names = ["target", "weight", "edges", "types", "ids", "from_model"]
                rows = predictor.paths(id_text(id), options, self._call())
                frame = pd.DataFrame(rows, columns=names)
            if links:
                kinds = source.target_kinds[predictor.ends(edge or "")[1]]
                frame["target"] = to_values(frame["target"].tolist(), kinds)
            return frame.astype({name: float for name in ("value", "usual") if name in frame})
        reasons = pd.DataFrame(predictor.reasons(id_text(id), self._call()))
        if reasons.empty and self.model not in ("paths", "windows"):
            return self._attention(predictor, id, top)
        if reasons.empty:
            warn([f"{id_text(id)!r} has no edge and no feature, so there is no reason"])
        return reasons.astype({"value": float, "usual": float}).head(top)

    def attention(self, id: Id, data: Data | None = None, *, top: int = 10) -> pd.DataFrame:
        """List the `top` neighbours that a vertex attends to in each relation.

        `beta` is the weight of a `relation`, and `alpha` that of the neighbour `type` and `id`
        in it. The path model, REGATHER, HAN and GAT have them, but not in forecasts.
        """
        return self._attention(self._predictor(data, None, many=False)[0], id, top)

    def evaluate(self, data: Data | None = None) -> dict[str, Any]:
        """Score the run on the labelled examples that it has not learned from."""
        outcome = json.loads(self._run.evaluate(self._source_of(data), self._call()))
        warn(note for note in outcome["notes"] if data is not None or note not in self._noted)
        warn(outcome["doubts"], ScoreWarning)
        return dict(outcome["metrics"])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the run's folder. A run that is there is replaced, and other files stay."""
        self._run.save(folder, self.report)
        self.folder = Path(folder)

    def _attention(self, predictor: _core.Predictor, id: Id, top: int) -> pd.DataFrame:
        rows = predictor.attention(id_text(id), self._call())
        frame = pd.DataFrame(rows, columns=["relation", "beta", "type", "id", "alpha"])
        return frame.groupby("relation", sort=False).head(top).reset_index(drop=True)

    def _call(self) -> _core.Call:
        return make_call(self.threads, self.progress)

    def _source_of(self, data: Data | None) -> Source:
        if data is not None:
            return Source(data, ask=self.question, **self._options)
        if self._source is None:
            raise ArgumentError("a run holds no tables; give `data`, here or to hgnn.load")
        return self._source

    def _predictor(
        self, data: Data | None, at: Time | None, many: bool = True
    ) -> tuple[_core.Predictor, Source]:
        """The one for the run's own data is kept, so that further answers are quick."""
        source, time = self._source_of(data), None if at is None else time_text(at)
        if data is None and (kept := self._kept) is not None and kept[0] == time:
            return kept[1], source
        predictor = self._run.predictor(source, time, many or data is None, self._call())
        warn(note for note in predictor.notes() if data is not None or note not in self._noted)
        if data is None:
            self._kept = (time, predictor)
        return predictor, source

    def __repr__(self) -> str:
        keys = [key for key, value in self.metrics["baseline"].items() if value is not None]
        scores = [f"{k} {self.metrics[k]:.4g}" for k in keys if self.metrics.get(k) is not None]
        return f"<hgnn.Run: {', '.join([self.model, self.metrics['task'], *scores])}>"

    def _repr_html_(self) -> str | None:
        """The frame keeps the report's styles out of the notebook."""
        if not self.report:
            return None
        return (
            f'<iframe sandbox title="hgnn report" srcdoc="{html.escape(self.report)}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the run's files, and none of its data."""
        with tempfile.TemporaryDirectory() as folder:
            self._run.save(folder, self.report)
            files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
        return unpickle, (files,)


def unpickle(files: dict[str, bytes]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        run = Run(folder)
    run.folder = None
    return run


def train(
    data: Data,
    *,
    ask: str | None = None,
    model: str | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    strict: bool = False,
    cache: bool = True,
    threads: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Run:
    """Train a model, and score it on held-out examples.

    Args:
        data: A manifest, as a path or a dict, or anything else that `hgnn train` takes. In a
            dict, a "file" may be a DataFrame, and one of a type's "features" a 2-D array.
        ask: A predictive question. With it, `data` needs no manifest: it may be a dict of
            DataFrames by their names, a folder of tables, or a database.
        model: Such as "paths", "regather", "rgcn" or "hgt". Without it, hgnn chooses.
        out: The folder to save the run in. After Ctrl-C, the same call resumes it from there.
        seed: The same seed gives the same weights, on any number of threads.
        strict: Refuse data of which some would be dropped, merged or guessed.
        cache: Keep the embeddings of vertices without features on disk, for the next training.
        threads: Without it, as many as there are processors.
        progress: Show it on standard error. Without it, only on a terminal or in a notebook.
        **settings: The flags of `hgnn train`, with _ for -, such as `epochs=50` or `trials=5`.
            The exceptions are the lists `meta_paths` and `walk_paths`, `labels=False` for
            --no-label-propagation, and `memory_budget`, which is in bytes. A manifest says which
            edges are symmetric.

    Warns:
        DataWarning: For each thing that was dropped, merged or guessed.
        ScoreWarning: If the scores suggest that the model has learned little.
    """
    settings.update(ask=ask, model=model, seed=seed, strict=strict)
    source = split_settings(data, settings)
    text, call = settings_json(settings), make_call(threads, progress)
    loaded = _core.Data(source, call, "" if out is None else out)
    warn(loaded.notes())
    with tempfile.TemporaryDirectory() if out is None else contextlib.nullcontext(out) as folder:
        outcome = json.loads(loaded.train(text, cache, folder, source.title, call))
        run = Run(folder)
    run.folder = None if out is None else run.folder
    run.metrics, run.decisions = outcome["metrics"], outcome["decisions"]
    run.threads, run.progress = threads, progress
    run._options = {"strict": strict, "memory_budget": source.memory_budget}
    run._source, run._noted = source.keep(), set(loaded.notes())
    warn(outcome["notes"])
    warn(outcome["doubts"], ScoreWarning)
    return run


def load(
    folder: str | os.PathLike[str],
    data: Data | None = None,
    *,
    strict: bool = False,
    memory_budget: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Run:
    """Load a run that Python, the command or a C++ program saved.

    With `data`, the run's methods need none, and it is read only once. `memory_budget` is the
    bytes that the relations of one call may take. The other arguments are as for `train`.
    """
    run = Run(folder)
    run.threads, run.progress = threads, progress
    run._options = {"strict": strict, "memory_budget": memory_budget}
    run._source = None if data is None else run._source_of(data).keep()
    return run
