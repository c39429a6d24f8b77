"""Figures, page and workbook of a table whose text is awkward on purpose."""

import html
import io
import json
import os
import re
import shutil
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import findings_of, gaussian_classes, numbers, read_tsv, write_config
from in_process import make_results
from numpy.testing import assert_allclose
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import ConvexHull

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.figures.axes import features, scores
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.marks.projection import projections
from eigenreport.report.attachments import Attachments
from eigenreport.report.excerpts import count_rows, excerpt_of
from eigenreport.report.page import write_report
from eigenreport.report.workbook import write_workbook
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.outputs import TABLES

CLASSES = ["<b>x</b>", "=1+1", "_$a^$", "01"]
FEATURES = ["</script><i>", "@SUM(A1)", "$x_1$", '4" pot\uffff & b']
SETTINGS = {
    "source": "table.csv",
    "label": "class",
    "id": "name",
    "components": 3,
    "figures": {"size": [6, 4], "dpi": 100, "colours": {"01": "#123456"}, "point_labels": ["<u>3</u>"]},
}
QUICK = {"formats": ["svg"], "dpi": 50}
WAVENUMBERS = [str(1800 - 4 * at) for at in range(90)]
DATASETS = {
    "study": SETTINGS,
    "spectra": {
        "source": "spectra.csv",
        "label": "class",
        "id": "name",
        "components": 4,
        "rows": {"test": {"name": ["s0", "s1", "s2", "s3"]}},
        "lda": {"select": "auto", "shrinkage": 0.2},
        "validation": {"compare": True, "folds": 3},
        "figures": QUICK | {"axes": [1, 4], "shape": "day", "ellipse": "hull"},
    },
    "plain": {"source": "spectra.csv", "features": WAVENUMBERS[:5], "figures": QUICK | {"formats": []}},
}


def spectra():
    random, codes = np.random.default_rng(0), np.arange(40) % 2
    values = gaussian_filter1d(random.normal(size=(40, 90)), 4) + 0.005 * random.normal(size=(40, 90))
    values[:, 60:63] += 0.7 * codes[:, None]
    values[0] += 9
    table = pd.DataFrame(values, columns=WAVENUMBERS).assign(**{"class": np.array(["cold", "warm"])[codes]})
    return table.assign(name=[f"s{at}" for at in range(40)], day=np.resize(["Mon", "Tue", "Wed"], 40), level=1)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    values, codes = gaussian_classes(0, 48, 4, 4, gap=3)
    table = pd.DataFrame(values, columns=FEATURES).assign(**{"class": np.array(CLASSES)[codes]})
    table = table.assign(
        name=[f"<u>{at}</u>" for at in range(48)], batch=np.where(values[:, 0] > 0, "<s>p", "</script>")
    )
    table.to_csv(folder / "table.csv", index=False)
    spectra().to_csv(folder / "spectra.csv", index=False)
    write_config(folder, DATASETS)
    make_results(folder)
    return folder / "results" / "study"


def svg_texts(path):
    return {"".join(node.itertext()) for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}


def test_every_figure_comes_in_three_formats_with_editable_text(out):
    names = {path.stem for path in (out / "figures").glob("[!.]*")}
    both = {f"{method}_{kind}" for method in ("pca", "lda") for kind in ("scores", "biplot", "loadings", "pairs")}
    assert both | {"pca_correlation_circle", "lda_regions", "pca_associations"} <= names
    assert len(list((out / "figures").glob("[!.]*"))) == 3 * len(names)
    assert {*CLASSES, *FEATURES[:3], '4" pot & b'} <= svg_texts(out / "figures/lda_biplot.svg")
    assert b"/FontFile2" in (out / "figures/lda_scores.pdf").read_bytes()  # TrueType, which editors keep as text


def test_the_verdict_is_printed_on_the_figure(out):
    texts = svg_texts(out / "figures/lda_scores.svg")
    assert any(
        re.fullmatch(r"Leave-one-out accuracy .*% \(baseline 25\.0%\); permutation p ≤ 0\.001", text) for text in texts
    )


