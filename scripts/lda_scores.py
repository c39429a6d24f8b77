"""Write the kept discriminants, and project every row on them."""

from eigenreport.base.messages import axes_note, note
from eigenreport.base.spelling import axis_names
from eigenreport.job.files import open_dataset, open_lda, write_by_feature, write_scores
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script


def main(job: Job) -> None:
    dataset = open_dataset(job)
    lda = open_lda(job).of_features(dataset.summary)
    axes = axis_names("LD", lda.kept)
    note(axes_note("LDA", job.settings["components"], len(lda.eigenvalues)))
    write_by_feature(job.output.directions, dataset.plan, lda.directions[:, : lda.kept], axes)
    write_scores(job.output.scores, axes, dataset, lda.scores)


if __name__ == "__main__":
    run_script(main)
