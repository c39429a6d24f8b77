import re

import pytest
import yaml
from helpers import ROOT

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_datasets, dataset_schema


def checked(text):
    return checked_datasets(yaml.safe_load(f"datasets: {{study: {{source: a.csv, {text}}}}}"))["study"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lable: x", "Unknown key 'lable' in `datasets.study`. Did you mean 'label'?"),
        ("read: {seperator: x}", "Did you mean 'separator'?"),
        ("decimal: ','", "It belongs under `read`."),
        ("label: no", "put quotes round a name"),
        ("scaling: standart", "Did you mean 'standard'?"),
        ("components: 0", "`datasets.study.components` must be a whole number of axes"),
        ("components: 1.0", "Write 1 for one axis"),
        ("components: 2.5", "must be a whole number"),
        ("lda: {shrinkage: 2}", "from 0 to 1"),
        ("read: {encoding: western}", "cp1252"),
    ],
)
def test_mistakes_get_one_plain_line(text, words):
    with pytest.raises(Refusal, match=re.escape(words)) as refusal:
        checked(text)
    assert "\n" not in str(refusal.value)


def test_a_name_cannot_leave_the_results_folder():
    with pytest.raises(Refusal, match="letters, digits"):
        checked_datasets({"datasets": {"../up": {"source": "a.csv"}}})


def test_natural_spellings():
    found = checked(
        "ignore: year, lda: {shrinkage: 1e-8, priors: {1: 2}}, read: {missing_values: [-999], separator: tab}, id: "
    )
    assert (found["ignore"], found["lda"]) == (["year"], {"shrinkage": 1e-8, "priors": {"1": 2}})
    assert (found["read"]["missing_values"], found["read"]["separator"], "id" in found) == (["-999"], "\t", False)


def test_filled_in_settings_are_a_valid_config():
    """The report prints them for reuse."""
    once = checked("predict: {new: b.csv}, read: {separator: tab}")
    assert checked_datasets({"datasets": {"study": once}})["study"] == once


@pytest.mark.parametrize("path", sorted((ROOT / "config").rglob("*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid(path):
    assert checked_datasets(yaml.safe_load(path.read_text()))


def test_the_reference_lists_the_schemas_keys_and_defaults():
    def keys(rules, prefix=""):
        for key, own in rules["properties"].items():
            yield from (
                keys(own, f"{prefix}{key}.")
                if own.get("type") == "object" and "properties" in own and "required" not in own
                else [(prefix + key, own.get("default"))]
            )

    rows = re.findall(
        r"^\| `([\w.]+)` \| (?:`(.*?)`)?[^|]*\|", (ROOT / "config" / "README.md").read_text("utf-8"), re.M
    )
    assert {key: yaml.safe_load(default) for key, default in rows} == dict(keys(dataset_schema()))


@pytest.mark.parametrize(
    ("child", "expected"),
    [
        ("{3: c, 1: a, 2: b}", ["c", "a", "b"]),
        ("{'3': c, '2': b}", ["a", "c", "b"]),
        ("{2: renamed}", ["a", "renamed", "c"]),
        ("{4: d, 1: a, 2: null}", ["d", "c", "a"]),
    ],
)
def test_like_follows_the_order_of_its_own_classes(child, expected):
    text = "datasets: {parent: {source: a.csv, classes: {1: a, 2: b, 3: c}}, child: {like: parent, classes: CHILD}}"
    datasets = checked_datasets(yaml.safe_load(text.replace("CHILD", child)))
    assert list(datasets["child"]["classes"].values()) == expected
    assert list(datasets["parent"]["classes"].values()) == ["a", "b", "c"]
