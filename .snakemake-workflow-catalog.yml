usage:
  mandatory-flags:
    desc: Install the eigenreport package beside Snakemake first. No flags are needed.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
    report: true
