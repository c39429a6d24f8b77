from eigenreport.analysis.lda import Lda
from eigenreport.analysis.pca import Pca
from eigenreport.messages import axis_names
from eigenreport.storage import restore
from eigenreport.tables.dataset import Dataset
from eigenreport.tables.streaming import write_header, write_rows


def run(plan: str, rows: list[str], facts: list[str], fit: str, method: str, scores: str) -> None:
    model, prefix = (restore(fit, Pca), "PC") if method == "pca" else (restore(fit, Lda), "LD")
    with open(scores, "wb") as stream:
        write_header(stream, ["id", "class", *axis_names(prefix, model.kept)])
        for block, values in Dataset.open(plan, rows, facts).blocks() if model.kept else []:
            write_rows(stream, [block.ids, block.labels, *model.scores(values).T])
