"""Run some of the folds, just as `cross_validate` would."""

import scipy.linalg  # noqa: F401  # `threadpool_limits` reaches only the libraries that are loaded
from threadpoolctl import threadpool_limits

from eigenreport.job.files import open_dataset, open_lda
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.result_files.storage import save
from eigenreport.validation.cross_validation import plan_for_dataset
from eigenreport.validation.folds.one_fold import FoldShare


def main(job: Job) -> None:
    number, count = map(int, job.wildcards["scatteritem"].split("-of-"))
    with threadpool_limits(1):
        dataset, blocks = open_dataset(job), []
        lda = open_lda(job).of_features(dataset.summary)
        if not lda.why_absent:
            with dataset.table.naming_places():
                planned = plan_for_dataset(dataset, lda, job.settings, by_rank=True)
                blocks = list(planned.held_out(job.threads, (number - 1, count)))
    save(job.output.share, FoldShare(blocks))


if __name__ == "__main__":
    run_script(main)
