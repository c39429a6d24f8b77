"""Answers on an ordered scale, such as Agree, that are written in words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from eigenreport.base.spelling import listing, plural
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.reading.cells.numbers import plain_word
from eigenreport.reading.vocabulary import means, ordered_scales

# Such as "1 - Never", "5 (very much)" and "Agree (4)".
NUMBERED = re.compile(r"(\d{1,2}) ?[-–=:.)(] ?([^\W\d][^\d]*?)\)?|([^\W\d][^\d]*?) ?\((\d{1,2})\)")
FEWEST_QUESTIONS = 3  # fewer describe the samples, as "smokes: never" does
FEWEST_ANSWERS = 3  # different ones, since two do not show which scale it is

Words = Mapping[str, Sequence[str]]  # the different cells of each column
Scale = Mapping[str, int]


def answers_in_words(seen: Observed) -> Iterator[Advice]:
    """Find columns that were kept as text, and are a questionnaire's answers."""
    if advice := scale_advice(seen.part.words, len(seen.features)):
        yield advice


def scale_advice(words: Words, features: int = 0, fewest: int = FEWEST_QUESTIONS) -> Advice | None:
    """Advise numbers for these columns' `words`, doubtfully if they are few beside the table's other `features`."""
    answers = {name: [cell for cell in cells if not _is_no_answer(cell)] for name, cells in words.items()}
    numbers, questions = _numbers_and_questions({name: cells for name, cells in answers.items() if cells})
    if len(questions) < fewest:
        return None
    observation = (
        f"The answers in {plural(len(questions), 'column')}, such as {listing(questions[:2])}, lie on an ordered "
        "scale. Numbering them takes its steps as equal."
    )
    settings: dict[str, Any] = {"read": {"values": numbers}}
    gaps = sorted({cell for name in questions for cell in words[name] if _is_no_answer(cell)})
    if gaps:
        settings["read"]["missing_values"] = {"*": gaps}
        observation += f" {listing(gaps)} counts as no answer."
    numbered = set(map(plain_word, numbers))
    others = [name for name in words if name not in questions and numbered.intersection(map(plain_word, words[name]))]
    if others:
        settings["ignore"] = others
        observation += f" These share a word with it but do not fit it, and stay text: {listing(others)}."
    return Advice(observation, settings, is_doubtful=4 * len(questions) < features)


def _is_no_answer(cell: str) -> bool:
    return means("off_scale", cell) or (means("absent", cell) and plain_word(cell) != "none")


def _numbers_and_questions(answers: Words) -> tuple[dict[str, int], list[str]]:
    """The number of each answer, and the columns that they cover. A word has one number throughout a table."""
    questions, numbers = list[str](), dict[str, int]()
    for name, cells in answers.items():
        stated = {cell: number for cell in cells if (number := _stated_number(cell)) is not None}
        if len(stated) == len(cells):
            questions.append(name)
            numbers |= stated
    while True:
        remaining = {name: cells for name, cells in answers.items() if name not in questions}
        scales = [scale for scale in ordered_scales() if _agrees(scale, numbers)]
        fits = [(scale, _columns_on(scale, remaining)) for scale in scales]
        scale, names = max(fits, key=lambda fit: len(fit[1]), default=({}, []))
        if not names:
            return numbers, [name for name in answers if name in questions]
        questions += names
        numbers |= _spelled_out(scale, [cell for name in names for cell in answers[name]])


def _stated_number(cell: str) -> int | None:
    """The number that stands beside a scale's word."""
    match = NUMBERED.fullmatch(cell)
    if not match or not any(plain_word(match[2] or match[3]) in scale for scale in ordered_scales()):
        return None
    return int(match[1] or match[4])


def _agrees(scale: Scale, numbers: Mapping[str, int]) -> bool:
    return all(scale.get(plain_word(cell), number) == number for cell, number in numbers.items())


def _columns_on(scale: Scale, answers: Words) -> list[str]:
    """None if they would give one number to two different answers, or use too few."""
    names = [name for name, cells in answers.items() if all(plain_word(cell) in scale for cell in cells)]
    used = [{plain_word(cell) for cell in answers[name]} for name in names]
    merges_answers = any(len({scale[word] for word in column}) < len(column) for column in used)
    steps = {scale[word] for column in used for word in column}
    return [] if merges_answers or len(steps) < FEWEST_ANSWERS else names


def _spelled_out(scale: Scale, cells: Sequence[str]) -> dict[str, int]:
    """In order, as the file spells them. Answers that nobody gave are there too, for the sake of new tables."""
    spellings = {plain_word(cell): cell for cell in reversed(cells)}
    numbers = {cell: scale[word] for word, cell in spellings.items()}
    for word, number in scale.items():
        if number not in numbers.values():
            numbers[word.capitalize()] = number
    return dict(sorted(numbers.items(), key=lambda answer: answer[1]))
