"""What features are called in figures, and how users' names are shortened to fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from eigenreport.base.messages import Refusal, matching_name, no_such_annotation
from eigenreport.dataset.plan import Plan


def one_line(text: str) -> str:
    """Put a text on one line, without the characters that XML, and so SVG, forbids."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "", " ".join(text.split()))


def short(text: str, length: int) -> str:
    """Shorten a text to one line of at most `length` characters, by leaving out its middle."""
    text = one_line(text)
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-((length - 1) // 2) :]}"


def distinctly_short(texts: Sequence[str], length: int) -> list[str]:
    """Shorten names. Those that would become equal keep the part where they differ or, failing that, get a number."""
    alike = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike[short(text, length)].append(text)
    cut: dict[str, str] = {}
    for name, own in alike.items():
        cut |= zip(own, _by_their_differences(own, length) if len(own) > 1 else [name], strict=True)
    counts = Counter(cut.values())
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts), 1)}
    return [cut[text] if counts[cut[text]] == 1 else f"{cut[text]} [{numbers[text]}]" for text in texts]


def _by_their_differences(texts: Sequence[str], length: int) -> list[str]:
    """The start that they share, and then the whole words that lie between it and the end that they share."""
    texts = [one_line(text) for text in texts]
    start = _shared_words(texts, length // 4)
    end = _shared_words([text[start:][::-1] for text in texts], length // 4)
    middles = [short(text[start : len(text) - end], length - length // 4 - 2) + ("…" if end else "") for text in texts]
    room = length - max(map(len, middles))
    shared = texts[0][:start] if start <= room else f"{texts[0][: room - 1].rstrip()}…"
    return [text if len(text) <= length else shared + middle for text, middle in zip(texts, middles, strict=True)]


def _shared_words(texts: Sequence[str], longest_word: int) -> int:
    """How many characters all start with, less those of a word that then differs, unless it is long."""
    columns = zip(*texts, strict=False)
    shared = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, columns))
    last_word = len(re.split(r"[\W_]", shared)[-1])
    return len(shared) - (last_word if last_word <= longest_word else 0)


def wrapped(texts: Sequence[str], width: int) -> list[str]:
    """Fit names on at most two lines of about `width` characters, and keep them distinct."""
    return [text if _fits(text, width) else _on_two_lines(text) for text in distinctly_short(texts, 2 * width)]


def _fits(text: str, width: int) -> bool:
    """Small letters are narrow, so one word of them may be a little longer, and need not be torn."""
    return len(text) <= width + (4 if re.fullmatch(r"\S{0,4}[a-z]+", text) else 0)


def _on_two_lines(text: str) -> str:
    middle = len(text) // 2
    breaks = [at for at in range(middle - 5, middle + 6) if text[at - 1 : at] in set(" _-/;,.…")]
    breaks = breaks or [at for at in range(middle - 5, middle + 6) if re.fullmatch("[a-z][A-Z]", text[at - 1 : at + 1])]
    at = min(breaks, key=lambda at: abs(at - middle), default=middle)
    return f"{text[:at].rstrip()}\n{text[at:]}"


def annotated_labels(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """Return each feature's cell in the annotation that the `figures` settings name, or else its name."""
    if not (wanted := settings.get("feature_labels")):
        return plan.features
    if not (annotation := matching_name(wanted, list(plan.annotations))):
        raise Refusal(no_such_annotation(wanted, list(plan.annotations)))
    return [one_line(cell) or name for name, cell in zip(plan.features, plan.annotations[annotation], strict=True)]


def feature_labels(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """Return the features' labels for figures. Those that share a label have their names after it."""
    labels = annotated_labels(plan, settings)
    counts = Counter(labels)
    return [
        label if counts[label] == 1 else _with_name(label, name)
        for label, name in zip(labels, plan.features, strict=True)
    ]


def labels_with_names(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """Return each feature's label with its name, for text whose reader goes on to both figures and tables."""
    return list(map(_with_name, annotated_labels(plan, settings), plan.features))


def _with_name(label: str, name: str) -> str:
    return name if label == name else f"{label} ({name})"
