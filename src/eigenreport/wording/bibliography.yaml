# The articles that Methods may cite. As in BibTeX, braces keep a title's capitals, and `others` ends a long list of
# authors. Leave out `pages` or `doi` rather than guess them.
aitchison1982:
  authors: ["Aitchison, J."]
  year: 1982
  title: "The statistical analysis of compositional data"
  journal: Journal of the Royal Statistical Society, Series B
  volume: 44
  pages: "139-160"
  doi: 10.1111/j.2517-6161.1982.tb01195.x
anders2010:
  authors: ["Anders, S.", "Huber, W."]
  year: 2010
  title: "Differential expression analysis for sequence count data"
  journal: Genome Biology
  volume: 11
  pages: "R106"
  doi: 10.1186/gb-2010-11-10-r106
anderson2001:
  authors: ["Anderson, M. J."]
  year: 2001
  title: "A new method for non-parametric multivariate analysis of variance"
  journal: Austral Ecology
  volume: 26
  pages: "32-46"
  doi: 10.1111/j.1442-9993.2001.01070.pp.x
anderson2006:
  authors: ["Anderson, M. J."]
  year: 2006
  title: "Distance-based tests for homogeneity of multivariate dispersions"
  journal: Biometrics
  volume: 62
  pages: "245-253"
  doi: 10.1111/j.1541-0420.2005.00440.x
barker2003:
  authors: ["Barker, M.", "Rayens, W."]
  year: 2003
  title: "Partial least squares for discrimination"
  journal: Journal of Chemometrics
  volume: 17
  pages: "166-173"
  doi: 10.1002/cem.785
barnes1989:
  authors: ["Barnes, R. J.", "Dhanoa, M. S.", "Lister, S. J."]
  year: 1989
  title: "Standard normal variate transformation and de-trending of near-infrared diffuse reflectance spectra"
  journal: Applied Spectroscopy
  volume: 43
  pages: "772-777"
  doi: 10.1366/0003702894202201
bartlett1950:
  authors: ["Bartlett, M. S."]
  year: 1950
  title: "Tests of significance in factor analysis"
  journal: British Journal of Statistical Psychology
  volume: 3
  pages: "77-85"
  doi: 10.1111/j.2044-8317.1950.tb00285.x
benjamini1995:
  authors: ["Benjamini, Y.", "Hochberg, Y."]
  year: 1995
  title: "Controlling the false discovery rate: a practical and powerful approach to multiple testing"
  journal: Journal of the Royal Statistical Society, Series B
  volume: 57
  pages: "289-300"
  doi: 10.1111/j.2517-6161.1995.tb02031.x
boulesteix2004:
  authors: ["Boulesteix, A. L."]
  year: 2004
  title: "{PLS} dimension reduction for classification with microarray data"
  journal: Statistical Applications in Genetics and Molecular Biology
  volume: 3
  pages: "Article 33"
breiman2001:
  authors: ["Breiman, L."]
  year: 2001
  title: "Random forests"
  journal: Machine Learning
  volume: 45
  pages: "5-32"
  doi: 10.1023/A:1010933404324
brier1950:
  authors: ["Brier, G. W."]
  year: 1950
  title: "Verification of forecasts expressed in terms of probability"
  journal: Monthly Weather Review
  volume: 78
  pages: "1-3"
  doi: 10.1175/1520-0493(1950)078<0001:VOFEIT>2.0.CO;2
clopper1934:
  authors: ["Clopper, C. J.", "Pearson, E. S."]
  year: 1934
  title: "The use of confidence or fiducial limits illustrated in the case of the binomial"
  journal: Biometrika
  volume: 26
  pages: "404-413"
  doi: 10.1093/biomet/26.4.404
delong1988:
  authors: ["DeLong, E. R.", "DeLong, D. M.", "Clarke-Pearson, D. L."]
  year: 1988
  title: "Comparing the areas under two or more correlated receiver operating characteristic curves: a nonparametric approach"
  journal: Biometrics
  volume: 44
  pages: "837-845"
  doi: 10.2307/2531595
dieterle2006:
  authors: ["Dieterle, F.", "Ross, A.", "Schlotterbeck, G.", "Senn, H."]
  year: 2006
  title: "Probabilistic quotient normalization as robust method to account for dilution of complex biological mixtures. {Application} in {1H NMR} metabonomics"
  journal: Analytical Chemistry
  volume: 78
  pages: "4281-4290"
  doi: 10.1021/ac051632c
efron1979:
  authors: ["Efron, B."]
  year: 1979
  title: "Bootstrap methods: another look at the jackknife"
  journal: The Annals of Statistics
  volume: 7
  pages: "1-26"
  doi: 10.1214/aos/1176344552
fisher1936:
  authors: ["Fisher, R. A."]
  year: 1936
  title: "The use of multiple measurements in taxonomic problems"
  journal: Annals of Eugenics
  volume: 7
  pages: "179-188"
  doi: 10.1111/j.1469-1809.1936.tb02137.x
freedman1983:
  authors: ["Freedman, D.", "Lane, D."]
  year: 1983
  title: "A nonstochastic interpretation of reported significance levels"
  journal: Journal of Business & Economic Statistics
  volume: 1
  pages: "292-298"
  doi: 10.1080/07350015.1983.10509354
