from pathlib import Path

from eigenreport.messages import Refusal
from eigenreport.storage import read_tsv


def run(diff: str, report: str, passed: str) -> None:
    checks = read_tsv(diff)
    if failed := [f"{row['method']} {row['quantity']}" for row in checks if row["verdict"] == "mismatch"]:
        raise Refusal(
            f"Our results differ from scikit-learn's without an explanation in: {', '.join(failed)}.\n"
            f"Do not rely on them. {report} shows both sides; please report this, with {diff}."
        )
    Path(passed).write_text(f"No unexplained difference in {len(checks)} comparisons.\n", encoding="utf-8")
