"""Everything that turns a new row into scores, posteriors and a class."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from eigenreport.base.spelling import axis_names, listing, quoted
from eigenreport.dataset.features.categorical import new_levels
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda, log_joint
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.reading.cells.levels import indicator_columns
from eigenreport.reading.part import Part
from eigenreport.validation.typicality import Typicality

# The `read` settings that describe how a source writes its tables, and so hold for its new ones too.
INHERITED_READ = (
    "below_limit",
    "block",
    "values",
    "decimal",
    "encoding",
    "feature_names",
    "long",
    "missing_values",
    "repeated_features",
    "sample_columns",
    "thousands",
    "transpose",
    "units",
)
BY_CLASS = ("posterior", "distance", "typicality")
NAMED = 5  # rows, in a warning
Y_COLUMN = "(y)"  # the label's name where Python gave it apart from the table


def inherited_read(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Pick those of a dataset's `read` settings that a model keeps."""
    return {key: value for key, value in settings["read"].items() if key in INHERITED_READ}


@dataclass(frozen=True)
class Reading:
    """How to find the model's columns in a new table."""

    read: dict[str, Any]
    id: str | None
    label: str | None
    columns: list[str]  # of the training file, if it had no header
    numeric: list[str] = field(default_factory=list)  # its numeric columns, if some of them were left out
    split: dict[str, str] = field(default_factory=dict)  # as the config has it, but with names for positions
    classes: dict[str, str] = field(default_factory=dict)
    label_parts: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)  # where samples are columns, the columns that are none
    levels: dict[str, list[str]] = field(default_factory=dict)  # of each categorical column
    units: dict[str, str] = field(default_factory=dict)  # of each column that had one of `read.units`

    @classmethod
    def of(cls, part: Part, inputs: list[str], settings: Mapping[str, Any], levels: dict[str, list[str]]) -> "Reading":
        """Note how the training file `part` was read, so that new tables can be read likewise."""
        id_name, names = part.keys.get("id"), part.names_by_position
        return cls(
            read=inherited_read(settings),
            id=None if part.headed and id_name in part.unnamed else id_name,  # row names are found by their form
            label=part.keys.get("label"),
            columns=[] if part.headed else part.columns,
            numeric=[] if part.numeric == inputs or part.levels else part.numeric,
            split={names.get(column, column): template for column, template in settings.get("split", {}).items()},
            classes=settings.get("classes", {}),
            label_parts=part.label_parts,
            ignore=[name for name in settings.get("ignore", []) if isinstance(name, str) and part.places.transposed],
            levels=levels,
            units=part.notation.units,
        )


@dataclass
class MarkedRows:
    """A count of the rows that have some property, with the places of the first few."""

    count: int = 0
    places: list[str] = field(default_factory=list)

    def add(self, is_marked: ArrayLike, place: Callable[[int], str]) -> None:
        """Count a block's marked rows (n,). `place` says where the row at a position stands."""
        self.count += int(np.count_nonzero(is_marked))
        self.places += map(place, np.flatnonzero(is_marked)[: NAMED - len(self.places)].tolist())


class Answers(NamedTuple):
    """What a model says of n rows."""

    usable: Array  # (n,) whether the row has an answer
    predicted: Array  # (n,) class names; None where there is none
    atypical: np.ma.MaskedArray  # (n,) masked where that cannot be said
    numbers: Array  # rows by `Model.number_columns`
    evidence: Array  # (usable rows, K) the logs behind the posteriors
    distances: Array  # (usable rows, G) those of `Typicality`


