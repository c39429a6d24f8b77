name: eigenreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # Snakemake is not on conda-forge, so the pinned versions come through pip.
  - pip:
      - --requirement requirements.txt
      - --editable .
