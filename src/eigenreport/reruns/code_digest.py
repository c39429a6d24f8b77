"""A digest of the code behind each step. As one of a rule's `params`, it reruns the step when that code changes."""

import hashlib
import re
from functools import cache
from pathlib import Path

from eigenreport import SNAKEFILE

PACKAGE = Path(__file__).parents[1]
SCHEMA = Path(SNAKEFILE).parent / "schemas" / "config.schema.yaml"
SCRIPTS = Path(SNAKEFILE).parents[1] / "scripts"
DATA_FOLDERS = ("templates", "bundled", "programs")
OWN_IMPORT = re.compile(r"from eigenreport([\w.]*) import (\([^)]*\)|.*)")


@cache
def code_digest(rule: str) -> str:
    """Digest a rule's script, the modules that it imports, their data, and the schema."""
    files, waiting = {SCHEMA}, [SCRIPTS / f"{rule}.py"]
    while waiting:
        module = waiting.pop()
        if module not in files:
            files.add(module)
            waiting += _files_used_by(module)
    return hashlib.sha256(b"".join(sorted(map(_content_digest, files)))).hexdigest()[:16]


@cache
def _content_digest(file: Path) -> bytes:
    """Git may change line ends on checkout, which changes no result."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest()


@cache
def _files_used_by(module: Path) -> list[Path]:
    """The package's files that a module imports, or reads from a folder or a YAML file beside it."""
    text = module.read_text(encoding="utf-8") if module.suffix == ".py" else ""
    files = [file for name in DATA_FOLDERS if f'"{name}"' in text for file in module.parent.glob(f"{name}/*")]
    files.append(module.with_suffix(".yaml"))
    for dotted, names in OWN_IMPORT.findall(text):
        home = PACKAGE.joinpath(*dotted.split("."))
        files += [home.with_suffix(".py"), *(home / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)])]
    return [file for file in files if file.is_file()]