def test_figure_settings_apply_everywhere(out):
    assert Image.open(out / "figures/pca_scores.png").size == (600, 400)
    assert "<u>3</u>" in svg_texts(out / "figures/pca_scores.svg")
    for name in ("histograms", "scalings", "pca_scores", "lda_regions", "pca_outliers"):
        assert "#123456" in (out / f"figures/{name}.svg").read_text("utf-8")


def test_the_workbook_keeps_text_as_text(out):
    book = openpyxl.load_workbook(out / "tables.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    rows = list(book["pca scores"].values)[1:]
    assert {row[1] for row in rows} == set(CLASSES)
    assert_allclose([row[2] for row in rows], numbers(out / "pca/scores.tsv", "PC1"), rtol=1e-14)
    assert list(next(book["lda class_means"].values))[:4] == ["class", *FEATURES[:3]]


def words_of(path):
    page = re.sub(r"<(script|style).*?</\1>|<[^>]*>", "", path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(page).split())


def test_without_a_label_nothing_speaks_of_classes(out):
    page = words_of(out.with_name("plain") / "report.html").partition("With every default filled in")[0]
    assert not re.findall(r".{30}(?:classes|posterior|silhouette|LDA|discriminant).{30}", page)
    assert not [
        name for name in openpyxl.load_workbook(out.with_name("plain") / "tables.xlsx").sheetnames if "lda" in name
    ]


def test_methods_and_steps_follow_the_settings(out):
    page = words_of(out.with_name("spectra") / "report.html")
    for words in (
        "fitted to all 36 observations",
        "intensity 0.2, fixed in advance",
        "We left out 1 column",
        "On the 4 test",
    ):
        assert words in page
    assert "inv(S_W)" not in page and "inv(S_W)" in words_of(out / "report.html").replace("np.linalg.", "")


def test_the_tables_of_auto_and_of_other_classifiers(out):
    folder = out.with_name("spectra")
    tuning, (ours, *others) = read_tsv(folder / "lda/tuning.tsv"), read_tsv(folder / "lda/classifiers.tsv")
    assert [int(row["features"]) for row in tuning] == [1, 2, 5, 10, 20, 50, 90]
    (chosen,) = (int(row["features"]) for row in tuning if row["chosen"].lower() in ("true", "yes"))
    assert np.count_nonzero(numbers(folder / "lda/directions.tsv", "LD1")) == chosen
    assert (
        float(ours["errors"]) == json.loads((folder / "lda/accuracy.json").read_text())["errors"] and len(others) == 3
    )


def test_the_page_says_which_reduction_to_take(out):
    folder = out.with_name("spectra")
    page = (folder / "report.html").read_text("utf-8")
    assert [row["axes"] for row in read_tsv(folder / "lda/reductions.tsv") if row["method"] == "none"] == ["90"]
    assert "For a later model, take" in page and 'id="figure-lda_reductions"' in page


def test_chosen_axes_shapes_hulls_and_curves(out):
    folder, settings = out.with_name("spectra"), checked_settings(DATASETS["spectra"])["figures"]
    canvas, table = Canvas(findings_of(folder), settings), spectra()[4:]
    pca, points = projections(canvas.found, [1, 4])[0], numbers(folder / "pca/scores.tsv", "PC1", "PC4")
    (axes,) = scores.score_plot(canvas, pca).figure.axes
    assert axes.get_ylabel().startswith("PC4")
    squares = np.vstack([line.get_xydata() for line in axes.lines if line.get_marker() == "s"])
    assert_allclose(np.sort(squares, axis=0), np.sort(points[table.day == "Tue"], axis=0))
    assert ConvexHull(axes.patches[0].get_xy()).volume == pytest.approx(
        ConvexHull(points[table["class"] == "cold"]).volume
    )
    chart = features.top_loadings(canvas, pca)
    wanted = np.column_stack([list(map(float, WAVENUMBERS)), numbers(folder / "pca/loadings.tsv", "PC1")])
    assert_allclose(chart.figure.axes[0].lines[1].get_xydata(), wanted)
    assert "s0" in svg_texts(folder / "figures/pca_new_test.svg")  # it is atypical
    assert (folder / "figures/spectra.svg").exists() and not (out / "figures/spectra.svg").exists()


@pytest.mark.parametrize(
    ("figures", "cure"), [({"axes": [1, 3]}, "components: 3"), ({"shape": "b"}, "`ignore`"), ({"shape": "x"}, "'day'")]
)
def test_impossible_figures_are_refused_with_the_cure(figures, cure):
    profile = {"rows": 9, "features": list("abcd"), "classes": {"p": 4, "q": 5}, "metadata": ["day"], "label": "kind"}
    with pytest.raises(Refusal, match=cure):
        refuse_impossible(checked_settings({"figures": figures}), profile)


@pytest.mark.parametrize(("rows", "always_sorted"), [(20, True), (20, False), (500, True), (500, False)])
def test_a_cut_table_keeps_its_strongest_rows(tmp_path, monkeypatch, rows, always_sorted):
    monkeypatch.setattr("eigenreport.report.excerpts.CELLS_AT_A_TIME", 300)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["PC1", "PC2"]).rename_axis("feature")
    table.assign(**{"a\nnote": 'two\n"lines"'}).to_csv(path := tmp_path / "loadings.tsv", sep="\t")
    cut = excerpt_of(path, TABLES["pca/loadings.tsv"], rows=rows, columns=9, cells=9999, always_sorted=always_sorted)
    expected = table.abs().max(axis=1).nlargest(rows) if always_sorted or rows < 500 else table
    assert [int(row[0]) for row in cut.rows] == list(expected.index)
    assert cut.is_cut == (rows < 500) and count_rows(path) == 500


