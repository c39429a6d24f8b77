name: eigenreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - matplotlib-base>=3.10.1
  - numpy>=2.1
  - pandas>=2.2.3
  - pyarrow>=20
  - scikit-learn>=1.6
  - scipy>=1.14.1
  - pip
  # Snakemake is not on conda-forge. The package brings its remaining small libraries through pip too.
  - pip:
      - snakemake>=9.27,<10
      - --editable .
