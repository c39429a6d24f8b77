"""What a rule hands to its script. It travels in a file, since Windows' command line is short and cannot quote it."""

from collections.abc import Mapping
from dataclasses import dataclass


def job_name(rule: str, wildcards: Mapping[str, str]) -> str:
    """Name a job within its dataset, such as `scale` or `predict.test`."""
    return ".".join([rule, *(value for wildcard, value in wildcards.items() if wildcard != "dataset")])


@dataclass(frozen=True)
class JobDescription:
    """One job's files, under the names that its rule gives them."""

    rule: str
    wildcards: dict[str, str]
    input: dict[str, str | list[str]]
    output: dict[str, str | list[str]]
    settings: list[str]  # the keys of those that it gets; `/` leads into a mapping
    reads: list[str]  # the user's files

    @property
    def dataset(self) -> str:
        """The dataset's name, which is empty for the index."""
        return self.wildcards.get("dataset", "")

    @property
    def name(self) -> str:
        """The name of its receipt."""
        return job_name(self.rule, self.wildcards)