@dataclass(frozen=True, repr=False)
class Model:
    """The fitted pipeline, from raw values to both methods."""

    inputs: list[str]  # the features that a new table must have
    classes: list[str]
    preparation: Preparation
    scaler: Scaler
    pca: Pca
    lda: Lda
    reading: Reading
    find_typicality: Typicality | Callable[[], Typicality]  # may need refits, so it can wait until it is wanted
    own_labels: list[Any] | None = None  # the classes as Python gave them, if not as text
    # `lda` includes it, but typicality is measured after it.
    reduction: Preparation = field(default_factory=Preparation)

    @cached_property
    def features(self) -> list[str]:
        """The features that reach the two methods: the rows of `pca.loadings` and `lda.directions`."""
        return self.preparation.features(self.inputs)

    @cached_property
    def measured_inputs(self) -> list[str]:
        """The `inputs` that a new table has as they are. The others come from its categorical columns."""
        indicators = indicator_columns(self.reading.levels)
        return [name for name in self.inputs if name not in indicators]

    @cached_property
    def is_indicator(self) -> Array | None:
        """Which of the `inputs` mark the levels of categorical columns; None if none do."""
        indicators = indicator_columns(self.reading.levels)
        return np.array([name in indicators for name in self.inputs]) if indicators else None

    @cached_property
    def typicality(self) -> Typicality:
        """The distances and limits by which a row is judged atypical."""
        return self.find_typicality() if callable(self.find_typicality) else self.find_typicality

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the typicality itself, and not the training rows that it is found from."""
        return vars(self) | {"find_typicality": self.typicality}

    def __repr__(self) -> str:
        return f"<eigenreport model of {len(self.features)} features and {len(self.classes)} classes>"

    @property
    def number_columns(self) -> list[str]:
        """The headings of `Answers.numbers`."""
        classes = [] if self.lda.why_absent else self.classes
        posteriors, distances, typicalities = ([f"{kind}_{name}" for name in classes] for kind in BY_CLASS)
        return [
            *posteriors,
            *axis_names("PC", self.pca.kept),
            *axis_names("LD", self.lda.kept),
            *distances,
            *typicalities,
        ]

    def adapted_to(self, new: Stream) -> tuple[Self, list[str]]:
        """Return the model as it applies to these `new` rows together, and any notes on that."""
        preparation, notes = self.preparation.adapted_to(new)
        return replace(self, preparation=preparation, find_typicality=self.typicality), notes

    def has_new_level(self, raw: Rows) -> Array:
        """Say, for each row and each categorical column (n, c), whether no fitted row had its level."""
        return new_levels(raw.values, self.inputs, self.reading.levels)

    def new_level_message(self, marked: MarkedRows, columns: list[str], of_rows: int) -> str:
        """Tell a caller of `predict` that rows have a level of these `columns` that no fitted row had."""
        return (
            f"{marked.count:,} of {of_rows:,} rows get no prediction, first {marked.places[0]}: they have a level of "
            f"{listing(columns)} that no fitted row had. Of {quoted(columns[0])}, the model knows "
            f"{listing(self.reading.levels[columns[0]])}."
        )

    def answers(self, raw: Rows) -> Answers:
        """Classify and project rows, except those with a gap that is not imputed, a new level, or no transform."""
        prepared = self.preparation.apply(raw, strict=False).values
        usable = np.asarray(~np.isnan(prepared).any(axis=1))
        usable &= ~self.has_new_level(raw).any(axis=1)
        prepared = prepared[usable]
        predicted, atypical = np.full(len(usable), None), np.ma.masked_all(len(usable), bool)
        numbers = np.full((len(usable), len(self.number_columns)), np.nan)
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value overflows, and is atypical
            columns, evidence = [self.pca.scores(prepared)], np.zeros((len(prepared), 0))
            reduced = self.reduction.apply(Rows.of(prepared, features=self.features), strict=False).values
            distances = self.typicality.distances(reduced)
            if not self.lda.why_absent:
                evidence = log_joint(self.lda.distances(prepared), self.lda.priors)
                predicted[usable] = np.array(self.classes, object)[evidence.argmax(axis=1)]
                columns = [scipy.special.softmax(evidence, axis=1), *columns, self.lda.scores(prepared)]
                columns += [distances, self.typicality.p_values(distances)]
            numbers[usable] = np.hstack(columns)
            if self.typicality.limits.size:
                atypical[usable] = self.typicality.atypical(distances)
        return Answers(usable, predicted, atypical, numbers, evidence, distances)
