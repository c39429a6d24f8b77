"""Figures as data that a page can hold."""

import base64
import io
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image


@dataclass(frozen=True)
class Picture:
    """An image, ready to embed."""

    data: str
    width: int
    height: int


def pictures_of(paths: Mapping[str, Path], all_bytes: int) -> dict[str, Picture]:
    """Each by its name. One that exceeds its share of `all_bytes` is compressed further."""
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda path: picture_of(path, all_bytes / len(paths)), paths.values())
        return dict(zip(paths, found, strict=True))


def picture_of(path: Path, most_bytes: float, box: tuple[int, int] = (1300, 1600)) -> Picture:
    """A PNG as it is or, if that is too large, as a WebP within the `box`."""
    content = path.read_bytes()
    image, kind = Image.open(io.BytesIO(content)), "png"
    if len(content) > most_bytes:
        image.thumbnail(box)
        image.save(smaller := io.BytesIO(), "WEBP", quality=80, method=0)
        content, kind = smaller.getvalue(), "webp"
    return Picture(f"data:image/{kind};base64,{base64.b64encode(content).decode()}", *image.size)
