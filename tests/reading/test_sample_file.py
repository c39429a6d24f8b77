"""Files of one sample each give the numbers that were put into them."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from saved_tables import AREAS, IDS, SHEET, after_init, values_of

from eigenreport.cli import main

pytestmark = pytest.mark.usefixtures("beside_a_sheet")
FILES = [f"spectra/{name}.csv" for name in IDS]
TITLES = "TITLE,leaf\nNPOINTS,4\nXYDATA\n"


def write_spectra(top=""):
    Path("spectra").mkdir()
    for name, values in zip(IDS, AREAS, strict=True):
        lines = [f"{900 + 10 * at},{value}\n" for at, value in enumerate(values)]
        Path(f"spectra/{name}.csv").write_text(top + "".join(lines))


@pytest.mark.parametrize(
    ("top", "source", "options"),
    [
        ("", ["spectra"], SHEET),
        ("", FILES, SHEET[2:]),
        ("nm,Abs\n", ["spectra/*.csv"], SHEET),
        ("nm,Abs\n", ["spectra"], SHEET[2:]),
        (TITLES, FILES, SHEET),
        (TITLES, ["spectra/*.csv"], SHEET[2:]),
    ],
)
def test_one_file_for_each_sample(top, source, options):
    write_spectra(top)
    study = after_init(*source, *options)
    assert_allclose(values_of(study), AREAS[np.argsort(IDS)])
    assert study.profile["classes"] == {"ko": 3, "wt": 3}


def test_files_whose_positions_differ_are_refused(capsys):
    write_spectra()
    path = Path("spectra/wt_2.csv")
    path.write_text(path.read_text().replace("910,", "911,"))
    assert main(["init", "spectra"]) == 1
    assert "wt_2.csv does not have the positions of spectra/ko_1.csv: it lacks '910'" in capsys.readouterr().err


@pytest.mark.parametrize("form", ["{wood}_0{at}_raw", "2024-{wood}-{at}", "scan_{wood}_{at}", "{wood}_{pair}_{half}"])
def test_the_class_is_one_part_of_the_names_in_a_folder_with_the_systems_files(form):
    Path("scans").mkdir()
    Path("scans/desktop.ini").write_text("[.ShellClassInfo]\n")
    Path("scans/Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    for at, wood in enumerate(["oak"] * 4 + ["pine"] * 4):
        name = form.format(wood=wood, at=at, pair=at // 2, half="ab"[at % 2])
        Path(f"scans/{name}.csv").write_text(f"nm,a\n400,{at}.5\n410,{at * at % 5}.1\n420,{at % 3}.2\n")
    assert after_init("scans", "--label", "wood").profile["classes"] == {"oak": 4, "pine": 4}
