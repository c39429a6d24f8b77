"""The articles that Methods cites: in the text, as a list, and as BibTeX."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from eigenreport.base.yaml_files import read_yaml

BIBTEX_FILE = "references.bib"
# Classic BibTeX cannot sort or abbreviate letters outside ASCII.
TEX_ACCENTS = str.maketrans({"ö": r"{\"o}", "é": r"{\'e}", "è": r"{\`e}"})


@dataclass(frozen=True)
class Article:
    """An entry of bibliography.yaml."""

    key: str
    authors: list[str]  # each as "Surname, I. N."
    year: int
    title: str
    journal: str
    volume: int
    pages: str = ""
    doi: str = ""

    @property
    def citation(self) -> str:
        """Cite the article in a text, as in "Ledoit and Wolf, 2004"."""
        surnames = [author.partition(",")[0] for author in self.authors]
        return f"{surnames[0]} et al., {self.year}" if len(surnames) > 2 else f"{' and '.join(surnames)}, {self.year}"

    @property
    def in_full(self) -> str:
        """Spell the article as a list of references does, without the DOI."""
        authors = ", ".join("et al." if author == "others" else author for author in self.authors)
        place = ", ".join(filter(None, [f"{self.journal} {self.volume}", self.pages.replace("-", "–")]))
        return f"{authors} ({self.year}). {re.sub('[{}]', '', self.title)}. {place}."

    @property
    def bibtex(self) -> str:
        """Spell the article as an entry of a .bib file."""
        fields = {
            "author": " and ".join(self.authors),
            "title": self.title,
            "journal": self.journal,
            "year": self.year,
            "volume": self.volume,
            "pages": self.pages.replace("-", "--"),
            "doi": self.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@article{{{self.key},\n{lines}}}\n".translate(TEX_ACCENTS)


@cache
def known_articles() -> dict[str, Article]:
    """Load all articles that may be cited, by key."""
    entries = read_yaml(Path(__file__).with_name("bibliography.yaml"))
    return {key: Article(key, **fields) for key, fields in entries.items()}


class Bibliography:
    """Notes what a text cites, so that its list of references holds that and no more."""

    def __init__(self) -> None:
        self._cited: dict[str, Article] = {}

    def cite(self, *keys: str) -> str:
        """Note the articles as cited, and return their citations without brackets."""
        self._cited |= {key: known_articles()[key] for key in keys}
        return "; ".join(self._cited[key].citation for key in keys)

    @property
    def articles(self) -> list[Article]:
        """Return the articles cited so far, by author and year."""
        return sorted(self._cited.values(), key=lambda article: article.in_full.casefold())

    @property
    def bibtex(self) -> str:
        """Spell the cited articles as a .bib file."""
        return "\n".join(article.bibtex for article in self.articles)
