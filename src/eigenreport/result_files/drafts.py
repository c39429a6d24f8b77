"""A job writes under hidden names, so that a kill or a full disk leaves nothing that looks finished."""

import shutil
from pathlib import Path


def final_path(draft: Path) -> Path:
    """Return the path that a draft is to have."""
    return draft.with_name(draft.name.removeprefix(".").removesuffix(".partial"))


class Drafts:
    """The unfinished files of one job, and its unfinished folders of files."""

    def __init__(self) -> None:
        self.paths: list[Path] = []

    def add(self, path: Path) -> Path:
        """Return the hidden path to write to. Any draft that a killed run left there is removed."""
        draft = path.with_name(f".{path.name}.partial")
        _remove(draft)
        self.paths.append(draft)
        return draft

    def files(self) -> dict[Path, Path]:
        """Return each file's draft, by its final path."""
        return {final_path(draft): draft for draft in self.paths if not draft.is_dir()}

    def files_in_folders(self) -> dict[Path, Path]:
        """Return the draft of each file that was written into a drafted folder, by its final path."""
        return {final_path(draft) / file.name: file for draft in self.paths for file in sorted(draft.glob("*"))}

    def publish(self) -> None:
        """Give every file its name. They move one by one, since a folder may also hold files of the user's."""
        for folder in filter(Path.is_dir, self.paths):
            final_path(folder).mkdir(exist_ok=True)
        for path, draft in (self.files_in_folders() | self.files()).items():
            draft.replace(path)

    def discard(self) -> None:
        """Remove whatever has not been published."""
        for draft in self.paths:
            _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft)
    else:
        draft.unlink(missing_ok=True)
