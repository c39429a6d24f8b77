"""How counts, names, lists, shares and p-values are spelled, wherever they are shown."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice

SMALLEST_P = 1e-300  # below this a float may be 0, which no p-value is


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def quoted(text: object, among: Iterable[object] = ()) -> str:
    """In quotes, and cut short if it is long, unless it would then pass for another name `among` these."""
    text = str(text)
    if len(text) <= 60 or any(other != text and other.startswith(text[:57]) for other in map(str, among)):
        return repr(text)
    return repr(text[:57] + "...")


def literal(text: str) -> str:
    """In quotes as a config reads them, for a cure: whole, and with a backslash as it is."""
    return "'" + text.replace("'", "''") + "'"


def listing(items: Iterable[object], limit: int = 8, joint: str = "and", among: Sequence[object] = ()) -> str:
    """Such as "'a', 'b' and 'c'", with at most `limit` named. They are told from each other, or from all `among`."""
    every = list(items)
    shown = [quoted(item, among or every) for item in every[:limit]]
    if len(every) > limit:
        return f"{', '.join(shown)} {joint} {len(every) - limit:,} more"
    return in_a_series(shown, joint)


def in_a_series(phrases: Sequence[str], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {joint} ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def sentences(*parts: object) -> str:
    """Join sentences into a text, and pass over each that is empty, or whose condition was false."""
    return " ".join(str(part) for part in parts if part)


def suggestion(wrong: str, options: Iterable[str]) -> str:
    """A question that names the nearest option, if one is near."""
    by_folded = {option.casefold(): option for option in options}
    close = get_close_matches(wrong.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[close[0]])}?" if close else ""


def nearest(wrong: str, options: Iterable[str]) -> list[str]:
    """The five options that are most like `wrong`, best first."""
    by_folded = {option.casefold(): option for option in islice(options, 5000)}
    return [by_folded[close] for close in get_close_matches(wrong.casefold(), by_folded, n=5, cutoff=0)]


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage."""
    return f"{100 * share:.{digits}f}%"


def axis_names(prefix: str, count: int) -> list[str]:
    """Such as PC1, PC2."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def p_equals(p_value: float, digits: int = 3, is_at_floor: bool = False) -> str:
    """Spell a p-value for a sentence, such as "p = 0.012". At the floor of random shuffles, it is only a bound."""
    return f"p < {SMALLEST_P}" if p_value < SMALLEST_P else f"p {'≤' if is_at_floor else '='} {p_value:.{digits}g}"
