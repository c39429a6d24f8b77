"""The files of one dataset that a job may read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from eigenreport.result_files.json_files import read_json

Kind = TypeVar("Kind")


class ResultsFolder:
    """Names are relative to results/<dataset>/. Only a rule's inputs can be opened, so none goes undeclared."""

    def __init__(self, folder: Path, inputs: Iterable[str | Path]) -> None:
        self.folder = folder
        within = (Path(path) for path in dict.fromkeys(inputs) if Path(path).is_relative_to(folder))
        self.inputs = [path.relative_to(folder).as_posix() for path in within]

    def with_files(self, paths: Iterable[Path]) -> "ResultsFolder":
        """Return the same folder with further files, such as those that one of the inputs lists."""
        return ResultsFolder(self.folder, [*(self.folder / name for name in self.inputs), *paths])

    def path(self, name: str) -> Path:
        """Return an input's path, and refuse any other name."""
        if name not in self.inputs:
            raise LookupError(f"{name} is not among the rule's inputs")
        return self.folder / name

    def matching(self, pattern: str) -> list[str]:
        """Name the inputs that match a glob, in the rule's order."""
        return [name for name in self.inputs if Path("/", name).match(f"/{pattern}")]

    def record(self, name: str, kind: type[Kind]) -> Kind:
        """Load a cached dataclass."""
        from eigenreport.result_files.storage import restore  # the lightest steps need no NumPy

        return restore(self.path(name), kind)

    def json(self, name: str) -> Any:
        """Read a JSON file's content."""
        return read_json(self.path(name))
