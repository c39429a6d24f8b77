"""Put all that new rows need into one file."""

from eigenreport.base.messages import warn
from eigenreport.job.files import open_dataset, open_lda, open_parts
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.models.file_format import save_model
from eigenreport.models.model import Model, Reading
from eigenreport.result_files.storage import restore
from eigenreport.validation.typicality import NO_LIMIT, fit_typicality


def main(job: Job) -> None:
    dataset, reduced = open_dataset(job), open_lda(job)
    plan, summary = dataset.plan, dataset.summary
    rows = reduced.reduction.of(dataset.prepared)
    typicality = fit_typicality(reduced.inner_summary(summary), reduced.inner, rows, job.settings["lda"]["shrinkage"])
    if not typicality.limits.size:
        warn([NO_LIMIT])
    parts, _ = open_parts(job)
    model = Model(
        inputs=plan.inputs,
        classes=plan.classes,
        preparation=plan.preparation,
        scaler=restore(job.input.scaler, Scaler),
        pca=restore(job.input.pca, Pca),
        lda=reduced.of_features(summary),
        reading=Reading.of(parts[0], plan.inputs, job.settings, plan.levels),
        find_typicality=typicality,
        reduction=reduced.reduction,
    )
    save_model(model, job.output.model)


if __name__ == "__main__":
    run_script(main)
