"""`eigenreport init`: look at a table, say what is in it, and write a first config."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.checks.advice import Advice, as_typed, with_advice
from eigenreport.checks.observed import Observed
from eigenreport.checks.registry import advice_on, cure_for, review, run_check, suggestions
from eigenreport.cli.init.texts import config_text, table_description
from eigenreport.config.addresses import HIDDEN
from eigenreport.config.checking import checked_settings
from eigenreport.config.file_systems import scratch_folder
from eigenreport.config.planning import source_files
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.features.selection import shared_numeric
from eigenreport.dataset.table import Table
from eigenreport.dataset.validation import Validated, validate
from eigenreport.reading.fetch import local_copy
from eigenreport.reading.part import ArrowFile, InMemory
from eigenreport.reading.reader import naming, read_part
from eigenreport.reading.sheets import UnlistedIds
from eigenreport.validation.folds.fold_cost import fold_cost

CONFIG = Path("config/config.yaml")
PATIENCE = 30  # seconds on one core, by `fold_cost`
FOLDS = 10


def start(given: dict[str, Any]) -> str:
    """Write the config for the dataset settings `given`, and return what to tell the user."""
    if CONFIG.exists():
        raise Refusal(f"{CONFIG} exists and is left as it is. Add the table to it, or work in another folder.")
    settings = checked_settings(given)
    sources = source_files(settings)
    try:
        with ExitStack() as copies:
            files = {source: copies.enter_context(local_copy(source)) for source in sources}
            given, followed, found = _settle(files, given)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nNo config was written.") from None
    if found.profile["id"] is None and (column := _likely_id(found)):
        given = {**given, "id": column}
    CONFIG.parent.mkdir(exist_ok=True)
    with CONFIG.open("x", encoding="utf-8") as stream:
        stream.write(config_text(_dataset_name(sources), given, followed))
    lines = [*table_description(found, given), *([""] if followed else [])]
    for own in followed:
        lines += [f"{'Consider' if own.is_optional else 'Set'} {as_typed(own.settings, '')}", f"    {own.observation}"]
    return "\n".join([*lines, "", f"Wrote {CONFIG}. Next: eigenreport run"])


def _dataset_name(sources: Sequence[str]) -> str:
    """After its one file, or the folder of its several."""
    first = Path(sources[0].removeprefix("builtin:").partition(f"?{HIDDEN}")[0].removesuffix(".gz"))
    stem = first.stem if len(sources) == 1 else Path(sources[0]).parent.name
    return re.sub(r"\W+", "_", stem).strip("_") or "study"


def _settle(files: Mapping[str, Path], typed: dict[str, Any]) -> tuple[dict[str, Any], list[Advice], Validated]:
    """Follow advice, one piece at a time, until there is no more. What the user `typed` always stands."""
    given, followed = typed, list[Advice]()

    def follow(advice: Advice) -> bool:
        nonlocal given
        changed = given if advice.is_optional else with_advice(with_advice(given, advice.settings), _scalars(typed))
        if is_new := advice not in followed and (advice.is_optional or changed != given):
            given = changed
            followed.append(advice)
        return is_new

    def follow_check(code: str, *arguments: Any) -> bool:
        """Run a check of the unread files under the settings so far, and tell whether it had any advice."""
        with naming(first):
            advised = run_check(code, *arguments, checked_settings(given))
        for advice in advised:
            follow(advice)
        return bool(advised)

    first = next(iter(files))
    if not follow_check("sample_files", list(files.values())):
        follow_check("sheets", files[first])
        sheet = given.get("read", {}).get("sheet")
        follow_check("program_layout", files[first], typed)
        if given.get("read", {}).get("sheet") != sheet:  # that sheet has headings of its own
            follow_check("program_layout", files[first], typed)
        follow_check("long_layout", files[first])
        if not given.get("read", {}).get("long"):  # a long table has no orientation
            follow_check("orientation", files[first])
            follow_check("sample_columns", files[first])
    with scratch_folder() as folder:
        stores = {source: ArrowFile(Path(folder) / f"{at}.arrow") for at, source in enumerate(files)}
        settings = checked_settings(given)
        while True:
            if given.get("read", {}).get("transpose") and not settings["read"]["transpose"]:  # seen only once read
                follow_check("sample_columns", files[first])
            settings = checked_settings(given) | {"several_files": len(files) > 1}
            try:
                parts = [read_part(path, source, settings, stores[source]) for source, path in files.items()]
                found = validate(parts, list(stores.values()), settings)
            except Refusal as refusal:
                if isinstance(refusal, UnlistedIds) and any(map(follow, _known_controls(files, settings))):
                    continue
                if not ((cure := cure_for(refusal, settings)) and follow(cure)):
                    raise
                continue
            study = found.dataset, found.sample, settings
            if not any(follow(advice) for advice in advice_on(*study) if not advice.is_doubtful):
                found.profile["warnings"] += review(*study)
                for advice in _fewer_folds(found.dataset, settings):
                    follow(advice)
                return given, followed + suggestions(*study), found
            others = [advice for advice in followed if advice.code != "scattered_gaps"]
            if others != followed:  # the gaps may have gone with what was just left out, so decide again
                given, followed = typed, []
                for advice in others:
                    follow(advice)


def _known_controls(files: Mapping[str, Path], settings: Mapping[str, Any]) -> list[Advice]:
    """The rows that a long table's program marks as controls, which a sample sheet seldom lists."""
    if not settings["read"].get("long"):
        return []
    bare = checked_settings({"read": settings["read"]})
    stores = [InMemory() for _ in files]
    parts = [read_part(path, source, bare, rows) for (source, path), rows in zip(files.items(), stores, strict=True)]
    table = Table(parts, stores, shared_numeric(parts)[0], [], drop_incomplete=False)
    advised = run_check("program_extras", Observed.of(table, bare)) if table.features else []
    return [advice for advice in advised if "rows" in advice.settings]


def _scalars(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The typed settings that advice could replace. Lists only grow, and `samples` only gains its sheet."""
    own = {key: _scalars(value) if isinstance(value, Mapping) else value for key, value in typed.items()}
    return {key: value for key, value in own.items() if key != "samples" and not isinstance(value, list)}


def _likely_id(found: Validated) -> str | None:
    """A column left out as an id or, failing that, short text that differs in every row."""
    left_out, sample = found.profile["left_out"], found.sample
    named = [name for name, reason in left_out.items() if reason == "row counter"]
    distinct = [
        name
        for name, cells in sample.metadata.items()
        if sample.is_whole and name not in left_out and len(set(cells)) == len(cells)
        if all(cell and cell.count(" ") < 2 for cell in cells)
    ]
    return next(iter(named + sorted(distinct, key=lambda name: not name.lower().endswith("id"))), None)


def _fewer_folds(dataset: Dataset, settings: Mapping[str, Any]) -> list[Advice]:
    """Advise 10 folds where leaving out one row at a time is slow, and the table too small for the 5 of `auto`."""
    if settings["validation"]["folds"] != "auto":
        return []
    fit = dataset.trained(settings)
    if fit.lda.why_absent:
        return []
    cost = fold_cost(fit.lda, fit.recipe, dataset.design, max(len(dataset.table.features), len(fit.lda.centre)))
    count = dataset.design.folds("auto", 0).count  # whatever they cost
    if count <= FOLDS or count * cost.seconds <= PATIENCE or cost.share_of_budget(FOLDS) > 1:
        return []
    observation = f"Leaving out one at a time would take {count:,} refits, which is slow."
    return [Advice(observation, {"validation": {"folds": FOLDS}}, code="slow_folds")]