@pytest.mark.parametrize(
    ("name", "lines", "order"),
    [
        (
            "pca/outliers.tsv",
            ["id class beyond t2 t2_limit q q_limit", "1 a T2 30 10 1 1", "2 a Q 1 10 4 1", "NA a Q 90  2 1"],
            ["2", "1", "NA"],
        ),
        (
            "lda/coefficients.tsv",
            ["feature LD1", "a nan", "b 1", "c -2", "(constant) 0"],
            ["(constant)", "c", "b", "a"],
        ),
        (
            "lda/feature_tests.tsv",
            ["feature wilks_lambda f p_value adjusted_p_value highest lowest difference q_value"]
            + [
                f"{name} 0.5 {f} 0 0 x y 1 {q}"
                for name, f, q in zip("abcd", [9, 8, 7, 6], [0.4, 0.01, 0, 0.01], strict=True)
            ],
            ["c", "b", "d", "a"],
        ),
    ],
)
def test_rows_are_ranked_against_their_limits_and_the_constant_leads(tmp_path, name, lines, order):
    (path := tmp_path / "table.tsv").write_text("".join(line.replace(" ", "\t") + "\n" for line in lines))
    cut = excerpt_of(path, TABLES[name], rows=9, columns=9, cells=99, always_sorted=True)
    assert [row[0] for row in cut.rows] == order


def test_a_sheet_of_samples_is_whole_or_a_marked_preview(out, tmp_path):
    tables = {name: out / name for name in ("lda/variance.tsv", "lda/class_means.tsv")}
    for name, rows in (("pca/scores.tsv", 10_000), ("lda/scores.tsv", 10_001)):
        (path := tmp_path / name).parent.mkdir()
        pd.DataFrame({"id": range(rows)}).to_csv(path, index=False)
        tables[name] = path
    write_workbook(tables, tmp_path / "book.xlsx")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    whole, preview = ([cell.value for cell in book[name]["A"]] for name in ("pca scores", "lda scores"))
    assert whole == ["id", *map(str, range(10_000))]
    assert preview[:-2] == whole[:1001] and preview[-1].startswith("Cut short to the first 1,000 rows")


def test_what_the_page_cannot_carry_is_left(tmp_path):
    for name, size in {"small.tsv": 1000, "large.tsv": 900_000}.items():
        (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(size))
    attachments = Attachments("x" * 9_000_000)
    attachments.load_files(ResultsFolder(tmp_path, list(map(str, tmp_path.iterdir()))), ["large.tsv", "small.tsv"])
    assert list(attachments.items) == ["small.tsv"]


def test_the_index_compares_the_datasets(out):
    page, accuracy = words_of(out.with_name("index.html")), json.loads((out / "lda/accuracy.json").read_text())
    assert f"study {accuracy['verdict']} {accuracy['accuracy']:.1%}" in page
    assert "plain PCA only" in page and "select: auto" in page and "flatters" in page
    assert out.with_name("index.html").read_text("utf-8").count("<img") == 3


