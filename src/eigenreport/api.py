"""`eigenreport.fit`, `eigenreport.load` and `eigenreport.figure`."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.checks.transforms import confounding_warnings, order_warnings, quantity_warnings
from eigenreport.config.checking import checked_settings
from eigenreport.config.settings import Settings
from eigenreport.dataset.validation import validate
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.summary import Summary
from eigenreport.models.file_format import load_model
from eigenreport.models.model import Y_COLUMN, Reading, inherited_read
from eigenreport.models.python_model import PythonModel
from eigenreport.pipeline.rows import Held, Rows
from eigenreport.pipeline.training import Fit, Recipe, train
from eigenreport.reading.candidates import ROWS_JUDGED
from eigenreport.reading.cells.levels import natural_order, refuse_measurement, refuse_too_many_classes
from eigenreport.reading.cells.notation import readings_of
from eigenreport.reading.cells.numbers import NumberFormat
from eigenreport.reading.columns import Columns
from eigenreport.reading.formats import frames
from eigenreport.reading.opening import open_frame
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import convert
from eigenreport.reading.roles import Roles, assign_roles
from eigenreport.validation.typicality import fit_typicality, needs_rows
from eigenreport.wording.lda import lda_warnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Keys that need the workflow's own reading and validation.
OF_THE_STUDY = ("categorical", "split", "classes", "read", "rows", "filter", "transform")
OF_THE_COLUMNS = ("columns", "label", "id", "features", "ignore")
OPTIONS = (*OF_THE_COLUMNS, *OF_THE_STUDY, "missing", "scaling", "components", "lda", "validation")
READ_OPTIONS = ("decimal", "thousands", "units", "missing_values", "below_limit", "values")


class _Trained(NamedTuple):
    fit: Fit
    inputs: list[str]
    reading: Reading
    warnings: Sequence[str] = ()
    freedom_removed: int = 0  # by `remove` and `adjust`


def load(path: str | PathLike[str]) -> PythonModel:
    """Open a model.npz."""
    return load_model(path, PythonModel)


def figure(results: str | PathLike[str], name: str) -> "Figure":
    """Draw the figure or panel `name` of a dataset's `results` folder again, as the run drew it."""
    from eigenreport.figures.redrawing import redraw  # `fit` and `load` need no Matplotlib

    return redraw(Path(results).expanduser(), name)


def fit(X: Any, y: Any = None, **options: Any) -> PythonModel:
    """Fit the PCA of `X` (n, p), an array or a data frame, and with labels `y` (n,) its LDA.

    The `options` are the config's keys for the table's rows and columns and for the analysis.
    """
    settings = checked_settings(options)
    unused = [name for name in options if name not in OPTIONS]
    if unused := unused + [f"read.{name}" for name in options.get("read") or {} if name not in READ_OPTIONS]:
        raise Refusal(f"{listing(unused)} can be set only in the workflow. `fit` takes {listing(OPTIONS, 20)}.")
    if y is not None and "label" in settings:
        raise Refusal("Give the labels as `y` or as `label`, not both.")
    if (frame := frames.as_frame(X)) is None:
        values = frames.array_values(X)
        frame = pd.DataFrame(values, columns=[f"column_{at + 1}" for at in range(values.shape[1])], copy=False)
    if "columns" in settings:
        if len(settings["columns"]) != frame.shape[1]:
            raise Refusal(
                f"`columns` gives {len(settings['columns'])} names, but the table has {frame.shape[1]} columns."
            )
        frame = frame.set_axis(settings["columns"], axis=1)
    if len(frame) < 2:
        raise Refusal("At least two usable rows and one numeric column are needed.")
    roles, labels = _roles(frame, settings), _labels(y, len(frame))
    if labels is None and roles.keys.get("label", frame.shape[1]) < frame.shape[1]:
        labels = frame.iloc[:, roles.keys["label"]].to_numpy()
    is_plain = (
        len(roles.label_parts) < 2 and "group" not in roles.keys and not any(options.get(key) for key in OF_THE_STUDY)
    )
    trained = _directly(frame, roles, labels, settings, is_plain) or _as_a_study(frame, roles, y, settings)

    fitted, shrinkage = trained.fit, settings["lda"]["shrinkage"]
    classes, features = list(fitted.recipe.classes), fitted.preparation.features(trained.inputs)
    reduced = fitted.reduced_lda
    of_the_lda = lda_warnings(reduced.inner, reduced.reduction.features(features), shrinkage, trained.freedom_removed)
    for text in [*trained.warnings, *of_the_lda]:
        warnings.warn(text, stacklevel=2)
    # The limit for atypical rows is found on first use, so the model holds on to the rows if it will need them.
    rows = reduced.reduction.of(fitted.rows) if needs_rows(reduced.inner) else Held(Rows.of(np.zeros((0, 0))))
    return PythonModel(
        inputs=trained.inputs,
        classes=classes,
        preparation=fitted.preparation,
        scaler=fitted.scaler,
        pca=fitted.pca,
        lda=fitted.lda,
        reading=trained.reading,
        find_typicality=partial(fit_typicality, reduced.inner_summary(fitted.summary), reduced.inner, rows, shrinkage),
        own_labels=_own_labels(labels, classes),
        reduction=reduced.reduction,
    )


