"""One caption and one verdict for the parts of a panel."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

from eigenreport.figures.layout.canvas import Canvas, Chart, Heading

# Not after an initial or a "St." in a class's name.
SENTENCE_END = re.compile(r"(?<=\.)(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.) (?=[A-Z])")


def joint_description(charts: Sequence[Chart]) -> str:
    """The parts' sentences under their letters. One that several parts share is given once, under all of theirs."""
    sentences = [SENTENCE_END.split(chart.description) for chart in charts]
    letters = _letters_of(sentences)
    openings = {own[0] for own in sentences}

    def place(sentence: str) -> tuple[bool, str, bool]:
        """Shared notes come last, but a shared opening comes before the first part that it introduces."""
        is_note = sentence not in openings
        return is_note and len(letters[sentence]) > 1, letters[sentence][0], is_note

    words, current = [], ""
    for sentence in sorted(letters, key=place):
        words.append(sentence if letters[sentence] == current else _under(letters[sentence], sentence))
        current = letters[sentence]
    return " ".join(words)


def joint_caption(charts: Sequence[Chart], canvas: Canvas) -> str:
    """The description, and then the verdict under the letters of the parts that it is about."""
    letters, words, current = _letters_of(chart.unsaid for chart in charts), [joint_description(charts)], ""
    general = canvas.verdict_lines if letters else ()
    about_lda = "".join(sorted({letter for line in general for letter in letters.get(line, "")}))
    for line in sorted(letters, key=lambda line: line not in general):
        own, sentence = about_lda if line in general else letters[line], line if line.endswith(".") else f"{line}."
        words.append(sentence if own == current else _under(own, sentence))
        current = own
    return " ".join(words)


def joint_heading(charts: Sequence[Chart], canvas: Canvas) -> Heading:
    """The verdict once, and then what holds only for some parts, under their letters."""
    letters = _letters_of(chart.heading.lines for chart in charts)
    general = canvas.verdict_lines if letters else ()
    lines = [line for line in general if line in letters]
    lines += [_under(own, line) for line, own in letters.items() if line not in general]
    return Heading(tuple(lines), any(chart.heading.is_alarming for chart in charts))


def _letters_of(texts_by_part: Iterable[Sequence[str]]) -> dict[str, str]:
    """For each text, in the order of their first use, the letters of the parts that have it."""
    letters: dict[str, str] = {}
    for letter, texts in zip(ascii_lowercase, texts_by_part, strict=False):
        for text in dict.fromkeys(texts):
            letters[text] = letters.get(text, "") + letter
    return letters


def _under(letters: str, text: str) -> str:
    return f"({', '.join(letters)}) {text}"
