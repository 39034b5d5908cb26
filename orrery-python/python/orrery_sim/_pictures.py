"""Pictures and films. `docs/pictures.md` has the keys of the camera and the look."""

import pathlib
import tempfile
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._bodies import Bodies
from ._fork import with_threads
from ._origins import path_of, scene_of, snapshot_of
from ._settings import Keys, flatten
from ._snapshot import Outputs, Snapshot
from ._types import Frame, Path, Settings, Values
from ._units import UnitsLike, plain

# A simulation, a snapshot or several, a scene as a dict, or whatever `orrery-export` takes.
Source: TypeAlias = Bodies | Sequence[Snapshot] | Settings | Path

SCREEN = (960, 540)
FULL_HD = (1920, 1080)


class Image:
    """A picture that shows in a notebook. `np.asarray(image)` has the shape (height, width, 3)."""

    def __init__(self, png: bytes) -> None:
        self._png = png

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return int.from_bytes(self._png[16:20]), int.from_bytes(self._png[20:24])

    def save(self, path: Path) -> None:
        """Writes a .png file. `export` writes the other formats."""
        if pathlib.Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path}: end the name in .png, or use `export`")
        pathlib.Path(path).write_bytes(self._png)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        samples, height, width = _native.decode_png(self._png)
        return np.asarray(samples.reshape(height, width, -1)[..., :3], dtype=dtype)

    def _repr_png_(self) -> bytes:
        return self._png

    def __repr__(self) -> str:
        return "<Image of {}x{} pixels>".format(*self.size)


def export(
    source: Source,
    path: Path,
    settings: Settings | None = None,
    *,
    size: tuple[int, int] = FULL_HD,
    time: Values | None = None,
    duration: float | None = None,
    bits: Literal[8, 16] = 8,
    progress: bool | None = None,
    **keys: Unpack[Keys],
) -> dict[str, Any]:
    """Writes a picture (.png, .exr), a film (.mp4, .gif) or frames ("%04d.png"), whole or not at all.

    Args:
        source: A simulation, a snapshot, a list of snapshots, a scene as a dict, or whatever
            `orrery-export` takes: a scene's name or file, a snapshot file or a run's folder. A
            scene, or a copy of a simulation, is simulated as it is drawn, up to its `end`.
        path: The file, which replaces any of that name.
        settings: Keys such as `{"camera.inclination": 60, "look.exposure": 2}`. They can also be
            keywords, as in `camera={"width": "40 kpc"}`, `end="1 Gyr"` or `device="cpu"`.
        size: The width and the height in pixels.
        time: The time that a picture shows. The default is the last snapshot, or a scene's start.
        duration: The length of a film in seconds.
        bits: The bits in each channel of a .png.
        progress: Whether a long call shows a bar. By default it does in a terminal or a notebook.

    Returns what `orrery-export --json` prints, such as the `frames` and the camera's `width`.
    """
    if bits not in (8, 16):
        raise ValueError("`bits` must be 8 or 16")
    flat = flatten(settings, keys)
    is_still = pathlib.Path(path).suffix.lower() in (".png", ".exr") and "%" not in str(path)
    if isinstance(source, Bodies) and is_still and time is None:
        source = source._with_past()
    elif isinstance(source, Bodies) and not isinstance(source, Snapshot) and time is not None:
        flat["time.end"] = plain(time)
    if getattr(source, "steps", 0) > 0 and "time.end" not in flat:
        raise ValueError("the simulation may have passed its scene's end; give the film an `end`")
    wishes = (_pixels(size), plain(time), duration, bits == 16)
    return with_threads(_native.export, *_subject(source, flat), path, wishes, progress)


def render(
    source: Source,
    settings: Settings | None = None,
    *,
    size: tuple[int, int] = SCREEN,
    time: Values | None = None,
    progress: bool | None = None,
    **keys: Unpack[Keys],
) -> Image:
    """The picture that `export` would write. It needs an OpenGL driver, but no window or GPU."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "picture.png")
        export(source, path, settings, size=size, time=time, progress=progress, **keys)
        return Image(path.read_bytes())


def projected_density(
    source: Source,
    width: Values,
    settings: Settings | None = None,
    *,
    size: tuple[int, int] = (512, 512),
    **keys: Unpack[Keys],
) -> NDArray[np.float32]:
    """The mass for each unit of area, in a view that is `width` across, with row 0 at the top.

    It looks down z with x to the right, at the origin, unless the camera is told otherwise.
    """
    given = flatten(settings, keys)
    view: dict[str, Any] = {"inclination": 0, "azimuth": 0, "roll": 0, "projection": "orthographic"}
    view |= {} if "camera.follow" in given else {"centre": [0, 0, 0]}
    flat = flatten({"camera": {**view, "width": width}, "look.quantity": "density"}, {}) | given
    subject = _subject(source.snapshot() if isinstance(source, Bodies) else source, flat)
    return with_threads(_native.density, *subject, _pixels(size)).reshape(size[::-1])


def plot(
    source: Bodies | Outputs | Path,
    *,
    panels: str | Sequence[str] = (),
    units: "UnitsLike | None" = None,
    frame: Frame = "heliocentric",
    progress: bool | None = None,
) -> Image:
    """The standard figures of some bodies, a file or a run, as `orrery plot` draws them.

    `panels` keeps only those that have such a title, or else have it in theirs, in that order.
    """
    titles = [panels] if isinstance(panels, str) else list(panels)
    with tempfile.TemporaryDirectory() as folder:
        sheet = pathlib.Path(folder, "sheet.png")
        if isinstance(source, Bodies):
            path: Path = pathlib.Path(folder, "snapshot.hdf5")
            source.snapshot().write(path)
        elif isinstance(source, Outputs):
            path, units = source._source[0], units or source._source[1]
        else:
            path = path_of(source)
        _native.plot(path, sheet, titles, plain(units), frame, progress)
        return Image(sheet.read_bytes())


def _subject(source: Any, flat: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The `source` for the compiled half, and the settings with any that it brings."""
    if isinstance(source, Snapshot):
        return [source._native], flat
    if isinstance(source, Bodies):
        return source._native, flat  # type: ignore[attr-defined]
    if isinstance(source, Outputs):
        path, units = source._source
        return path, flatten({"units": units}, {}) | flat
    if isinstance(source, list | tuple):
        return [snapshot_of(snapshot)._native for snapshot in source], flat
    return scene_of(source), flat


def _pixels(size: tuple[int, int]) -> tuple[int, int]:
    if np.shape(size) != (2,) or not all(1 <= side < 2**32 and side % 1 == 0 for side in size):
        raise ValueError("give the `size` as (width, height), in whole pixels")
    return int(size[0]), int(size[1])
