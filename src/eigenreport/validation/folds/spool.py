"""Numbers for each row that arrive fold by fold, and are read back in the table's order."""

import tempfile
from collections import defaultdict

import numpy as np

from eigenreport.methods.blocks import Array

PAGE_CELLS = 500_000


class Spool:
    """Beyond some megabytes they wait on disk, so that memory does not grow with the rows."""

    def __init__(self, width: int) -> None:
        self.width, self.page_rows = width, max(1, PAGE_CELLS // width)
        self.file = tempfile.SpooledTemporaryFile(max_size=30_000_000)  # noqa: SIM115, closed with this object
        self.pieces: dict[int, list[tuple[int, int]]] = defaultdict(list)  # each page's offsets and lengths

    def add(self, positions: Array, values: Array) -> None:
        """`values` (m, width) of the rows at `positions`."""
        pages = positions // self.page_rows
        for page in np.unique(pages):
            content = np.column_stack([positions, values])[pages == page].tobytes()
            self.pieces[page].append((self.file.seek(0, 2), len(content)))
            self.file.write(content)

    def read(self, where: slice) -> Array:
        """The values of a run of rows; NaN for those that were never added."""
        values = np.full((where.stop - where.start, self.width), np.nan)
        for page in range(where.start // self.page_rows, (where.stop - 1) // self.page_rows + 1):
            for offset, length in self.pieces[page]:
                self.file.seek(offset)
                piece = np.frombuffer(self.file.read(length)).reshape(-1, 1 + self.width)
                piece = piece[(piece[:, 0] >= where.start) & (piece[:, 0] < where.stop)]
                values[piece[:, 0].astype(int) - where.start] = piece[:, 1:]
        return values
