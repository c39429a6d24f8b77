import pytest
from helpers import snakemake


@pytest.fixture(scope="session")
def iris_run(tmp_path_factory):
    """A folder in which the default workflow has run. Tests that change it must work on a copy."""
    folder = tmp_path_factory.mktemp("iris")
    (folder / "console.txt").write_text(snakemake(folder))
    return folder
