"""A URL's user, password, query and fragment reach its server, which is on loopback, and nothing else."""

import base64
import gzip
import io
import json
import os
import re
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from traceback import format_exception

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, as_csv, gaussian_classes, read_tsv, snakemake
from in_process import run_here

from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.config import addresses
from eigenreport.config.checking import checked_datasets, checked_settings
from eigenreport.config.planning import parts_of
from eigenreport.config.repeated_keys import repeated_keys
from eigenreport.reading import download
from eigenreport.reading.fetch import fetch

USER, PASSWORD, TOKEN, FRAGMENT = SECRETS = "zq7user", "zq7password", "zq7token", "zq7fragment"
LOGIN = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
URL = f"https://{USER}:{PASSWORD}@127.0.0.1/table.csv?token={TOKEN}#{FRAGMENT}"  # never fetched
VALUES, CODES = gaussian_classes(0, rows=40, classes=2)
ROWS = pd.DataFrame(VALUES, pd.Index([f"s{at}" for at in range(40)], name="id"), ["x1", "x2", "x3", "x4"])
SHEET = pd.DataFrame({"class": np.array(["a", "b"])[CODES]}, ROWS.index)
FILES = {
    "/table.csv": as_csv(VALUES, SHEET["class"]),
    "/rows.csv&part=1": ROWS[:25].to_csv(),
    "/rows.csv&part=2": ROWS[25:].to_csv(),
    "/samples.csv": SHEET.to_csv(),
    "/features.csv": "feature,kind\nx1,long\nx2,long\nx3,wide\n",
    "/page.csv": "<html></html>",
}
REDIRECTS = {"/moved.csv": "/table.csv", "/circle.csv": "/circle.csv", "/odd.csv": "odd://127.0.0.1/table.csv"}


@pytest.fixture(autouse=True)
def fresh_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(addresses, "_full_addresses", {})


@pytest.fixture
def served(monkeypatch):
    """served("table.csv") is the full URL of a file whose server demands the login and the token."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.replace(f"?token={TOKEN}", "")
            is_admitted = name != self.path and self.headers["Authorization"] == f"Basic {LOGIN}"
            self.send_response(401 if not is_admitted else 302 if name in REDIRECTS else 200 if name in FILES else 503)
            if name in REDIRECTS:
                self.send_header("Location", f"{REDIRECTS[name]}?token={TOKEN}")
            self.end_headers()
            body = FILES.get(name, "")
            self.wfile.write(body if isinstance(body, bytes) else body.encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    host = f"http://{USER}:{PASSWORD}@127.0.0.1:{server.server_port}"
    yield lambda name, more="": f"{host}/{name}?token={TOKEN}{more}#{FRAGMENT}"
    server.shutdown()
    server.server_close()


def leaks(content):
    """The secrets in a text or a file, also inside archives, base64 and NumPy's wide characters."""
    content = content.encode() if isinstance(content, str) else content
    found = {secret for secret in (*SECRETS, LOGIN) if secret.encode() in content.replace(b"\0", b"")}
    inner = []
    if content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            inner = [archive.read(name) for name in archive.namelist()]
    elif content.startswith(b"\x1f\x8b"):
        inner = [gzip.decompress(content)]
    else:
        for text in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", content):
            with suppress(ValueError):
                inner.append(base64.b64decode(text))
    return found.union(*map(leaks, inner))


def public(url):
    return checked_settings({"source": url})["source"][0]


def test_a_run_uses_the_secrets_and_shows_none(served, tmp_path):
    study = {
        "source": [served("rows.csv", "&part=1"), served("rows.csv", "&part=2")],
        "samples": served("samples.csv"),
        "annotations": {"source": served("features.csv")},
        "predict": {"new": {"source": served("rows.csv", "&part=2"), "samples": served("samples.csv")}},
        "label": "class",
    }
    Path("config.yaml").write_text(yaml.safe_dump({"datasets": {"study": study}}))
    options = [
        "--configfile",
        "config.yaml",
        "--config",
        f"datasets={{study: {{predict: {{more: '{served('moved.csv')}'}}}}}}",
    ]
    # The jobs that need a secret run as processes of their own, which must find it.
    predictions = [f"results/study/predictions/{name}.tsv" for name in ("new", "more")]
    console = snakemake(tmp_path, *predictions, "--printshellcmds", *options)
    console += run_here(tmp_path, "--printshellcmds", *options)
    console += snakemake(tmp_path, "--report", "all.zip", *options)
    assert len(read_tsv("results/study/pca/scores.tsv")) == 40
    assert [len(read_tsv(f"results/study/predictions/{name}.tsv")) for name in ("new", "more")] == [15, 40]
    assert "/rows.csv" in Path("results/study/report.html").read_text("utf-8")
    assert not leaks(console)
    files = [path for path in Path().rglob("*") if path.is_file()]
    private = list(Path(".snakemake/eigenreport/addresses").iterdir())
    assert {path for path in files if leaks(str(path)) or leaks(path.read_bytes())} == {Path("config.yaml"), *private}
    assert os.name == "nt" or {path.stat().st_mode & 0o777 for path in private} == {0o600}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("busy.csv", "answered 503"),
        ("page.csv", "web page"),
        ("circle.csv", "redirects"),
        ("odd.csv", "cannot be used"),
        ("table.csv", "sha256"),
    ],
)
def test_a_failed_download_shows_none(name, words, served, tmp_path, caplog):
    with caplog.at_level("DEBUG", "eigenreport"), pytest.raises(Refusal, match=words) as refusal:
        fetch(public(served(name)), "0" * 64, tmp_path / "table")
    assert name in str(refusal.value)
    assert not leaks("".join(format_exception(refusal.value)) + caplog.text)