LAPTOP = {"width": 1200, "height": 800}
NO_PANEL = {"browser.download.alwaysOpenPanel": False, "browser.download.panel.shown": True}
BROWSERS = {
    "chromium": (["chromium", "google-chrome", "chromium-browser"], {"args": ["--disable-gpu", "--disable-quic"]}),
    # The stock program, over WebDriver BiDi. Its panel of downloads would take the focus from later tests.
    "firefox": (["firefox-esr", "firefox"], {"channel": "moz-firefox", "firefox_user_prefs": NO_PANEL}),
}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, downloads, out):  # `out` comes first, since Snakemake cannot run within Playwright's event loop
    names, options = BROWSERS[request.param]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if "REQUIRE_BROWSERS" in os.environ else pytest.skip)(f"no {request.param} on the PATH")
    with sync_playwright() as driver:
        yield driver[request.param].launch(executable_path=program, downloads_path=downloads, **options)


def saved(page, button, path):
    """The content of the file that a `button` saves. `path` is where in `downloads` Firefox should put it."""
    button = page.locator("button", has_text=button).first
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as download:
            button.click()
        assert download.value.suggested_filename == path.name
        return Path(download.value.path()).read_bytes()
    button.click()
    for _ in range(300):  # Playwright is not told when Firefox saves a blob
        if path.exists() and path.stat().st_size and not list(path.parent.glob("*.part")):
            break
        page.wait_for_timeout(100)
    return path.read_bytes()


@cache
def tab_of(browser, **device):
    """Tests share a tab, since a browser takes longer to start one than to load the page afresh."""
    tab = browser.new_page(**device)
    tab.context.set_offline(True)
    return tab


@contextmanager
def alone(browser, report, folder, unfolded=True, viewport=LAPTOP, **device):
    """The page, copied away from its results, offline, and free of errors."""
    page, faults = tab_of(browser, **device), []
    address = Path(shutil.copy(report, folder)).as_uri()
    listeners = {
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: (
            sent.url == address or sent.url.startswith(("data:", "blob:")) or faults.append(sent.url)
        ),
    }
    page.set_viewport_size(viewport)
    with ExitStack() as leaving:
        for event, listener in listeners.items():
            page.on(event, listener)
            leaving.callback(page.remove_listener, event, listener)
        page.goto(address)
        if unfolded:
            page.get_by_role("button", name="Open all").click()
            page.wait_for_selector("#plot .point")
        yield page
    assert faults == []


@pytest.fixture
def page(browser, out, tmp_path):
    with alone(browser, out / "report.html", tmp_path) as page:
        yield page


@pytest.fixture
def wide_page(browser, out, tmp_path):
    with alone(browser, out.with_name("spectra") / "report.html", tmp_path) as page:
        yield page


def test_links_and_printing_reach_what_is_folded(browser, out, tmp_path):
    with alone(browser, out / "report.html", tmp_path, unfolded=False) as page:
        closed = page.locator("details:not([open])")
        count = closed.count()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert closed.count() == 0 < count
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert closed.count() == count
        for _ in range(2):
            page.locator("nav").get_by_role("link", name="Loadings").click()
            expect(page.locator("#figure-pca_biplot")).to_be_in_viewport()
            page.locator("#loadings > summary").click()
        page.locator("nav").get_by_role("link", name="Explore").click()
        page.wait_for_function("document.querySelector('#plot svg')?.clientWidth > 800", timeout=5000)
        page.evaluate("location.hash = 'figure-lda_confusion'")
        page.reload()
        expect(page.locator("#figure-lda_confusion")).to_be_in_viewport()


def test_the_copied_page_hands_over_its_files(page, out, downloads):
    links = page.eval_on_selector_all("[href]:not(link)", "links => links.map(link => link.getAttribute('href'))")
    assert all(link.startswith("#") and page.locator(link).count() == 1 for link in links)
    assert page.locator("span.file").count() == 0 and (out / "report.html").stat().st_size < 10e6
    for name in ("figures/lda_scores.svg", "pca/loadings.tsv", "tables.xlsx", "model.npz"):
        assert saved(page, name, downloads / f"study_{name.replace('/', '_')}") == (out / name).read_bytes()
    assert Image.open(io.BytesIO(saved(page, "Save picture", downloads / "study_scores.png"))).width > 2000
    assert 0 <= page.locator("nav").bounding_box()["y"] < 5  # after scrolling far down


