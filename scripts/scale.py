"""Find each feature's centre and scale."""

from eigenreport.dataset.plan import Plan
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import Summary
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save


def main(job: Job) -> None:
    plan = restore(job.input.plan, Plan)
    scaler = fit_scaler(restore(job.input.summary, Summary), job.settings["scaling"], plan.is_indicator)
    described = {"method": scaler.method, "features": plan.features, "centre": scaler.centre, "scale": scaler.scale}
    write_json(job.output.description, described)
    save(job.output.scaler, scaler)


if __name__ == "__main__":
    run_script(main)
