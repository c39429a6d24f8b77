"""The folder that `eigenreport.run` works in: its config, and the frames that the config names."""

import hashlib
import os
import re
from collections.abc import Mapping, Set
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from eigenreport.base.messages import Refusal, refuse_read_only
from eigenreport.config.checking import checked_settings
from eigenreport.config.file_systems import with_slashes
from eigenreport.config.settings import SHEETS, Settings, as_list, is_remote
from eigenreport.notebook.frames import frame_of, parquet_of, with_categories, with_column_names
from eigenreport.result_files.checksums import checksum, text_digest
from eigenreport.result_files.drafts import Drafts

CONFIG = "config/config.yaml"
SIGNATURE = "# Written by eigenreport.run, which replaces this file only while the rest has the checksum "
FRAME = "data/frame-{:.16}.parquet"  # named by its checksum, so that it takes no other file's place


class Project:
    """A `folder` with one dataset, which is named after it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = re.sub(r"[^\w.-]+", "_", folder.name).strip("_.-") or "study"
        self.results = folder / "results" / self.name
        self._frames: dict[str, bytes] = {}
        self._features: list[str] = []  # a Boolean column among them is saved as 0 and 1
        self._decimal = "."

    def write(self, table: Any, settings: Settings) -> None:
        """Write the config and any frames. Nothing is written if the settings or the folder are refused."""
        self._refuse_anothers_folder()
        if "source" in settings:
            raise Refusal("Give the table as the first argument, and not as `source`.")
        settings = self._settled(table, {key: value for key, value in settings.items() if value is not None})
        checked_settings(settings)
        text = yaml.safe_dump({"datasets": {self.name: settings}}, allow_unicode=True, sort_keys=False)
        files = {name: content for name, content in self._frames.items() if not self._is_our_frame(self.folder / name)}
        for name in filter(lambda name: (self.folder / name).exists(), files):
            raise Refusal(f"{self.folder / name} has been edited, and is left as it is. Move it away.")
        drafts = Drafts()
        try:
            for name, content in (files | {CONFIG: f"{SIGNATURE}{text_digest(text)}\n{text}".encode()}).items():
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                drafts.add(self.folder / name).write_bytes(content)
            drafts.publish()
        finally:
            drafts.discard()
            self._frames.clear()

    def remove_unused_frames(self) -> None:
        """Remove the frames of earlier calls, unless they have been edited."""
        config = (self.folder / CONFIG).read_text("utf-8")
        for path in self.folder.glob(FRAME.format("*")):
            if path.name not in config and self._is_our_frame(path):
                path.unlink()

    def _is_our_frame(self, path: Path) -> bool:
        return path.is_file() and path == self.folder / FRAME.format(checksum(path))

    def _refuse_anothers_folder(self) -> None:
        if self.folder.is_file():
            raise Refusal(f"{self.folder} is a file. Name a folder for the study.")
        refuse_read_only(str(self.folder))
        if (config := self.folder / CONFIG).exists():
            first, _, rest = config.read_text("utf-8", "replace").partition("\n")
            if first != SIGNATURE + text_digest(rest):
                fate = "has been edited" if first.startswith(SIGNATURE) else "was not written by `eigenreport.run`"
                raise Refusal(
                    f"{config} {fate}, and is left as it is. Name another folder, or type `eigenreport run` in this "
                    "one and open what it makes with `eigenreport.results`."
                )
        elif not (self.results / ".receipts").is_dir():
            outputs = [self.results, self.folder / "results/index.html", self.folder / "logs" / self.name]
            for path in filter(Path.exists, outputs):
                raise Refusal(f"{path} is not from this study, and a run would write there. Name another folder.")

    def _settled(self, table: Any, given: Settings) -> Settings:
        """The settings as the config holds them."""
        frame, is_pandas = None if _is_path(table) else frame_of(table), isinstance(table, pd.DataFrame)
        given = given if frame is None else with_column_names(frame, given)
        self._features = as_list(_plain(given.get("features")))
        self._decimal = _decimal_in(given, ".")
        tables = {key: self._entry(given[key], with_row_numbers=False) for key in SHEETS if key in given}
        if isinstance(given.get("predict"), Mapping):
            tables["predict"] = {name: self._entry(own, "id" not in given) for name, own in given["predict"].items()}
        settings = {key: _plain(value, key in ("rows", "filter")) for key, value in (given | tables).items()}
        if frame is None:
            return {"source": self._source(table, False, self._decimal)} | settings
        read = settings["read"] if isinstance(settings.get("read"), Mapping) else {}
        has_other_ids = "id" in settings or "samples" in settings or read.get("transpose") or read.get("long")
        source = self._source(frame, is_pandas and not has_other_ids, self._decimal)
        return {"source": source} | with_categories(frame, settings, is_pandas)

    def _entry(self, given: Any, with_row_numbers: bool) -> Any:
        """A sheet or a table to predict: a source, or a mapping with one."""
        entry = dict(given) if isinstance(given, Mapping) else {"source": given}
        if (table := entry.get("source")) is not None:
            is_numbered = with_row_numbers and isinstance(table, pd.DataFrame) and not {"id", "samples"} & set(entry)
            entry["source"] = self._source(table, is_numbered, _decimal_in(entry, self._decimal))
        return entry | {key: self._entry(entry[key], False) for key in SHEETS if key in entry}

    def _source(self, table: Any, with_row_numbers: bool, decimal: str) -> Any:
        """Where the workflow, which runs in the folder, finds a table."""
        if not _is_path(table):
            content = parquet_of(frame_of(table), with_row_numbers, self._features, decimal)
            self._frames[name := FRAME.format(hashlib.sha256(content).hexdigest())] = content
            return name
        if isinstance(table, list | tuple):
            return [self._source(own, with_row_numbers, decimal) for own in table]
        if not (source := os.fspath(table)) or is_remote(source):
            return source
        path = Path(source).expanduser()
        whole = path.parent.resolve() / path.name
        is_near = not path.is_absolute() and whole.drive == self.folder.drive  # then the two can be moved together
        return with_slashes(os.path.relpath(whole, self.folder) if is_near else str(whole))


def _decimal_in(settings: Mapping[str, Any], inherited: str) -> str:
    read = settings.get("read")
    return str(read.get("decimal") or inherited) if isinstance(read, Mapping) else inherited


def _is_path(table: Any) -> bool:
    return all(isinstance(own, str | os.PathLike) for own in (table if isinstance(table, list | tuple) else [table]))


def _plain(value: Any, holds_cells: bool = False) -> Any:
    """Without the types of NumPy and pandas, which YAML lacks. A Boolean that stands for a cell is spelled as one."""
    if isinstance(value, Mapping):
        return {str(key): _plain(own, holds_cells) for key, own in value.items()}
    if isinstance(value, datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if pd.api.types.is_list_like(value):
        return [_plain(own, holds_cells) for own in (sorted(value, key=str) if isinstance(value, Set) else value)]
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    return str(value) if holds_cells and isinstance(value, bool) else value
