"""PERMANOVA with the test of dispersion, the terms of a joined label, and the comparison of each pair."""

from dataclasses import replace

from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, open_lda, write_records, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.scaling import Scaler
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.lda.pairs import PairFindings, compare_pairs
from eigenreport.statistics.lda.permanova import permanova
from eigenreport.statistics.terms import analyse_terms
from eigenreport.validation.folds.held_out_file import HeldOutFile
from eigenreport.wording.class_differences import permanova_json


def main(job: Job) -> None:
    dataset, reduced, validation = open_dataset(job), open_lda(job), job.settings["validation"]
    sample = restore(job.input.sample, Sample)
    scaler = restore(job.input.scaler, Scaler)
    scaled = replace(sample, values=scaler.apply(sample.values))

    design = dataset.design.where(sample.positions)
    overall = permanova(scaled.values, design, validation["permutations"], validation["seed"])
    save(job.output.overall, overall)
    write_json(job.output.permanova, permanova_json(overall, sample))

    terms, by_feature = analyse_terms(dataset, scaler.scale, validation)
    save(job.output.term_tests, terms)
    write_records(job.output.terms, [test.row for test in terms.tests])
    write_table(job.output.feature_terms, by_feature)

    if reduced.inner.why_absent:
        write_table(job.output.pairs)
        return save(job.output.findings, PairFindings())
    evidence = (block.log_joint for block in HeldOutFile(job.input.fold_rows).blocks(sample.of_rows))
    table, findings = compare_pairs(dataset, reduced, scaled, evidence, validation)
    write_table(job.output.pairs, table)
    save(job.output.findings, findings)


if __name__ == "__main__":
    run_script(main)
