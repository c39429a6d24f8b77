"""The template environment, which escapes everything, and how numbers are shown."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eigenreport.messages import listing, percent, plural


def number(value: Any, digits: int = 4) -> str:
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


def share(value: Any, digits: int = 2) -> str:
    return "–" if value is None or math.isnan(float(value)) else percent(float(value), digits)


def render(template: str, target: str, **context: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "share": share,
        "plural": plural,
        "listing": listing,
        "url": quote,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"zip": zip, **context}
    Path(target).write_text(environment.get_template(template).render(), encoding="utf-8")
