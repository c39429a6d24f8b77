"""The contract that every step before the two methods keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream


class Domain(NamedTuple):
    """What a stage needs of its input, in the words of a refusal."""

    needs: str
    of_rows: bool = True  # the fault lies with a whole row, not with one value
    cure: str = "Remove the row or change `transform`."


@dataclass(frozen=True)
class Stage:
    """A fitted step. Its fields are arrays or JSON values, which is how it goes into a model file.

    A stage that learns nothing needs only `name`, `apply` and `sentence`. One that changes the columns also overrides
    `features`, and one that is undefined for some values says why in `domain`. `fit` may pass over its stream more
    than once; learn sums from it where you can, so that memory stays flat.

    To add one, put it in `stages/` and list it in `preparation.py`, under `transform` in the schema, and in
    config/README.md; a test fails until the three agree. The folds, the model file and the Methods section then have
    it. If it takes much more than three passes, enter it in `PASSES_PER_STAGE` in validation/folds/fold_cost.py.
    """

    name: ClassVar[str]  # as the config writes it
    learns: ClassVar[bool] = False  # only if no stage learns may folds share their summaries
    # The warnings about the order of transforms go by these two.
    takes_logs: ClassVar[bool] = False
    divides_by_size: ClassVar[bool] = False  # of the row, such as its sequencing depth or its dilution
    spares_indicators: ClassVar[bool] = True  # it never sees the 0/1 features of categorical columns
    changes_values: ClassVar[bool] = True  # and does not only fill gaps or choose columns
    source: ClassVar[str] = ""  # the article that Methods cites for it, by its key in report/bibliography.yaml

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        """Learn from the training rows. `option` is what follows the name in the config, or None."""
        return cls(**(option or {}))

    def apply(self, rows: Rows) -> Array:
        """Compute the new values (n, q) of a block. They are not finite where the stage is undefined."""
        raise NotImplementedError

    @property
    def design(self) -> dict[str, bool]:
        """The metadata columns that `apply` reads from `Rows.design`, and whether each must come as numbers."""
        return {}

    def adapted_to(self, new: Stream) -> tuple[Self, list[str]]:
        """Adapt the stage to these `new` rows as a whole, without their labels, and return any notes on that too."""
        return self, []

    def features(self, names: Sequence[str]) -> Sequence[str]:
        """Name the q features that come out, given the p that go in."""
        return names

    def indicators(self, is_indicator: Array | None) -> Array | None:
        """Return `Rows.is_indicator` of what comes out, given that of what goes in."""
        return is_indicator

    def sentence(self) -> str:
        """Say what the stage did, for the Methods section."""
        raise NotImplementedError

    @property
    def short_name(self) -> str:
        """What a caption calls it."""
        return self.name

    @property
    def domain(self) -> Domain:
        """What to say of a row for which `apply` is not finite."""
        return Domain("finite values")
