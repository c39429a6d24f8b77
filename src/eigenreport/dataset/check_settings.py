"""Faults in the settings that show as soon as the table is known, before any result is replaced."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from eigenreport.base.messages import Refusal, axis_not_kept, matching_name, no_such_annotation
from eigenreport.base.spelling import listing, quoted
from eigenreport.config.planning import table_files
from eigenreport.config.settings import SET_ASIDE
from eigenreport.pipeline.training import resolve_priors
from eigenreport.result_files.figure_registry import refuse_wrong_panels


def refuse_impossible(settings: Mapping[str, Any], profile: Mapping[str, Any]) -> None:
    """Hold the settings of later steps against the validated table's `profile`."""
    resolve_priors(settings["lda"]["priors"], list(profile["classes"]), np.array(list(profile["classes"].values())))
    for name, table in settings["predict"].items():
        for path in table_files(table):
            if not Path(path).expanduser().is_file() and path not in settings.get("made_by_host", []):
                raise Refusal(
                    f"`predict.{name}` names {path}, but there is no such file. Paths are relative to the "
                    f"working directory, {Path.cwd()}."
                )
    _refuse_figures(settings, profile)


def _refuse_figures(settings: Mapping[str, Any], profile: Mapping[str, Any]) -> None:
    figures, components = settings["figures"], settings["components"]
    refuse_wrong_panels(figures.get("panels", {}), [*settings["predict"], *SET_ASIDE.values(), "unlabelled"])
    if "axes" in figures:
        last, possible = max(figures["axes"]), min(profile["rows"] - 1, len(profile["features"]))
        if last > possible:
            raise Refusal(f"`figures.axes` asks for axis {last}, but this table has at most {possible}.")
        if last > components >= 1:
            raise Refusal(axis_not_kept(last, int(components)))
    if (shape := figures.get("shape")) and not matching_name(shape, [*profile["metadata"], profile["label"] or ""]):
        cure = (
            "It is analysed as a feature; add it to `ignore`."
            if matching_name(shape, profile["features"])
            else f"Those are: {listing(profile['metadata']) or 'none'}."
        )
        raise Refusal(f"`figures.shape` names {quoted(shape)}, which is not a metadata column. {cure}")
    if (annotation := figures.get("feature_labels")) and not matching_name(annotation, profile["annotations"]):
        raise Refusal(no_such_annotation(annotation, profile["annotations"]))
    for name, colour in settings["figures"]["colours"].items():
        from matplotlib.colors import is_color_like  # few runs need it, and it takes a while

        if not is_color_like(colour):
            raise Refusal(
                f'`figures.colours` gives {quoted(name)} the colour {quoted(colour)}. Use a name or "#RRGGBB".'
            )
