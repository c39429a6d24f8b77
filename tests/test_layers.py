"""Each part of the package uses only those before it, and no modules import each other."""

import ast
from graphlib import TopologicalSorter

from helpers import ROOT

PACKAGE = ROOT / "src" / "eigenreport"
ORDER = """
__init__ base config result_files textbook methods pipeline reading design dataset checks validation statistics
crosscheck models findings wording figures report job api estimators cli notebook
"""


def imports():
    """For each module, those of the package that it imports anywhere, inside functions too."""
    paths = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    graph = {}
    for name, path in paths.items():
        wanted = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, "code_digest follows absolute imports only"
                wanted |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                assert not any(alias.name.startswith("eigenreport") for alias in node.names)
        graph[name] = {own.removeprefix("eigenreport.") for own in wanted if own.startswith("eigenreport.")} & set(
            paths
        )
    return graph


def test_imports_point_one_way():
    def rank(module):
        return ORDER.split().index(module.split(".")[0])

    assert [(name, used) for name, uses in imports().items() for used in uses if rank(used) > rank(name)] == []


def test_there_is_no_cycle():
    assert "methods.lda" in list(TopologicalSorter(imports()).static_order())  # raises on a cycle


def test_the_textbook_needs_only_numpy():
    nodes = ast.walk(ast.parse((PACKAGE / "textbook.py").read_text("utf-8")))
    found = {
        getattr(node, "module", None) or node.names[0].name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert found == {"typing", "numpy", "numpy.typing"}


def test_only_the_ways_in_and_the_textbook_stand_at_the_top():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {"__init__", "api", "estimators", "textbook"}
