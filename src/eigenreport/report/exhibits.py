"""The results folder's tables and figures, cut to a size that a page can hold."""

import base64
import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

COLUMNS_SHOWN = 13
IMAGE_BYTES = 3_000_000  # for all figures together; one that exceeds its share is compressed further
TEXT_HEADINGS = {
    *("id", "class", "predicted", "atypical", "beyond", "place", "missing", "feature", "component"),
    *("column", "kind", "rule", "scaling", "method", "quantity", "verdict", "explanation"),
}
# In these tables, users' own names head the columns of numbers.
MATRICES = ("covariance", "scatter_within", "scatter_between", "class_means", "confusion")


def text_columns(path: Path, header: Sequence[str]) -> set[int]:
    if path.stem in MATRICES and path.parent.name != "predictions":
        return {0}
    return {at for at, heading in enumerate(header) if heading in TEXT_HEADINGS}


@dataclass(frozen=True)
class Excerpt:
    header: list[str]
    rows: list[list[str]]
    text: set[int]
    cut: str


@dataclass(frozen=True)
class Picture:
    number: int
    data: str
    width: int
    height: int
    caption: str
    files: dict[str, str]


class Exhibits:
    def __init__(self, folder: Path, captions: Mapping[str, str]) -> None:
        self.folder, self.captions = folder, captions
        self.figure_numbers = count(1)

    def table(self, path: str, limit: int = 15) -> Excerpt:
        with (self.folder / path).open(encoding="utf-8", newline="") as stream:
            header, *rows = (row[: COLUMNS_SHOWN + 1] for row in islice(csv.reader(stream, delimiter="\t"), limit + 2))
        cuts = [f"{limit} rows"] * (len(rows) > limit) + [f"{COLUMNS_SHOWN} columns"] * (len(header) > COLUMNS_SHOWN)
        cut = f"The first {' and '.join(cuts)} are shown." if cuts else ""
        return Excerpt(
            header[:COLUMNS_SHOWN], [row[:COLUMNS_SHOWN] for row in rows[:limit]], text_columns(Path(path), header), cut
        )

    def names(self, prefix: str) -> Sequence[str]:
        return [name for name in self.captions if name.startswith(prefix)]

    def picture(self, name: str) -> Picture:
        from PIL import Image

        content = (self.folder / "figures" / f"{name}.png").read_bytes()
        image, kind = Image.open(io.BytesIO(content)), "png"
        if len(content) > IMAGE_BYTES / len(self.captions):
            image.thumbnail((1300, 1600))
            image.save(smaller := io.BytesIO(), "WEBP", quality=80, method=0)
            content, kind = smaller.getvalue(), "webp"
        files = {form: f"figures/{name}.{form}" for form in ("png", "svg", "pdf")}
        files = {form.upper(): path for form, path in files.items() if (self.folder / path).exists()}
        data = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        return Picture(next(self.figure_numbers), data, *image.size, self.captions[name], files)