geladi1985:
  authors: ["Geladi, P.", "MacDougall, D.", "Martens, H."]
  year: 1985
  title: "Linearization and scatter-correction for near-infrared reflectance spectra of meat"
  journal: Applied Spectroscopy
  volume: 39
  pages: "491-500"
  doi: 10.1366/0003702854248656
hanley1982:
  authors: ["Hanley, J. A.", "McNeil, B. J."]
  year: 1982
  title: "The meaning and use of the area under a receiver operating characteristic ({ROC}) curve"
  journal: Radiology
  volume: 143
  pages: "29-36"
  doi: 10.1148/radiology.143.1.7063747
harris2020:
  authors: ["Harris, C. R.", "Millman, K. J.", "van der Walt, S. J.", "others"]
  year: 2020
  title: "Array programming with {NumPy}"
  journal: Nature
  volume: 585
  pages: "357-362"
  doi: 10.1038/s41586-020-2649-2
hendrickson1964:
  authors: ["Hendrickson, A. E.", "White, P. O."]
  year: 1964
  title: "Promax: a quick method for rotation to oblique simple structure"
  journal: British Journal of Statistical Psychology
  volume: 17
  pages: "65-70"
  doi: 10.1111/j.2044-8317.1964.tb00244.x
holm1979:
  authors: ["Holm, S."]
  year: 1979
  title: "A simple sequentially rejective multiple test procedure"
  journal: Scandinavian Journal of Statistics
  volume: 6
  pages: "65-70"
horn1965:
  authors: ["Horn, J. L."]
  year: 1965
  title: "A rationale and test for the number of factors in factor analysis"
  journal: Psychometrika
  volume: 30
  pages: "179-185"
  doi: 10.1007/BF02289447
hotelling1933:
  authors: ["Hotelling, H."]
  year: 1933
  title: "Analysis of a complex of statistical variables into principal components"
  journal: Journal of Educational Psychology
  volume: 24
  pages: "417-441"
  doi: 10.1037/h0071325
jombart2010:
  authors: ["Jombart, T.", "Devillard, S.", "Balloux, F."]
  year: 2010
  title: "Discriminant analysis of principal components: a new method for the analysis of genetically structured populations"
  journal: BMC Genetics
  volume: 11
  pages: "94"
  doi: 10.1186/1471-2156-11-94
kaiser1958:
  authors: ["Kaiser, H. F."]
  year: 1958
  title: "The varimax criterion for analytic rotation in factor analysis"
  journal: Psychometrika
  volume: 23
  pages: "187-200"
  doi: 10.1007/BF02289233
kaiser1974:
  authors: ["Kaiser, H. F."]
  year: 1974
  title: "An index of factorial simplicity"
  journal: Psychometrika
  volume: 39
  pages: "31-36"
  doi: 10.1007/BF02291575
ledoit2004:
  authors: ["Ledoit, O.", "Wolf, M."]
  year: 2004
  title: "A well-conditioned estimator for large-dimensional covariance matrices"
  journal: Journal of Multivariate Analysis
  volume: 88
  pages: "365-411"
  doi: 10.1016/S0047-259X(03)00096-4
legendre2001:
  authors: ["Legendre, P.", "Gallagher, E. D."]
  year: 2001
  title: "Ecologically meaningful transformations for ordination of species data"
  journal: Oecologia
  volume: 129
  pages: "271-280"
  doi: 10.1007/s004420100716
molder2021:
  authors: ["Mölder, F.", "Jablonski, K. P.", "Letcher, B.", "others"]
  year: 2021
  title: "Sustainable data analysis with {Snakemake}"
  journal: F1000Research
  volume: 10
  pages: "33"
  doi: 10.12688/f1000research.29032.2
obuchowski1997:
  authors: ["Obuchowski, N. A."]
  year: 1997
  title: "Nonparametric analysis of clustered {ROC} curve data"
  journal: Biometrics
  volume: 53
  pages: "567-578"
  doi: 10.2307/2533958
pages2004:
  authors: ["Pagès, J."]
  year: 2004
  title: "Analyse factorielle de données mixtes"
  journal: Revue de Statistique Appliquée
  volume: 52
  pages: "93-111"
pedregosa2011:
  authors: ["Pedregosa, F.", "Varoquaux, G.", "Gramfort, A.", "others"]
  year: 2011
  title: "Scikit-learn: machine learning in {Python}"
  journal: Journal of Machine Learning Research
  volume: 12
  pages: "2825-2830"
rao1948:
  authors: ["Rao, C. R."]
  year: 1948
  title: "The utilization of multiple measurements in problems of biological classification"
  journal: Journal of the Royal Statistical Society, Series B
  volume: 10
  doi: 10.1111/j.2517-6161.1948.tb00008.x
savitzky1964:
  authors: ["Savitzky, A.", "Golay, M. J. E."]
  year: 1964
  title: "Smoothing and differentiation of data by simplified least squares procedures"
  journal: Analytical Chemistry
  volume: 36
  pages: "1627-1639"
  doi: 10.1021/ac60214a047
vandenberg2006:
  authors: ["van den Berg, R. A.", "Hoefsloot, H. C. J.", "Westerhuis, J. A.", "Smilde, A. K.", "van der Werf, M. J."]
  year: 2006
  title: "Centering, scaling, and transformations: improving the biological information content of metabolomics data"
  journal: BMC Genomics
  volume: 7
  pages: "142"
  doi: 10.1186/1471-2164-7-142
