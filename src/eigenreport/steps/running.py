"""Running a step with its messages in its log and on the console."""

import errno
import logging
import sys
from importlib import import_module
from typing import Any

from eigenreport.messages import REFUSAL_MARK, Refusal

logger = logging.getLogger("eigenreport")


class _WithoutPandas:
    """Arrow and scikit-learn import pandas if they can, which would double the cost of most steps."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("steps run without pandas", name=name)


def run_step(step: str, log: str, dataset: str, arguments: dict[str, Any]) -> int:
    """Returns the exit status."""
    sys.meta_path.insert(0, _WithoutPandas())
    in_file, on_console = logging.FileHandler(log, "w", encoding="utf-8"), logging.StreamHandler()
    on_console.setFormatter(logging.Formatter(f"[{dataset or 'eigenreport'}] %(message)s"))
    on_console.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [in_file, on_console], False
    logger.setLevel(logging.DEBUG)
    try:
        import_module(f"eigenreport.steps.{step}").run(**arguments)
    except Refusal as refusal:
        logger.error("%s%s", REFUSAL_MARK, refusal)
    except OSError as error:
        cure = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Correct that"
        logger.error("%s%s. %s and run again; finished steps are kept.", REFUSAL_MARK, error, cure)
    except Exception:
        logger.exception("Step %s failed on a fault in eigenreport itself.", step)
    else:
        logger.debug("Finished %s.", step)
        return 0
    return 1
