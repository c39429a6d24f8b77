"""Finding a column that the config gives by name or by position."""

from collections.abc import Sequence
from functools import cached_property

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion
from eigenreport.reading.cells.grid import tidy


class Names:
    """A table's column names, to look things up in."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.exact = {name: at for at, name in enumerate(names)}

    @cached_property
    def loose(self) -> dict[str, list[int]]:
        """The positions of each name, without regard to case."""
        positions: dict[str, list[int]] = {}
        for at, name in enumerate(self.names):
            positions.setdefault(tidy(name).casefold(), []).append(at)
        return positions

    def find(self, wanted: str | int) -> int | None:
        """The position from 0 of a name, in any case, or of a position from 1."""
        if isinstance(wanted, int):
            if wanted > len(self.names):  # no such position, so an unquoted name such as 2020
                return self.exact.get(str(wanted))
            if self.exact.get(str(wanted), wanted - 1) != wanted - 1:
                raise Refusal(
                    f"{wanted} is both a position and the name of another column. Put the name of the one "
                    f'you mean in quotes: "{wanted}" or "{self.names[wanted - 1]}".'
                )
            return wanted - 1
        if tidy(wanted) in self.exact:
            return self.exact[tidy(wanted)]
        alike = self.loose.get(tidy(wanted).casefold(), [])
        if len(alike) > 1:
            options = listing(self.names[at] for at in alike)
            raise Refusal(f"{quoted(wanted)} could mean {options}. Write the name exactly.")
        return alike[0] if alike else None

    def locate(self, wanted: str | int, setting: str) -> int:
        """As `find`, but refuses the `setting` if there is no such column."""
        if (position := self.find(wanted)) is None:
            raise self.not_found(wanted, setting)
        return position

    def not_found(self, wanted: str | int, setting: str, how_read: str = "") -> Refusal:
        """The refusal, with the nearest name."""
        hint = suggestion(wanted, self.names[:5000]) if isinstance(wanted, str) else ""
        return Refusal(
            f"`{setting}` asks for column {quoted(wanted)}, but there is none.{hint} "
            f"The columns are {listing(self.names, 20)}.{how_read}"
        )


def with_default_names(headings: Sequence[str]) -> list[str]:
    """With column_1, column_2, ... where a heading is empty."""
    return [name or f"column_{number}" for number, name in enumerate(headings, 1)]
