"""The model as Python users meet it: data frames and arrays in, a DataFrame out."""

import warnings
from dataclasses import replace
from itertools import compress
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.features.selection import positions
from eigenreport.methods.blocks import Array
from eigenreport.models.file_format import save_model
from eigenreport.models.model import MarkedRows, Model
from eigenreport.models.new_table import converted, feature_columns, roles_for, table_for
from eigenreport.pipeline.rows import Held, Rows, joined
from eigenreport.reading.columns import Columns
from eigenreport.reading.formats.frames import array_values, as_frame, refuse_infinite
from eigenreport.reading.opening import open_frame
from eigenreport.reading.part import InMemory
from eigenreport.validation.typicality import NO_LIMIT


class PythonModel(Model):
    """What `eigenreport.fit` and `eigenreport.load` return."""

    @property
    def labels(self) -> Array:
        """The classes (K,) in the type that `fit` was given them in. `classes` has them as text."""
        return np.array(self.classes, object) if self.own_labels is None else np.array(self.own_labels)

    def predict(self, table: Any) -> pd.DataFrame:
        """Give the class, posteriors and scores of each row of `table`. `predicted` is always text.

        A data frame's columns are matched by name. An array (n, p) must have the features in order.
        """
        frame = as_frame(table)
        rows, ids = (self._array_rows(array_values(table)), None) if frame is None else self._frame_rows(frame)
        adapted, notes = self.adapted_to(Held(rows))
        _, predicted, atypical, numbers, *_ = adapted.answers(rows)
        for text in notes:
            warnings.warn(text, stacklevel=2)
        is_new, marked = self.has_new_level(rows), MarkedRows()
        marked.add(is_new.any(axis=1), lambda at: f"row {at + 1}")
        if marked.count:
            columns = list(compress(self.reading.levels, np.asarray(is_new.any(axis=0))))
            warnings.warn(self.new_level_message(marked, columns, len(is_new)), stacklevel=2)
        if not self.typicality.limits.size:
            warnings.warn(NO_LIMIT, stacklevel=2)
        result = pd.DataFrame(numbers, None if frame is None else frame.index, self.number_columns)
        result.insert(0, "id", [str(name) for name in (rows.numbers if ids is None else ids)])
        result.insert(1, "predicted", predicted)
        unknown = np.ma.getmaskarray(atypical)
        result.insert(2, "atypical", pd.arrays.BooleanArray(atypical.data, unknown) if unknown.any() else atypical.data)
        return result

    def predict_labels(self, table: Any) -> Array:
        """Predict the classes (n,) as `labels` has them, to compare with `y`. A row without one gets None."""
        codes = pd.Index(self.classes).get_indexer(self.predict(table)["predicted"])
        return self.labels[codes] if (codes >= 0).all() else np.array([*self.labels, None], object)[codes]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model.npz."""
        save_model(self, path)

    def _array_rows(self, values: Array) -> Rows:
        if design := self.preparation.design:
            raise Refusal(
                f"The model removes the effect of {listing(design)}, so it needs a data frame with that column."
            )
        if values.shape[1] == len(self.reading.numeric) > 0:  # with the columns that the fit left out
            values = values[:, positions(self.reading.numeric, self.inputs)]
        if values.shape[1] != len(self.inputs):
            raise Refusal(
                f"The array has {values.shape[1]} columns, but the model's features are {listing(self.inputs)}."
            )
        refuse_infinite(values, self.inputs)
        return self._rows_of(values)

    def _rows_of(self, values: Array) -> Rows:
        return replace(Rows.of(values, features=self.inputs), is_indicator=self.is_indicator)

    def _frame_rows(self, frame: pd.DataFrame) -> tuple[Rows, Any]:
        """The rows, and their ids if the frame has any."""
        features = feature_columns(self.measured_inputs, open_frame(frame).names)
        table = open_frame(frame, features, self.reading.read["decimal"])
        roles, store = roles_for(Columns(table, None), self, self.reading.read), InMemory()
        ids = None if frame.index.dtype.kind == "i" else frame.index
        # A column that is merely called `id` is preferred to row numbers, but not to the frame's row names.
        id_name = roles.columns.names[roles.keys["id"]] if "id" in roles.keys else None
        if id_name is not None and (ids is None or id_name != "id" or (self.reading.id or "").casefold() == "id"):
            ids = frame.iloc[:, roles.keys["id"]]
        if frame.empty:
            design = self.preparation.empty_design(0)
            return replace(self._rows_of(np.zeros((0, len(self.inputs)))), design=design), ids
        read = checked_settings({"read": self.reading.read})["read"]
        part = converted(roles, self, read, store)
        return joined(table_for(self, [part], [store]).raw), ids
