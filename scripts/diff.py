"""Hold our results against scikit-learn's and the textbook's."""

from dataclasses import replace

from eigenreport.crosscheck.checks import Check
from eigenreport.crosscheck.comparisons import compare_with_others
from eigenreport.crosscheck.delivered import check_delivered_lda, check_delivered_pca
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, open_lda, write_records
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Held, Rows, as_blocks
from eigenreport.pipeline.training import Prepared, Recipe, train
from eigenreport.result_files.storage import restore, save
from eigenreport.wording.account import sampling_note
from eigenreport.wording.crosscheck import explanation


def main(job: Job) -> None:
    dataset, reduced = open_dataset(job), open_lda(job)
    scaler = restore(job.input.scaler, Scaler)
    pca = restore(job.input.pca, Pca)
    sample = restore(job.input.sample, Sample)
    rows, summary = Rows.of(sample.values, sample.codes, dataset.plan.features), dataset.summary
    rows = replace(rows, is_indicator=dataset.plan.is_indicator)

    on_all_rows = []
    if not sample.is_whole:
        on_all_rows += check_delivered_pca(as_blocks(dataset.prepared), scaler, pca, rows.is_indicator)
        on_all_rows += check_delivered_lda(as_blocks(reduced.reduction.of(dataset.prepared)), reduced.inner)
        # The others need their rows in memory, so they are compared with our fit to the sample.
        recipe = Recipe.of(job.settings, dataset.plan.classes)
        recipe = replace(recipe, scaling=scaler.method, components=pca.kept, priors=reduced.inner.priors)
        summary = summarise(sample.values, sample.codes, len(recipe.classes))
        fit = train(recipe, Held(rows), Prepared(Preparation(), summary))
        scaler, pca, reduced = fit.scaler, fit.pca, fit.reduced_lda

    found = compare_with_others(rows, summary, scaler, pca, reduced, job.settings["lda"]["shrinkage"])
    lines = [_line(check, sampling_note(sample)) for check in found.checks] + [_line(check) for check in on_all_rows]
    write_records(job.output.diff, lines)
    save(job.output.scores, replace(found, checks=found.checks + on_all_rows))


def _line(check: Check, sampling: str = "") -> list[str | float]:
    said = explanation(check, sampling)
    return [check.method, check.quantity, check.difference, check.tolerance, check.verdict, said, check.against]


if __name__ == "__main__":
    run_script(main)
