"""The library's exceptions, and its notes as warnings."""

import inspect
import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of everything that the library raises."""

    __module__ = "hgnn"


class ArgumentError(Error, ValueError):
    """A call that cannot be right, such as an unknown id or setting."""

    __module__ = "hgnn"


class DataError(Error, ValueError):
    """A manifest, a table or a run whose content is wrong. The message says where."""

    __module__ = "hgnn"


class FileError(Error, OSError):
    """A file that cannot be opened, read or written."""

    __module__ = "hgnn"


class LimitError(Error, RuntimeError):
    """Work that would pass a stated limit, such as the memory budget."""

    __module__ = "hgnn"


class NumericError(Error, ArithmeticError):
    """A computation that left the finite numbers, such as training that diverged."""

    __module__ = "hgnn"


class DataWarning(UserWarning):
    """Something that was dropped, merged or guessed, or that differs from the training data."""

    __module__ = "hgnn"


class ScoreWarning(UserWarning):
    """A reason not to trust a model, such as scores no better than the trivial predictor's."""

    __module__ = "hgnn"


def warn(notes: Iterable[str], category: type[Warning] = DataWarning) -> None:
    """Issue each note at the line that called the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for note in notes:
        warnings.warn(note, category, stacklevel=level)
