"""Downloads, against a server on loopback."""

import gzip
import hashlib
import shutil
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import contents, validated

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.reading import download as fetching
from eigenreport.reading.fetch import fetch

BODY = b"a,b\n1,2\n3,5\n"
PACKED, AS_GZIP = gzip.compress(BODY), {"Content-Encoding": "gzip"}
ANSWERS = {
    "ok": (200, {"Content-Length": len(BODY)}, BODY),
    "cut": (200, {"Content-Length": len(BODY)}, BODY[:5]),
    "page": (200, {"Content-Type": "text/csv"}, b"\n<!-- a login -->\n<!DOCTYPE html><html></html>"),
    "table called a page": (200, {"Content-Type": "text/html"}, BODY),
    "encoded": (200, AS_GZIP, PACKED),
    "encoded and cut": (200, AS_GZIP, PACKED[:-9]),
    "gzip file, cut": (200, {}, PACKED[:-9]),
    "wait": (429, {"Retry-After": 7}, b""),
    "wait an hour": (503, {"Retry-After": 3600}, b""),
}
IRIS_SHA256 = "6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0"


@pytest.fixture
def serve(monkeypatch):
    """serve("cut", "ok") answers successive requests in those ways, and returns the URL and what is left."""
    monkeypatch.setattr(fetching, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    script, finished = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = script.pop(0)
            if answer == "hang":
                finished.wait()
                return
            status, headers, body = ANSWERS.get(answer, (answer, {}, BODY))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def start(*answers, tls=None):
        script.extend(answers)
        if tls:
            accept = server.get_request
            server.get_request = lambda: (tls.wrap_socket(accept()[0], server_side=True), ("127.0.0.1", 0))
        return f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/table.csv", script

    yield start
    finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.skipif(not shutil.which("openssl"), reason="it makes the certificate")
def test_a_bad_certificate_is_named_at_once_and_its_cure_works(serve, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls, greetings = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    tls.load_cert_chain(certificate, key)
    tls.sni_callback = lambda *_: greetings.append(1)
    url, _ = serve("ok", tls=tls)
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 30)
    with pytest.raises(Refusal, match=r"certificate is not trusted \(self.signed.*REQUESTS_CA_BUNDLE"):
        fetch(url, None, tmp_path / "table")
    assert len(greetings) == 1
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    fetch(url, None, tmp_path / "table")
    assert (tmp_path / "table").read_bytes() == BODY


def test_passing_failures_are_retried(serve, tmp_path):
    url, _ = serve(503, "cut", "hang", "ok")
    fetch(url, hashlib.sha256(BODY).hexdigest().upper(), tmp_path / "table")
    assert (tmp_path / "table").read_bytes() == BODY


@pytest.mark.parametrize(
    ("answers", "sha256", "words"),
    [
        (["cut"] * 4, None, "cut off"),
        ([404], None, "answered 404"),
        (["ok"], "0" * 64, "sha256"),
        (["page"], None, "web page"),
        (["encoded and cut"] * 4, None, "cut off"),
        (["gzip file, cut"] * 4, None, "cut off"),
        ([202] * 4, None, "answered 202"),
        ([300], None, "answered 300"),
        (["wait an hour"], None, "wait 3600 seconds"),
    ],
)
def test_a_failed_download_leaves_no_file(answers, sha256, words, serve, tmp_path):
    url, unanswered = serve(*answers)
    with pytest.raises(Refusal, match=words):
        fetch(url, sha256, tmp_path / "table")
    assert not unanswered and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("answer", "suffix", "checked", "wanted"),
    [
        ("table called a page", "", False, BODY),
        ("encoded", "", True, BODY),
        ("encoded", "", False, BODY),
        ("encoded", ".gz", True, PACKED),
        ("encoded", ".gz", False, PACKED),
    ],
    ids=lambda value: str(value)[:8] if isinstance(value, bytes) else None,
)
def test_the_file_is_kept_as_it_was_published(answer, suffix, checked, wanted, serve, tmp_path):
    fetch(serve(answer)[0] + suffix, hashlib.sha256(wanted).hexdigest() if checked else None, tmp_path / "table")
    assert contents(tmp_path) == {"table": wanted}


def test_the_servers_pause_is_kept(serve, tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    fetch(serve("wait", "ok")[0], None, tmp_path / "table")
    assert pauses == [7]


def test_download_limit(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 5)
    with pytest.raises(Refusal, match="limit"):
        fetch(serve("ok")[0], None, tmp_path / "table")


def test_bytes_that_the_package_holds_need_no_connection(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("opened a socket"))
    with caplog.at_level("INFO"):
        fetch("http://127.0.0.1/iris.data", IRIS_SHA256, tmp_path / "table")
    assert hashlib.sha256((tmp_path / "table").read_bytes()).hexdigest() == IRIS_SHA256
    assert "own copy" in caplog.text


@pytest.mark.parametrize(
    ("name", "shape"),
    [("iris", (150, 4, 3)), ("wine", (178, 13, 3)), ("breast_cancer", (569, 30, 2)), ("digits", (1797, 61, 10))],
)
def test_builtin_tables(name, shape, tmp_path):
    fetch(f"builtin:{name}", None, tmp_path / "table")
    profile = validated(tmp_path, tmp_path / "table", label="class").profile
    assert (profile["rows"], len(profile["features"]), len(profile["classes"])) == shape
