"""A URL's user, password, query and fragment are secrets.

Checked settings hold each URL in its public form, so nothing that is made from them can leak. Only the download, and
`init` for the config that it writes, ask for the full address.
"""

import hashlib
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from eigenreport.base.messages import Refusal
from eigenreport.config.settings import SHEETS, Settings

HIDDEN = "***"
URL = re.compile(r"(?P<scheme>\s*\w[\w+.-]+://)(?P<login>[^/?#]*@)?(?P<place>[^?#]*)(?P<query>.*)", re.DOTALL)
SAVED = Path(".snakemake", "eigenreport", "addresses")

_full_addresses: dict[str, str] = {}  # by their public forms


def public_form(source: str) -> str:
    """Such as `https://***@host/table.csv?***5d41402abc4b2a76`. A path, or a URL without secrets, stays as it is.

    The digest tells one query from another. The login is no part of it, or guesses at a password could be tested.
    """
    if not (url := URL.fullmatch(source)) or _is_public_form(source):
        return source
    try:
        _ = urlsplit(source).port  # a password that holds a slash is taken for the port
    except ValueError:
        raise Refusal(
            "A URL has no valid host and port. In its user or password, write / as %2F, ? as %3F, # as %23, "
            "[ as %5B and ] as %5D."
        ) from None
    login = f"{HIDDEN}@" if url["login"] else ""
    query = f"?{HIDDEN}{_digest(url['query'])}" if url["query"] else ""
    return url["scheme"] + login + url["place"] + query


def with_public_forms(settings: Mapping[str, Any], met: dict[str, str]) -> Settings:
    """A dataset's settings without secrets, which are remembered. `met` gathers the addresses of a whole config."""

    def hide(source: str) -> str:
        if (public := public_form(source)) != source:
            if met.setdefault(public, source) != source:  # it might be two files, under one name
                raise Refusal(
                    f"{public} is given with two different logins. Use one or, if they lead to different files, "
                    "end each URL with a name of its own, such as #first."
                )
            _full_addresses[public] = source
        return public

    return _with_sources(settings, hide)


def with_full_addresses(settings: Mapping[str, Any]) -> Settings:
    """A dataset's settings with their secrets, as a config must give them."""
    return _with_sources(settings, full_address)


def full_address(source: str) -> str:
    """The URL behind a public form."""
    if not _is_public_form(source):
        return source
    if source in _full_addresses:
        return _full_addresses[source]
    if (saved := SAVED / _digest(source)).exists():
        return saved.read_bytes().decode()
    raise Refusal(f"In {source}, {HIDDEN} stands for a login or a query that results leave out. Give the full URL.")


def save_addresses() -> None:
    """Leave the full addresses for the jobs, in files that only their owner can read."""
    for public, full in _full_addresses.items():
        saved = SAVED / _digest(public)
        if not saved.exists() or saved.read_bytes() != full.encode():
            SAVED.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=SAVED, delete=False) as draft:  # private from the start
                draft.write(full.encode())
            Path(draft.name).replace(saved)


def up_to_any_url(unchecked: object) -> str:
    """For quoting what has not been checked, where there is no telling how far a URL reaches."""
    start, mark, _ = str(unchecked).partition("://")
    return f"{start}://..." if mark else start


def _with_sources(entry: Any, change: Callable[[str], str]) -> Any:
    """Only where a file is named, since a class or a column may be called by a URL too."""
    if isinstance(entry, str):
        return change(entry)
    if isinstance(entry, list):
        return [change(source) for source in entry]
    changed = {key: _with_sources(entry[key], change) for key in ("source", *SHEETS) if key in entry}
    if "predict" in entry:
        changed["predict"] = {name: _with_sources(table, change) for name, table in entry["predict"].items()}
    return {**entry, **changed}


def _is_public_form(source: str) -> bool:
    if not (url := URL.fullmatch(source)):
        return False
    marks = {f"{HIDDEN}@": url["login"], f"?{HIDDEN}": url["query"]}
    given = [part.startswith(mark) for mark, part in marks.items() if part]
    return bool(given) and all(given)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
