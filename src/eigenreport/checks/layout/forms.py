"""The forms that the samples' headings take, as `read.sample_columns` gives them, and the choice among quantities."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.reading.names import Template
from eigenreport.reading.vocabulary import ranks_within, word_within

PUNCTUATION = re.compile(r"[\W_]+")
# What may stand before a run's name: its number, also as R spells that, its folder, or a tag.
LEAD = re.compile(r"\[\d+\] ?|X\.\d+\.\.|.*[/\\]|[a-z]+:|", re.IGNORECASE)
MOST_FORMS = 200


def ids_by_column(form: str, headings: Sequence[str]) -> dict[int, str]:
    """Return the id in each heading that has this form, by the heading's position."""
    template = Template(form)
    parts = {at: template.parts(heading) for at, heading in enumerate(headings)}
    return {at: pieces[template.names.index("id")] for at, pieces in parts.items() if pieces}


def forms_with_ids(headings: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Find the simplest form of each block of columns that has the most of these ids."""
    known, votes = set(ids), Counter[str]()
    for name in filter(None, ids[:40]):
        for heading in (heading for heading in headings[1:] if name in heading):
            before, _, after = heading.rpartition(name)
            votes.update(sorted({f"{start}{{id}}{end}" for start in _starts(before) for end in _ends(after)}))
    forms = [form for form, _ in votes.most_common(MOST_FORMS) if Template(form).names == ["id"]]
    blocks: dict[tuple[int, ...], str] = {}
    counts = {}
    for form in sorted(forms, key=lambda form: (form.count("*"), len(form), form)):
        matched = {at: name for at, name in ids_by_column(form, headings).items() if at and name in known}
        counts[form] = len(set(matched.values()))
        if counts[form] == len(matched) or "*" not in form:  # or else the wildcard spans several blocks
            blocks.setdefault(tuple(matched), form)
    most = max((counts[form] for form in blocks.values()), default=0)
    if most < 2 or 2 * most < min(len(known), len(headings) - 1):
        return []
    return [form for form in blocks.values() if counts[form] == most]


def _starts(before: str) -> set[str]:
    return {before, re.sub(r".*([/\\])", r"*\1", before), re.sub(r"\d+", "*", before)}


def _ends(after: str) -> Iterator[str]:
    """The text after an id: as it is, with any numbers, and with any words in one stretch."""
    yield from (after, re.sub(r"\d+", "*", after))
    gaps = list(PUNCTUATION.finditer(after))[:6]
    for position, gap in enumerate(gaps):
        yield f"{after[: gap.end()]}*"
        yield from (f"{after[: gap.end()]}*{after[later.start() :]}" for later in gaps[position + 1 :])


def forms_of_quantities(headings: Sequence[str]) -> list[str]:
    """Find the form of each block of headings that start or end with one quantity, such as "{id} Peak area"."""
    members = defaultdict(list)
    for heading in (heading for heading in headings if word_within(heading, "quantities")):
        for gap in [] if word_within(heading, "derived") else PUNCTUATION.finditer(heading):
            if gap.start() > 0 and gap.end() < len(heading):
                members[f"{heading[: gap.end()]}{{id}}"].append(heading)
                members[f"{{id}}{heading[gap.start() :]}"].append(heading)
    forms = [form for form in members if len(members[form]) > 1 and word_within(form, "quantities")]
    blocks, taken = [], set[str]()
    for form in sorted(forms, key=lambda form: (_preference(form), -len(members[form]), len(form))):
        # Area_1 and Area_2 are as likely to be two sites.
        is_numbered_word = all(re.fullmatch(r"[A-Za-z]+[\W_]\d+", heading) for heading in members[form])
        if taken.isdisjoint(members[form]) and not is_numbered_word:
            blocks.append(_trimmed(form, members[form]))
            taken.update(members[form])
    return blocks


def forms_of_files(headings: Sequence[str]) -> list[str]:
    """Find the form of each block of headings that are the names of runs' files."""
    members = defaultdict(list)
    for heading in headings:
        if extension := word_within(heading, "run_files"):
            members[f"{{id}}{heading[extension.start() :]}"].append(heading)
    if not any(len(names) > 2 for names in members.values()):
        return []
    if len({form.count(".") for form in members}) == 1 < len({form.split(".")[1] for form in members}):
        return ["{id}"]  # files of several kinds, which no form covers
    return [_trimmed(form, names) for form, names in members.items()]


def _trimmed(form: str, headings: Sequence[str]) -> str:
    """The form that also leaves a run's number, folder and extension out of its id, if the ids stay distinct."""
    first = ids_by_column(form, headings).get(0, "")
    extension = word_within(first, "run_files")
    end = first[extension.start() :] if extension else ""
    lead = LEAD.findall(first)[0]
    for start in [*sorted(_starts(lead), key=len), ""]:
        trimmed = form.replace("{id}", f"{start}{{id}}{end}")
        if len(set(ids_by_column(trimmed, headings).values())) == len(headings):
            return trimmed
    return form


def _preference(text: str) -> list[float]:
    """Lower is better. Of two normalised quantities, the next word decides."""
    return [*ranks_within(text, "quantities"), float("inf")]


def chosen(options: Sequence[str], key: str) -> str:
    """Choose the form or title of the usual quantity, a normalised one first, or else ask for `read.<key>`."""
    direct = [text for text in options if not word_within(text, "derived")] or options
    best = min(map(_preference, direct))
    usual = [text for text in direct if _preference(text) == best]
    if len(usual) > 1:
        raise Refusal(
            f"Each sample has several columns: {listing(options)}. Say which holds the measurements, as in "
            f"`read.{key}: {json.dumps(usual[0], ensure_ascii=False)}`. If every column is a sample, set "
            '`read.sample_columns: "{id}"`.'
        )
    return usual[0]