def test_the_page_links_to_the_index_only_if_it_was_reached_from_there(browser, out):
    page = tab_of(browser)
    page.set_viewport_size(LAPTOP)
    page.goto((out / "report.html").as_uri())
    assert page.get_by_role("link", name="All datasets").count() == 0
    page.goto(out.with_name("index.html").as_uri())
    page.get_by_role("link", name="study", exact=True).click()
    page.get_by_role("link", name="All datasets").click()
    expect(page.locator("h1")).to_have_text("PCA and LDA reports")


@pytest.fixture(scope="module")
def crowded(out, tmp_path_factory):
    """A report beside files that it cannot carry, with many dropped genes and a table wider than any paper."""
    folder, random = tmp_path_factory.mktemp("crowded"), np.random.default_rng(0)
    shutil.copytree(out.with_name("spectra"), folder, dirs_exist_ok=True)
    for name, megabytes in {"tables.xlsx": 8, "model.npz": 2}.items():
        (folder / name).write_bytes(random.bytes(megabytes * 10**6))
    with (folder / "lda/accuracy.json").open("a") as stream:
        stream.write(" " * 30_000_000)
    genes = [f"TP{at}" for at in range(6000, 0, -1)]
    tables = {
        "pca/loadings.tsv": {"feature": [f"IL{at}" for at in range(200, 0, -1)], "PC1": np.linspace(1, 0, 200)},
        "data/dropped_features.tsv": {"feature": [*genes, "g7"], "reason": "top_variance", "symbol": [*genes, "IL"]},
        "predictions/test.tsv": dict(pd.read_csv(folder / "predictions/test.tsv", sep="\t"))
        | {f"posterior_Mediterranean{at}": 0.5 for at in range(30)},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / name, sep="\t", index=False)
    write_report("genes", checked_settings(DATASETS["spectra"]), findings_of(folder), folder / "report.html")
    return folder


def test_a_crowded_page_has_the_main_files_and_explains_the_rest(browser, crowded, tmp_path, downloads):
    with alone(browser, crowded / "report.html", tmp_path) as page:
        assert page.get_by_role("button", name="model.npz").count() == 1
        assert "lda/accuracy.json (too large for this page" in page.inner_text("#lda")
        assert "(shortened" in page.inner_text("nav")
        book = openpyxl.load_workbook(io.BytesIO(saved(page, "tables.xlsx", downloads / "genes_tables_shortened.xlsx")))
        assert book["pca loadings"].max_row == 201
        assert "first 1,000 rows" in list(book["data dropped_features"].values)[-1][0]

        figure = page.locator('[data-table="pca/loadings.tsv"]')
        for sought, told in {
            "tp1": "TP1 was left out (top_variance).",
            "il": "g7 was left out (top_variance). 15 of 200 found, in place 1, 2, 3, 4, 5 and more of 200.",
            "xyz": "Nothing found.",
        }.items():
            figure.get_by_role("searchbox").fill(sought)
            expect(figure.locator(".count")).to_have_text(told)
        figure.get_by_role("searchbox").fill("il1")
        expect(figure.locator("tbody td").first).to_have_text("IL1")


@pytest.fixture(scope="module")
def genome(crowded, tmp_path_factory):
    """The page of 15,000 genes, and their loadings."""
    folder, random = shutil.copytree(crowded, tmp_path_factory.mktemp("genome") / "genes"), np.random.default_rng(0)
    (folder / "model.npz").write_bytes(random.bytes(3 * 10**6))  # it would fit, were it first
    loadings = pd.DataFrame(random.normal(size=(15_000, 10)) / 120, columns=[f"PC{at + 1}" for at in range(10)])
    loadings.rename(index="ENSG{:011}".format).to_csv(folder / "pca/loadings.tsv", sep="\t", index_label="feature")
    write_report("genes", checked_settings(DATASETS["spectra"]), findings_of(folder), folder / "report.html")
    return folder / "report.html", loadings


