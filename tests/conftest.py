import oracle
import pytest
from helpers import write_config
from in_process import make_results, run_here

SHARED_RUNS = ("iris_run", "study")
# These start first, so that no worker is left with one of them while the others idle.
LONGEST = (
    *SHARED_RUNS,
    "test_study",
    "test_report",
    "test_reruns",
    "test_users_files",
    "test_interruptions",
    "test_shards",
)


@pytest.fixture(scope="session")
def iris_run(tmp_path_factory):
    """A folder in which the default workflow has run. Tests that change it must work on a copy."""
    folder = tmp_path_factory.mktemp("iris")
    (folder / "console.txt").write_text(run_here(folder))
    return folder


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The results of the table in `oracle`."""
    folder = tmp_path_factory.mktemp("oracle")
    oracle.OLD.to_csv(folder / "old.csv", index=False)
    oracle.NEW.to_csv(folder / "new.csv", index=False)
    write_config(folder, {"study": oracle.SETTINGS})
    make_results(folder)
    return folder / "results" / "study"


def group_of(item):
    return next((name for name in SHARED_RUNS if name in item.fixturenames), item.module.__name__)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a run of the workflow, or else a module, go to one worker, so that each fixture is made once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    items.sort(key=lambda item: LONGEST.index(group_of(item)) if group_of(item) in LONGEST else len(LONGEST))
