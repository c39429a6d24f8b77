"""Running a step with its messages in its log and on the console."""

import errno
import gc
import logging
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from eigenreport.messages import REFUSAL_MARK, Refusal

logger = logging.getLogger("eigenreport")


class _WithoutPandas:
    """Arrow and scikit-learn import pandas if they can, which would double the cost of most steps."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("steps run without pandas", name=name)


@contextmanager
def whole_or_absent(outputs: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Hidden paths to write to. They take the outputs' names only once every one is complete."""
    drafts = {name: Path(path).with_name(f".{Path(path).name}.partial") for name, path in outputs.items()}

    def discard() -> None:
        for draft in drafts.values():
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink(missing_ok=True)

    discard()  # those of a killed run
    try:
        yield {name: str(draft) for name, draft in drafts.items()}
        for name, draft in drafts.items():
            draft.replace(outputs[name])
    finally:
        discard()


def run_step(step: str, log: str, dataset: str, arguments: Mapping[str, Any], outputs: Mapping[str, str]) -> int:
    """Returns the exit status."""
    sys.meta_path.insert(0, _WithoutPandas())
    gc.set_threshold(50_000)  # a short-lived process would spend a tenth of its time collecting
    in_file, on_console = logging.FileHandler(log, "w", encoding="utf-8"), logging.StreamHandler()
    on_console.setFormatter(logging.Formatter(f"[{f'{dataset} {step}'.strip()}] %(message)s"))
    on_console.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [in_file, on_console], False
    logger.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # on a full disk the log fails too, and the console must still be readable
    try:
        with whole_or_absent(outputs) as drafts:
            import_module(f"eigenreport.steps.{step}").run(**arguments, **drafts)
    except Refusal as refusal:
        logger.error("%s%s", REFUSAL_MARK, refusal)
    except OSError as error:
        cure = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Correct that"
        logger.error("%s%s. %s and run again; finished steps are kept.", REFUSAL_MARK, error, cure)
    except Exception:
        logger.exception("Step %s failed on a fault in eigenreport itself.", step)
    else:
        logger.debug("Finished %s.", step)
        gc.freeze()  # and as long again at exit
        return 0
    return 1