def test_any_of_15000_genes_has_its_loading_on_the_page_before_the_model_does(browser, genome, tmp_path):
    report, loadings = genome
    assert report.stat().st_size < 10e6
    weakest = loadings.abs().max(axis=1).idxmin()
    with alone(browser, report, tmp_path) as page:
        figure = page.locator('[data-table="pca/loadings.tsv"]')
        figure.get_by_role("searchbox").fill(f"ENSG{weakest:011}")
        expect(figure.locator(".count")).to_contain_text("in place 15,000 of 15,000")
        cells = [float(cell.replace("−", "-")) for cell in figure.locator("td").all_text_contents()[1:]]
        assert_allclose(cells, loadings.loc[weakest], atol=5e-5)
        assert figure.locator("button.file").count() == 1 and page.locator("button", has_text="model.npz").count() == 0


def test_a_wide_table_keeps_its_first_column_on_a_phone_and_is_printed_in_parts(browser, crowded, tmp_path):
    with alone(browser, crowded / "report.html", tmp_path, viewport={"width": 360, "height": 740}) as page:
        figure = page.locator('[data-table="predictions/test.tsv"]')
        figure.locator(".scroll").evaluate("box => box.scrollLeft = 900")
        first, second = (figure.locator("td").nth(at).bounding_box()["x"] for at in (0, 1))
        assert second < 0 < first

        headings = figure.locator("th").all_text_contents()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        parts = [part.locator("th").all_text_contents() for part in figure.locator(".paper table").all()]
        assert {part[0] for part in parts} == {"id"} and [name for part in parts for name in part[1:]] == headings[1:]
        page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
        # Firefox cannot be told to emulate print, so the style sheet's media are swapped instead.
        page.locator("style").first.evaluate(
            "own => own.textContent = own.textContent.replaceAll('@media screen', '@media speech')"
            ".replace('@media print', '@media screen')"
        )
        assert figure.locator(".paper").is_visible() and page.evaluate("document.documentElement.scrollWidth") <= 680


def test_tables_are_searched_and_sorted_beyond_their_printed_rows(wide_page, out):
    loadings = pd.read_csv(out.with_name("spectra") / "pca/loadings.tsv", sep="\t", dtype={"feature": str}, index_col=0)
    order, figure = (
        loadings.abs().max(axis=1).sort_values(ascending=False).index,
        wide_page.locator('[data-table="pca/loadings.tsv"]'),
    )
    names = figure.locator("tbody td:first-child")
    expect(names).to_have_text(list(order[:15]))
    expect(figure.locator(".count")).to_have_text("15 of 90 rows.")
    for values in (loadings.PC2.abs(), loadings.PC2, -loadings.PC2):
        figure.get_by_role("button", name="PC2").click()
        cells = figure.locator("tbody td:nth-child(3)")
        expect(cells).to_have_text(
            [f"{value:.4f}".replace("-", "−") for value in loadings.PC2[values.nlargest(15).index]]
        )
    figure.get_by_role("searchbox").fill(order[70])
    expect(names).to_have_text([order[70]])
    expect(figure.locator(".count")).to_contain_text("in place 71 of 90")


def drawn(page, expression):
    return page.evaluate(f"(plot => {expression})(document.getElementById('plot'))")


def legend(page, part):
    return sorted(page.eval_on_selector_all(f"#{part} > *", "all => all.map(entry => entry.lastChild.textContent)"))


