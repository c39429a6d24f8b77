"""Warnings on a table's predictions."""

from collections.abc import Iterator

from eigenreport.models.model import Model
from eigenreport.models.predictions import Predicted
from eigenreport.validation.typicality import NO_LIMIT


def prediction_warnings(model: Model, predicted: Predicted, name: str) -> Iterator[str]:
    """Say what is wrong with the model's answers for a table, which the user knows as `name`."""
    rows, undefined = len(predicted.is_atypical), predicted.undefined
    yield from (f"In {name}: {text}" for text in predicted.adaptations)
    if not model.typicality.limits.size:
        yield NO_LIMIT
    if predicted.excess:
        yield _atypical(model, predicted, name)
    if predicted.new_level.count:
        yield f"In {name}, {model.new_level_message(predicted.new_level, predicted.new_level_columns, rows)}"
    if undefined.count:
        causes = [] if model.preparation.imputes else ["missing values, which this model does not impute"]
        causes += [f"values that `{stage}` is not defined for" for stage in model.preparation.transforms]
        yield (
            f"In {name}, {undefined.count:,} of {rows:,} rows get no prediction, first {undefined.places[0]}: they "
            f"have {' or '.join(causes)}."
        )
    if predicted.skips_lines:
        yield f"{name} has no ids, and blank lines among its rows. They are not counted in the numbering."


def _atypical(model: Model, predicted: Predicted, name: str) -> str:
    count, places = predicted.atypical.count, predicted.atypical.places
    meaning = "are unlike the training rows" if model.lda.why_absent else "fit no class, whatever their posteriors say"
    judgement = (
        "That is far more than chance gives, so this table differs from the training one: check its units, batch and "
        "kinds of sample."
        if predicted.excess == "large"
        else "About 1% is expected by chance, and more if the features are skewed."
    )
    more = f" and {count - len(places):,} more" if count > len(places) else ""
    return (
        f"In {name}, {count:,} of {predicted.answered:,} rows are atypical: they {meaning}. {judgement} "
        f"See {', '.join(places)}{more}."
    )
