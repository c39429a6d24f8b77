"""What a rule's script is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from eigenreport.result_files.drafts import Drafts
from eigenreport.result_files.folder import ResultsFolder


@dataclass(frozen=True)
class Job:
    """One run of a rule."""

    input: SimpleNamespace  # each path, or list of paths, under the name that the rule gives it
    output: SimpleNamespace  # likewise; they are hidden drafts until the script has finished
    settings: Mapping[str, Any]  # only those that the rule names
    wildcards: Mapping[str, str]
    threads: int
    results: ResultsFolder  # the same inputs by their published paths, for the figures and pages that show them all
    all_settings: Mapping[str, Any]  # to refuse early what a later step would; no output may depend on them
    drafts: Drafts

    def folder_for(self, name: str) -> Path:
        """An empty folder for files that the rule cannot declare. They end up in the results' folder of this name."""
        draft = self.drafts.add(self.results.folder / name)
        draft.mkdir(parents=True)
        return draft