def test_the_keyboard_enters_and_leaves_the_plot_and_its_legend(page):
    page.focus("#save-plot")
    page.keyboard.press("Tab")
    expect(page.locator("#plot")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#plot")).not_to_be_focused()
    page.focus("#plot")
    for key in ("Tab", "Tab", "Enter", "Tab", "ArrowDown", "Space", "Tab"):  # none, and then the second class
        page.keyboard.press(key)
    assert drawn(page, "plot.data.map(trace => trace.meta)") == [sorted(CLASSES)[1]]
    assert page.locator("#classes :focus").count() == 0


def test_the_plot_fills_its_place_after_being_folded(page):
    page.evaluate("document.getElementById('explore').hidden = true")
    page.set_viewport_size({"width": 500, "height": 800})
    page.evaluate("document.getElementById('explore').hidden = false")
    expect(page.locator("#plot .main-svg").first).to_have_attribute("width", str(drawn(page, "plot.clientWidth")))


def test_the_plot_finds_marks_and_switches_to_held_out_scores(wide_page, out):
    page, held_out = wide_page, pd.read_csv(out.with_name("spectra") / "lda/held_out.tsv", sep="\t", index_col=0)
    assert page.text_content("#plot .ytitle").startswith("PC4")
    assert drawn(page, "plot.data.find(trace => trace.name === 'test rows').x.length") == 4
    page.get_by_label("test rows").uncheck()
    page.get_by_label("Held-out scores").check()
    assert_allclose(sorted(drawn(page, "plot.data.flatMap(trace => trace.x)")), sorted(held_out.LD1), rtol=1e-4)
    page.get_by_label("misclassified").check()
    ringed = drawn(page, "plot.data.find(trace => trace.name === 'misclassified').x")
    assert_allclose(ringed, held_out.LD1[held_out["class"] != held_out.predicted], rtol=1e-4)
    page.fill("#find", "S17")
    assert_allclose(drawn(page, "plot.data.at(-1).x"), held_out.LD1["s17"], rtol=1e-4)
    expect(page.locator("#found")).to_contain_text("s17: warm")


def test_the_plot_keeps_its_zoom_and_hidden_classes_and_obeys_the_keys(page):
    page.get_by_label("=1+1").uncheck()
    whole = drawn(page, "plot.layout.xaxis.range")
    page.press("#plot", "+")
    page.press("#plot", "ArrowRight")
    zoomed = drawn(page, "plot.layout.xaxis.range")
    assert np.ptp(zoomed) < np.ptp(whole) and np.mean(zoomed) > np.mean(whole)
    for control, index in (("#colour-by", 1), ("#x-axis", 2), ("#x-axis", 0), ("#colour-by", 0)):
        page.select_option(control, index=index)
    assert drawn(page, "plot.layout.xaxis.range") == zoomed
    assert set(drawn(page, "plot.data.map(trace => trace.meta)")) == set(CLASSES) - {"=1+1"}
    page.press("#plot", "0")
    assert_allclose(drawn(page, "plot.layout.xaxis.range"), whole)


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)  # only its own protocol can swipe
def test_a_swipe_over_the_plot_scrolls_a_phone(browser, out, tmp_path):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with alone(browser, out / "report.html", tmp_path, **phone) as page:
        page.locator("#plot").scroll_into_view_if_needed()
        start, top, touch = (
            page.evaluate("scrollY"),
            page.locator("#plot").bounding_box()["y"],
            page.context.new_cdp_session(page),
        )
        for step in range(8):
            points = [{"x": 180, "y": top + 250 - 25 * step}]
            touch.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        page.wait_for_function(f"scrollY > {start + 50}", timeout=5000)


def test_the_first_screen_has_the_answers_and_markup_stays_text(page):
    box = page.locator(".answers").bounding_box()
    assert box["y"] + box["height"] < 800 and page.locator(".answers dt").count() == 3
    assert page.locator(".lead img").bounding_box()["x"] > box["width"]
    assert all(name in page.inner_text("main") for name in [*CLASSES, *FEATURES])
    assert page.locator("main u, main s").count() == 0
    assert legend(page, "classes") == sorted(CLASSES)


def test_the_interactive_plot(page, out):
    page.select_option("#x-axis", index=3)
    assert page.text_content("#plot .xtitle").startswith("LD1")
    drawn = page.evaluate("document.getElementById('plot').data.flatMap(trace => trace.x)")
    assert_allclose(sorted(drawn), sorted(numbers(out / "lda/scores.tsv", "LD1")), rtol=1e-4)

    page.locator("#plot").scroll_into_view_if_needed()
    point = page.locator("#plot .scatterlayer .point").first.bounding_box()
    page.mouse.move(point["x"] + point["width"] / 2, point["y"] + point["height"] / 2, steps=3)
    assert re.match(r"<u>\d+</u>", page.text_content("#plot .hovertext"))

    page.select_option("#colour-by", label="batch")
    assert legend(page, "levels") == ["</script>", "<s>p"]
    page.get_by_label("=1+1").uncheck()
    assert page.locator("#plot .scatterlayer .point").count() == 36


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("document.documentElement.scrollWidth <= 360", timeout=5000)
