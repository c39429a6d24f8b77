# snakemake --cores 4 --configfile config/examples/wine.yaml
datasets:
  wine:
    # Forina et al., UCI Machine Learning Repository, as scikit-learn ships it.
    source: builtin:wine
    label: class
    components: 3