def test_a_job_gets_the_latest_password(served, tmp_path):
    def job_after_planning(url):
        source = public(url)
        addresses.save_addresses()
        addresses._full_addresses.clear()
        fetch(source, None, tmp_path / "table")

    with pytest.raises(Refusal, match="401"):
        job_after_planning(served("table.csv").replace(PASSWORD, "mistyped"))
    job_after_planning(served("table.csv"))
    assert (tmp_path / "table").read_text() == FILES["/table.csv"]


def test_settings_copied_from_a_report_ask_for_the_full_url(served, tmp_path):
    with pytest.raises(Refusal, match="Give the full URL"):
        fetch(public(addresses.public_form(served("table.csv"))), None, tmp_path / "table")


@pytest.mark.parametrize(
    ("datasets", "words"),
    [
        ({"a": URL}, "must be a mapping"),
        ([URL], "must be a mapping"),
        ({URL: {"source": 1, "scaling": "odd"}}, "must be named"),
        ({"a": {"source": {"url": URL}}}, "must be a path"),
        ({"a": {"source": "a.csv", URL: None}}, "Unknown key"),
        ({"a": {"source": "a.csv", "samples": [URL]}}, "must be a path"),
        ({"a": {"source": "a.csv", "predict": URL}}, "must be"),
        ({"a": {"like": URL}}, "like"),
        ({"a": {"source": URL.replace(PASSWORD, f"{PASSWORD}/1")}}, "%2F"),
        ({"a": {"source": URL.replace(PASSWORD, f"{PASSWORD}#1")}}, "%23"),
        ({"a": {"source": URL}, "b": {"source": URL.replace(USER, "other")}}, "two different logins"),
    ],
)
def test_a_refused_config_shows_none(datasets, words):
    with pytest.raises(Refusal, match=words) as refusal:
        checked_datasets({"datasets": datasets})
    assert not leaks("".join(format_exception(refusal.value)))


def test_a_repeated_key_shows_none():
    Path("config.yaml").write_text(f"source: a.csv\nsource: [{URL!r}]\n")
    (warning,) = repeated_keys("config.yaml")
    assert not leaks(warning)


@pytest.mark.parametrize(
    "url", [URL, URL.replace("https", "ftp"), URL.replace("https", " HTTPS"), URL.replace(USER, f"me@{USER}")]
)
def test_checked_settings_hold_none(url):
    table = {"source": url, "samples": url}
    datasets = {"a": {**table, "annotations": url, "predict": {"b": url, "c": table}}, "heir": {"like": "a"}}
    checked = checked_datasets({"datasets": datasets})
    assert not leaks(json.dumps(checked))
    assert addresses.full_address(checked["heir"]["predict"]["c"]["samples"]["source"]) == url


def test_other_settings_stay_as_they_are():
    plain, term = ["data/a?.csv", "C:/me@work/#1.csv", "https://127.0.0.1/set@2/a.csv"], "http://127.0.0.1/terms#leaf"
    settings = checked_settings({"source": plain, "label": term})
    assert (settings["source"], settings["label"]) == (plain, term)


def test_a_files_name_follows_the_query_but_not_the_login():
    def parts(url):
        return parts_of("study", checked_settings({"source": url}))

    assert parts(URL) == parts(URL.replace(USER, "other").replace(PASSWORD, "other"))
    assert parts(URL).keys() != parts(URL.replace(TOKEN, "other")).keys()


def test_init_writes_the_full_url_and_shows_none(served, capsys):
    table, sheet = served("rows.csv", "&part=1"), served("samples.csv")
    assert main(["init", table, "--samples", sheet, "--label", "class"]) == 0
    written = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"]["rows"]
    assert (written["source"], written["samples"]) == (table, sheet)
    assert not leaks("".join(capsys.readouterr()))


def test_init_writes_the_full_url_of_a_workbook_that_holds_its_sample_sheet(served, monkeypatch, capsys):
    with pd.ExcelWriter("book.xlsx") as book:
        ROWS.to_excel(book, sheet_name="values")
        SHEET.to_excel(book, sheet_name="samples")
    monkeypatch.setitem(FILES, "/book.xlsx", Path("book.xlsx").read_bytes())
    assert main(["init", served("book.xlsx"), "--label", "class"]) == 0
    written = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"]["book"]
    assert written["samples"]["source"] == served("book.xlsx")
    assert not leaks("".join(capsys.readouterr()))


def test_refused_commands_show_none(served, capsys):
    url, model = served("table.csv"), str(DATA / "model_v3.npz")
    for arguments in (["init", url, "--label", "absent"], ["predict", model, url], ["predict", url, model]):
        assert main(arguments) == 1
    with pytest.raises(SystemExit):
        main(["predict", model, url, url])
    said = "".join(capsys.readouterr())
    assert said.count("/table.csv") >= 3 and not leaks(said)
