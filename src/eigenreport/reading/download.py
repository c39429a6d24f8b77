"""Fetching a URL: the whole file as it was published, or a refusal."""

import gzip
import logging
import re
import ssl
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
import tenacity
import urllib3

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.config.addresses import full_address
from eigenreport.result_files.checksums import checksum

logger = logging.getLogger(__name__)

ATTEMPTS = 4
TIMEOUT_SECONDS = 30.0
PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 120
CHUNK_BYTES = 1 << 20
GZIP_SIGNATURE = b"\x1f\x8b"
WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?(\s|<\?xml[^>]*>|<!--.*?-->)*+<(!doctype html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL
)


class _Failure(Exception):
    """An attempt that brought no file. The server may have asked for a `pause` before the next."""

    def __init__(self, cause: str, may_pass: bool = True, pause: float = 0) -> None:
        super().__init__(cause)
        self.may_pass, self.pause = may_pass, pause


def download(url: str, sha256: str | None, target: Path) -> None:
    """Write the file at `url`, a public form, to `target`.

    `sha256` tells whether gzip was the file's own, or only for the journey.
    """

    def pause(state: Any) -> float:
        failure = state.outcome.exception()
        logger.info("Attempt %d of %d failed: %s.", state.attempt_number, ATTEMPTS, failure)
        return max(failure.pause, tenacity.wait_exponential(PAUSE_SECONDS)(state))

    passing = tenacity.retry_if_exception(lambda error: isinstance(error, _Failure) and error.may_pass)
    retrying = tenacity.Retrying(stop=tenacity.stop_after_attempt(ATTEMPTS), wait=pause, retry=passing, reraise=True)
    try:
        retrying(_attempt, url, sha256, target)
    except _Failure as failure:
        raise Refusal(
            f"Could not download {url}: {failure}. "
            "Check the address, or save the file yourself and give its path as `source`."
        ) from None


def _attempt(url: str, sha256: str | None, target: Path) -> None:
    address = full_address(url)
    try:
        with requests.get(
            address, headers={"Accept-Encoding": "identity"}, stream=True, timeout=TIMEOUT_SECONDS
        ) as response:
            _check_answer(response)
            # The bytes as they were sent: the library's own decoding would take a cut-off gzip stream for whole.
            _write(response.raw.stream(CHUNK_BYTES, decode_content=False), target)
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        raise _Failure("the server did not answer in time") from None
    except urllib3.exceptions.HTTPError:
        raise _Failure("the download was cut off") from None
    except requests.ConnectionError as error:
        raise _connection_failure(error) from None
    except requests.TooManyRedirects:
        raise _Failure("the server redirects without end", may_pass=False) from None
    except (requests.RequestException, ValueError) as error:  # its own text may quote the full address
        cause = f"the address, or one that it redirects to, cannot be used ({type(error).__name__})"
        raise _Failure(cause, may_pass=False) from None
    if "gzip" in response.headers.get("Content-Encoding", "") and not _is_published_as_gzip(url, sha256, target):
        packed = target.rename(target.with_name(target.name + ".gz"))
        try:
            _write(_unpacked(packed), target)
        finally:
            packed.unlink()
    start = _start_of(target)
    if start.startswith(GZIP_SIGNATURE):  # only its end shows whether it is whole
        for at, chunk in enumerate(_unpacked(target)):
            start = start if at else chunk
    if WEB_PAGE.match(start):
        raise Refusal(f"{url} is a web page, not a table. Use the link to the raw file.")


def _connection_failure(error: BaseException | None) -> _Failure:
    """A certificate that was refused once will be refused again."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__context__
    if not isinstance(error, ssl.SSLCertVerificationError):
        return _Failure("the connection failed")
    return _Failure(
        f"the server's certificate is not trusted ({error.verify_message.rstrip('.')}). If your institution signs its "
        "own, set the environment variable REQUESTS_CA_BUNDLE to the file of its authority",
        may_pass=False,
    )


def _check_answer(response: requests.Response) -> None:
    if (status := response.status_code) != 200:  # a 202 or a 300 has a body too, but it is not the file
        try:
            pause = urllib3.Retry().get_retry_after(response.raw) or 0
        except urllib3.exceptions.InvalidHeader:
            pause = 0
        if pause > LONGEST_PAUSE_SECONDS:
            raise _Failure(f"the server answered {status}, and asks to wait {pause:.0f} seconds", may_pass=False)
        raise _Failure(f"the server answered {status}", status in (202, 408, 429) or status >= 500, pause)
    if (coding := response.headers.get("Content-Encoding", "").lower()) in ("br", "deflate", "zstd", "compress"):
        raise _Failure(f"the server sent it in the encoding {coding}, which was not asked for", may_pass=False)
    _check_size(response.raw.length_remaining or 0)


def _is_published_as_gzip(url: str, sha256: str | None, path: Path) -> bool:
    """Servers also mark a stored .gz file with `Content-Encoding: gzip`."""
    if sha256:
        return checksum(path) == sha256.lower()
    return urlsplit(url).path.endswith(".gz") and not next(_unpacked(path), b"").startswith(GZIP_SIGNATURE)


def _start_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(4096)


def _unpacked(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                _check_size(stream.tell())
                yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise _Failure("the download was cut off") from None


def _write(chunks: Iterator[bytes], target: Path) -> None:
    with target.open("wb") as stream:
        for chunk in chunks:
            stream.write(chunk)
            _check_size(stream.tell())


def _check_size(size: int) -> None:
    if size > limits.DOWNLOAD_BYTES:
        raise _Failure(f"it is larger than the limit of {limits.DOWNLOAD_BYTES / 1e9:g} GB", may_pass=False)
