"""Tables, which are NumPy record arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._types import Table


def of_columns(columns: Mapping[str, Any]) -> Table:
    arrays = [np.asarray(column) for column in columns.values()]
    layout = [(name, a.dtype, a.shape[1:]) for name, a in zip(columns, arrays, strict=True)]
    table: Table = np.rec.fromarrays(arrays, dtype=np.dtype(layout))
    return table


def of_rows(rows: Sequence[Mapping[str, Any]]) -> Table:
    """There must be a row, to name the columns."""
    return of_columns({name: [row[name] for row in rows] for name in rows[0]})
