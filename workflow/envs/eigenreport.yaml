# For --software-deployment-method conda: the libraries that jobs use. Jobs import the
# eigenreport package itself from the environment that runs Snakemake.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - fonttools >=4.50
  - jinja2 >=3.1
  - joblib >=1.4
  - jsonschema >=4.18
  - liac-arff >=2.5
  - matplotlib-base >=3.10.1
  - numpy >=2.1
  - pandas >=2.2.3
  - pillow >=10
  - plotly >=6.0
  - pyarrow >=20
  - pyreadstat >=1.2.8
  - python-calamine >=0.5
  - pyyaml >=6.0
  - requests >=2.32.3
  - scikit-learn >=1.6
  - scipy >=1.14.1
  - tenacity >=9.1.4
  - threadpoolctl >=3.5
  - urllib3 >=2.2
  - xlsxwriter >=3.2
