"""What one fold costs, from the table's shape alone.

The unit is a second on one core of the machine that benchmarks/README.md describes. No clock is read, so the folds
are the same on every machine.
"""

from eigenreport.config.settings import REMOVALS
from eigenreport.design.design import Design
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import FoldCost
from eigenreport.pipeline.training import Recipe
from eigenreport.pipeline.tuning import COMPONENTS_TRIED, FEATURES_TRIED, INNER_FOLDS
from eigenreport.validation.folds.closed_form import has_closed_form
from eigenreport.validation.folds.shortcuts import can_subtract, is_wide

PER_FIT = 2.3e-3
PER_CELL = 6e-9  # for each pass over the values
PER_PRODUCT = 6e-11  # for each term of a matrix product
PER_CUBE = 6e-10  # times the cube of its side, to decompose a matrix
PER_LEVEL = 4e-6
PER_STEP = 3e-4  # of a stepwise selection
PASSES_PER_STAGE = {"median": 5, "pqn": 7, "size_factors": 7, "remove": 5, "adjust": 6}  # others take 3
# Refits for a few gaps' sake may touch this many cells, which takes seconds. Each also has a fixed cost.
IMPUTING_CELLS, CELLS_PER_REFIT = 4e8, 40_000


def fold_cost(lda: Lda, recipe: Recipe, design: Design, width: int) -> FoldCost:
    """Estimate the cost of leaving out one row, or one group. `width` is that of the raw rows."""
    rows, width, is_by_row = len(design.codes), max(width, len(lda.centre)), design.groups is None
    if is_by_row and has_closed_form(lda, recipe):
        return FoldCost()
    operations = float(rows) * width * (min(rows, width) + 200) * (1 + INNER_FOLDS if recipe.tunes else 1)
    only_for_gaps = is_by_row and has_closed_form(lda, recipe.without_imputation())
    is_needless = only_for_gaps and rows * (rows * width + CELLS_PER_REFIT) > IMPUTING_CELLS
    return FoldCost(_seconds(lda, recipe, design, width), operations, is_needless)


def _seconds(lda: Lda, recipe: Recipe, design: Design, width: int) -> float:
    rows, features = len(design.codes), len(lda.centre)
    side = min(rows, features)
    # Narrower tables are priced as refits, whatever their shortcut, so that stored configs keep their folds.
    if not recipe.learns and is_wide(lda, rows) and features > 2 * rows:
        return PER_FIT + PER_PRODUCT * rows**2 * features + PER_CUBE * rows**3
    stages = sum(PASSES_PER_STAGE.get(step.name, 3) for step in recipe.steps)
    seconds = PER_FIT + PER_CELL * rows * (width * (1 + stages) + features) + _removal(recipe, design)
    if rows > 2 * features and not can_subtract(lda, recipe, rows, rows):
        seconds += PER_PRODUCT * rows * features**2
    # Removing effects makes a wide table's rows dependent, which takes the slower decomposition.
    seconds += _lda(recipe, rows, features, side) * (3 if design.blocks and features > 2 * rows else 1)
    return seconds + (INNER_FOLDS * _inner_fold(recipe, rows, features, len(lda.priors)) if recipe.tunes else 0)


def _lda(recipe: Recipe, rows: int, features: int, side: int) -> float:
    """Of the largest decomposition, once the rows are summarised."""
    if recipe.select == "stepwise":  # on noise, a wide table takes about a step for every other row
        steps = min(features, rows // 2)
        return steps * (PER_STEP + PER_CELL * features * (side + steps)) + PER_CUBE * steps**3
    if isinstance(recipe.select, int):
        features, side = min(features, recipe.select), min(side, recipe.select)
    if "pls" in recipe.reduce:
        return 2 * PER_CELL * side * features
    needs_few = any(count == "auto" or float(count) >= 1 for count in recipe.reduce.values())  # a share needs all axes
    return (PER_CUBE * side**3 + 2 * PER_PRODUCT * side**2 * features) / (3 if needs_few and rows >= features else 1)


def _inner_fold(recipe: Recipe, rows: int, features: int, classes: int) -> float:
    sizes = 1 + sum(size < features for size in FEATURES_TRIED) if recipe.select == "auto" else 1
    counts = sum(len(COMPONENTS_TRIED[method]) for method, count in recipe.reduce.items() if count == "auto") or 1
    shares_one_fit = not recipe.rank and recipe.shrinkage in ("auto", 0)
    fits = sizes * ((1 if recipe.reduce else 0.4) + (0 if shares_one_fit else counts / 2))
    passes = 5 * features + sizes * counts * classes / 5
    return PER_FIT * fits + PER_CELL * rows * passes + 0.6 * _lda(recipe, rows, features, min(rows, features))


def _removal(recipe: Recipe, design: Design) -> float:
    """One column's effects are its levels' means. Several columns need a decomposition."""
    removed = [step.option for step in recipe.steps if step.name in REMOVALS]
    levels = sum(int(codes.max()) + 1 for codes in design.blocks.values())
    return sum(PER_LEVEL * levels + (PER_CUBE * levels**3 / 2 if len(columns) > 1 else 0) for columns in removed)
