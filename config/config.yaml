# Every key is described in config/README.md.
datasets:
  iris:
    # R. A. Fisher, UCI Machine Learning Repository, CC BY 4.0.
    # The package holds the bytes with this checksum, so this runs offline.
    source: https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data
    sha256: 6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0
    columns: [sepal_length, sepal_width, petal_length, petal_width, species]
    label: species
    scaling: standard
    components: 2
