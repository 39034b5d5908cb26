"""The names that the annotations share."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
# Rows whose columns are read as `table.radius` or `table["radius"]`.
Table: TypeAlias = np.recarray[Any, np.dtype[Any]]
# Bare numbers, astropy quantities, or text such as "400 pc".
Values: TypeAlias = ArrayLike
Path: TypeAlias = str | os.PathLike[str]
# Keys of a scene, such as "time.end", and their values.
Settings: TypeAlias = Mapping[str, Any]
Frame: TypeAlias = Literal["heliocentric", "barycentric", "jacobi"]
