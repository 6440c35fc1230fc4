"""Predict from related tables: what happens next, how much, which class, or which link.

    churn = "PREDICT COUNT(orders.*, 0, 30, days) = 0 FOR EACH customers.id"
    run = hgnn.train({"customers": customers, "orders": orders}, ask=churn, out="runs/churn")
    run.metrics
    run.predict()

Without a question, a manifest says how the tables make a graph, and what to predict. It is a JSON
file, or a dict in which each "file" may be a pandas DataFrame. The run's folder is what the hgnn
command and the C++ library read.
"""

from ._core import instruction_set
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
from ._questions import backtest, examples
from ._run import Run, load, train
from ._service import Service, serve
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
    "Service",
    "__version__",
    "backtest",
    "embed",
    "examples",
    "features",
    "from_pyg",
    "init",
    "instruction_set",
    "load",
    "serve",
    "train",
    "wl_hashes",
]
