"""The lists of libraries and the version, each of which stands in several files."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
import yaml
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import eigenreport

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OUTSIDE_JOBS = {"snakemake", "psutil", "tqdm"}


def by_name(lines):
    return {canonicalize_name(own.name): own for own in map(Requirement, lines)}


def pins(file):
    return by_name(line for line in (ROOT / file).read_text("utf-8").splitlines() if not line.startswith("#"))


def test_a_run_gets_its_libraries_pinned_and_no_test_tool():
    run, dev = pins("requirements.txt"), pins("requirements-dev.txt")
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for wanted, pinned in ((PROJECT["dependencies"], run), (extras, dev)):
        for name, requirement in by_name(wanted).items():
            (pin,) = pinned[name].specifier
            assert pin.operator == "==" and pin.version in requirement.specifier
    assert not run.keys() & dev.keys()


def test_every_imported_library_is_declared():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "scripts").glob("*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    libraries = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "eigenreport"}
    homes = metadata.packages_distributions()
    assert {canonicalize_name(homes[library][0]) for library in libraries} <= by_name(PROJECT["dependencies"]).keys()


def test_the_jobs_conda_environment_has_their_libraries():
    listed = yaml.safe_load((ROOT / "workflow/envs/eigenreport.yaml").read_bytes())["dependencies"]
    wanted = by_name([f"python{PROJECT['requires-python']}", *PROJECT["dependencies"]])
    assert by_name(line.replace("matplotlib-base", "matplotlib") for line in listed) == {
        name: own for name, own in wanted.items() if name not in OUTSIDE_JOBS
    }


def test_the_citation_and_the_changelog_give_this_version():
    newest = re.search(r"^## (.+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"] == newest == eigenreport.__version__


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("make"), reason="needs make")
def test_an_old_python_gets_one_line_and_nothing_is_installed(tmp_path, monkeypatch):
    for name in ("Makefile", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "old.py").write_text("import sys; sys.version_info = (3, 9, 6); exec(sys.argv[2])")
    command = ["make", "--no-print-directory", "run", f"PYTHON={sys.executable} old.py"]
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and "needs Python 3.11 or later" in line and not (tmp_path / ".venv").exists()
