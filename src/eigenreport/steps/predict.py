from collections.abc import Mapping
from typing import Any

from eigenreport.messages import warn
from eigenreport.models.file_format import load_model
from eigenreport.models.new_table import write_predictions
from eigenreport.storage import write_json


def run(model: str, settings: Mapping[str, Any], table: str, warnings: str) -> None:
    with open(table, "wb") as stream:
        found = write_predictions(load_model(model), settings["source"], settings["read"], stream)
    warn(found)
    write_json(warnings, found)
