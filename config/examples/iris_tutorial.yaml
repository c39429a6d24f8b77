# snakemake --cores 4 --configfile config/examples/iris_tutorial.yaml
# Many tutorials print 72.62% and 23.15% for Iris. They read a file that has no header as if it
# had one, and lose the first flower. Skipping that row on purpose gives their numbers.
datasets:
  iris_tutorial:
    source: https://archive.ics.uci.edu/ml/machine-learning-databases/iris/iris.data
    sha256: 6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0
    columns: [sepal_length, sepal_width, petal_length, petal_width, species]
    label: species
    read:
      skip_rows: 1
