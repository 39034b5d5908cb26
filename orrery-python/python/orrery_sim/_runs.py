"""Scenes, and runs that write a folder."""

from typing import Any, Unpack

from . import _native
from ._bodies import Bodies
from ._fork import with_threads
from ._origins import scene_of
from ._settings import Keys, flatten
from ._types import Path, Settings


def scenes() -> dict[str, str]:
    """Each built-in scene's name, and its commented TOML."""
    return _native.built_in_scenes()


def run(
    scene: Path | Settings,
    folder: Path,
    settings: Settings | None = None,
    *,
    overwrite: bool = False,
    progress: bool | None = None,
    **keys: Unpack[Keys],
) -> dict[str, Any]:
    """Does what `orrery run` does: simulates a scene or a snapshot file, and writes a `folder`.

    Ctrl-C stops it at a checkpoint. `Outputs` reads the folder. Returns the `count`, the `time`,
    the `steps`, the `energy_error` and so on.
    """
    if isinstance(scene, Bodies):
        raise TypeError(
            "a run records the file that it starts from; write these bodies as .hdf5, and give that"
        )
    flat = flatten(settings, keys)
    return with_threads(_native.run, scene_of(scene), flat, folder, overwrite, progress)


def resume(
    folder: Path,
    settings: Settings | None = None,
    *,
    progress: bool | None = None,
    **keys: Unpack[Keys],
) -> dict[str, Any]:
    """Goes on with the run in `folder` after any stop. A later `end` extends it."""
    return with_threads(_native.run, None, flatten(settings, keys), folder, False, progress)
