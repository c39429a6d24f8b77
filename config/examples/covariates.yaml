# eigenreport run --configfile config/examples/covariates.yaml
# docs/recipes.md says why the steps come in this order. The data are made up.
datasets:
  covariates:
    source: config/examples/data/clinical.csv
    id: patient
    label: disease
    features: ["bmi..crp"]
    missing: median
    transform: [log, {adjust: [age, sex]}]