def _roles(frame: pd.DataFrame, settings: Settings) -> Roles:
    """Unlike a file, a frame says which of its columns hold numbers."""
    roles = assign_roles(Columns(open_frame(frame), None), settings)
    kinds = [dtype.kind for dtype in frame.dtypes]
    if roles.chosen:
        return roles
    if flags := [frame.columns[at] for at in roles.candidates if kinds[at] == "b"]:
        cure = "To analyse such a column as 0 and 1, list it in `features` or convert it to int."
        warnings.warn(f"Left out, as Boolean: {listing(flags)}. {cure}", stacklevel=3)
    written = NumberFormat.bare(settings["read"])
    numeric = [at for at in roles.candidates if kinds[at] in "iuf" or frames.holds_numbers(frame.iloc[:, at], written)]
    for at in sorted(set(roles.candidates).difference(numeric)):
        cells = list(map(str, frame.iloc[:ROWS_JUDGED, at].dropna()))
        if readings := readings_of({}, {"": cells}, settings["read"])[0]:
            cure = " or ".join(f"read={reading}" for reading in readings)
            warnings.warn(
                f"Left out, as text: {listing([frame.columns[at]])}. To read its numbers, give {cure}.", stacklevel=3
            )
    if not numeric and not roles.categorical:
        raise Refusal("At least two usable rows and one numeric column are needed.")
    return replace(roles, candidates=numeric, chosen=True)


def _labels(y: Any, rows: int) -> Array | None:
    if y is None:
        return None
    labels = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if labels.shape not in ((rows,), (rows, 1)):
        raise Refusal(f"There must be one label for each of the {rows:,} rows, but their shape is {labels.shape}.")
    return labels.ravel()


def _directly(
    frame: pd.DataFrame, roles: Roles, labels: Array | None, settings: Settings, is_plain: bool
) -> _Trained | None:
    """Train on the numbers as they are, without a copy. Return None if they need the workflow's validation."""
    if roles.categorical:
        return None
    table = frame if len(roles.candidates) == frame.shape[1] else frame.iloc[:, roles.candidates]
    if not all(dtype.kind in "iufb" for dtype in table.dtypes):
        return None
    values, names = table.to_numpy(float, na_value=np.nan), roles.columns.names
    inputs = [names[at] for at in roles.candidates]
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(values @ np.ones(len(inputs))).all():  # the quickest way to see that nothing is amiss
            frames.refuse_infinite(values, inputs)
            return None
    if not is_plain:
        return None
    classes, codes = _class_codes(labels, len(values))
    with np.errstate(over="ignore", invalid="ignore"):
        fitted = train(Recipe.of(settings, classes), Held(Rows.of(values, codes, inputs)))
        if not _has_supported_sizes(values, fitted.summary) or not fitted.summary.varying.any():
            return None  # for the workflow's checks to refuse
    keys = {key: names[at] for key, at in roles.keys.items()}
    reading = Reading(inherited_read(settings), keys.get("id"), keys.get("label"), [])
    return _Trained(fitted, inputs, reading)


def _has_supported_sizes(values: Array, summary: Summary) -> bool:
    """Hold each column against `limits.MAGNITUDE`. The summary clears most of them without a pass over the rows."""
    norms = np.sqrt(summary.total_squares + summary.rows * summary.mean**2)  # 1 to sqrt(n) times the largest size
    is_clear = (np.sqrt(summary.rows) / limits.MAGNITUDE < norms) & (norms < limits.MAGNITUDE)
    sizes = np.abs(values[:, ~is_clear]).max(axis=0)
    return bool(np.all((sizes == 0) | ((sizes >= 1 / limits.MAGNITUDE) & (sizes <= limits.MAGNITUDE))))


def _as_a_study(frame: pd.DataFrame, roles: Roles, y: Any, settings: Settings) -> _Trained:
    """Take the frame through the workflow's own reading and validation."""
    if y is not None:
        frame, settings = frame.assign(**{Y_COLUMN: _labels(y, len(frame))}), settings | {"label": Y_COLUMN}
    columns = Columns(open_frame(frame, roles.candidates, settings["read"]["decimal"]), None)
    roles = replace(assign_roles(columns, settings), candidates=roles.candidates, chosen=True)
    part = convert(roles, settings["read"], store := InMemory())
    # A constant column changes no result unless a transform mixes it in, so it keeps its row in the loadings.
    found = validate([part], [store], settings, keep_constant=not settings["transform"])
    fitted = found.dataset.trained(settings)
    checks = (order_warnings, confounding_warnings, quantity_warnings)
    doubts = [*found.profile["warnings"], *(text for check in checks for text in check(found.dataset))]
    reading = Reading.of(part, found.plan.inputs, settings, found.plan.levels)
    return _Trained(fitted, found.plan.inputs, reading, doubts, found.dataset.freedom_removed)


def _class_codes(labels: Array | None, rows: int) -> tuple[list[str], Array]:
    if labels is None:
        return [], np.full(rows, UNLABELLED)
    codes, kinds = pd.factorize(labels)
    names = [frames.as_text(kind) for kind in kinds]
    counts = dict(zip(names, np.bincount(codes + 1)[1:].tolist(), strict=True))
    refuse_too_many_classes(counts, "y")
    refuse_measurement(counts, "y")
    classes = natural_order(filter(None, counts))
    return classes, np.array([*(classes.index(name) if name else UNLABELLED for name in names), UNLABELLED])[codes]


def _own_labels(labels: Array | None, classes: Sequence[str]) -> list[Any] | None:
    """The classes as numbers or Booleans, if that is how they were given."""
    given = {frames.as_text(kind): np.asarray(kind).item() for kind in ([] if labels is None else pd.unique(labels))}
    own = [given.get(name) for name in classes]
    return own if own and all(isinstance(label, int | float) for label in own) else None
