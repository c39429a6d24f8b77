"""What each job has written, and from what. Only a file that a receipt names, unchanged, is ours to remove.

The receipts lie among the results, so they travel with a clone or a copy.
"""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from eigenreport.job.ingredients import key_of, setting
from eigenreport.result_files.checksums import file_digest


@dataclass(frozen=True)
class Receipt:
    """One finished job. Files are given by their names in the folder, with their checksums."""

    ingredients: list[str]  # its own, and those of all jobs before it
    outputs: dict[str, str]  # those that its rule declares
    listed: dict[str, str]  # those that depend on the data, such as the figures. One of the outputs lists them.

    @property
    def files(self) -> dict[str, str]:
        """All that the job wrote."""
        return self.outputs | self.listed


@dataclass
class Ledger:
    """The receipts for one `folder`, held against today's `settings` and `digests`."""

    folder: Path
    settings: Mapping[str, Any]
    digests: Collection[str]

    def path_of(self, job: str) -> Path:
        """Where a job's receipt is."""
        return self.folder / ".receipts" / f"{job}.json"

    @cached_property
    def receipts(self) -> dict[str, Receipt]:
        """Every receipt, by the name of its job."""
        receipts = {}
        for path in self.folder.glob(".receipts/*.json"):
            with suppress(OSError, ValueError, TypeError):  # another job is writing or removing it
                receipts[path.stem] = Receipt(**json.loads(path.read_bytes()))
        return receipts

    def ingredients_of(self, inputs: Collection[str]) -> set[str]:
        """All that went into the files with these names."""
        makers = (own for own in self.receipts.values() if not own.outputs.keys().isdisjoint(inputs))
        return {text for receipt in makers for text in receipt.ingredients}

    def add(self, job: str, receipt: Receipt) -> None:
        """Write a job's receipt."""
        self.path_of(job).parent.mkdir(parents=True, exist_ok=True)
        self.path_of(job).write_bytes(json.dumps(asdict(receipt)).encode())

    @cached_property
    def changed(self) -> set[str]:
        """The ingredients that no job would be given today."""
        used = {text for receipt in self.receipts.values() for text in receipt.ingredients}.difference(self.digests)
        return {text for text in used if text != setting(self.settings, key_of(text))}

    @cached_property
    def outdated(self) -> set[str]:
        """The jobs that had such an ingredient."""
        return {job for job, receipt in self.receipts.items() if self.changed.intersection(receipt.ingredients)}

    @cached_property
    def files(self) -> dict[Path, tuple[str, str]]:
        """Each recorded file's job and checksum."""
        recorded = ((job, *item) for job, receipt in self.receipts.items() for item in receipt.files.items())
        return {self.folder / name: (job, checksum) for job, name, checksum in recorded}

    def is_ours(self, path: Path) -> bool:
        """Whether the file is there, just as a job wrote it."""
        return path in self.files and file_digest(path) == self.files[path][1]

    def is_current(self, path: Path) -> bool:
        """Whether the file is ours, and follows from today's config, data and code."""
        return self.is_ours(path) and self.files[path][0] not in self.outdated

    def is_done(self, job: str) -> bool:
        """Whether the job has no need to run. A figure may have been edited, but must not be lost."""
        if job not in self.receipts or job in self.outdated:
            return False
        receipt = self.receipts[job]
        has_outputs = all(self.is_ours(self.folder / name) for name in receipt.outputs)
        return has_outputs and all((self.folder / name).exists() for name in receipt.listed)

    def remove(self, jobs: Iterable[str]) -> None:
        """Remove what these jobs wrote, unless it has been edited."""
        for job in self.receipts.keys() & set(jobs):
            for path in filter(self.is_ours, (self.folder / name for name in self.receipts[job].files)):
                path.unlink(missing_ok=True)
            if not self.receipts[job].listed:  # otherwise it must tell the job's next run which files are the user's
                self.path_of(job).unlink(missing_ok=True)

    def keep_copies(self, paths: Iterable[Path]) -> list[str]:
        """Copy those of these files that are not as we wrote them, before they are replaced. Returns a line on each."""
        lines = []
        for path in paths:
            if path.is_file() and not self.is_ours(path):
                copy = path.with_stem(f"{path.stem}.edited-{file_digest(path)[:8]}")
                if not copy.exists():
                    shutil.copy2(path, copy)
                    lines.append(f"{path} is not as the workflow wrote it, so that version is kept as {copy.name}.")
        return lines
