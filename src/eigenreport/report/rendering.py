"""The template environment, which escapes everything, and how numbers and pictures are shown."""

import base64
import io
import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from eigenreport.base.spelling import SMALLEST_P, listing, percent, plural
from eigenreport.result_files.figure_registry import HEADING_SHARE
from eigenreport.result_files.outputs import COMPUTED_HEADING, FIXED, NUMBER, P_VALUE, SHARE, TEXT

HEADINGS = {
    "p_value": "p",
    "q_value": "q",
    "adjusted_p_value": "adjusted p",
    "auc": "AUC",
    "r_squared": "R²",
    "f": "F",
    "vip": "VIP",
    "ppv": "PPV",
    "npv": "NPV",
    "t2": "T²",
    "t2_limit": "T² limit",
    "q": "Q",
    "q_limit": "Q limit",
}


def number(value: Any, digits: int = 4) -> str:
    """Spell a number with at least `digits` significant digits, or a dash for none."""
    if value is None or value == "" or math.isnan(value := float(value)):
        return "–"
    if math.isinf(value):
        return "∞"
    if value.is_integer() and abs(value) < 1e15:
        text = f"{int(value):,}"
    elif 1e-4 <= abs(value) < 1e12:
        text = f"{value:,.{max(digits if abs(value) < 100 else 2, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    else:
        text = f"{value:.2e}"
    return text.replace("-", "−")


def fixed(value: Any) -> str:
    """Spell a number with four decimals, so that those of a table that share a scale line up."""
    return f"{float(value):z.4f}".replace("-", "−") if value != "" and abs(float(value)) < 1e6 else number(value)


def heading(name: str) -> str:
    """Spell a TSV's column name as the page shows it."""
    return HEADINGS.get(name, name.replace("_", " ", 1 if COMPUTED_HEADING.fullmatch(name) else -1))


def share(value: Any, digits: int = 2) -> str:
    """Spell a share as a percentage, or a dash for none."""
    return "–" if value in (None, "") or math.isnan(float(value)) else percent(float(value), digits)


def p_value(value: Any) -> str:
    """Spell a p-value for a table's cell. One too small for a float is not shown as 0."""
    return "< 1e−300" if value != "" and float(value) < SMALLEST_P else number(value, 3)


FORMATS: dict[str, Callable[[str], str]] = {TEXT: str, NUMBER: number, FIXED: fixed, SHARE: share, P_VALUE: p_value}


def parted(lines: Iterable[str], words: int) -> tuple[list[str], list[str]]:
    """Part some lines into those that fit in so many `words`, and the rest. Only the first is ever cut in two."""
    shown, rest = list[str](), list(filter(None, lines))
    while rest and len(rest[0].split()) <= words:
        words -= len(rest[0].split())
        shown.append(rest.pop(0))
    if rest and not shown:
        *opening, rest[0] = rest[0].split(maxsplit=words)
        shown.append(" ".join(opening) + "…")
    return shown, rest


def render(template: str, **context: Any) -> str:
    """Fill a template with the `context`."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "p_value": p_value,
        "share": share,
        "plural": plural,
        "listing": listing,
        "url": quote,
        "parted": parted,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"zip": zip, **context}
    return environment.get_template(template).render()


@dataclass(frozen=True)
class Picture:
    """An image, ready to embed."""

    data: str
    width: int
    height: int
    heading: float  # the share of its height, from the top, that repeats the verdict


def pictures_of(paths: Mapping[str, Path], all_bytes: int) -> dict[str, Picture]:
    """Prepare PNGs for embedding, by name. One that exceeds its share of `all_bytes` is compressed further."""
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(lambda path: picture_of(path, all_bytes / len(paths)), paths.values())
        return dict(zip(paths, found, strict=True))


def picture_of(path: Path, most_bytes: float, box: tuple[int, int] = (1300, 1600)) -> Picture:
    """Embed a PNG as it is or, if that is too large, as a WebP within the `box`."""
    content = path.read_bytes()
    image, kind = Image.open(io.BytesIO(content)), "png"
    heading = float(image.info.get(HEADING_SHARE, 0))
    if len(content) > most_bytes:
        image.thumbnail(box)
        image.save(smaller := io.BytesIO(), "WEBP", quality=80, method=0)
        content, kind = smaller.getvalue(), "webp"
    return Picture(f"data:image/{kind};base64,{base64.b64encode(content).decode()}", *image.size, heading)
