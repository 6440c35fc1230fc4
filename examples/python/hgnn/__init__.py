"""Predict from related tables: what happens next, how much, which class, or which link.

    run = hgnn.train("shop.json", out="runs/shop")
    run.metrics
    run.predict()

A manifest says how the tables make a graph. It is a JSON file, or a dict in which each "file" may
be a pandas DataFrame. The run's folder is what the hgnn command and the C++ library read.
"""

from ._core import version as __version__
from ._errors import (
    ArgumentError,
    DataError,
    DataWarning,
    Error,
    FileError,
    LimitError,
    NumericError,
    ScoreWarning,
)
from ._pyg import from_pyg
from ._run import Run, load, train
from ._tools import embed, features, init, wl_hashes

__all__ = [
    "ArgumentError",
    "DataError",
    "DataWarning",
    "Error",
    "FileError",
    "LimitError",
    "NumericError",
    "Run",
    "ScoreWarning",
    "__version__",
    "embed",
    "features",
    "from_pyg",
    "init",
    "load",
    "train",
    "wl_hashes",
]
