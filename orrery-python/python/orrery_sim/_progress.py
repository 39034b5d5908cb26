"""The bar that the compiled half opens once a call has taken a second."""

import sys

from tqdm import tqdm


class Bar:
    """A bar on standard error. Unless it is asked for, it shows only in a terminal or a notebook."""

    def __init__(self, label: str, is_wanted: bool | None) -> None:
        if is_wanted is None:
            is_in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
            is_wanted = is_in_notebook or bool(sys.stderr and sys.stderr.isatty())
        self._label, self._is_wanted = label, is_wanted
        self._bar: tqdm | None = None

    def show(self, share: float) -> None:
        if not self._is_wanted:
            return
        percent = min(max(100 * share, 0), 100)
        if self._bar is None:
            layout = "{desc} {percentage:3.0f}% |{bar:30}| {remaining} left"
            self._bar = tqdm(
                desc=self._label, total=100, initial=percent, bar_format=layout, leave=False
            )
        self._bar.update(percent - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
